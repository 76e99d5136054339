"""Which altered copies a split keeps with their originals, and how many other photos it groups."""

import io

import numpy as np
from PIL import Image, ImageEnhance

from benchmarks import table
from benchmarks.photo_sets import DATA, NAMES, embedder, load
from finename.arrays import Floats
from finename.methods.diagnostics.duplicates import duplicate_groups
from finename.models.encoders.vector_cache import as_stored
from finename.photos.loader import open_photo

_COPIED = 12


def shrunk(image: Image.Image) -> Image.Image:
    encoded = io.BytesIO()
    image.resize((image.width * 2 // 3, image.height * 2 // 3)).save(encoded, "JPEG", quality=80)
    return Image.open(encoded).convert("RGB")


def cropped(image: Image.Image) -> Image.Image:
    across, down = image.width // 20, image.height // 20
    return image.crop((across, down, image.width - across, image.height - down))


def brightened(image: Image.Image) -> Image.Image:
    return ImageEnhance.Brightness(image).enhance(1.2)


def embedded(images: list[Image.Image]) -> Floats:
    encoders = embedder("default", False).encoders
    return np.hstack([as_stored(e.embed(list(map(e.prepare, images)))) for e in encoders])


def main() -> None:
    table.header("Set", "Shrunk", "Cropped", "Brightened", "Own photos grouped", "Largest group")
    for name in NAMES:
        records = load(name).records
        vectors = embedder("default", False).vectors([record.content for record in records])
        rows = np.random.default_rng(0).choice(len(records), _COPIED, replace=False)
        originals = [open_photo(DATA / records[row].path).pixels() for row in rows.tolist()]
        kept = []
        for alter in (shrunk, cropped, brightened):
            copies = embedded(list(map(alter, originals)))
            groups = duplicate_groups(np.vstack([vectors, copies], dtype=np.float32))
            kept.append(f"{(groups[rows] == groups[len(records) :]).sum()} of {_COPIED}")
        sizes = np.bincount(duplicate_groups(vectors.astype(np.float32)))
        table.row(name, *kept, f"{sizes[sizes > 1].sum()} of {len(records):,}", sizes.max())
