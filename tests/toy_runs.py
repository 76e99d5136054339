"""Finished runs of tiny generated photos, whose vectors are made up so that no model is loaded."""

import colorsys
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageDraw

from finename import Progress
from finename.arrays import unit
from finename.embedding.embedder import Embedder, spaces_of
from finename.embedding.reading import read_file
from finename.labelling.fitters.class_ids import ClassIds
from finename.labelling.labels.judging import judge
from finename.labelling.labels.plain import plain_classes, with_plain_labels
from finename.labelling.labels.reweighing import Tables, reweigh
from finename.labelling.opened import open_run
from finename.labelling.settings import Settings
from finename.labelling.teaching import catch_up
from finename.methods.discovery.findr import CoupledClassifier
from finename.models.engine import Engine
from finename.photos.boxes import Box
from finename.photos.folder import LocalFolder
from finename.run.classes import ANIMAL, EMPTY, PERSON, PhotoClass
from finename.run.classifier import Classifier
from finename.run.files import one_per_photo
from finename.run.fits import FitRecord
from finename.run.folder import Run
from finename.run.subjects import Boxed, Search, digest_of_box, fingerprint, subjects_of
from finename.subjects.tracks import Tracks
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


def toy_run(folder, kinds=KINDS, *, found=None, noise=1.0, seed=0, exif=None):
    """A run in `folder` of as many photos of each kind as `kinds` says.

    `found` gives the kinds that each of the run's classes holds, as {"crow": ["rook", "jay"]}. By
    default each kind has a class of its name, with ids from 1 in order. A `noise` of 1 gives no
    mistakes, and 6 many. `exif` gives the EXIF block of the photo with each number.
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
        PhotoClass(id=number, name=name, lineage=("bird",), name_confidence=0.9, safe_name=name)
        for number, name in enumerate(found, start=1)
    ]
    _publish(folder / "run", photos, lambda _: halves, model, classes)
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

    def search(photo):
        found = [each for each in shown[photo.path] if each.is_found]
        if not shown[photo.path]:
            return Search("toy", "empty", SURVEY[photo.path][1])
        if not found:
            return Search("toy", "unjudged", 0.4)
        boxes = (
            Boxed(digest_of_box(photo, box), None, box, "motion", 0.95, _category(kind))
            for kind, box, _ in found
        )
        return Search("toy", "boxes", 0.95, tuple(boxes))

    def halves(subjects):
        named = [{s.box: s.kind for s in shown[e.photo.path]}.get(e.box, EMPTY) for e in subjects]
        true = [c[list(map(kinds.index, named))] for c in centres]
        return [unit(own + noise * unit(random.standard_normal(own.shape))) for own in true]

    model = CoupledClassifier((10 * unit(np.hstack(centres)[:3])).astype(np.float32))
    classes = [
        PhotoClass(
            id=number,
            name=name,
            scientific_name=scientific_name,
            lineage=("animal", "mammal"),
            name_confidence=0.9,
            safe_name=name,
        )
        for number, (name, scientific_name) in enumerate(_SCIENTIFIC.items(), start=1)
    ]
    _publish(folder / "run", photos, halves, model, classes, search)
    truth = {file: seen[0].kind if seen else EMPTY for file, seen in shown.items()}
    write_csv(folder / "truth.csv", ["file", "label"], truth.items())
    return ToyRun(folder / "run", photos, truth, folder / "truth.csv")


def _category(kind):
    return PERSON if kind == PERSON else ANIMAL


def _save_frame(path, time, shown, random):
    ground = random.uniform((30, 70, 30), (70, 110, 70), (*_FRAME[::-1], 3))
    frame = Image.fromarray(ground.astype(np.uint8))
    for kind, box, _ in shown:
        ImageDraw.Draw(frame).ellipse(np.multiply(box.edges, _FRAME * 2).tolist(), _COATS[kind])
    tags = Image.Exif()
    tags.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"2024:05:01 {time}"
    path.parent.mkdir(parents=True, exist_ok=True)
    frame.save(path, exif=tags)


def _publish(target, photos, halves, model, classes, search=None):
    """`halves` gives each encoder's vectors of some subjects, and `search` a photo's boxes."""
    # With `exact`, opening the run converts no model.
    settings = Settings(exact=True, subjects="find" if search else "whole")
    folder, engine = LocalFolder(photos), Engine(Progress(), device="cpu", exact=True)
    encoders = [engine.encoder(engine.checkpoint(name)) for name in settings.encoders]
    found = folder.scan()
    files = [read_file(folder, file, encoders, lambda _: False).record for file in found]
    searches = {file.digest: search(file) for file in files if search}
    by_path, subjects = subjects_of(files, searches), subjects_of(one_per_photo(files), searches)
    classes = [*classes, *plain_classes(subjects, ClassIds(classes))]
    with closing(Embedder(encoders)) as embedder, closing(Run(target)) as run:
        contents = [each.content for each in by_path]
        embedder.store([dict(zip(contents, half, strict=True)) for half in halves(by_path)])
        tracks = Tracks.of(subjects, embedder.vectors, joins_bursts=bool(search))
        verdicts = model.label(tracks.vectors(np.arange(len(tracks))))[tracks.of_row]
        verdicts = with_plain_labels(verdicts, tracks, np.arange(len(subjects)), classes)
        classifier = Classifier(spaces_of(encoders), classes, model, subjects=settings.subjects)
        run.files.save(files)
        run.found_photos_at(folder.location)
        run.fits.publish(
            FitRecord(asdict(settings), settings.digest(), fingerprint(subjects), 0, 0),
            classifier.to_bytes(),
            classes,
            zip((each.digest for each in subjects), judge(verdicts, classes), strict=True),
            {},
            along=lambda: run.searches.replace(searches),
        )
        if search:
            tables = Tables(folder, found, Progress())
            reweigh(run, files, subjects, settings, tables, embedder.vectors)
    with open_run(target, Progress(), device="cpu") as opened:
        catch_up(opened)
