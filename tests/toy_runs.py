"""Finished runs of tiny generated photos, whose vectors are made up so that no model is loaded."""

import colorsys
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from finename import Progress
from finename.arrays import unit
from finename.labelling.embedding import Embedder
from finename.labelling.judging import judge
from finename.labelling.opened import open_run
from finename.labelling.reading import read_file
from finename.labelling.settings import Settings
from finename.labelling.spaces import spaces_of
from finename.labelling.teaching import catch_up
from finename.methods.findr import CoupledClassifier
from finename.models.engine import Engine
from finename.photos.folder import LocalFolder
from finename.run.classes import PhotoClass
from finename.run.classifier import Classifier
from finename.run.files import one_per_photo
from finename.run.fits import FitRecord
from finename.run.folder import Run
from finename.run.subjects import fingerprint, subjects_of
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
    _publish(folder / "run", photos, halves, model, classes)
    write_csv(folder / "truth.csv", ["file", "label"], truth.items())
    return ToyRun(folder / "run", photos, truth, folder / "truth.csv")


def _publish(target, photos, halves, model, classes):
    # With `exact`, opening the run converts no model.
    settings, folder = Settings(exact=True, subjects="whole"), LocalFolder(photos)
    engine = Engine(Progress(), device="cpu", exact=True)
    encoders = [engine.encoder(engine.checkpoint(name)) for name in settings.encoders]
    files = [read_file(folder, file, encoders, lambda _: False).record for file in folder.scan()]
    records = one_per_photo(files)
    with closing(Embedder(encoders)) as embedder, closing(Run(target)) as run:
        contents = [file.content for file in files]
        embedder.store([dict(zip(contents, half, strict=True)) for half in halves])
        verdicts = model.label(embedder.vectors([record.content for record in records]))
        fitted = fingerprint(subjects_of(records, {}))
        run.files.save(files)
        run.found_photos_at(folder.location)
        run.fits.publish(
            FitRecord(asdict(settings), settings.digest(), fitted, 0, 0),
            Classifier(spaces_of(encoders), classes, model).to_bytes(),
            classes,
            zip((record.digest for record in records), judge(verdicts, classes), strict=True),
            {},
        )
    with open_run(target, Progress(), device="cpu") as opened:
        catch_up(opened)
