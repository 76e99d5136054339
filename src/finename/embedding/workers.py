"""The work on photos' files that either this machine or a cluster can do."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from finename.embedding.reading import Reading, SubjectsByFile, in_batches, record_of
from finename.models.detectors.detector import Look
from finename.models.engine import Engine
from finename.photos.folder import Folder
from finename.photos.scan import FoundFile
from finename.run.files import FileRecord
from finename.subjects.detection import Detection
from finename.subjects.motion import Motion
from finename.subjects.search import Finder

# Yields the records of files, in batches.
Reader = Callable[[Folder, Sequence[FoundFile], SubjectsByFile], Iterator[list[FileRecord]]]
LISTED_AT_ONCE = 256


def list_files(
    folder: Folder, files: Sequence[FoundFile], subjects: SubjectsByFile
) -> Iterator[list[FileRecord]]:
    """A `Reader` that decodes and embeds nothing."""
    readings = in_batches(
        lambda file: Reading(record_of(folder, file)), files, LISTED_AT_ONCE, subjects
    )
    return ([each.record for each in batch] for batch in readings)


class Workers(NamedTuple):
    """By default, this machine's own."""

    # A batch comes once its vectors are in the cache.
    read: Reader
    list_files: Reader = list_files
    motion: Callable[[Folder, Sequence[FileRecord]], Finder] = Motion
    detection: Callable[[Folder, Engine, str, Look], Finder] = Detection
