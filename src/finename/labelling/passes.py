"""Runs a classifier over any number of photos, with few of their vectors in memory."""

from finename.arrays import Ints
from finename.labelling.collection import Photos
from finename.methods.verdicts import Model, Verdicts
from finename.progress import Progress

_CHUNK = 4096


def label_in_chunks(model: Model, photos: Photos, rows: Ints, progress: Progress) -> Verdicts:
    parts = []
    with progress.task("Labelling photos", len(rows)) as advance:
        for start in range(0, len(rows), _CHUNK):
            chunk = rows[start : start + _CHUNK]
            parts.append(model.label(photos.vectors(chunk)))
            advance(len(chunk))
    return Verdicts.joined(parts)
