"""A part of a photo, as a photo in its own right."""

import hashlib
from dataclasses import replace

from PIL import Image

from finename.photos.decoding.orientation import upright_size
from finename.photos.decoding.pictures import Picture
from finename.photos.loader import Photo

Edges = tuple[float, float, float, float]


def cropped(photo: Photo, box: Edges) -> Photo:
    """`box` is left, top, right and bottom, in pixels of the file as it is stored."""
    part = _Part(photo._picture, box)
    width, height = upright_size(part.size, photo.orientation)
    return replace(photo, digest=part.digest, width=width, height=height, _picture=part)


class _Part:
    def __init__(self, whole: Picture, box: Edges) -> None:
        self._whole = whole
        left, top, right, bottom = self._box = tuple(map(round, box))
        # Its own, so that it never takes the whole photo's cached vectors.
        self.digest = hashlib.sha256(f"{whole.digest} {self._box}".encode()).hexdigest()
        self.size = (right - left, bottom - top)
        self.profile = whole.profile
        self.truncated = whole.truncated

    def decode(self, reduction: int) -> Image.Image:
        left, top, right, bottom = (edge // reduction for edge in self._box)
        return self._whole.decode(reduction).crop((left, top, right, bottom))
