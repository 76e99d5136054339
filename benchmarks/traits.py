"""Whether the traits that pass their test hold on other photos, and are found where they are."""

from collections.abc import Iterator
from itertools import combinations
from statistics import fmean

import numpy as np
from PIL.Image import Image

from benchmarks import photo_sets, table
from benchmarks.explanations import HEAD, shown
from finename.arrays import unit
from finename.explain.foreground import Subject
from finename.explain.traits.marking import Locator
from finename.explain.traits.pairs import CheckedTraits
from finename.explain.traits.scoring import Wording, traits_by_subject
from finename.methods.diagnostics.separation import auc
from finename.metrics.faithfulness import is_hit, mean_gain
from finename.models import defaults
from finename.models.encoders.patches import PatchEncoder
from finename.models.encoders.tracing import Tracer
from finename.photos.loader import open_photo
from finename.progress import Progress
from finename.tables.reader import read_table

# The most confused, and then a wider choice, since a pair holds out very few photos.
PAIRS_A_SET = (5, 20)
FOLDS = 4
_SHUFFLES = 50
_MIXED = 10
_LOCATED = 20
_HEAD_PARTS = ("ears", "eyes", "nose")


def main() -> None:
    engine = photo_sets.engine(False)
    wording = Wording(engine.text_encoder(engine.checkpoint(defaults.ENCODER)), Progress())
    for count in PAIRS_A_SET:
        separate(wording, count)
    locate(wording)


def confused_pairs(name: str, count: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The vectors of the true classes whose photos are most often each other's nearest."""
    photos = photo_sets.load(name)
    vectors = photo_sets.embedder("default", False).vectors([r.content for r in photos.records])
    looks = unit(vectors - vectors.mean(axis=0))
    nearest = (looks @ looks.T - 2 * np.eye(len(looks))).argsort(axis=1)[:, -3:]
    classes = np.unique(photos.truth, return_inverse=True)[1]
    strays = np.zeros((classes.max() + 1,) * 2)
    np.add.at(strays, (classes[:, np.newaxis], classes[nearest]), 1)
    pairs = sorted(combinations(range(len(strays)), 2), key=lambda p: -strays[p] - strays[p[::-1]])
    for first, second in pairs[:count]:
        yield vectors[classes == first], vectors[classes == second]


def separate(wording: Wording, count: int) -> None:
    random, false_alarms = np.random.default_rng(0), []
    table.header("Held-out AUC, %", "Pairs with a trait", "Passed", "Shuffled", "Others, best side")
    everything = []
    for name in photo_sets.NAMES:
        pairs = []
        for first, second in confused_pairs(name, count):
            subject = wording.subject_of(np.vstack([first, second]))
            traits = traits_by_subject()[subject]
            scorer, folds = wording.scorer(subject, traits), []
            for fold in range(FOLDS):
                held = [np.arange(len(each)) % FOLDS == fold for each in (first, second)]
                checked = CheckedTraits.of(traits, scorer, first[~held[0]], second[~held[1]], 0)
                if checked.separates.any():
                    folds.append(_held_out(checked, first[held[0]], second[held[1]], random))
            pairs.append(np.mean(folds, axis=0) if folds else None)
            for _ in range(_MIXED):
                one, other = np.array_split(random.permutation(np.vstack([first, second])), 2)
                false_alarms.append(CheckedTraits.of(traits, scorer, one, other, 0).separates.any())
        _report(name, pairs)
        everything += pairs
    found = _report("all", everything)
    at_chance = np.vstack([found, np.full((len(everything) - len(found), 3), 50.0)])
    print(f"\nPassed less shuffled: {shown(mean_gain(found[:, 0], found[:, 1]))}.")
    print(f"Passed less the others: {shown(mean_gain(found[:, 0], found[:, 2]))}.")
    gain = shown(mean_gain(at_chance[:, 0], at_chance[:, 1]))
    print(f"With no trait counted as 50%: {at_chance[:, 0].mean():.1f}, and less shuffled {gain}.")
    print(f"With a pair's labels shuffled, a trait passed in {np.mean(false_alarms):.1%} of tries.")


def _held_out(
    checked: CheckedTraits, first: np.ndarray, second: np.ndarray, random: np.random.Generator
) -> list[float]:
    """For the sum of the traits that passed, and of as many that were drawn at random."""
    own, other = checked.scorer(first), checked.scorer(second)
    signs, passed = checked.separation.signs, checked.separates

    def of(weights: np.ndarray) -> float:
        return 100 * float(auc(own @ weights, other @ weights))

    # The second control keeps the advantage of having seen which class scores higher.
    failed = np.flatnonzero(~passed)
    others = (
        np.isin(np.arange(len(signs)), random.choice(failed, passed.sum(), replace=False))
        for _ in range(_SHUFFLES)
    )
    return [
        of(signs * passed),
        fmean([of(random.permutation(signs * passed)) for _ in range(_SHUFFLES)]),
        fmean([of(signs * chosen) for chosen in others]),
    ]


def _report(name: str, pairs: list[np.ndarray | None]) -> np.ndarray:
    found = np.array([each for each in pairs if each is not None])
    table.row(name, f"{len(found)} of {len(pairs)}", *(found.mean(axis=0) if len(found) else ()))
    return found


def locate(wording: Wording) -> None:
    """Parts of the head, sought in photos of pets and in the largest piece without the head."""
    engine, parts = photo_sets.engine(False), wording.part_scorer(_HEAD_PARTS)
    tracer, patches = Tracer(engine.checkpoint(defaults.ENCODER), "cpu"), PatchEncoder(engine)

    def parts_in(image: Image) -> list[tuple[float, float] | None]:
        cells = tracer(image).cell_vectors
        assert cells is not None
        return Locator(cells, Subject.of(patches(image))).parts(parts)

    rows = read_table(photo_sets.DATA / "pets" / "labels.csv", ["file", "split", *HEAD])
    seen, seen_without, hits, centre_hits = (list[bool]() for _ in range(4))
    for row in [row.cells for row in rows if row.cells["split"] == "test"][:_LOCATED]:
        image = open_photo(photo_sets.DATA / "pets" / row["file"]).pixels()
        head, (width, height) = [int(row[edge]) for edge in HEAD], image.size
        pieces = [(0, 0, head[0], height), (head[2], 0, width, height), (0, head[3], width, height)]
        headless = image.crop(max(pieces, key=lambda box: (box[2] - box[0]) * (box[3] - box[1])))
        points, without = parts_in(image), parts_in(headless)
        box = np.divide(head, image.size * 2)
        seen += map(bool, points)
        seen_without += map(bool, without)
        hits += [is_hit(point, box) for point in points if point]
        centre_hits += [is_hit((0.5, 0.5), box) for point in points if point]
    table.header(f"Ears, eyes and nose in {_LOCATED} photos, %", "Found", "Control")
    table.row(
        "In view, against the photo without its head", *100 * np.mean([seen, seen_without], 1)
    )
    table.row("On the head, against the centre point", *100 * np.mean([hits, centre_hits], 1))
