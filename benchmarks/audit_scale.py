"""How long the default audit of 100,000 embedded photos takes."""

import subprocess
import sys
import time

from benchmarks import table
from benchmarks.synthetic_run import TRUTH, synthetic_run


def main() -> None:
    table.header("Audit of 100,000 photos", "Seconds")
    with synthetic_run() as run:
        for title, options in (("No truth", []), ("With a truth", ["--truth", str(run / TRUTH)])):
            started = time.perf_counter()
            command = [sys.executable, "-m", "finename", "audit", str(run), *options]
            subprocess.run(command, check=True, capture_output=True)
            table.row(title, time.perf_counter() - started)
