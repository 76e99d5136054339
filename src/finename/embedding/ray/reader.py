"""Photo files to cached vectors, through Ray Data."""

import pickle
import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from importlib.metadata import version

from finename.embedding.embedder import KEPT_THUMBNAILS, Embedder
from finename.embedding.ray.cluster import Pool, connected, fit_pool
from finename.embedding.ray.worker import Assignment, Batch, Embedded, VectorKind, Worker
from finename.embedding.reading import NO_SUBJECTS, SubjectsByFile, failed_for_now, read_file
from finename.errors import FinenameError, first_clause
from finename.photos.folder import Folder
from finename.photos.scan import FoundFile
from finename.run.files import FileRecord


class ClusterReader:
    """Its `read` is a `Reader` that fills the caches of `embedder` from a cluster."""

    def __init__(self, address: str, embedder: Embedder, *, device: str, exact: bool) -> None:
        self._address = address
        self._embedder = embedder
        self._device = device
        self._exact = exact
        self._open = ExitStack()

    def read(
        self, folder: Folder, files: Sequence[FoundFile], subjects: SubjectsByFile = NO_SUBJECTS
    ) -> Iterator[list[FileRecord]]:
        """Yield the files' records in batches, in any order, each once its vectors are cached."""
        if not files:
            return
        self._open.enter_context(connected(self._address))
        by_path = {file.path: file for file in files}
        for embedded in self._embed(folder, files, subjects):
            check_worker_sees(folder, [by_path[r.path] for r in embedded.records], embedded.records)
            self._embedder.store(embedded.vectors)
            self._embedder.thumbnails.update(embedded.thumbnails)
            yield embedded.records

    def close(self) -> None:
        self._open.close()

    def _embed(
        self, folder: Folder, files: Sequence[FoundFile], subjects: SubjectsByFile
    ) -> Iterator[Embedded]:
        import ray

        try:
            nodes = ray.nodes()
            alive = [node["Resources"] for node in nodes if node["Alive"]]
            pool = fit_pool(alive, on_gpus=self._device == "cuda")
            kinds = tuple(map(VectorKind.of, self._embedder.encoders))
            assignment = Assignment(
                folder.location, kinds, self._device, self._exact, pool.cores, version("finename")
            )
            # Closed before the connection is, even if the caller drops this generator midway.
            outcomes = self._open.enter_context(closing(_run(assignment, files, subjects, pool)))
            for outcome in outcomes:
                if isinstance(outcome, FinenameError):
                    raise outcome
                yield outcome
        except FinenameError:
            raise
        except Exception as error:  # Ray and Ray Data raise from several unrelated families.
            raise FinenameError(
                f"The Ray cluster at {self._address} failed ({_gist(error)}): run the command "
                "again to go on."
            ) from error


def _run(
    assignment: Assignment, files: Sequence[FoundFile], subjects: SubjectsByFile, pool: Pool
) -> Generator[Embedded | FinenameError, None, None]:
    import ray.data

    batches = []
    for start in range(0, len(files), pool.batch_size):
        some = files[start : start + pool.batch_size]
        own = {file.path: subjects[file.path] for file in some if file.path in subjects}
        batches.append(pickle.dumps(Batch(some, start < KEPT_THUMBNAILS, own)))
    actors = min(pool.actors, len(batches))
    dataset = ray.data.from_items(batches, override_num_blocks=len(batches))
    dataset.context.enable_progress_bars = False
    embedded = dataset.map_batches(
        Worker,
        fn_constructor_args=(assignment,),
        batch_size=1,
        # Ray retries a dead node's batches on the CPUs of the first actor to run out of work. A
        # pool of fixed size would never give those up.
        compute=ray.data.ActorPoolStrategy(
            min_size=1, initial_size=actors, max_size=actors, max_tasks_in_flight_per_actor=2
        ),
        num_cpus=pool.cores,
        num_gpus=pool.gpus,
    )
    for rows in embedded.iter_batches(batch_size=None, prefetch_batches=0):
        yield from map(pickle.loads, rows["item"])


def check_worker_sees(
    folder: Folder, files: Sequence[FoundFile], records: Sequence[FileRecord]
) -> None:
    """A node that lacks the mount or the credentials would turn its whole share into failures."""
    tried = [(f, record) for f, record in zip(files, records, strict=True) if not f.problem]
    if tried and all(failed_for_now(record) for _, record in tried):
        file, record = tried[0]
        if not failed_for_now(read_file(folder, file, [], lambda content: False).record):
            raise FinenameError(
                f"A Ray worker cannot see the photos in {folder.location} ({file.path}: "
                f"{record.failure}): every node needs the same path, or credentials for the URL."
            )


def _gist(error: Exception) -> str:
    """Ray quotes a worker's traceback, in which the last error says the most."""
    quoted = re.findall(r"^\w*Error: .*", str(error), re.MULTILINE)
    return first_clause(Exception(quoted[-1]) if quoted else error)
