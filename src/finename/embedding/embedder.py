"""Photo files to cached vectors, as a stream: only a few batches of pixels exist at a time."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from finename.arrays import Floats
from finename.embedding.reading import NO_SUBJECTS, Reading, SubjectsByFile, in_batches, read_file
from finename.errors import FinenameError
from finename.models.encoders.closer_look import CloserLook
from finename.models.encoders.encoder import Encoder
from finename.models.encoders.vector_cache import VectorCache
from finename.models.engine import Engine
from finename.pages.thumbnails import thumbnail
from finename.photos.folder import Folder
from finename.photos.scan import FoundFile
from finename.run.classifier import FeatureSpace
from finename.run.files import FileRecord

# About 30 MB. In a larger folder, decoding the contact sheet's photos again is a small part.
KEPT_THUMBNAILS = 5000


class Embedder:
    """Fills and reads the caches of one or two encoders."""

    def __init__(self, encoders: Sequence[Encoder]) -> None:
        self.encoders = encoders
        # By content, made while the pixels were at hand.
        self.thumbnails: dict[str, bytes] = {}
        self._caches = [VectorCache(encoder.checkpoint, encoder.recipe) for encoder in encoders]

    def has(self, content: str) -> bool:
        return all(cache.has(content) for cache in self._caches)

    def missing(self, contents: Sequence[str]) -> set[str]:
        return {content for cache in self._caches for content in cache.missing(contents)}

    def vectors(self, contents: Sequence[str]) -> Floats:
        """A row for each of `contents`: its cached vector from each encoder, side by side."""
        return np.hstack([cache.read(contents) for cache in self._caches], dtype=np.float32)

    def widths(self, content: str) -> list[int]:
        """How many columns of `vectors` each encoder fills. `content` is any that is cached."""
        return [cache.read([content]).shape[1] for cache in self._caches]

    def read(
        self, folder: Folder, files: Sequence[FoundFile], subjects: SubjectsByFile = NO_SUBJECTS
    ) -> Iterator[list[FileRecord]]:
        """Yield the files' records in batches, each once its vectors are in the cache."""

        def read_one(file: FoundFile) -> Reading:
            own = subjects.get(file.path, ())
            reading = read_file(folder, file, self.encoders, lambda key: not self.has(key), own)
            if len(self.thumbnails) < KEPT_THUMBNAILS:
                self.thumbnails.update({key: thumbnail(p) for key, p in reading.pixels.items()})
            return reading._replace(pixels={})

        for batch in in_batches(read_one, files, self.encoders[0].batch_size, subjects):
            inputs = {content: own for each in batch for content, own in each.inputs.items()}
            for position in range(len(self.encoders)):
                self.embed(position, {content: each[position] for content, each in inputs.items()})
            yield [each.record for each in batch]

    def embed(self, encoder: int, inputs: Mapping[str, Any]) -> None:
        """Cache the vectors of that encoder's prepared `inputs`, unless they are there."""
        cache = self._caches[encoder]
        unseen = (content for content in inputs if not cache.has(content))
        while some := list(islice(unseen, self.encoders[encoder].batch_size)):
            vectors = self.encoders[encoder].embed([inputs[content] for content in some])
            cache.put(dict(zip(some, vectors, strict=True)))

    def store(self, vectors: Sequence[Mapping[str, Floats]]) -> None:
        """Cache, for each encoder, vectors that its checkpoint and recipe gave elsewhere."""
        for cache, by_content in zip(self._caches, vectors, strict=True):
            cache.put(by_content)

    def close(self) -> None:
        for cache in self._caches:
            cache.close()


def spaces_of(encoders: Sequence[Encoder]) -> list[FeatureSpace]:
    return [
        FeatureSpace(e.checkpoint.model, e.checkpoint.revision, e.recipe, isinstance(e, CloserLook))
        for e in encoders
    ]


def have_same_weights(spaces: Sequence[FeatureSpace], others: Sequence[FeatureSpace]) -> bool:
    return [space.revision for space in spaces] == [space.revision for space in others]


def encoders_of(
    spaces: Sequence[FeatureSpace], engine: Engine, first_moved_to: str | None = None
) -> list[Encoder]:
    first, *others = spaces
    return [_encoder(engine, first, first_moved_to), *(_encoder(engine, s, None) for s in others)]


def _encoder(engine: Engine, space: FeatureSpace, moved_to: str | None) -> Encoder:
    if space.closer_look:
        return CloserLook(engine)
    model = moved_to or space.model
    if Path(model).is_absolute() and not Path(model).is_dir():
        raise FinenameError(f"The encoder is no longer in {model}: say where it is with --encoder.")
    checkpoint = engine.checkpoint(model, space.revision)
    if checkpoint.revision != space.revision:
        raise FinenameError(
            f"{model} does not hold the weights that this classifier was made with."
        )
    return engine.encoder(checkpoint, like=space.recipe)
