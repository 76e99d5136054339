"""An explanation as one HTML file that opens offline."""

import json
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from finename.arrays import Floats
from finename.embedding.run_photos import RunPhotos
from finename.errors import FinenameError
from finename.explain.explanation import Explanation, RunPhoto
from finename.explain.heat import with_and_without
from finename.explain.summary import summary
from finename.explain.traits.pairs import LEAST_PHOTOS
from finename.models.encoders.tracing import Box
from finename.pages.rendering import write_page
from finename.pages.thumbnails import data_url
from finename.photos.errors import PhotoError
from finename.run.folder import is_run
from finename.tables.atomic import replacing

_LARGE, _MEDIUM, _SMALL = 720, 400, 240
# Of its brightness, what the coldest part of the photo keeps.
_SHADE = 0.25

_RUNS_OWN = {"index.html", "summary.json", "audit.html", "audit.json"}


def check_output(output: Path) -> None:
    """Refuse, before any model is loaded, a destination that cannot be meant."""
    if output.is_dir() or output.suffix.lower() not in (".html", ".htm", ".json"):
        raise FinenameError(f"Give --output a file that ends in .html or .json, not {output}.")
    if output.name.lower() in _RUNS_OWN and is_run(output.parent):
        raise FinenameError(f"{output} belongs to the run: give --output another name.")


def write(output: Path, explanation: Explanation, image: Image.Image, photos: RunPhotos) -> None:
    if output.suffix.lower() != ".json":
        _write_explanation(output, explanation, image, photos)
        return
    with replacing(output) as temporary:
        temporary.write_text(json.dumps(explanation.as_json(), indent=2) + "\n", encoding="utf-8")


def _write_explanation(
    path: Path, explanation: Explanation, image: Image.Image, photos: RunPhotos
) -> None:
    """`image` is the explained photo."""

    @cache
    def pixels(photo: RunPhoto) -> Image.Image:
        try:
            return photos.pixels(photos.row_of[photo.photo_id], _MEDIUM)
        except PhotoError:
            return Image.new("RGB", (1, 1), "grey")

    heat = np.array(explanation.heat)
    only, without = with_and_without(image, heat)
    write_page(
        path,
        "explanation.html",
        it=explanation,
        summary=summary(explanation),
        least_photos=LEAST_PHOTOS,
        plain=data_url(image, _LARGE),
        lit=data_url(_lit(image, heat), _LARGE),
        only=data_url(only, _MEDIUM),
        without=data_url(without, _MEDIUM),
        aspect=image.width / image.height,
        whole=lambda photo: data_url(pixels(photo), _SMALL),
        aspect_of=lambda photo: pixels(photo).width / pixels(photo).height,
        part=lambda box, photo=None: _part(pixels(photo) if photo else image, box),
    )


def _lit(image: Image.Image, heat: Floats) -> Image.Image:
    """Shade, and not a colour on top, which would hide the very detail that matters."""
    light = _SHADE + (1 - _SHADE) * np.clip(1.5 * heat, 0, 1)
    mask = Image.fromarray((255 * light).astype(np.uint8))
    mask = mask.resize(image.size, Image.Resampling.BICUBIC)
    return Image.composite(image, Image.new("RGB", image.size), mask)


def _part(image: Image.Image, box: Box) -> str:
    left, top, right, bottom = np.clip(box, 0, 1) * (image.size * 2)
    part = image.resize((_SMALL, _SMALL), Image.Resampling.BICUBIC, (left, top, right, bottom))
    return data_url(part, _SMALL)
