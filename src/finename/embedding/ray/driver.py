"""Cuts the work on photos into tasks, and has them done through Ray Data."""

import pickle
import re
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from importlib.metadata import version
from typing import Any, TypeVar

from finename.embedding.embedder import KEPT_THUMBNAILS, Embedder
from finename.embedding.ray.cluster import Pool, connected, fit_pool
from finename.embedding.ray.worker import Assignment, Done, ModelKind, Task, Worker
from finename.embedding.reading import SubjectsByFile, record_of
from finename.embedding.workers import LISTED_AT_ONCE, Workers
from finename.errors import ClusterError, FinenameError, first_clause
from finename.models.detectors.detector import Detector, Look
from finename.models.engine import Engine
from finename.photos.folder import Folder
from finename.photos.scan import FoundFile
from finename.run.files import FileRecord
from finename.subjects.detection import Detection, Proposal
from finename.subjects.motion import Motion, Seen

_Item = TypeVar("_Item")
# A frame takes the detector about this many times as long as it takes the encoders.
_DETECTOR_COST = 4


class Driver:
    """Results come in any order, and fill this machine's caches.

    `engine` makes models with the workers' recipes.
    """

    def __init__(self, address: str, embedder: Embedder, engine: Engine) -> None:
        self._address, self._embedder, self._engine = address, embedder, engine
        self._open = ExitStack()

    @property
    def workers(self) -> Workers:
        return Workers(
            self._read,
            self._list_files,
            partial(Motion, search_stretches=self._search_stretches),
            self._detection,
        )

    def close(self) -> None:
        self._open.close()

    def _read(
        self, folder: Folder, files: Sequence[FoundFile], subjects: SubjectsByFile
    ) -> Iterator[list[FileRecord]]:
        kinds = list(map(ModelKind.of, self._embedder.encoders))

        def tasks(pool: Pool) -> Iterator[Task]:
            for number, some in enumerate(_parts(files, pool.batch_size)):
                own = {file.path: subjects[file.path] for file in some if file.path in subjects}
                with_thumbnails = number * pool.batch_size < KEPT_THUMBNAILS
                yield Task(Worker.embed, (kinds, some, own, with_thumbnails), _probe(some))

        for embedded in self._results(folder, tasks, runs_models=True) if files else ():
            self._embedder.store(embedded.vectors)
            self._embedder.thumbnails.update(embedded.thumbnails)
            yield embedded.records

    def _list_files(
        self, folder: Folder, files: Sequence[FoundFile], subjects: SubjectsByFile
    ) -> Iterator[list[FileRecord]]:
        tasks = [Task(Worker.list_files, (s,), _probe(s)) for s in _parts(files, LISTED_AT_ONCE)]
        return self._results(folder, lambda pool: tasks, runs_models=False) if tasks else iter(())

    def _search_stretches(
        self, folder: Folder, stretches: Iterable[list[FileRecord]]
    ) -> Iterator[list[Seen]]:
        """A worker gets just the frames that one machine would compare with each other."""
        tasks = [Task(Worker.search_stretch, (each,), _file_of(each[0])) for each in stretches]
        return self._results(folder, lambda pool: tasks, runs_models=False) if tasks else iter(())

    def _detection(self, folder: Folder, here: Engine, model: str, look: Look) -> Detection:
        return Detection(folder, self._engine, model, look, propose=partial(self._propose, look))

    def _propose(
        self, look: Look, folder: Folder, detector: Detector, frames: Sequence[FileRecord]
    ) -> Iterator[list[Proposal]]:
        def tasks(pool: Pool) -> Iterator[Task]:
            for some in _parts(frames, pool.batch_size // _DETECTOR_COST):
                yield Task(Worker.propose, (ModelKind.of(detector), look, some), _file_of(some[0]))

        return self._results(folder, tasks, runs_models=True) if frames else iter(())

    def _results(
        self, folder: Folder, tasks: Callable[[Pool], Iterable[Task]], *, runs_models: bool
    ) -> Iterator[Any]:
        import ray

        device, exact = self._engine.device, self._engine.exact
        try:
            self._open.enter_context(connected(self._address))
            alive = [node["Resources"] for node in ray.nodes() if node["Alive"]]
            pool = fit_pool(alive, on_gpus=runs_models and device == "cuda")
            assignment = Assignment(folder.location, device, exact, pool.cores, version("finename"))
            # Closed before the connection is, even if the caller drops this generator midway.
            for outcome in self._open.enter_context(closing(_run(assignment, tasks(pool), pool))):
                if isinstance(outcome, ClusterError):
                    raise outcome
                check_worker_sees(folder, outcome)
                yield outcome.result
        except FinenameError as error:
            raise ClusterError(str(error)) from error
        except Exception as error:  # Ray and Ray Data raise from several unrelated families.
            raise ClusterError(
                f"The Ray cluster at {self._address} failed ({_gist(error)}): run the command "
                "again to go on."
            ) from error


def _run(
    assignment: Assignment, tasks: Iterable[Task], pool: Pool
) -> Generator[Done | ClusterError, None, None]:
    import ray.data

    items = list(map(pickle.dumps, tasks))
    actors = min(pool.actors, len(items))
    dataset = ray.data.from_items(items, override_num_blocks=len(items))
    dataset.context.enable_progress_bars = False
    outcomes = dataset.map_batches(
        Worker,
        fn_constructor_args=(assignment,),
        batch_size=1,
        # Ray retries a dead node's tasks on the CPUs of the first actor to run out of work. A
        # pool of fixed size would never give those up.
        compute=ray.data.ActorPoolStrategy(
            min_size=1, initial_size=actors, max_size=actors, max_tasks_in_flight_per_actor=2
        ),
        num_cpus=pool.cores,
        num_gpus=pool.gpus,
    )
    for rows in outcomes.iter_batches(batch_size=None, prefetch_batches=0):
        yield from map(pickle.loads, rows["item"])


def check_worker_sees(folder: Folder, done: Done) -> None:
    """A node that lacks the mount, credentials or a decoder would fail its share in silence."""
    if done.record.failure and not record_of(folder, done.probe).failure:
        raise FinenameError(
            f"A Ray worker cannot see the photos in {folder.location} ({done.probe.path}: "
            f"{done.record.failure}): every node needs the same extras, and the same path or "
            "credentials for the URL."
        )


def _parts(items: Sequence[_Item], size: int) -> Iterator[Sequence[_Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def _probe(files: Sequence[FoundFile]) -> FoundFile:
    """The smallest, since it is read twice."""
    return min(files, key=lambda file: (bool(file.problem), file.size))


def _file_of(record: FileRecord) -> FoundFile:
    return FoundFile(record.path, record.size, record.mtime_ns)


def _gist(error: Exception) -> str:
    """Ray quotes a worker's traceback, in which the last error says the most."""
    quoted = re.findall(r"^\w*Error: .*", str(error), re.MULTILINE)
    return first_clause(Exception(quoted[-1]) if quoted else error)
