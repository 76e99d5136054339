"""Runs a classifier over any number of photos, with few of their vectors in memory."""

from typing import Protocol

from finename.arrays import Floats, Ints, Mask
from finename.methods.plain import GatedClassifier
from finename.methods.verdicts import Model, Verdicts
from finename.progress import Progress

_CHUNK = 4096


class HasVectors(Protocol):
    def vectors(self, rows: Ints, /) -> Floats: ...

    @property
    def is_crop(self) -> Mask: ...


def label_in_chunks(model: Model, photos: HasVectors, rows: Ints, progress: Progress) -> Verdicts:
    parts = []
    with progress.task("Labelling photos", len(rows)) as advance:
        for start in range(0, len(rows), _CHUNK):
            chunk = rows[start : start + _CHUNK]
            vectors = photos.vectors(chunk)
            if isinstance(model, GatedClassifier):
                parts.append(model.label(vectors, photos.is_crop[chunk]))
            else:
                parts.append(model.label(vectors))
            advance(len(chunk))
    return Verdicts.joined(parts)
