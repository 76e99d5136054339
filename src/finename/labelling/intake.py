"""Brings the records of a folder's files, and their vectors, up to date."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from finename.errors import FinenameError
from finename.photos.folder import Folder
from finename.photos.loader import NEEDS_VIDEO_EXTRA, reads_video
from finename.photos.scan import FoundFile
from finename.progress import Progress
from finename.run.files import FileRecord

# Reads and embeds files, here or on a cluster, and yields their records in batches.
Reader = Callable[[Folder, Sequence[FoundFile]], Iterator[list[FileRecord]]]


def find_files(folder: Folder) -> list[FoundFile]:
    files = folder.scan()
    if not files:
        raise FinenameError(f"There are no photos in {folder.location}.")
    return files


def changed(files: Sequence[FoundFile], known: Mapping[str, FileRecord]) -> list[FoundFile]:
    """The files that are new or altered, and the twins of those."""

    def is_unchanged(file: FoundFile) -> bool:
        twin = known.get(file.twin_of or "")
        if twin and twin.failure:  # So the twin was read alone.
            file = replace(file, twin_of=None)
        record = known.get(file.path)
        if record and record.failure == NEEDS_VIDEO_EXTRA and reads_video():
            return False
        return record is not None and record.describes(file)

    paths = {file.path for file in files if not is_unchanged(file)}
    return [file for file in files if file.path in paths or file.twin_of in paths]


def take_in(
    folder: Folder,
    files: Sequence[FoundFile],
    known: Mapping[str, FileRecord],
    read: Reader,
    save: Callable[[list[FileRecord]], None],
    progress: Progress,
) -> dict[str, FileRecord]:
    """Read `files`, and give `known` with their new records. Each batch is saved as it comes."""
    records = dict(known)
    if not files:
        return records
    with progress.task("Reading photos", len(files)) as advance:

        def keep(batches: Iterable[list[FileRecord]]) -> None:
            for batch in batches:
                save(batch)
                records.update((record.path, record) for record in batch)
                advance(len(batch))

        keep(read(folder, [file for file in files if not file.twin_of]))
        # A RAW file or a Live Photo is the JPEG beside it, and is read only where that one failed.
        twins = [(file, records[file.twin_of]) for file in files if file.twin_of]
        keep([[_as_twin(file, jpeg) for file, jpeg in twins if jpeg.digest]])
        keep(read(folder, [file for file, jpeg in twins if not jpeg.digest]))
    return records


def check_readable(records: Sequence[FileRecord], folder: Folder) -> None:
    if not any(record.digest for record in records):
        first = records[0]
        raise FinenameError(
            f"No photo in {folder.location} could be read ({first.path}: {first.failure})."
        )


def _as_twin(file: FoundFile, jpeg: FileRecord) -> FileRecord:
    return jpeg._replace(
        path=file.path, size=file.size, mtime_ns=file.mtime_ns, twin_of=file.twin_of
    )
