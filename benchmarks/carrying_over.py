"""Next month's folder: from nothing, by `predict`, and with `--from` a reviewed run."""

import shutil
from collections.abc import Collection, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import finename
from benchmarks import table
from benchmarks.photo_sets import DATA
from benchmarks.reviewer import Reviewer, true_labels
from benchmarks.sightings import EVERY_SET, are_true_names, discovered
from finename.labelling.opened import open_run
from finename.labelling.results import Label
from finename.labelling.teaching import catch_up
from finename.metrics.matching import matched
from finename.progress import Progress
from finename.run.classes import PhotoClass


def main() -> None:
    table.header(
        *("True name, old kinds", "From nothing", "`predict`", "`--from`"),
        *("New kinds in a class of their own: from nothing", "`--from`"),
    )
    # Its bursts cannot be dealt out photo by photo.
    for name in (each for each in EVERY_SET if each != "rainforest"):
        with TemporaryDirectory() as scratch:
            table.row(name, *_measure(name, Path(scratch)))


def _measure(name: str, scratch: Path) -> list[float]:
    """The old folder has half the photos of four kinds in five, and three answers on each."""
    truth, random = true_labels(name), np.random.default_rng(0)
    kinds = sorted(set(truth.values()))
    old_kinds = random.permutation(kinds)[: 4 * len(kinds) // 5]
    for kind in kinds:
        for number, file in enumerate(file for file, label in truth.items() if label == kind):
            target = scratch / ("old" if number % 2 and kind in old_kinds else "new") / file
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(DATA / name / file, target)
    old = discovered(name, scratch / "old-run", scratch / "old")
    with open_run(old, Progress()) as opened:
        reviewer = Reviewer(opened, name)
        reviewer.label(reviewer.some_of_each(3, 0))
        catch_up(opened)
        book = opened.run.class_book()
    shutil.rmtree(scratch / "old")

    def scores(labels: Sequence[Label], classes: Collection[PhotoClass]) -> tuple[float, float]:
        places = {each.id: place for place, each in enumerate(classes)}
        found = np.array([places[label.class_id or 0] for label in labels])
        true = np.array([kinds.index(truth[label.file]) for label in labels])
        is_old = np.isin(kinds, old_kinds)[true]
        is_named = are_true_names(name, list(classes), kinds)[found, true]
        return 100 * is_named[is_old].mean(), 100 * matched(found, true)[~is_old].mean()

    new = scratch / "new"
    runs = (discovered(name, scratch / out, new, start) for out, start in (("a", None), ("b", old)))
    results = (finename.discover(new, run) for run in runs)
    afresh, started = (scores(each.labels, each.classes) for each in results)
    predicted = scores(finename.predict(old, new), book.living.values())
    return [afresh[0], predicted[0], started[0], afresh[1], started[1]]
