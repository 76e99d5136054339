"""Generated photos of a disc on a speckled ground, and the audit of a run of them."""

import json

import numpy as np
from as_a_user import command
from PIL import Image, ImageDraw, ImageOps


def scene(colour, seed, border=None):
    random = np.random.default_rng(seed)
    ground = np.array([20, 70, 30]) + random.integers(-15, 15, (96, 96, 1))
    picture = Image.fromarray(ground.astype(np.uint8))
    x, y = random.integers(47, 50, 2)
    ImageDraw.Draw(picture).circle((x, y), 26, colour)
    return ImageOps.expand(picture, 10, border) if border else picture


def write_classes(folder, colours, count=5, *, borders=(), seed=0):
    """A folder for each of `colours`, which holds the colour of the disc by the class's name."""
    for number, (name, colour) in enumerate(colours.items()):
        (folder / name).mkdir(parents=True)
        for photo in range(count):
            picture = scene(colour, [seed, number, photo], "red" if name in borders else None)
            picture.save(folder / name / f"{photo}.png")
    return folder


def audited(run, *options):
    command("audit", run, *options).succeeded()
    return json.loads((run / "audit.json").read_bytes())


def worries(figures, section):
    return [each for each in figures["worries"] if each["section"] == section]
