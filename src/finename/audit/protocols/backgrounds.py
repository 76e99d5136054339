"""Puts a photo's subject on another photo's background (Xiao et al., arXiv 2006.09994)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from PIL import Image, ImageFilter
from scipy import ndimage

from finename.arrays import Ints
from finename.explain.foreground import Foreground
from finename.models.encoders.patches import PatchEncoder

# In levels of an 8-bit channel, with room for JPEG's noise.
_TOLERANCE = 32
# JPEG and resizing smear a frame's inner edge over this many pixels.
_SMEAR = 2
_FLAT, _BROKEN = 0.95, 0.7


@dataclass(frozen=True)
class Parted:
    """A photo as its subject and the rest."""

    # The photo inside its frame, if it has one, and where the subject is in that.
    inner: Image.Image
    subject: Foreground
    # The whole photo with its subject painted over, and the top left corner of `inner` in it.
    background: Image.Image
    corner: tuple[int, int]

    @classmethod
    def of(cls, picture: Image.Image, patches: PatchEncoder) -> Self:
        # A frame differs so much from all else that everything within it would pass as subject.
        window = inside_frame(picture)
        inner, background = picture.crop(window), picture.copy()
        subject = Foreground.of(patches(inner))
        background.paste(_without(subject, inner), window)
        return cls(inner, subject, background, window[:2])

    def on_background_of(self, other: "Parted") -> Image.Image:
        """The background is stretched to fit, so that the subject keeps its shape."""
        scale = np.divide(self.inner.size, other.inner.size)
        size, corner = np.rint(scale * [other.background.size, other.corner]).astype(int).tolist()
        picture = other.background.resize(size)
        mask = self.subject.mask(self.inner.size).filter(ImageFilter.GaussianBlur(1))
        picture.paste(self.inner, tuple(corner), mask)
        return picture


def inside_frame(picture: Image.Image) -> tuple[int, int, int, int]:
    """Left, top, right and bottom of an RGB picture, less any flat band along an edge."""
    rows = np.asarray(picture, dtype=np.int16)
    columns = rows.transpose(1, 0, 2)
    left, top, right, bottom = map(_band, (columns, rows, columns[::-1], rows[::-1]))
    return left, top, picture.width - right, picture.height - bottom


def _without(subject: Foreground, picture: Image.Image) -> Image.Image:
    """The subject and its fringe take the nearest of the other colours."""
    cells = subject.cells
    if cells.all():
        return Image.new("RGB", picture.size, "grey")
    colours = np.asarray(picture.resize(cells.shape[::-1], Image.Resampling.BOX))
    nearest = ndimage.distance_transform_edt(cells, return_distances=False, return_indices=True)
    paint = Image.fromarray(colours[tuple(nearest)]).filter(ImageFilter.GaussianBlur(2))
    fringe = ImageFilter.GaussianBlur(picture.width / cells.shape[1] / 3)
    covered = subject.mask(picture.size).filter(fringe).point(lambda grey: min(8 * grey, 255))
    return Image.composite(paint.resize(picture.size, Image.Resampling.BICUBIC), picture, covered)


def _band(lines: Ints) -> int:
    """A frame ends all at once, which the plain backdrop of a product shot does not."""
    outer = lines[: len(lines) // 3]
    alike = (np.abs(outer - np.median(lines[0], axis=0)).max(axis=2) < _TOLERANCE).mean(axis=1)
    depth = int(np.cumprod(alike >= _FLAT).sum()) + _SMEAR
    return depth if _SMEAR < depth < len(outer) and alike[depth] < _BROKEN else 0
