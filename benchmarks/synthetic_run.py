"""A run folder of the synthetic vectors, for timing what is done with a large run.

Its files are links to the dog photos, over and over, each under a made-up identity.
"""

import hashlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path

import numpy as np

from benchmarks import commands, synthetic
from benchmarks.photo_sets import DATA, embedder, load
from finename.embedding.embedder import Embedder, spaces_of
from finename.labelling.fitters.sampling import SAMPLE_PHOTOS
from finename.labelling.labels.judging import judge
from finename.labelling.settings import Settings
from finename.run.classifier import Classifier
from finename.run.files import FileRecord
from finename.run.fits import FitRecord
from finename.run.folder import Run
from finename.run.subjects import fingerprint, subjects_of
from finename.tables.writer import write_csv

TRUTH = "truth.csv"


@contextmanager
def synthetic_run(count: int = 100_000, sample: int = SAMPLE_PHOTOS) -> Iterator[Path]:
    """A temporary run with its `TRUTH` inside, and a cache of its own while it lasts."""
    load("dogs")  # Its vectors are in the usual cache.
    with commands.empty_cache() as scratch:
        photos = synthetic.write_photos(scratch / "made", count)
        write_run(scratch / "run", scratch / "photos", photos, sample)
        yield scratch / "run"


def write_run(
    target: Path, folder: Path, photos: synthetic.StoredPhotos, sample: int = SAMPLE_PHOTOS
) -> None:
    records, fit, settings = linked(folder, len(photos)), synthetic.fit(photos, sample), Settings()
    encoders = embedder("default", False).encoders
    with closing(Embedder(encoders)) as cache, closing(Run(target)) as run:
        halves = np.split(photos.vectors(np.arange(len(photos))), [synthetic.text_width()], axis=1)
        contents = [record.content for record in records]
        cache.store([dict(zip(contents, half, strict=True)) for half in halves])
        run.files.save(records)
        run.found_photos_at(str(folder.resolve()))
        run.fits.publish(
            FitRecord(
                asdict(settings), settings.digest(), fingerprint(subjects_of(records, {})), 0, 0
            ),
            Classifier(spaces_of(encoders), fit.classes, fit.model).to_bytes(),
            fit.classes,
            zip((r.digest or "" for r in records), judge(fit.verdicts, fit.classes), strict=True),
            {},
        )
    truth = (f"kind {number}" for number in synthetic.true_classes(len(photos)))
    write_csv(target / TRUTH, ["file", "label"], zip((r.path for r in records), truth, strict=True))


def linked(folder: Path, count: int) -> list[FileRecord]:
    """In order of digest, as a run's photos are."""
    folder.mkdir()
    real = load("dogs").records
    digests = sorted(hashlib.sha256(f"synthetic {n}".encode()).hexdigest() for n in range(count))
    records = []
    for number, digest in enumerate(digests):
        source = real[number % len(real)]
        records.append(source._replace(path=f"{number:07d}.jpg", digest=digest))
        (folder / records[-1].path).symlink_to((DATA / source.path).resolve())
    return records
