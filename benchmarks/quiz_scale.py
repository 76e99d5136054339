"""Time to build 100,000 questions over 1,000 classes from cached vectors. Needs an idle machine.

The photos are files of 8 by 8 pixels in class folders. The vectors are random, and as wide as
SigLIP 2's.
"""

import os
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, nullcontext
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from PIL import Image

from benchmarks import table
from finename.datasets.reading import read_labelled
from finename.models import defaults, hub
from finename.models.encoders.transformers_encoder import TorchEncoder
from finename.models.encoders.vector_cache import VectorCache, text_cache
from finename.photos.jpeg import encode_jpeg
from finename.progress import Progress
from finename.quiz.building import Building
from finename.quiz.formats import jpegs
from finename.quiz.zero_shot import sentence, vector_key

_CLASSES, _PER_CLASS, _SIDE, _WIDTH = 1000, 100, 8, 768


def main() -> None:
    table.header("Timed", "Questions", "Classes", "Seconds", "CPU seconds", "Peak GB")
    with TemporaryDirectory() as scratch:
        os.environ["FINENAME_CACHE"] = scratch
        photos = Path(scratch, "photos")
        write_class_folders(photos, _PER_CLASS)
        for title, converts in (("apart from converting the photos", False), ("all", True)):
            # A process for each, so that its peak memory is its own.
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                table.row(title, *pool.submit(measure, photos, converts).result())


def measure(photos: Path, converts: bool) -> list[object]:
    started, cpu_started = time.perf_counter(), time.process_time()
    # These photos come through the conversion unchanged, so the quiz is the same without it.
    with nullcontext() if converts else patch.object(jpegs, "plain_jpeg", lambda data, *_: data):
        job = Building(read_labelled(photos), defaults.ENCODER, Progress(), device="cpu")
        built = job.write(photos.with_suffix(".tsv"))
    seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    return [f"{built.questions:,}", f"{built.classes:,}", seconds, cpu_seconds, gigabytes]


def write_class_folders(root: Path, per_class: int) -> None:
    """Also caches a vector for each photo and each name."""
    random = np.random.default_rng(0)
    encoder = TorchEncoder(hub.fetch(defaults.ENCODER), "cpu", exact=True)
    with (
        closing(VectorCache(encoder.checkpoint, encoder.recipe)) as photos,
        closing(text_cache(encoder)) as texts,
    ):
        for name in (f"kind {number}" for number in range(_CLASSES)):
            (root / name).mkdir(parents=True)
            pixels = random.integers(256, size=(per_class, _SIDE, _SIDE, 3), dtype=np.uint8)
            files = [encode_jpeg(Image.fromarray(each), _SIDE) for each in pixels]
            for number, jpeg in enumerate(files):
                (root / name / f"{number}.jpg").write_bytes(jpeg)
            text = random.standard_normal(_WIDTH, dtype=np.float32)
            near = text + 6 * random.standard_normal((per_class, _WIDTH), dtype=np.float32)
            texts.put({sentence(name): text})
            photos.put(dict(zip(map(vector_key, files), near, strict=True)))
