"""Time to export a run of 100,000 photos in each format that needs no times.

Needs an idle machine.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import table
from benchmarks.synthetic_run import synthetic_run
from finename.export.exporting import export_run
from finename.export.options import Files, Format, Options
from finename.progress import Progress

_EXPORTS = {
    "csv": Options(format=Format.CSV),
    "csv, with a new split": Options(format=Format.CSV, test_share=0.2),
    "folders of links": Options(format=Format.FOLDERS, files=Files.LINK),
    "xmp": Options(format=Format.XMP),
    "darwin-core": Options(format=Format.DARWIN_CORE),
    "parquet": Options(format=Format.PARQUET),
    "label-studio": Options(format=Format.LABEL_STUDIO),
    "megadetector": Options(format=Format.MEGADETECTOR),
    "coco": Options(format=Format.COCO),
}


def main() -> None:
    with synthetic_run() as run:
        measure(run)


def measure(run: Path) -> None:
    table.header("Export", "Photos", "Seconds", "CPU seconds")
    for title, options in _EXPORTS.items():
        with TemporaryDirectory() as scratch:
            started, cpu_started = time.perf_counter(), time.process_time()
            done = export_run(run, Path(scratch, "export"), options, Progress())
            seconds = time.perf_counter() - started, time.process_time() - cpu_started
            table.row(title, f"{done.photos:,}", *seconds)
