"""An explanation as JSON, or as one HTML file that opens offline."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from finename.embedding.run_photos import RunPhotos
from finename.errors import FinenameError
from finename.explain.explanation import Explanation, RunPhoto
from finename.explain.heat import blurred_at, covered_by
from finename.explain.summary import Race, guess_at, summary
from finename.models.encoders.tracing import Box
from finename.pages.rendering import write_page
from finename.pages.thumbnails import data_url
from finename.photos.errors import PhotoError
from finename.run.folder import is_run
from finename.tables.atomic import replacing

_LARGE, _MEDIUM, _SMALL = 720, 400, 240

_RUNS_OWN = {"index.html", "summary.json", "audit.html", "audit.json"}


def check_output(output: Path) -> None:
    """Refuse, before any model is loaded, a destination that cannot be meant."""
    if output.is_dir() or output.suffix.lower() not in (".html", ".htm", ".json"):
        raise FinenameError(f"Give --output a file that ends in .html or .json, not {output}.")
    if output.name.lower() in _RUNS_OWN and is_run(output.parent):
        raise FinenameError(f"{output} belongs to the run: give --output another name.")


def write(output: Path, explanation: Explanation, image: Image.Image, photos: RunPhotos) -> None:
    """`image` is the explained photo."""
    if output.suffix.lower() != ".json":
        _write_page(output, explanation, image, photos)
        return
    with replacing(output) as temporary:
        temporary.write_text(json.dumps(with_summary(explanation), indent=2) + "\n", "utf-8")


def with_summary(explanation: Explanation) -> dict[str, Any]:
    return explanation.as_json() | {"summary": summary(explanation)}


def _write_page(path: Path, it: Explanation, image: Image.Image, photos: RunPhotos) -> None:
    @cache
    def pixels(photo: RunPhoto) -> Image.Image:
        try:
            return photos.pixels(photos.row_of[photo.photo_id], _MEDIUM)
        except PhotoError:
            return Image.new("RGB", (1, 1), "grey")

    boxed = covered_by(it.regions, image.size)
    write_page(
        path,
        "explanation.html",
        it=it,
        summary=summary(it),
        race=it.leads and Race(it.leads, it.label.name, it.against.name),
        guess_at=guess_at,
        plain=data_url(image, _LARGE),
        without=data_url(blurred_at(image, boxed), _LARGE),
        only=data_url(blurred_at(image, ~boxed), _LARGE),
        aspect=image.width / image.height,
        whole=lambda photo: data_url(pixels(photo), _SMALL),
        aspect_of=lambda photo: pixels(photo).width / pixels(photo).height,
        part=lambda box, photo=None: _part(pixels(photo) if photo else image, box),
    )


def _part(image: Image.Image, box: Box) -> str:
    left, top, right, bottom = np.clip(box, 0, 1) * (image.size * 2)
    part = image.resize((_SMALL, _SMALL), Image.Resampling.BICUBIC, (left, top, right, bottom))
    return data_url(part, _SMALL)
