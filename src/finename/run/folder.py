"""The run folder: its database, its lock, and the names of its views."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath

from filelock import FileLock, Timeout

from finename.database import connect, is_read_only
from finename.errors import FinenameError
from finename.photos.libraries import is_in_library
from finename.photos.scan import RUN_MARKER
from finename.progress import Progress
from finename.run.answers import Answers
from finename.run.class_book import ClassBook
from finename.run.exports import Exports
from finename.run.files import Files
from finename.run.fits import Fits
from finename.run.refits import Refits
from finename.run.replies import Replies
from finename.run.schema import is_outdated, migrate, migrated_copy
from finename.run.spot_checks import SpotChecks
from finename.run.subjects import Searches
from finename.run.weighings import Weighings

LABELS = "labels.csv"
SUBJECTS = "subjects.csv"
EVENTS = "events.csv"
CLASSES = "classes.csv"
SUMMARY = "summary.json"
PAGE = "index.html"
THUMBNAILS = "thumbnails"
CLASSIFIER = "classifier.safetensors"
RECORDING = "replies.jsonl"
# Holds the images and the names that were given in memory.
FROM_PYTHON = "from-python"
_VIEWS = (LABELS, SUBJECTS, EVENTS, CLASSES, SUMMARY, PAGE, THUMBNAILS, CLASSIFIER, RECORDING)


def is_run(folder: Path) -> bool:
    return (folder / RUN_MARKER).is_file()


def can_change(folder: Path) -> bool:
    return not is_read_only(folder / RUN_MARKER)


def is_kept_by_run(name: str) -> bool:
    """Whether a run writes a file or folder of this name itself."""
    return name.casefold() in (RUN_MARKER, FROM_PYTHON, *_VIEWS)


def check_free(folder: Path, photos: Path | None) -> None:
    """Refuse a folder in which a new run would replace the user's files or hide their photos."""
    if is_in_library(folder) and not is_run(folder):
        raise FinenameError(f"{folder} is in a photo manager's library: choose another --out.")
    if is_run(folder) or not folder.exists():
        return
    if not folder.is_dir():
        raise FinenameError(
            f"{folder} is a file, so the run cannot go there: choose another --out."
        )
    is_used = any(entry.name != FROM_PYTHON for entry in folder.iterdir())
    if photos and folder.resolve().is_relative_to(photos.resolve()) and is_used:
        raise FinenameError(
            f"The run cannot go among the photos in {folder}: choose another --out."
        )
    for view in _VIEWS:
        if (folder / view).exists():
            raise FinenameError(
                f"A run in {folder} would replace its {view}: choose another --out."
            )


class Run:
    """Opens the run in `folder`, or starts one there.

    With `only_to_read`, a run in an older format is migrated in memory and stays as it is on disk.
    """

    def __init__(self, folder: Path, *, only_to_read: bool = False) -> None:
        if not only_to_read and not can_change(folder):
            raise FinenameError(
                f"{folder} is read-only, and this command must write to the run: use a copy of it."
                if is_run(folder)
                else f"{folder} is read-only: give --out another place."
            )
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self._connection = connect(folder / RUN_MARKER, durable=True)
        try:
            if only_to_read and is_outdated(self._connection):
                self._connection = migrated_copy(self._connection)
            migrate(self._connection, folder / RUN_MARKER)
        except BaseException:
            self.close()
            raise
        self.files = Files(self._connection)
        self.searches = Searches(self._connection)
        self.fits = Fits(self._connection)
        self.replies = Replies(self._connection)
        self.answers = Answers(self._connection)
        self.refits = Refits(self._connection)
        self.exports = Exports(self._connection)
        self.spot_checks = SpotChecks(self._connection)
        self.weighings = Weighings(self._connection)

    def class_book(self) -> ClassBook:
        edits = self.answers.edits()  # First, so that no edit is of a class added since.
        return ClassBook(self.fits.classes(), edits)

    @contextmanager
    def unchanging(self) -> Iterator[None]:
        """For reads that must agree with each other. Writers wait, so keep it short."""
        with self._connection:
            self._connection.execute("BEGIN")
            yield

    @property
    def photo_folder(self) -> str | None:
        """Where the photos were last found. Those that the run keeps itself move with it."""
        row = self._connection.execute("SELECT path FROM places WHERE name = 'photos'").fetchone()
        if row is None:
            return None
        # This reads the paths of every system, and the run may come from another.
        *_, parent, name = "", "", *PureWindowsPath(stored := os.fsdecode(row[0])).parts
        kept = self.folder / FROM_PYTHON / name
        return str(kept.resolve()) if parent == FROM_PYTHON and kept.is_dir() else stored

    def found_photos_at(self, location: str) -> None:
        if location != self.photo_folder:
            # A folder's name need not be valid Unicode, and SQLite's text must be.
            stored = location if location.isprintable() else os.fsencode(location)
            with self._connection:
                self._connection.execute("REPLACE INTO places VALUES ('photos', ?)", (stored,))

    @contextmanager
    def fitting(self, progress: Progress) -> Iterator[None]:
        """One fit at a time. The system frees the lock of a process that is killed."""
        lock = FileLock(self.folder / "fit.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            progress.note(f"Another finename is working on {self.folder}, so this one waits.")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def close(self) -> None:
        self._connection.close()
