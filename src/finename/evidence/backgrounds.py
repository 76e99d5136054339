"""Puts a photo's subject on another photo's background (Xiao et al., arXiv 2006.09994)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from PIL import Image, ImageFilter
from scipy import ndimage

from finename.evidence.subject import Subject
from finename.models.patches import PatchEncoder
from finename.photos.frames import inside_frame


@dataclass(frozen=True)
class Parted:
    """A photo as its subject and the rest."""

    # The photo inside its frame, if it has one, and where the subject is in that.
    inner: Image.Image
    subject: Subject
    # The whole photo with its subject painted over, and the top left corner of `inner` in it.
    background: Image.Image
    corner: tuple[int, int]

    @classmethod
    def of(cls, picture: Image.Image, patches: PatchEncoder) -> Self:
        # A frame differs so much from all else that everything within it would pass as subject.
        window = inside_frame(picture)
        inner, background = picture.crop(window), picture.copy()
        subject = Subject.of(patches(inner))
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


def _without(subject: Subject, picture: Image.Image) -> Image.Image:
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
