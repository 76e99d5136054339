"""A script for `ScriptedEndpoint` that knows the sample photos by sight."""

import io

import numpy as np
from PIL import Image
from scripted_endpoint import Request, named, profiled

from finename.samples import sample_photos

NAMES = {
    "astronaut.png": "astronaut",
    "camera.png": "photographer",
    "chelsea.png": "tabby cat",
    "china.jpg": "pagoda",
    "coffee.png": "espresso",
    "flower.jpg": "dahlia",
    "motorcycle_left.png": "motorcycle",
    "motorcycle_right.png": "motorcycle",
    "page.png": "printed page",
    "rocket.jpg": "space rocket",
}


def _glance(source) -> np.ndarray:
    with Image.open(source) as image:
        return np.asarray(image.convert("RGB").resize((8, 8)), dtype=float)


_GLANCES = {sample.name: _glance(sample) for sample in sample_photos()}


def sample_in(request: Request) -> str:
    seen = _glance(io.BytesIO(request.images[0]))
    return min(_GLANCES, key=lambda file: np.abs(_GLANCES[file] - seen).sum())


def expert(request: Request):
    if request.asks_for_profile:
        return profiled("keepsake", "variety", "curator")
    return named(NAMES[sample_in(request)])


def asking(server) -> dict[str, str]:
    """The arguments of `discover` that send it to `server`."""
    return {"lmm": "scripted", "lmm_url": server.url}


def flags(server) -> list[str]:
    return ["--lmm", "scripted", "--lmm-url", server.url]
