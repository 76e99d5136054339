"""What each Ray actor does: it runs tasks on the photos, with models that it loads once."""

import pickle
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from importlib.metadata import version
from typing import Any, NamedTuple, Self, TypeVar

from filelock import FileLock

from finename.arrays import Floats
from finename.embedding.reading import (
    Reading,
    SubjectsByFile,
    failed_for_now,
    in_batches,
    read_file,
    record_of,
)
from finename.embedding.workers import list_files
from finename.errors import ClusterError, FinenameError, first_clause
from finename.machine import limit_cores
from finename.models.cache import cache_folder
from finename.models.detectors.detector import Detector, Look
from finename.models.encoders.encoder import Encoder
from finename.models.engine import Engine
from finename.models.hub import Checkpoint
from finename.pages.thumbnails import thumbnail
from finename.photos.folder import Folder, open_folder
from finename.photos.scan import FoundFile
from finename.progress import Progress
from finename.run.files import FileRecord
from finename.subjects.detection import Proposal, propose
from finename.subjects.motion import Seen, search_stretch

_Model = TypeVar("_Model", Encoder, Detector)


class ModelKind(NamedTuple):
    """All that decides which cache a model's vectors or boxes belong in."""

    model: str
    revision: str
    recipe: str

    @classmethod
    def of(cls, model: Encoder | Detector) -> Self:
        return cls(model.checkpoint.model, model.checkpoint.revision, model.recipe)


@dataclass(frozen=True)
class Assignment:
    """What the driver tells every worker."""

    location: str
    device: str
    exact: bool
    cores: int
    version: str


class Task(NamedTuple):
    # A method of `Worker`.
    work: Callable[..., Any]
    arguments: tuple[Any, ...]
    # One of the task's files, to show whether the worker can see them.
    probe: FoundFile


class Done(NamedTuple):
    result: Any
    probe: FoundFile
    # What the worker made of it.
    record: FileRecord


class Embedded(NamedTuple):
    records: list[FileRecord]
    # By content: the vectors of each encoder, and the thumbnails.
    vectors: list[dict[str, Floats]]
    thumbnails: dict[str, bytes]


class Worker:
    """Keeps no results: the driver's cache is the only one, so a worker can die at any time."""

    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._models: dict[ModelKind, Any] = {}

    def __call__(self, rows: Mapping[str, Any]) -> dict[str, list[bytes]]:
        """Each row is a pickled `Task`, and becomes a `Done` or a `ClusterError`."""
        limit_cores(self._assignment.cores)
        return {"item": [pickle.dumps(self.outcome(pickle.loads(row))) for row in rows["item"]]}

    def outcome(self, task: Task) -> Done | ClusterError:
        # An error that is raised would reach the user inside Ray's tracebacks.
        try:
            self._check_version()
            record = record_of(self._folder, task.probe)
            if failed_for_now(record):  # A store may refuse one request.
                record = record_of(self._folder, task.probe)
            return Done(task.work(self, *task.arguments), task.probe, record)
        except FinenameError as error:
            return ClusterError(f"On a Ray worker: {error}")
        except Exception as error:
            return ClusterError(f"A Ray worker failed ({first_clause(error)}).")

    def list_files(self, files: Sequence[FoundFile]) -> list[FileRecord]:
        return [record for batch in list_files(self._folder, files, {}) for record in batch]

    def search_stretch(self, photos: list[FileRecord]) -> list[Seen]:
        return search_stretch(self._folder, photos)

    def propose(self, kind: ModelKind, look: Look, frames: Sequence[FileRecord]) -> list[Proposal]:
        detector = self._model(kind, partial(self._engine.detector, look=look))
        return [each for batch in propose(self._folder, detector, frames) for each in batch]

    def embed(
        self,
        kinds: Sequence[ModelKind],
        files: Sequence[FoundFile],
        subjects: SubjectsByFile,
        with_thumbnails: bool,
    ) -> Embedded:
        encoders = [self._model(k, partial(self._engine.encoder, like=k.recipe)) for k in kinds]
        embedded = Embedded([], [{} for _ in encoders], {})

        def read_one(file: FoundFile) -> Reading:
            own = subjects.get(file.path, ())
            reading = read_file(self._folder, file, encoders, lambda content: True, own)
            if with_thumbnails:
                embedded.thumbnails.update({k: thumbnail(p) for k, p in reading.pixels.items()})
            return reading._replace(pixels={})

        for readings in in_batches(read_one, files, len(files), subjects):
            inputs = {content: own for each in readings for content, own in each.inputs.items()}
            embedded.records.extend(each.record for each in readings)
            for position, encoder in enumerate(encoders):
                prepared = {content: each[position] for content, each in inputs.items()}
                embedded.vectors[position].update(_embed(encoder, prepared))
        return embedded

    def _check_version(self) -> None:
        if (installed := version("finename")) != self._assignment.version:
            raise FinenameError(
                f"finename is at version {installed}, and not {self._assignment.version} as on "
                "the driver: install the same on every node."
            )

    @cached_property
    def _folder(self) -> Folder:
        return open_folder(self._assignment.location)

    @cached_property
    def _engine(self) -> Engine:
        return Engine(Progress(), device=self._assignment.device, exact=self._assignment.exact)

    def _model(self, kind: ModelKind, make: Callable[[Checkpoint], _Model]) -> _Model:
        if kind not in self._models:
            cache_folder().mkdir(parents=True, exist_ok=True)
            # The actors of a node share its cache, and one conversion serves them all.
            with FileLock(cache_folder() / "workers.lock"):
                self._models[kind] = self._like_the_drivers(kind, make)
        model: _Model = self._models[kind]
        return model

    def _like_the_drivers(self, kind: ModelKind, make: Callable[[Checkpoint], _Model]) -> _Model:
        checkpoint = self._engine.checkpoint(kind.model, kind.revision)
        if checkpoint.revision != kind.revision:
            raise FinenameError(
                f"{kind.model} holds other weights than on the driver: put the same on every node."
            )
        model = make(checkpoint)
        if model.recipe != kind.recipe:
            raise FinenameError(
                f"{kind.model} runs as {model.recipe}, but as {kind.recipe} on the driver, and "
                "their results cannot be mixed: use --exact, or machines of one kind."
            )
        return model


def _embed(encoder: Encoder, inputs: Mapping[str, Any]) -> dict[str, Floats]:
    contents, size = list(inputs), encoder.batch_size
    vectors: dict[str, Floats] = {}
    for start in range(0, len(contents), size):
        some = contents[start : start + size]
        vectors.update(zip(some, encoder.embed([inputs[each] for each in some]), strict=True))
    return vectors
