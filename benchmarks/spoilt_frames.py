"""Blurred and empty frames made from real photos, embedded once through the product's cache."""

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter

from benchmarks.photo_sets import DATA, PhotoSet, embedder
from finename.arrays import Floats
from finename.photos.loader import open_photo
from finename.run.files import FileRecord

KINDS = ("shaken", "out of focus", "far out of focus", "background", "dark background")
SUBJECTS = 32


def subjects(photos: PhotoSet) -> PhotoSet:
    """The photos of a set that have spoilt frames."""
    test = photos.test
    return test[np.random.default_rng(0).permutation(len(test.records))[:SUBJECTS]]


def spoilt_vectors(record: FileRecord) -> Floats:
    """(KINDS, width)"""
    cache = embedder("default", False)
    keys = [f"{record.content}/spoilt {kind}" for kind in KINDS]
    if not all(map(cache.has, keys)):
        random = np.random.default_rng(int(record.content[:15], 16))
        frames = spoilt(open_photo(DATA / record.path).pixels(224), random)
        for position, encoder in enumerate(cache.encoders):
            cache.embed(position, dict(zip(keys, map(encoder.prepare, frames), strict=True)))
    return cache.vectors(keys)


def reframed_vector(record: FileRecord) -> Floats:
    """Of a second sharp frame: the camera has moved a little."""
    cache, key = embedder("default", False), f"{record.content}/reframed"
    if not cache.has(key):
        photo = open_photo(DATA / record.path).pixels(224)
        moved = photo.rotate(4, Image.Resampling.BICUBIC)
        moved = moved.crop((np.array([0.04, 0.1, 0.88, 0.94]) * (photo.size * 2)).tolist())
        for position, encoder in enumerate(cache.encoders):
            cache.embed(position, {key: encoder.prepare(moved)})
    vector: Floats = cache.vectors([key])[0]
    return vector


def spoilt(photo: Image.Image, random: np.random.Generator) -> list[Image.Image]:
    """A frame of each of KINDS."""
    side = min(photo.size)
    first, second = random.permutation(4)[:2]
    dark = ImageEnhance.Brightness(_corner(photo, second)).enhance(random.uniform(0.1, 0.4))
    return [
        _shaken(photo, side * random.uniform(0.08, 0.25), random.uniform(0, np.pi)),
        photo.filter(ImageFilter.GaussianBlur(side * random.uniform(0.015, 0.035))),
        photo.filter(ImageFilter.GaussianBlur(side * random.uniform(0.035, 0.08))),
        _corner(photo, first),
        dark,
    ]


def _shaken(photo: Image.Image, length: float, angle: float) -> Image.Image:
    steps = np.linspace(-0.5, 0.5, 25)[:, np.newaxis] * length * [np.sin(angle), np.cos(angle)]
    pixels = np.asarray(photo, dtype=np.float32)
    moved = sum(np.roll(pixels, step, axis=(0, 1)) for step in steps.round().astype(int).tolist())
    return Image.fromarray(np.asarray(moved / len(steps)).astype(np.uint8))


def _corner(photo: Image.Image, which: int) -> Image.Image:
    """Mostly what lies behind the subject, as when that has left the frame."""
    width, height = photo.width // 5, photo.height // 5
    left, top = (which % 2) * (photo.width - width), (which // 2) * (photo.height - height)
    return photo.crop((left, top, left + width, top + height)).resize(photo.size)
