"""Time and memory to name and label synthetic vectors. Needs Linux and an idle machine."""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import synthetic, table
from finename.labelling.fitters.sampling import SAMPLE_PHOTOS
from finename.labelling.labels.judging import judge
from finename.metrics.matching import matched

_RUNS = [(32_000, None), (32_000, SAMPLE_PHOTOS), (100_000, SAMPLE_PHOTOS), (10**6, SAMPLE_PHOTOS)]


def main() -> None:
    table.header("Photos", "Fitted on", "Seconds", "Peak GB", "Classes", "cACC")
    with TemporaryDirectory() as scratch:
        photos = synthetic.write_photos(Path(scratch, "vectors"), max(count for count, _ in _RUNS))
        for count, sample in _RUNS:
            # A process for each, so that its peak memory is its own.
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                figures = pool.submit(measure, replace(photos, count=count), sample).result()
            table.row(f"{count:,}", "a sample" if sample else "all (`--exact`)", *figures)


def measure(photos: synthetic.StoredPhotos, sample: int | None) -> list[object]:
    started = time.perf_counter()
    fit = synthetic.fit(photos, sample)
    used = {label.class_id for label in judge(fit.verdicts, fit.classes)}
    seconds = time.perf_counter() - started
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    right = matched(fit.verdicts.classes[:, 0], synthetic.true_classes(len(photos)))
    return [f"{seconds:.0f}", gigabytes, len(used), float(100 * right.mean())]
