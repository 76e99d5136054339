"""How often the encoder's guess that a photo shows a trait, or lacks it, is true.

A colour of the whole subject is checked in its pixels. Other traits are checked against
`trait_facts.csv`, which is model-labelled from the photos, without sight of the guesses.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL.Image import Image
from scipy.stats import binomtest

from benchmarks import photo_sets, table
from benchmarks.explanations import HEAD
from finename.arrays import unit
from finename.explain.foreground import Foreground
from finename.explain.traits.marking import Locator
from finename.explain.traits.pairs import CheckedTraits
from finename.explain.traits.scoring import Wording, traits_by_subject
from finename.metrics.faithfulness import is_hit
from finename.models import defaults
from finename.models.encoders.patches import PatchEncoder
from finename.models.encoders.tracing import Tracer
from finename.photos.loader import open_photo
from finename.progress import Progress
from finename.tables.reader import read_table

SETS = ("flowers", "pets", "grocery", "wildplants", "bumblebees")
PHOTOS_A_SET = 40
_MOST_A_CLASS = 4
_LOCATED = 20
_HEAD_PARTS = ("ears", "eyes", "nose")

# The ranges of hue in degrees, saturation and value. Neighbours overlap.
_COLOURS = {
    "black": ((0, 360), (0, 1), (0, 0.3)),
    "white": ((0, 360), (0, 0.25), (0.6, 1)),
    "grey": ((0, 360), (0, 0.25), (0.2, 0.8)),
    "brown": ((0, 50), (0.2, 1), (0.15, 0.8)),
    "red": ((335, 380), (0.4, 1), (0.25, 1)),
    "orange": ((12, 45), (0.35, 1), (0.45, 1)),
    "yellow": ((38, 72), (0.3, 1), (0.45, 1)),
    "green": ((62, 175), (0.2, 1), (0.15, 1)),
    "blue": ((180, 265), (0.2, 1), (0.25, 1)),
    "purple": ((250, 325), (0.15, 1), (0.2, 1)),
    "pink": ((295, 370), (0.12, 0.85), (0.5, 1)),
}
_OF_THE_WHOLE = re.compile(rf"(?:an? )?({'|'.join(_COLOURS)}) (?:fur|petals|skin|packaging|body)")
# Of the subject's pixels. Between the two, either guess counts as right.
_SURELY_LACKS, _SURELY_HAS = 0.1, 0.3


class Guess(NamedTuple):
    file: str
    trait: str
    is_shown: bool


def main() -> None:
    engine = photo_sets.engine(False)
    wording = Wording(engine.text_encoder(engine.checkpoint(defaults.ENCODER)), Progress())
    report([guess for name in SETS for guess in guesses(name, wording)])
    locate(wording)


def guesses(name: str, wording: Wording) -> Iterator[Guess]:
    """For random photos, each against the class that is nearest after its own.

    The classes are the true ones, which is kinder to a trait than a run's are.
    """
    photos = photo_sets.load(name)
    vectors = photo_sets.embedder("default", False).vectors([r.content for r in photos.records])
    looks, classes = unit(vectors - vectors.mean(axis=0)), photos.classes
    means = unit(np.array([looks[rows].mean(axis=0) for rows in classes]))
    for row in np.random.default_rng(0).choice(len(vectors), PHOTOS_A_SET, replace=False):
        own = next(rows[rows != row] for rows in classes if row in rows)
        other = next(classes[c] for c in np.argsort(-means @ looks[row]) if row not in classes[c])
        subject = wording.subject_of(vectors[[*own, *other]])
        traits = traits_by_subject()[subject]
        scorer = wording.scorer(subject, traits)
        checked = CheckedTraits.of(traits, scorer, vectors[own], vectors[other], 0)
        marks = checked.shown(vectors[[row]])[0]
        for place in (*checked.best(1)[:_MOST_A_CLASS], *checked.best(-1)[:_MOST_A_CLASS]):
            if marks[place]:
                yield Guess(photos.records[row].path, traits[place].text, bool(marks[place] > 0))


def report(guessed: list[Guess]) -> None:
    rows = read_table(
        Path(__file__).with_name("trait_facts.csv"), ["file", "trait", "kind", "fact"]
    )
    facts = {(row.cells["file"], row.cells["trait"]): row.cells for row in rows}
    are_right = defaultdict(list)
    for file, trait, is_shown in guessed:
        if colour := _OF_THE_WHOLE.fullmatch(trait):
            share = _share_of(colour[1], _subject_pixels(file))
            is_right = share >= _SURELY_LACKS if is_shown else share < _SURELY_HAS
            are_right["colour of the whole", is_shown].append(is_right)
        elif (known := facts.get((file, trait))) and known["fact"] != "unclear":
            are_right[known["kind"], is_shown].append(is_shown == (known["fact"] == "shown"))
    table.header("Kind of trait", "Guess", "Right", "%", "95% interval")
    for (kind, is_shown), each in sorted(are_right.items()):
        right, guess = int(sum(each)), "shown" if is_shown else "not shown"
        low, high = binomtest(right, len(each)).proportion_ci(method="wilson")
        interval = f"{100 * low:.0f} to {100 * high:.0f}"
        table.row(kind, guess, f"{right} of {len(each)}", 100 * right / len(each), interval)


@cache
def _subject_pixels(file: str) -> np.ndarray:
    """(pixels, 3): hue in degrees, and saturation and value from 0 to 1."""
    image = open_photo(photo_sets.DATA / file).pixels()
    on_subject = np.asarray(Foreground.of(_patch_encoder()(image)).mask(image.size)) > 0
    return np.asarray(np.asarray(image.convert("HSV"))[on_subject] / 255 * (360, 1, 1))


def _share_of(colour: str, pixels: np.ndarray) -> float:
    low, high = np.transpose(_COLOURS[colour])
    # Red's range of hues runs past 360.
    turns = pixels, pixels + np.array([360, 0, 0])
    return float(np.any([((low <= each) & (each <= high)).all(axis=1) for each in turns], 0).mean())


@cache
def _patch_encoder() -> PatchEncoder:
    return PatchEncoder(photo_sets.engine(False))


def locate(wording: Wording) -> None:
    """Parts of the head, sought in photos of pets and in the largest piece without the head."""
    engine, parts = photo_sets.engine(False), wording.part_scorer(_HEAD_PARTS)
    tracer, patches = Tracer(engine.checkpoint(defaults.ENCODER), "cpu"), _patch_encoder()

    def parts_in(image: Image) -> list[tuple[float, float] | None]:
        cells = tracer(image).cell_vectors
        assert cells is not None
        return Locator(cells, Foreground.of(patches(image))).parts(parts)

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
