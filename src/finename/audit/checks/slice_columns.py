"""The ways to divide the scored photos: by the truth's columns, their pixels, and traits."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from heapq import nlargest

import numpy as np
from PIL import Image
from scipy.ndimage import laplace

from finename.arrays import Ints, blocks
from finename.audit.audited import Audited, SliceColumn, Truth, sample_of
from finename.audit.pixel_sample import affordable, measured
from finename.datasets.cells import MISSING, tidy, usual_spellings
from finename.explain.traits.sources import listed_traits
from finename.labelling.labels.current import CurrentLabels
from finename.labelling.opened import OpenRun
from finename.tables.numbers import number

_SIDE = 224
_DATE = re.compile(r"(\d{4}-\d\d)-\d\d.*")
# Numbers with no more values than this are codes or grades, and each value is a slice.
_MOST_CODES = 12

# Past the plain classes, such as scenery, which may outrank a far runner-up and have no photos.
_DEPTH = 20
_MOST_PAIRS = 40
_MOST_COLUMNS = 12
# Enough of a class's photos to tell what sort of thing it is.
_SUBJECT_PHOTOS = 20
# By a photo's mark: 0, 1 and -1.
_VALUES = np.array(["", "shown", "not shown"])


def truth_columns(audited: Audited, truth: Truth) -> list[SliceColumn]:
    headings = dict.fromkeys(heading for photo in truth.photos for heading in photo.columns)
    cells = {"split": [photo.split or "" for photo in truth.photos]}
    cells |= {name: [photo.columns.get(name, "") for photo in truth.photos] for name in headings}
    lineages = truth.labelled.lineages
    cells["hierarchy"] = [(lineages.get(photo.label) or [""])[0] for photo in truth.photos]
    return [_column(name, own, truth.rows, len(audited.files)) for name, own in cells.items()]


def _column(name: str, cells: Sequence[str], rows: Ints, photos: int) -> SliceColumn:
    texts = ["" if cell in MISSING else _DATE.sub(r"\1", tidy(cell)) for cell in cells]
    numbers = {text: number(text) for text in set(texts) - {""}}
    is_id = re.search(r"(^|[\W_])id$", name, re.IGNORECASE)
    if len(numbers) > _MOST_CODES and None not in numbers.values() and not is_id:
        values = np.full(photos, np.nan)
        values[rows] = [numbers.get(text, np.nan) for text in texts]
        return SliceColumn(name, values)
    spellings, by_row = usual_spellings(texts), dict(zip(rows.tolist(), texts, strict=True))
    return SliceColumn(name, [spellings.get(by_row.get(row, ""), "") for row in range(photos)])


def photo_columns(audited: Audited, truth: Truth) -> list[SliceColumn]:
    """Brightness and sharpness are known only for a seeded sample, where the photos are many."""
    if audited.photos is None:
        return []
    records, rows = audited.photos.records, sample_of(truth.rows, affordable(audited))
    traits = np.full((len(records), 2), np.nan)
    for row, own in measured(audited, rows, _traits, _SIDE, "Measuring light and blur").items():
        traits[row] = own
    columns = [
        SliceColumn("brightness", traits[:, 0]),
        SliceColumn("sharpness", traits[:, 1]),
        SliceColumn("megapixels", np.array([r.width * r.height / 1e6 for r in records])),
        SliceColumn("camera", [record.camera or "" for record in records]),
        SliceColumn("month", [(record.taken_at or "")[:7] for record in records]),
    ]
    taken = {heading.casefold() for photo in truth.photos for heading in photo.columns}
    return [replace(c, name=f"{c.name} (photo)") if c.name in taken else c for c in columns]


def _traits(pixels: Image.Image) -> tuple[float, float]:
    """The mean grey, and the fine detail as a share of the contrast, which dimming leaves alone."""
    scale = _SIDE / max(min(pixels.size), max(pixels.size) / 4)
    size = (max(1, round(pixels.width * scale)), max(1, round(pixels.height * scale)))
    grey = np.asarray(pixels.convert("L").resize(size, Image.Resampling.BILINEAR), np.float32) / 255
    return float(grey.mean()), float(laplace(grey).std() / max(grey.std(), 0.01))


def trait_columns(opened: OpenRun, traits: str) -> list[SliceColumn]:
    """A trait divides all the photos of its sort of subject. No true label has a part in it."""
    finder, current = listed_traits(opened, traits), opened.current_labels()
    vectors, class_ids = opened.photos.vectors, current.class_ids
    subjects = {
        each: finder.wording.subject_of(
            vectors[np.flatnonzero(class_ids == each)[:_SUBJECT_PHOTOS]]
        )
        for each in current.counts
    }
    columns: dict[str, SliceColumn] = {}
    for pair in _confused_pairs(opened, current):
        found = finder.of_pair(current, *pair)
        if found is None or (checked := found.checked) is None:
            continue
        kin = [*pair, *(each for each, subject in subjects.items() if subject == found.subject)]
        for place in (*checked.best(1)[:1], *checked.best(-1)[:1]):
            name = f"the encoder's guess at {checked.traits[place].text} ({found.subject})"
            if name not in columns and len(columns) < _MOST_COLUMNS:
                marks = [checked.shown(vectors[rows])[:, place] for rows in blocks(*vectors.shape)]
                values = _VALUES[np.concatenate(marks) * np.isin(class_ids, kin)]
                columns[name] = SliceColumn(name, values.tolist())
    if not columns:
        opened.progress.note("No trait separates a confused pair, so none divides the photos.")
    return list(columns.values())


def _confused_pairs(opened: OpenRun, current: CurrentLabels) -> list[tuple[int, int]]:
    """By how much confidence their photos give to each other's class."""
    ranking, doubt = opened.ranking(current, _DEPTH), defaultdict[tuple[int, int], float](float)
    for classes, shares in zip(ranking.classes.tolist(), ranking.confidence.tolist(), strict=True):
        for other, share in zip(classes[1:], shares[1:], strict=True):
            if other in current.counts:
                doubt[min(classes[0], other), max(classes[0], other)] += share
                break
    return nlargest(_MOST_PAIRS, doubt, key=doubt.__getitem__)
