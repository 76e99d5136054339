"""Brings the records of a folder's files, and their vectors, up to date."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import filterfalse
from pathlib import PurePosixPath

from finename.embedding.embedder import Embedder
from finename.embedding.joining import join_twins
from finename.embedding.reading import NO_SUBJECTS, SubjectsByFile
from finename.embedding.workers import Reader, Workers
from finename.errors import FinenameError
from finename.photos.folder import Folder
from finename.photos.formats import JPEG_EXTENSIONS, VIDEO_EXTENSIONS
from finename.photos.loader import NEEDS_VIDEO_EXTRA, reads_video
from finename.photos.scan import FoundFile
from finename.progress import Progress
from finename.run.files import FileRecord, one_per_photo
from finename.run.subjects import Subject
from finename.subjects import SubjectMode


class NothingReadableError(FinenameError):
    """Every one of `records` has failed."""

    def __init__(self, message: str, records: Sequence[FileRecord] = ()) -> None:
        super().__init__(message)
        self.records = records


class Intake:
    """The records of `files` as they are read. Each batch goes to `save` as it comes."""

    def __init__(
        self,
        folder: Folder,
        files: Sequence[FoundFile],
        known: Mapping[str, FileRecord],
        embedder: Embedder,
        workers: Workers,
        save: Callable[[list[FileRecord]], None] = lambda batch: None,
    ) -> None:
        self.folder, self.embedder, self.known = folder, embedder, known
        self.workers, self._files, self._save = workers, files, save

    @property
    def records(self) -> list[FileRecord]:
        return [self.known[file.path] for file in self._files]

    @property
    def photos(self) -> list[FileRecord]:
        return one_per_photo(self.records)

    def read_changed(self, mode: SubjectMode, progress: Progress, *, is_near: bool) -> None:
        """Whole frames are embedded on the way, unless their subjects may yet be looked for.

        Where that is open, only files that are cheap to open twice wait: JPEGs and videos, which
        is all that fixed cameras write, and only if they are `is_near`, on this machine.
        """

        def waits(file: FoundFile) -> bool:
            extension = PurePosixPath(file.twin_of or file.path).suffix.lower()
            is_cheap = is_near and extension in JPEG_EXTENSIONS | VIDEO_EXTENSIONS
            return mode == "find" or (mode == "auto" and is_cheap)

        files = changed(self._files, self.known)
        listed = list(filter(waits, files))
        self._take(listed, self.workers.list_files, progress, title="Listing photos")
        self._take(list(filterfalse(waits, files)), self.workers.read, progress)
        check_readable(self.records, self.folder)

    def correct(self, records: Iterable[FileRecord]) -> None:
        """Take `records` in place of those that were read."""
        self.known = with_saved(self.known, records, self._save)

    def embed(self, subjects: Sequence[Subject], progress: Progress) -> None:
        """Those that lack vectors. A file that fails in decoding gets its failure now."""
        missing = self.embedder.missing([content for each in subjects for content in each.contents])
        lost = {each.photo.digest for each in subjects if not missing.isdisjoint(each.contents)}
        parts = defaultdict(list)
        for each in subjects:
            if each.photo.digest in lost and not each.is_whole:
                parts[each.photo.digest].append(each)
        files = [file for file in self._files if self.known[file.path].digest in lost]
        by_file = {f.path: own for f in files if (own := parts.get(self.known[f.path].digest))}
        self._take(files, self.workers.read, progress, by_file)

    def _take(
        self,
        files: Sequence[FoundFile],
        read: Reader,
        progress: Progress,
        subjects: SubjectsByFile = NO_SUBJECTS,
        title: str = "Reading photos",
    ) -> None:
        # A file that has gone can have no twin.
        present = {f.path: self.known[f.path] for f in self._files if f.path in self.known}
        new = take_in(self.folder, files, present, read, self._save, progress, subjects, title)
        self.known = {**self.known, **new}


def find_files(folder: Folder) -> list[FoundFile]:
    files = folder.scan()
    if not files:
        raise FinenameError(f"There are no photos in {folder.location}.")
    return files


def changed(files: Sequence[FoundFile], known: Mapping[str, FileRecord]) -> list[FoundFile]:
    """The files that are new or altered, and the twins of those."""

    def is_unchanged(file: FoundFile) -> bool:
        record = known.get(file.path)
        if record and record.failure == NEEDS_VIDEO_EXTRA and reads_video():
            return False
        return record is not None and record.describes(file)

    def is_settled(file: FoundFile) -> bool:
        return file.path in same and (known[file.path].twin_of or file.path) in same

    same = {file.path for file in files if is_unchanged(file)}
    return list(filterfalse(is_settled, files))


def take_in(
    folder: Folder,
    files: Sequence[FoundFile],
    known: Mapping[str, FileRecord],
    read: Reader,
    save: Callable[[list[FileRecord]], None],
    progress: Progress,
    subjects: SubjectsByFile = NO_SUBJECTS,
    title: str = "Reading photos",
) -> dict[str, FileRecord]:
    """Read `files`, and give `known` with their new records. Each batch is saved as it comes."""
    records = dict(known)
    if not files:
        return records
    with progress.task(title, len(files)) as advance:

        def keep(batches: Iterable[list[FileRecord]]) -> None:
            for batch in filter(None, batches):
                batch = [_or_known(record, records.get(record.path)) for record in batch]
                save(batch)
                records.update((record.path, record) for record in batch)
                advance(len(batch))

        # Twins take the record of the first file of their shot, so each waits for that to be read.
        while files:
            twins, files, waiting = join_twins(folder, files, records, known)
            keep([twins])
            keep(read(folder, files, subjects))
            files = waiting
    return records


def with_saved(
    known: Mapping[str, FileRecord],
    records: Iterable[FileRecord],
    save: Callable[[list[FileRecord]], None],
) -> dict[str, FileRecord]:
    """`known` with `records`, of which those that differ go to `save`."""
    if new := [record for record in records if record != known[record.path]]:
        save(new)
    return {**known, **{record.path: record for record in new}}


def check_readable(records: Sequence[FileRecord], folder: Folder) -> None:
    if not any(record.digest for record in records):
        first = records[0]
        raise NothingReadableError(
            f"No photo in {folder.location} could be read ({first.path}: {first.failure}).",
            records,
        )


def _or_known(new: FileRecord, old: FileRecord | None) -> FileRecord:
    """A file that is only decoded again keeps the time and place that were resolved for it."""
    return old if old and old.as_read() == new._replace(frame=old.frame) else new
