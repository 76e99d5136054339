"""What true answers teach: some of each class beside `learn`, of most classes, and one alone."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import finename
from benchmarks import table
from benchmarks.photo_sets import DATA
from benchmarks.reviewer import Reviewer, reviewing_a_copy
from benchmarks.sightings import EVERY_SET, discovered
from finename.arrays import Ints
from finename.curation.suggestions import misnamed_class
from finename.tables.writer import write_csv

_COUNTS, _SEEDS, _SINGLES = (1, 3, 10), (100, 101), 100


def main() -> None:
    with TemporaryDirectory() as scratch:
        runs = {name: discovered(name, Path(scratch, name)) for name in EVERY_SET}
        table.header("Answered (none, `learn`, LDA)", *(f"{each} a class" for each in _COUNTS))
        for name, run in runs.items():
            table.row(name, *(_some_of_each(run, name, count) for count in _COUNTS))
        table.header("3 a class, of four kinds in five", "Those kinds", "The others")
        for name, run in runs.items():
            table.row(name, *_most_kinds(run, name))
        table.header("Alone", "Mended", "Broken", "Break at most one, %", "Offers", "Right offers")
        for name, run in runs.items():
            table.row(name, *_singles(run, name))


def _some_of_each(run: Path, name: str, count: int) -> str:
    scores = []
    for seed in _SEEDS:
        with reviewing_a_copy(run, name) as reviewer:
            given, before = reviewer.some_of_each(count, seed), reviewer.are_right()
            others = np.setdiff1d(reviewer.photos, given)
            reviewer.label(given)
            reviewer.wait_for_the_refit()
            shares = [reviewer.are_right()[others], before[others]]
            shares += [_learned(reviewer, name, given)[others], _lda(reviewer, given)[others]]
            scores.append(100 * np.mean(shares, axis=1))
    answered, *beside = np.mean(scores, axis=0)
    return f"{answered:.1f} ({', '.join(f'{each:.1f}' for each in beside if each)})"


def _learned(reviewer: Reviewer, name: str, given: Ints) -> np.ndarray:
    files = np.array([each.path for each in reviewer.opened.photos.records])
    with TemporaryDirectory() as scratch:
        truth = Path(scratch, "given.csv")
        write_csv(truth, ["file", "label"], np.column_stack([files, reviewer.truth])[given])
        labels = finename.learn(DATA / name, truth, Path(scratch, "run"), closer_look=False).labels
    said = {label.file: label.label for label in labels}
    return np.asarray(np.array([said[file] for file in files]) == reviewer.truth)


def _lda(reviewer: Reviewer, given: Ints) -> np.ndarray:
    """With Ledoit and Wolf's shrinkage. It is only tried on few classes, for it is slow on many."""
    vectors, truth = reviewer.opened.photos.vectors, reviewer.truth
    if not len(reviewer.kinds) < len(given) or len(reviewer.kinds) > 40:
        return np.zeros(len(truth))
    model = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto")
    return np.asarray(model.fit(vectors[given], truth[given]).predict(vectors) == truth)


def _most_kinds(run: Path, name: str) -> list[str]:
    with reviewing_a_copy(run, name) as reviewer:
        kinds = np.random.default_rng(_SEEDS[0]).permutation(reviewer.kinds)
        kinds = kinds[: 4 * len(kinds) // 5]
        given, before = reviewer.some_of_each(3, _SEEDS[0], kinds), reviewer.are_right()
        reviewer.label(given)
        reviewer.wait_for_the_refit()
        others, after = np.setdiff1d(reviewer.photos, given), reviewer.are_right()
        is_answered = np.isin(reviewer.truth[others], kinds)
    parts = others[is_answered], others[~is_answered]
    return [f"{100 * before[rows].mean():.0f} to {100 * after[rows].mean():.0f}" for rows in parts]


def _singles(run: Path, name: str) -> list[object]:
    """An answer that is undone leaves no trace, so each meets a fresh run."""
    mended, broken, offers = [], [], []
    with reviewing_a_copy(run, name) as reviewer:
        opened, before = reviewer.opened, reviewer.are_right()
        shown = reviewer.photos[~opened.current_labels().is_vacant[reviewer.photos]]
        for row in np.random.default_rng(_SEEDS[0]).permutation(shown)[:_SINGLES]:
            action = reviewer.label(np.array([row]))
            current = opened.current_labels()
            if offered := misnamed_class(current, opened.photos.vectors, np.array([row])):
                members = reviewer.truth[current.class_ids == offered]
                offers.append((members == reviewer.truth[row]).mean() > 0.5)
            reviewer.wait_for_the_refit()
            others = reviewer.photos[reviewer.photos != row]
            after = reviewer.are_right()
            mended.append((after & ~before)[others].sum())
            broken.append((before & ~after)[others].sum())
            reviewer.undo(action)
            opened.refit = None
    harmless = 100 * float(np.mean(np.array(broken) <= 1))
    return [int(sum(mended)), int(sum(broken)), harmless, len(offers), int(sum(offers))]
