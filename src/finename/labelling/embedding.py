"""Photo files to cached vectors, as a stream: only a few batches of pixels exist at a time."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from finename.arrays import Floats
from finename.labelling.reading import read_file
from finename.machine import cores
from finename.models.encoder import Encoder
from finename.models.vector_cache import VectorCache
from finename.photos.scan import FoundFile
from finename.run.files import FileRecord

_In = TypeVar("_In")
_Out = TypeVar("_Out")


class Embedder:
    """Fills and reads the caches of one or two encoders."""

    def __init__(self, encoders: Sequence[Encoder]) -> None:
        self.encoders = encoders
        self._caches = [VectorCache(encoder.checkpoint, encoder.recipe) for encoder in encoders]

    def has(self, content: str) -> bool:
        return all(cache.has(content) for cache in self._caches)

    def vectors(self, contents: Sequence[str]) -> list[Floats]:
        """For each encoder, the cached vectors of `contents`."""
        return [cache.read(contents).astype(np.float32) for cache in self._caches]

    def read(self, folder: Path, files: Sequence[FoundFile]) -> Iterator[list[FileRecord]]:
        """Yield the files' records in batches, each once its vectors are in the cache."""

        def read_one(file: FoundFile) -> tuple[FileRecord, list[Any] | None]:
            return read_file(folder / file.path, file, self.encoders, lambda c: not self.has(c))

        size = self.encoders[0].batch_size
        results = in_threads(read_one, files, ahead=2 * size)
        while batch := list(islice(results, size)):
            inputs = {record.content: prepared for record, prepared in batch if prepared}
            for position in range(len(self.encoders)):
                self._embed(position, {key: each[position] for key, each in inputs.items()})
            yield [record for record, _ in batch]

    def store(self, vectors: Sequence[dict[str, Floats]]) -> None:
        """Take in vectors that were made elsewhere by the same recipes, by encoder and content."""
        for cache, by_content in zip(self._caches, vectors, strict=True):
            cache.put(by_content)

    def close(self) -> None:
        for cache in self._caches:
            cache.close()

    def _embed(self, position: int, inputs: dict[str, Any]) -> None:
        cache = self._caches[position]
        if unseen := [content for content in inputs if not cache.has(content)]:
            vectors = self.encoders[position].embed([inputs[content] for content in unseen])
            cache.put(dict(zip(unseen, vectors, strict=True)))


def in_threads(work: Callable[[_In], _Out], items: Iterable[_In], *, ahead: int) -> Iterator[_Out]:
    """Like `map`, on every core, and never more than `ahead` results before the consumer."""
    pool = ThreadPoolExecutor(cores())
    pending: deque[Future[_Out]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
