"""The labelled sets, embedded once through the product's own cache."""

import os
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from finename.arrays import Ints, Mask
from finename.cli.terminal import TerminalProgress
from finename.embedding.embedder import Embedder
from finename.embedding.intake import take_in
from finename.labelling.settings import Settings
from finename.models.engine import Engine
from finename.photos.folder import LocalFolder
from finename.run.files import FileRecord
from finename.tables.reader import read_table

DATA = Path(os.environ.get("FINENAME_DATA", Path(__file__).parents[2] / "shared" / "data"))
NAMES = ("flowers", "dogs", "pets", "grocery")


@dataclass(frozen=True)
class PhotoSet:
    """The truth stays here: a fit is given only `records`, whose paths start at DATA."""

    name: str
    records: list[FileRecord]
    truth: np.ndarray
    is_test: Mask
    exact: bool = False

    def __getitem__(self, which: Ints | Mask) -> "PhotoSet":
        rows = np.arange(len(self.records))[which]
        records = [self.records[row] for row in rows.tolist()]
        return replace(self, records=records, truth=self.truth[rows], is_test=self.is_test[rows])

    @property
    def test(self) -> "PhotoSet":
        return self[self.is_test]

    @property
    def discovery(self) -> "PhotoSet":
        return self[~self.is_test]

    @property
    def classes(self) -> list[Ints]:
        return [np.flatnonzero(self.truth == name) for name in np.unique(self.truth)]

    @property
    def replies(self) -> Path | None:
        path = DATA / self.name / "replies.jsonl"
        return path if path.is_file() else None


@cache
def engine(exact: bool) -> Engine:
    return Engine(TerminalProgress(), exact=exact)


@cache
def embedder(method: str, exact: bool) -> Embedder:
    models = Settings().overridden({"method": method}).encoders
    return Embedder([engine(exact).encoder(engine(exact).checkpoint(model)) for model in models])


@cache
def load(name: str, exact: bool = False) -> PhotoSet:
    """A set without splits is all test photos."""
    table = read_table(DATA / name / "labels.csv", ["file", "label"], ["split"])
    rows = [row.cells for row in table]
    folder = LocalFolder(DATA / name)
    read = embedder("default", exact).read
    known = take_in(folder, folder.scan(), {}, read, lambda batch: None, TerminalProgress())
    return PhotoSet(
        name,
        [known[row["file"]]._replace(path=f"{name}/{row['file']}") for row in rows],
        np.array([row["label"] for row in rows]),
        np.array([row["split"] != "discovery" for row in rows]),
        exact,
    )


def joined(sets: list[PhotoSet]) -> PhotoSet:
    return PhotoSet(
        "mixed",
        [record for each in sets for record in each.records],
        np.concatenate([each.truth for each in sets]),
        np.concatenate([each.is_test for each in sets]),
    )
