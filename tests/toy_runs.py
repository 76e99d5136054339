"""Runs that `discover` makes of tiny generated photos, with no model loaded.

The encoders, the finders and the method are scripted, so that a test can choose the classes and
how often they are wrong. All else is the real thing.
"""

import colorsys
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from PIL import ExifTags, Image, ImageColor, ImageDraw

import finename
from finename.arrays import unit
from finename.labelling.fitters.default.method import DefaultFitter
from finename.labelling.fitters.fit import Fit
from finename.methods.discovery.findr import CoupledClassifier
from finename.models import defaults
from finename.models.encoders.transformers_encoder import TorchEncoder
from finename.photos.boxes import Box
from finename.run.classes import ANIMAL, EMPTY, PERSON, PhotoClass
from finename.subjects.detection import Detection
from finename.subjects.motion import Motion
from finename.subjects.search import Finding, Found
from finename.tables.writer import write_csv

KINDS = {"wren": 12, "robin": 10, "rook": 8, "jay": 6, "magpie": 4}
_WIDTHS = (768, 384)


@dataclass(frozen=True)
class ToyRun:
    run: Path
    photos: Path
    # The true name of each file, and the same as a table.
    truth: dict[str, str]
    truth_table: Path

    def files_of(self, kind):
        return [file for file, name in self.truth.items() if name == kind]


def toy_run(
    folder, kinds=KINDS, *, found=None, noise=1.0, seed=0, exif=None, described=None, names=None
):
    """A run in `folder` of as many photos of each kind as `kinds` says.

    `found` gives the kinds that each of the run's classes holds, as {"crow": ["rook", "jay"]}. By
    default each kind has a class of its name, with ids from 1 in order. A `noise` of 1 gives no
    mistakes, and 6 many. `exif` gives the EXIF block of the photo with each number.
    `described` gives other fields of the class with each name, and `names` is a checklist.
    """
    # The cache keeps the first vector of each picture, so other vectors need other pictures.
    random = np.random.default_rng([seed, int(100 * noise), *kinds.values()])
    photos = folder / "photos"
    photos.mkdir(parents=True)
    true = np.repeat(np.arange(len(kinds)), list(kinds.values()))
    truth = {f"{number:04d}.jpg": list(kinds)[kind] for number, kind in enumerate(true)}
    for number, kind in enumerate(true):
        colour = 200 * np.array(colorsys.hsv_to_rgb(kind / len(kinds), 0.7, 1))
        pixels = Image.fromarray((colour + random.uniform(0, 55, (48, 64, 3))).astype(np.uint8))
        pixels.save(photos / f"{number:04d}.jpg", exif=exif(number) if exif else b"")

    centres = [unit(random.standard_normal((len(kinds), width))) for width in _WIDTHS]
    halves = [unit(c[true] + noise * unit(random.standard_normal(c[true].shape))) for c in centres]
    found = found or {name: [name] for name in kinds}
    members = np.array([[kind in held for kind in kinds] for held in found.values()])
    weights = unit(members @ np.hstack(centres))
    # A blurred classifier errs where the vectors themselves would not, as a real one does.
    weights += (noise - 1) / 1.6 * unit(random.standard_normal(weights.shape))
    model = CoupledClassifier((10 * noise**0.5 * weights).astype(np.float32))
    classes = [
        replace(_named(name, lineage=("bird",)), **(described or {}).get(name, {}))
        for name in found
    ]
    numbers = {Image.open(photos / file).tobytes(): number for number, file in enumerate(truth)}

    def see(picture):
        return [half[numbers[picture.tobytes()]] for half in halves]

    _discover(photos, folder / "run", see, model, classes, subjects="whole", names=names)
    write_csv(folder / "truth.csv", ["file", "label"], truth.items())
    return ToyRun(folder / "run", photos, truth, folder / "truth.csv")


class Seen(NamedTuple):
    """What a frame of `SURVEY` shows."""

    kind: str
    box: Box
    # Whether the finder gave it a box.
    is_found: bool = True


_LEFT, _RIGHT = Box(0.1, 0.5, 0.2, 0.25), Box(0.55, 0.25, 0.35, 0.5)
_STEP = Box(0.2, 0.5, 0.2, 0.25)
# For each file: its time on 1 May 2024, and what it shows or else the chance of an animal in it.
SURVEY = {
    # The last frame is vacant, and is lent "fox".
    "ridge/01.jpg": ("06:00:00", [Seen("fox", _LEFT)]),
    "ridge/02.jpg": ("06:00:01", [Seen("fox", _STEP)]),
    "ridge/03.jpg": ("06:00:02", 0.3),
    # One burst with two kinds, ten minutes after the first.
    "ridge/04.jpg": ("06:10:00", [Seen("deer", _RIGHT), Seen("fox", _LEFT)]),
    "ridge/05.jpg": ("06:10:01", [Seen("deer", _RIGHT), Seen("fox", _STEP)]),
    "ridge/06.jpg": ("06:10:02", [Seen("deer", _RIGHT)]),
    "ridge/07.jpg": ("12:00:00", 0.02),
    "ridge/08.jpg": ("12:00:01", 0.05),
    "ridge/09.jpg": ("22:30:00", [Seen("fox", _RIGHT)]),
    # In the same second as the ridge's first.
    "river/01.jpg": ("06:00:00", 0.1),
    "river/02.jpg": ("06:00:01", 0.01),
    "river/03.jpg": ("09:00:00", [Seen("person", _RIGHT)]),
    "river/04.jpg": ("09:00:01", [Seen("person", _RIGHT)]),
    "river/05.jpg": ("19:00:00", [Seen("deer", _RIGHT), Seen("deer", _LEFT)]),
    "river/06.jpg": ("19:00:01", [Seen("deer", _RIGHT), Seen("deer", _STEP)]),
    # A lone frame, which is "empty frame" and unsure.
    "river/07.jpg": ("23:00:00", [Seen("badger", _LEFT, is_found=False)]),
    "river/08.jpg": ("23:45:00", [Seen("badger", _RIGHT)]),
}
_COATS = {"fox": "orange", "deer": "tan", "badger": "white", "person": "blue"}
_SCIENTIFIC = {"fox": "Vulpes vulpes", "deer": "Capreolus capreolus", "badger": "Meles meles"}
_FRAME = (320, 240)


def toy_survey(folder, *, noise=0.5):
    """A run in `folder` of the camera-trap frames in `SURVEY`, with its boxes, bursts and tracks.

    The classes are fox, deer, badger, "empty frame", person and animal, with ids from 1. A file's
    truth is the kind of its largest subject.
    """
    random = np.random.default_rng([len(SURVEY), int(100 * noise)])
    photos, shown = folder / "photos", {}
    for file, (time, seen) in SURVEY.items():
        shown[file] = seen if isinstance(seen, list) else []
        _save_frame(photos / file, time, shown[file], random)
    kinds = [*_COATS, EMPTY]
    centres = [unit(random.standard_normal((len(kinds), width))) for width in _WIDTHS]

    def find(_finder, frames):
        return ((frame, _finding(SURVEY[frame.path][1])) for frame in frames)

    def see(picture):
        own = np.random.default_rng(zlib.crc32(picture.tobytes()))
        true = [each[kinds.index(_kind_in(picture))] for each in centres]
        return [each + noise * unit(own.standard_normal(each.shape)) for each in true]

    model = CoupledClassifier((10 * unit(np.hstack(centres)[:3])).astype(np.float32))
    classes = [
        _named(name, scientific_name=scientific_name, lineage=("animal", "mammal"))
        for name, scientific_name in _SCIENTIFIC.items()
    ]
    with (
        patch("finename.subjects.choosing.is_fixed", return_value=True),
        patch.object(Motion, "find", find),
        patch.object(Detection, "find", find),
    ):
        _discover(photos, folder / "run", see, model, classes, subjects="find")
    truth = {file: seen[0].kind if seen else EMPTY for file, seen in shown.items()}
    write_csv(folder / "truth.csv", ["file", "label"], truth.items())
    return ToyRun(folder / "run", photos, truth, folder / "truth.csv")


def _finding(seen):
    if not isinstance(seen, list):
        return Finding(is_settled=True, chance=seen)
    found = tuple(
        Found(box, 0.95, PERSON if kind == PERSON else ANIMAL)
        for kind, box, is_found in seen
        if is_found
    )
    return Finding(found, is_settled=True, chance=0.95) if found else Finding(chance=0.4)


def _kind_in(picture):
    """A crop shows the kind whose coat is at its centre, and a whole frame is mostly ground."""
    if picture.size == _FRAME:
        return EMPTY
    centre = np.array(picture.getpixel((picture.width // 2, picture.height // 2)))
    return min(_COATS, key=lambda kind: np.abs(centre - ImageColor.getrgb(_COATS[kind])).sum())


def _save_frame(path, time, shown, random):
    ground = random.uniform((30, 70, 30), (70, 110, 70), (*_FRAME[::-1], 3))
    frame = Image.fromarray(ground.astype(np.uint8))
    for kind, box, _ in shown:
        ImageDraw.Draw(frame).ellipse(np.multiply(box.edges, _FRAME * 2).tolist(), _COATS[kind])
    tags = Image.Exif()
    tags.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"2024:05:01 {time}"
    path.parent.mkdir(parents=True, exist_ok=True)
    frame.save(path, exif=tags)


def _named(name, **described):
    return PhotoClass(id=0, name=name, name_confidence=0.9, safe_name=name, **described)


def _discover(photos, run, see, model, classes, **settings):
    """`see` gives each encoder's vector of a picture. The method finds `model` and `classes`."""

    def embed(encoder, pictures):
        half = [defaults.ENCODER, defaults.SECOND_ENCODER].index(encoder.checkpoint.model)
        return np.array([see(picture)[half] for picture in pictures])

    def fit(method, photos, _earlier):
        numbered = [replace(c, id=method.ids.id_for(c.name, c.lineage)) for c in classes]
        return Fit(model, numbered, model.label(photos.vectors(np.arange(len(photos)))), {})

    with (
        patch.multiple(TorchEncoder, prepare=lambda _, picture: picture, embed=embed),
        patch.object(DefaultFitter, "fit", fit),
    ):
        # With `exact`, opening the run converts no model.
        finename.discover(photos, run, exact=True, device="cpu", **settings)
