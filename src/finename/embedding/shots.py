"""How good a shot of its subject each is: how sharp, and how large.

Nothing is measured until it is asked for, and then only once on each machine.
"""

import json
from collections.abc import Sequence
from contextlib import closing
from itertools import islice
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_gradient_magnitude

from finename.database import connect
from finename.embedding.run_photos import RunPhotos
from finename.errors import FinenameError
from finename.models.cache import cache_folder, damage_explained
from finename.photos.boxes import Box
from finename.photos.loader import PhotoError
from finename.progress import Progress
from finename.run.subjects import Subject
from finename.threads import in_threads

# Any change to the measure needs a new name here.
_CACHE = "sharpness-1.sqlite"
_SAVED_AT_ONCE = 256
# Each subject is judged at this size, so one of fewer pixels is as blurred as it would look.
_SIDE = 320
# Where the subject of a whole frame is taken to be. It leaves out captions and borders.
_MIDDLE = Box(0.15, 0.15, 0.7, 0.7)
# Only the strongest edges count, so a soft background costs nothing.
_EDGE_SHARE = 0.02
# In grey levels a pixel. Edges no stronger are noise.
_FAINT = 4.0
_CUT_OFF = 0.7
# A box this near the edge is cut off, if only by a camera trap's caption.
_MARGIN = 0.04


class Shot(NamedTuple):
    # From 0 to 1.
    sharpness: float
    # The share of the frame in its box.
    size: float
    is_cut_off: bool

    @classmethod
    def of(cls, subject: Subject, sharpness: float) -> "Shot":
        if subject.box is None:
            return cls(sharpness, 1.0, subject.photo.truncated)
        is_at_edge = not all(_MARGIN < edge < 1 - _MARGIN for edge in subject.box.edges)
        return cls(sharpness, subject.box.area, is_at_edge or subject.photo.truncated)

    @property
    def merit(self) -> float:
        """Size counts up to a quarter of the frame, and less than sharpness does."""
        size: float = min(4 * self.size, 1) ** 0.25
        return self.sharpness * size * (_CUT_OFF if self.is_cut_off else 1)


def sharpness_of(image: Image.Image) -> float:
    """The share of their steepness that its strongest edges lose when they are blurred.

    What is blurred already loses little (Crete et al. 2007, "The blur effect").
    """
    scale = _SIDE / np.sqrt(image.width * image.height)
    size = [min(max(round(scale * side), 8), 4 * _SIDE) for side in image.size]
    grey = np.asarray(image.convert("L").resize((size[0], size[1])), dtype=np.float32)
    count = round(_EDGE_SHARE * grey.size)
    fine, coarse = (
        np.partition(gaussian_gradient_magnitude(grey, sigma).ravel(), -count)[-count:].mean()
        for sigma in (0.7, 2.0)
    )
    return float(max(fine - coarse, 0) / (fine + _FAINT))


def measure_shots(photos: RunPhotos, rows: Sequence[int], progress: Progress) -> dict[int, Shot]:
    """By row, without those whose file has gone or changed."""
    subjects = {row: photos.subjects[row] for row in rows}

    def measure(subject: Subject) -> tuple[str, float] | None:
        try:
            return subject.content, sharpness_of(_pixels(photos, subject))
        except PhotoError:
            return None

    (folder := cache_folder() / "vectors").mkdir(parents=True, exist_ok=True)
    with damage_explained(), closing(connect(folder / _CACHE, durable=False)) as cache:
        cache.execute("CREATE TABLE IF NOT EXISTS sharpness (key TEXT PRIMARY KEY, value REAL)")
        query = "SELECT key, value FROM sharpness WHERE key IN (SELECT value FROM json_each(?))"
        keys = json.dumps([each.content for each in subjects.values()])
        known = dict(cache.execute(query, (keys,)).fetchall())
        if new := [each for each in subjects.values() if each.content not in known]:
            if (root := photos.folder.local_path) and not root.is_dir():
                raise FinenameError(
                    f"The photos are no longer in {root}: say where they are with --photos."
                )
            with progress.task("Measuring sharpness", len(new)) as advance:
                measures = in_threads(measure, new, ahead=64)
                while batch := list(islice(measures, _SAVED_AT_ONCE)):
                    with cache:
                        cache.executemany(
                            "REPLACE INTO sharpness VALUES (?, ?)", filter(None, batch)
                        )
                    known.update(filter(None, batch))
                    advance(len(batch))
    return {
        row: Shot.of(each, known[each.content])
        for row, each in subjects.items()
        if each.content in known
    }


def _pixels(photos: RunPhotos, subject: Subject) -> Image.Image:
    photo, box = photos.folder.open(subject.photo.path), subject.box or _MIDDLE
    if photo.digest != subject.photo.digest:
        raise PhotoError("it has changed since the run")
    side = round(_SIDE / max(np.sqrt(box.area), 0.01))
    return box.cut_from(photo.at(subject.photo.frame).pixels(side))
