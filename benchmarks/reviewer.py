"""A reviewer who knows a set's true labels, and answers with their names."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.photo_sets import DATA
from benchmarks.sightings import are_true_names
from finename.arrays import Ints, Mask
from finename.curation.curator import Curator
from finename.curation.queue import Question
from finename.labelling.labels.current import CurrentLabels
from finename.labelling.opened import OpenRun, open_run
from finename.labelling.teaching import refit_to_answers
from finename.progress import Progress
from finename.run.classes import EMPTY, PhotoClass
from finename.tables.reader import read_table


def true_labels(name: str) -> dict[str, str]:
    rows = read_table(DATA / name / "labels.csv", ["file", "label"])
    return {row.cells["file"]: row.cells["label"] for row in rows}


class Reviewer:
    """Photos go by the row of their main subject. Empty frames are answered, and not scored."""

    def __init__(self, opened: OpenRun, name: str) -> None:
        self.opened, self._name, self._curator = opened, name, Curator(opened.run, "truth")
        labels = true_labels(name)
        self.truth = np.array([labels[each.path] for each in opened.photos.records])
        self.kinds, self._kind_of = np.unique(self.truth, return_inverse=True)
        mains = np.array([rows[0] for rows in opened.current_labels().rows_by_photo.values()])
        self.photos: Ints = mains[self.truth[mains] != "empty"]
        self._meanings: dict[PhotoClass, Mask] = {}

    def are_right(self) -> Mask:
        """For each subject, whether it has its photo's true name."""
        current = self.opened.current_labels()
        ids, places = np.unique(current.class_ids, return_inverse=True)
        return self._means([current.classes[each] for each in ids.tolist()])[places, self._kind_of]

    def some_of_each(self, count: int, seed: int, kinds: np.ndarray | None = None) -> Ints:
        """Photos that show their subject. One of each kind is left, where it has two."""
        random, drawn = np.random.default_rng(seed), []
        shown = self.photos[~self.opened.current_labels().is_vacant[self.photos]]
        for kind in self.kinds if kinds is None else kinds:
            own = random.permutation(shown[self.truth[shown] == kind])
            drawn.append(own[: min(count, max(len(own) - 1, 1))])
        return np.concatenate(drawn)

    def label(self, rows: Ints) -> int:
        current, digests = self.opened.current_labels(), self.opened.photos.digests
        groups = [
            ([digests[row]], [self._class_for(current, row, int(current.class_ids[row]))])
            for row in rows.tolist()
        ]
        return self._curator.label_groups(groups, "imported")

    def answer(self, question: Question) -> None:
        current, (first, *others) = self.opened.current_labels(), question.about
        if question.kind == "photo":
            self.label(np.array([first]))
            return
        ids = [current.classes.resolve(each) for each in question.about]
        rows = [row for each in set(ids) for row in self._usual_subject(current, each)]
        if len(rows) < len(ids):  # An answer before it has settled it.
            return
        if others and self.truth[rows[0]] != self.truth[rows[1]]:
            self._curator.keep_apart(*ids)
        elif others:
            self._curator.merge(ids[1:], ids[0])
        elif (right := self._class_for(current, rows[0], ids[0])) != ids[0]:
            self._curator.merge(ids, right)
        else:
            self._curator.rename(right, current.classes[right].name, [])

    def undo(self, action: int) -> None:
        self._curator.undo(action)

    def wait_for_the_refit(self) -> None:
        refit_to_answers(self.opened)

    def _class_for(self, current: CurrentLabels, row: int, present: int) -> int:
        """The `present` one if its name is right, or else the largest whose name is."""
        classes = [current.classes[each] for each in (present, *current.counts)]
        if (fits := self._means(classes)[:, self._kind_of[row]]).any():
            return classes[fits.argmax()].id
        name = EMPTY if self.truth[row] == "empty" else str(self.truth[row])
        return self._curator.class_named(name, as_typed=True).id

    def _usual_subject(self, current: CurrentLabels, class_id: int) -> list[int]:
        """One of its commonest kind, unless it is empty."""
        rows = np.flatnonzero((current.class_ids == class_id) & ~current.is_vacant)
        kinds = self._kind_of[rows]
        return [int(row) for row in rows[kinds == np.bincount(kinds, minlength=1).argmax()][:1]]

    def _means(self, classes: list[PhotoClass]) -> Mask:
        if new := [each for each in classes if each not in self._meanings]:
            same = are_true_names(self._name, new, self.kinds.tolist())
            self._meanings.update(zip(new, same, strict=True))
        return np.array([self._meanings[each] for each in classes])


@contextmanager
def reviewing_a_copy(run: Path, name: str) -> Iterator[Reviewer]:
    with (
        TemporaryDirectory() as scratch,
        open_run(copytree(run, Path(scratch, "run")), Progress()) as opened,
    ):
        yield Reviewer(opened, name)
