"""What `--subjects auto` costs a folder of close-ups. Needs an idle machine."""

from benchmarks import commands, table
from benchmarks.photo_sets import DATA, NAMES


def main() -> None:
    """Measured on cached vectors, since two first runs differ by more than choosing costs."""
    table.header("Core-seconds", "`--subjects whole`", "added by `auto`", "% of speed lost")
    for name in NAMES:
        with commands.empty_cache() as scratch:
            first, again, auto = (
                commands.finename(
                    "discover", DATA / name, "--subjects", way, "--out", scratch / str(number)
                ).core_seconds
                for number, way in enumerate(("whole", "whole", "auto"))
            )
        table.row(name, first, auto - again, 100 * (1 - first / (first + auto - again)))
