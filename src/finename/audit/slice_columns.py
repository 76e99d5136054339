"""The ways to divide the scored photos: by the truth's columns, and by what a photo gives."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image
from scipy.ndimage import laplace

from finename.arrays import Ints
from finename.audit.audited import Audited, SliceColumn, Truth, sample_of
from finename.audit.pixel_sample import affordable, measured
from finename.datasets.cells import MISSING, number
from finename.datasets.labels import tidy, usual_spellings

_SIDE = 224
_DATE = re.compile(r"(\d{4}-\d\d)-\d\d.*")
# Numbers with no more values than this are codes or grades, and each value is a slice.
_MOST_CODES = 12


def truth_columns(audited: Audited, truth: Truth) -> list[SliceColumn]:
    headings = dict.fromkeys(heading for photo in truth.photos for heading in photo.columns)
    cells = {"split": [photo.split or "" for photo in truth.photos]}
    cells |= {name: [photo.columns.get(name, "") for photo in truth.photos] for name in headings}
    lineages = truth.labelled.lineages
    cells["hierarchy"] = [(lineages.get(photo.label) or [""])[0] for photo in truth.photos]
    return [_column(name, own, truth.rows, len(audited.files)) for name, own in cells.items()]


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


def _traits(pixels: Image.Image) -> tuple[float, float]:
    """The mean grey, and the fine detail as a share of the contrast, which dimming leaves alone."""
    scale = _SIDE / max(min(pixels.size), max(pixels.size) / 4)
    size = (max(1, round(pixels.width * scale)), max(1, round(pixels.height * scale)))
    grey = np.asarray(pixels.convert("L").resize(size, Image.Resampling.BILINEAR), np.float32) / 255
    return float(grey.mean()), float(laplace(grey).std() / max(grey.std(), 0.01))
