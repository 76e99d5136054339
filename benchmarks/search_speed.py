"""The cost of a search of 100,000 photos, beside that of embedding its words.

Needs an idle machine.
"""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks import table
from benchmarks.synthetic_run import synthetic_run
from finename.labelling.opened import open_run
from finename.progress import Progress
from finename.search import search

_REPEATS = 10


def main() -> None:
    # Any classes will do, so few photos are fitted.
    with synthetic_run(sample=1000) as run:
        measure(run)


def measure(run: Path) -> None:
    table.header("Work", "Milliseconds", "CPU milliseconds")
    with ExitStack() as stack:
        with _timed("Once: opening the run"):
            opened = stack.enter_context(open_run(run, Progress()))
        with _timed("Once: loading the text encoder"):
            opened.photos.text_encoder.embed_texts(["a photo"])
        with _timed("Once: the first search, which reads the vectors"):
            search(opened, words=f"dog {time.time()}", top=20)
        with _timed("Embedding the words alone", _REPEATS):
            for number in range(_REPEATS):
                opened.photos.text_encoder.embed_texts([f"a photo of {number} dogs"])
        with _timed("A search by new words", _REPEATS):
            for _ in range(_REPEATS):
                search(opened, words=f"dog {time.time()}", top=20)
        current = opened.current_labels()
        with _timed("The same with the labels at hand, as on the review page", _REPEATS):
            for _ in range(_REPEATS):
                search(opened, words=f"dog {time.time()}", top=20, current=current)


@contextmanager
def _timed(title: str, repeats: int = 1) -> Iterator[None]:
    started, cpu_started = time.perf_counter(), time.process_time()
    yield
    seconds = time.perf_counter() - started, time.process_time() - cpu_started
    table.row(title, *(round(1000 * each / repeats) for each in seconds))
