"""The whole of `discover` on a million subjects, and its split. Needs Linux and an idle machine.

The photos are links in bursts of three, each with four boxes. Their synthetic vectors are cached
beforehand, so all is measured but decoding and embedding.
"""

import time
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from benchmarks import commands, synthetic, table
from benchmarks.photo_sets import embedder, load
from benchmarks.synthetic_run import linked
from finename.arrays import blocks
from finename.embedding.embedder import Embedder
from finename.methods.diagnostics.duplicates import duplicate_groups
from finename.photos.boxes import Box
from finename.run.folder import Run
from finename.run.subjects import content_of
from finename.tables.writer import write_csv

_SUBJECTS = 1_000_000
_BOXES = [Box(x, y, 0.25, 0.25) for x in (0.125, 0.625) for y in (0.125, 0.625)]
_BURST = 3


def main(count: int = _SUBJECTS) -> None:
    load("dogs")  # Its vectors are in the usual cache.
    with commands.empty_cache() as scratch:
        vectors = synthetic.write_photos(scratch / "made", count)
        _write_survey(scratch, vectors)
        boxes = ("--boxes", scratch / "boxes.csv")
        spent = commands.finename("discover", scratch / "photos", *boxes, "--out", scratch / "run")
        table.header("Subjects", "Work", "Seconds", "Peak GB")
        table.row(f"{count:,}", "`discover`", f"{spent.seconds:.0f}", spent.gigabytes)
        for some in (count // 10, count):
            looks = vectors.vectors(np.arange(some))
            started = time.perf_counter()
            duplicate_groups(looks)
            seconds = time.perf_counter() - started
            table.row(f"{some:,}", "The near-duplicates of a split", f"{seconds:.0f}", "")


def _write_survey(scratch: Path, vectors: synthetic.StoredPhotos) -> None:
    def time_of(number: int) -> str:
        burst, frame = divmod(number, _BURST)
        return (datetime(2024, 1, 1) + timedelta(minutes=10 * burst, seconds=frame)).isoformat()

    photos = linked(scratch / "photos", len(vectors) // len(_BOXES))
    photos = [each._replace(taken_at=time_of(n), camera="trap") for n, each in enumerate(photos)]
    with closing(Run(scratch / "run")) as run:
        run.files.save(photos)
    rows = ((photo.path, *box) for photo in photos for box in _BOXES)
    write_csv(scratch / "boxes.csv", ["file", *Box._fields], rows)
    contents = [content_of(photo, box) for photo in photos for box in _BOXES]
    with closing(Embedder(embedder("default", False).encoders)) as cache:
        for block in blocks(len(contents), vectors.width):
            made = vectors.vectors(np.arange(block.start, block.stop))
            halves = np.split(made, [synthetic.text_width()], axis=1)
            cache.store([dict(zip(contents[block], half, strict=True)) for half in halves])
