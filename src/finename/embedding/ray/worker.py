"""What each Ray actor does: a batch of files in, their records and vectors out."""

import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from typing import Any, NamedTuple, Self

from filelock import FileLock

from finename.arrays import Floats
from finename.embedding.reading import Reading, in_batches, read_file
from finename.errors import FinenameError, first_clause
from finename.machine import limit_cores
from finename.models.cache import cache_folder
from finename.models.encoders.encoder import Encoder
from finename.models.engine import Engine
from finename.pages.thumbnails import thumbnail
from finename.photos.folder import Folder, open_folder
from finename.photos.scan import FoundFile
from finename.progress import Progress
from finename.run.files import FileRecord
from finename.run.subjects import Subject


class VectorKind(NamedTuple):
    """All that decides which cache an encoder's vectors belong in."""

    model: str
    revision: str
    recipe: str

    @classmethod
    def of(cls, encoder: Encoder) -> Self:
        return cls(encoder.checkpoint.model, encoder.checkpoint.revision, encoder.recipe)


@dataclass(frozen=True)
class Assignment:
    """What the driver tells every worker."""

    location: str
    kinds: tuple[VectorKind, ...]
    device: str
    exact: bool
    cores: int
    version: str


class Batch(NamedTuple):
    files: Sequence[FoundFile]
    with_thumbnails: bool
    subjects: dict[str, Sequence[Subject]]


class Embedded(NamedTuple):
    records: list[FileRecord]
    # By content: the vectors of each encoder, and the thumbnails.
    vectors: list[dict[str, Floats]]
    thumbnails: dict[str, bytes]


class Worker:
    """Keeps no vectors: the driver's cache is the only one, so a worker can die at any time."""

    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment

    def __call__(self, rows: Mapping[str, Any]) -> dict[str, list[bytes]]:
        """Each row is a pickled `Batch`, and becomes an `Embedded` or a `FinenameError`."""
        limit_cores(self._assignment.cores)
        return {"item": [pickle.dumps(self._outcome(pickle.loads(row))) for row in rows["item"]]}

    def embed(self, batch: Batch) -> Embedded:
        folder, encoders = self._folder, self._encoders
        thumbnails: dict[str, bytes] = {}

        def read_one(file: FoundFile) -> Reading:
            own = batch.subjects.get(file.path, ())
            reading = read_file(folder, file, encoders, lambda content: True, own)
            if batch.with_thumbnails:
                thumbnails.update({key: thumbnail(p) for key, p in reading.pixels.items()})
            return reading._replace(pixels={})

        embedded = Embedded([], [{} for _ in encoders], thumbnails)
        for readings in in_batches(read_one, batch.files, len(batch.files), batch.subjects):
            inputs = {content: own for each in readings for content, own in each.inputs.items()}
            embedded.records.extend(each.record for each in readings)
            for position, encoder in enumerate(encoders):
                prepared = {content: each[position] for content, each in inputs.items()}
                embedded.vectors[position].update(_embed(encoder, prepared))
        return embedded

    def _outcome(self, batch: Batch) -> Embedded | FinenameError:
        # An error that is raised would reach the user inside Ray's tracebacks.
        try:
            return self.embed(batch)
        except FinenameError as error:
            return FinenameError(f"On a Ray worker: {error}")
        except Exception as error:
            return FinenameError(f"A Ray worker failed ({first_clause(error)}).")

    @cached_property
    def _folder(self) -> Folder:
        return open_folder(self._assignment.location)

    @cached_property
    def _encoders(self) -> list[Encoder]:
        asked = self._assignment
        if (installed := version("finename")) != asked.version:
            raise FinenameError(
                f"finename is at version {installed}, and not {asked.version} as on the driver: "
                "install the same on every node."
            )
        engine = Engine(Progress(), device=asked.device, exact=asked.exact)
        cache_folder().mkdir(parents=True, exist_ok=True)
        # The actors of a node share its cache, and one conversion serves them all.
        with FileLock(cache_folder() / "workers.lock"):
            return [_encoder(engine, kind) for kind in asked.kinds]


def _encoder(engine: Engine, kind: VectorKind) -> Encoder:
    checkpoint = engine.checkpoint(kind.model, kind.revision)
    if checkpoint.revision != kind.revision:
        raise FinenameError(
            f"{kind.model} holds other weights than on the driver: put the same on every node."
        )
    encoder = engine.encoder(checkpoint)
    if encoder.recipe != kind.recipe:
        raise FinenameError(
            f"{kind.model} runs as {encoder.recipe}, but as {kind.recipe} on the driver, and "
            "their vectors cannot be mixed: use --exact, or machines of one kind."
        )
    return encoder


def _embed(encoder: Encoder, inputs: Mapping[str, Any]) -> dict[str, Floats]:
    contents, size = list(inputs), encoder.batch_size
    vectors: dict[str, Floats] = {}
    for start in range(0, len(contents), size):
        some = contents[start : start + size]
        vectors.update(zip(some, encoder.embed([inputs[each] for each in some]), strict=True))
    return vectors
