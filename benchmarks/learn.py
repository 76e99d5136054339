"""`learn` on the three labelled photos a class of `discovery/`, scored on `test/`."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

import finename
from benchmarks import table
from benchmarks.photo_sets import DATA, NAMES, PhotoSet, load
from finename.metrics.calibration import expected_calibration_error
from finename.photos.loader import open_photo
from finename.tables.writer import write_csv

_SMALL_KINDS, _SMALL_TESTS = 15, 5
_FRAME, _SUBJECT = 800, 240


def main() -> None:
    table.header("Top-1 (ECE)", *NAMES, "Mean")
    for coded in (False, True):
        for with_unlabelled in (False, True):
            scores = [_score(DATA, load(name), coded, with_unlabelled) for name in NAMES]
            title = ("Codes" if coded else "Names") + ", with unlabelled photos" * with_unlabelled
            cells = (f"{top1:.1f} ({ece:.1f})" for top1, ece in scores)
            table.row(title, *cells, float(np.mean([top1 for top1, _ in scores])))
    table.header("Small subjects, simulated", "Top-1")
    with TemporaryDirectory() as scratch:
        photos = _small_subjects(Path(scratch))
        for title, closer_look in (("Without a closer look", False), ("By default", None)):
            table.row(title, _score(Path(scratch), photos, False, False, closer_look)[0])


def _score(
    root: Path,
    photos: PhotoSet,
    coded: bool,
    with_unlabelled: bool,
    closer_look: bool | None = False,
) -> tuple[float, float]:
    kinds, numbers = np.unique(photos.truth, return_inverse=True)
    names = [f"c{n:03d}" for n in np.random.default_rng(0).permutation(len(kinds))]
    truth = np.array(names if coded else kinds)[numbers]
    paths = np.array([root / record.path for record in photos.records])
    folder = root / photos.name
    with TemporaryDirectory() as scratch:
        given, run = Path(scratch, "given.csv"), Path(scratch, "run")
        write_csv(given, ["file", "label"], np.column_stack([paths, truth])[~photos.is_test])
        source = folder if with_unlabelled else folder / "discovery"
        labels = finename.learn(source, given, run, closer_look=closer_look).labels
        if not with_unlabelled:
            labels = finename.predict(run, source := folder / "test")
    by_path = {source / label.file: label for label in labels}
    tested = [by_path[path] for path in paths[photos.is_test]]
    right = np.array([label.label for label in tested]) == truth[photos.is_test]
    confidence = np.array([label.confidence for label in tested])
    return 100 * float(right.mean()), 100 * expected_calibration_error(confidence, right)


def _small_subjects(root: Path) -> PhotoSet:
    """Pets, each on a tenth of a frame of ground."""
    pets, random = load("pets"), np.random.default_rng(0)
    photos = pets[np.array(list(_rows(pets)))]
    for record in photos.records:
        frame = Image.new("RGB", (_FRAME, _FRAME))
        for side, weight in ((4, 1.0), (30, 0.4), (200, 0.25)):
            earth = random.uniform(0, 1, (side, side, 1)) * random.uniform(90, 220, 3) * (1, 1, 0.6)
            layer = Image.fromarray(earth.astype(np.uint8)).resize(frame.size)
            frame = Image.blend(frame, layer, weight)
        subject = open_photo(DATA / record.path).pixels()
        subject.thumbnail((_SUBJECT, _SUBJECT))
        left, top = random.integers(_FRAME - _SUBJECT, size=2).tolist()
        frame.paste(subject, (left, top))
        (root / record.path).parent.mkdir(parents=True, exist_ok=True)
        frame.save(root / record.path, "JPEG", quality=90)
    return photos


def _rows(pets: PhotoSet) -> Iterator[int]:
    for rows in pets.classes[:_SMALL_KINDS]:
        yield from rows[~pets.is_test[rows]]
        yield from rows[pets.is_test[rows]][:_SMALL_TESTS]
