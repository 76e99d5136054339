"""The audit's protocols on real runs. The slow ones take a small sample of pets."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import finename
from benchmarks import table
from benchmarks.photo_sets import DATA, NAMES
from finename.audit.audited import Audited
from finename.audit.findings import Table
from finename.audit.inputs import audited_run
from finename.audit.protocols.running import Asked, protocol_sections
from finename.audit.truth import match_truth, read_truth
from finename.labelling.opened import open_run
from finename.metrics.intervals import Estimate

_SLOW = {"corruptions": 6, "attacks": 6}


def main() -> None:
    with TemporaryDirectory() as scratch:
        runs = {name: finename.discover(DATA / name, Path(scratch, name)).run for name in NAMES}
        quick(runs)
        slow(runs["pets"])


def quick(runs: dict[str, Path]) -> None:
    columns = []
    for name, run in runs.items():
        with audited(run, DATA / name / "labels.csv") as each:
            found: dict[str, Any] = {s.key: s.figures for s in protocol_sections(each, Asked())}
        discovered, retrieval = found["open_set"]["discover"], found["retrieval"]
        columns.append(
            {f"Open set, discover: {key}": value for key, value in discovered.items()}
            | {"Open set, class means: auroc": found["open_set"]["class_means"]["auroc"]}
            | {
                f"{t['ways']}-way {t['shots']}-shot": t["accuracy"]
                for t in found["few_shot"]["tasks"]
            }
            | {"Recall@1": retrieval["recall_at"]["1"]}
            | {"mAP": retrieval["map"], "MAP@R": retrieval["map_at_r"]}
        )
    table.header("", *runs)
    for title in columns[0]:
        table.row(title, *(points(column[title]) for column in columns))


def slow(pets: Path) -> None:
    """The other domain is Stanford Dogs, which has some of the same breeds."""
    dogs = Asked.read(other_photos=DATA / "dogs", other_truth=DATA / "dogs" / "labels.csv")
    with audited(pets, DATA / "pets" / "labels.csv") as each:
        for asked in (dogs, *(Asked([name], sample) for name, sample in _SLOW.items())):
            for block in protocol_sections(each, asked)[0].blocks:
                if isinstance(block, str):
                    print(f"\n{block}")
                elif isinstance(block, Table):
                    table.header(*block.headings)
                    for cells in block.rows:
                        table.row(*cells)


@contextmanager
def audited(run: Path, truth: Path | None = None) -> Iterator[Audited]:
    with open_run(run, finename.Progress()) as opened:
        each = audited_run(opened, opened.current_labels())
        known = match_truth(each, read_truth(each, truth, run)) if truth else None
        yield replace(each, truth=known)


def points(estimate: Estimate) -> str:
    return "{:.1f} ({:.1f} to {:.1f})".format(*(100 * each for each in estimate))
