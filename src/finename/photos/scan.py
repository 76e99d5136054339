"""Find the photo files in a folder, without opening any."""

import errno
import os
import posixpath
import stat
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from finename.errors import FinenameError
from finename.photos.formats import (
    HEIF_EXTENSIONS,
    JPEG_EXTENSIONS,
    PHOTO_EXTENSIONS,
    RAW_EXTENSIONS,
    VIDEO_EXTENSIONS,
)

RUN_MARKER = "finename.sqlite"
"""A folder that holds this file is a run folder, and its pictures are not the user's photos."""

# Thumbnails, snapshots and deleted files, as kept by operating systems and network drives.
_JUNK_FOLDERS = frozenset(
    {"__macosx", "$recycle.bin", "recycler", "system volume information", "lost+found"}
    | {"@eadir", "#recycle", "#snapshot", "@recycle", "@recently-snapshot"}
)
_WANTED_EXTENSIONS = PHOTO_EXTENSIONS | VIDEO_EXTENSIONS
_TWIN_EXTENSIONS = JPEG_EXTENSIONS | HEIF_EXTENSIONS
# Three seconds of video. A longer one beside a photo of the same name is a video in its own right.
_MOST_LIVE_PHOTO_BYTES = 10_000_000


@dataclass(frozen=True, slots=True)
class FoundFile:
    """A file that should hold a photo, or an entry that could not be looked at."""

    path: str
    """Relative to the scanned folder, and separated by "/"."""
    size: int
    mtime_ns: int
    twin_of: str | None = None
    """For a RAW file or a Live Photo's video, the path of the JPEG or HEIC saved beside it."""
    problem: str | None = None
    """Why this entry is a failure, where that is known without opening it."""


def scan(folder: Path, *, videos: bool = False) -> list[FoundFile]:
    """List the photo files in `folder` and below, and perhaps the `videos`, sorted by path.

    Links are followed, but no folder is entered twice. Hidden entries, junk folders and run
    folders are left out.
    """
    _check_folder(folder)
    return arranged(file for file in _walk(folder) if videos or not is_video(file.path))


def arranged(files: Iterable[FoundFile]) -> list[FoundFile]:
    """Sorted by path, with each RAW file and Live Photo pointed at its twin."""
    storable = (_with_storable_time(_with_storable_path(file)) for file in files)
    return _pair_twins(sorted(storable, key=lambda file: file.path))


def is_skipped(name: str) -> bool:
    """Whether a file or folder of this name is hidden, or junk."""
    return name.startswith(".") or name.casefold() in _JUNK_FOLDERS


def is_photo(path: str) -> bool:
    return _stem_and_extension(path)[1] in PHOTO_EXTENSIONS


def is_video(path: str) -> bool:
    return _stem_and_extension(path)[1] in VIDEO_EXTENSIONS


def _check_folder(folder: Path) -> None:
    try:
        os.scandir(folder).close()
        is_run = (folder / RUN_MARKER).exists()
    except FileNotFoundError:
        raise FinenameError(f"The photo folder {folder} does not exist.") from None
    except NotADirectoryError:
        raise FinenameError(f"{folder} is a file, not a folder of photos.") from None
    except OSError as error:
        raise FinenameError(f"Cannot read the photo folder {folder}: {error.strerror}.") from error
    if is_run:
        raise FinenameError(f"{folder} is a run folder, not a folder of photos.")


def _walk(root: Path) -> Iterator[FoundFile]:
    real_root = root.resolve()
    entered: set[Path] = set()
    pending = deque([("", real_root)])
    while pending:
        relative, folder = pending.popleft()
        if folder in entered:
            continue
        entered.add(folder)
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            yield FoundFile(relative, 0, 0, problem=f"cannot read this folder ({error.strerror})")
            continue
        if any(entry.name == RUN_MARKER for entry in entries):
            continue
        for entry in entries:
            if is_skipped(entry.name):
                continue
            path = posixpath.join(relative, entry.name)
            if not _is_folder(entry):
                if found := _describe_file(entry, path):
                    yield found
                continue
            target = Path(entry.path).resolve()
            if target.parent == folder and not entry.is_symlink():
                pending.appendleft((path, target))
            # A link upwards is a loop, and would also bring in every folder next to this one.
            elif not (folder.is_relative_to(target) or real_root.is_relative_to(target)):
                # Links wait until last, so that a photo goes by its real path where it has one.
                pending.append((path, target))


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False


def _describe_file(entry: os.DirEntry[str], path: str) -> FoundFile | None:
    extension = _stem_and_extension(entry.name)[1]
    # A dead link with no extension is likely a folder of photos on a drive that is unplugged.
    if extension not in _WANTED_EXTENSIONS and (extension or not entry.is_symlink()):
        return None
    try:
        status = entry.stat()
    except OSError as error:
        if error.errno == errno.ELOOP:
            return None
        if error.errno == errno.ENOENT and entry.is_symlink():
            return FoundFile(path, 0, 0, problem="the link's target does not exist")
        return FoundFile(path, 0, 0, problem=f"cannot read the file ({error.strerror})")
    if not extension or not stat.S_ISREG(status.st_mode):
        return None
    return FoundFile(path, status.st_size, status.st_mtime_ns)


def _with_storable_path(file: FoundFile) -> FoundFile:
    """Escape a name that is not UTF-8, since neither SQLite nor a CSV file could hold it."""
    try:
        file.path.encode("utf-8")
    except UnicodeEncodeError:
        escaped = os.fsencode(file.path).decode("utf-8", "backslashreplace")
        return replace(file, path=escaped, problem="the name is not valid UTF-8: rename it")
    return file


def _with_storable_time(file: FoundFile) -> FoundFile:
    """A wrong clock can date a file outside the years 1677 to 2262 that SQLite's integers span."""
    return replace(file, mtime_ns=max(-(2**63), min(file.mtime_ns, 2**63 - 1)))


def _pair_twins(files: list[FoundFile]) -> list[FoundFile]:
    developed: dict[str, str] = {}
    for file in files:
        stem, extension = _stem_and_extension(file.path)
        # A JPEG that is known to fail must not take its RAW down with it.
        if extension in _TWIN_EXTENSIONS and file.size and not file.problem:
            developed.setdefault(stem, file.path)

    def paired(file: FoundFile) -> FoundFile:
        stem, extension = _stem_and_extension(file.path)
        if extension in _TWIN_EXTENSIONS or stem not in developed or file.problem:
            return file
        is_twin = extension in RAW_EXTENSIONS or _is_live_photo(file, developed[stem])
        return replace(file, twin_of=developed[stem]) if is_twin else file

    return [paired(file) for file in files]


def _is_live_photo(file: FoundFile, still: str) -> bool:
    """An MP4 beside a JPEG is often a camera trap's clip, which shows what the still missed."""
    extension, beside = _stem_and_extension(file.path)[1], _stem_and_extension(still)[1]
    is_apples = extension == ".mov" or (extension == ".mp4" and beside in HEIF_EXTENSIONS)
    return is_apples and file.size <= _MOST_LIVE_PHOTO_BYTES


def _stem_and_extension(path: str) -> tuple[str, str]:
    """Split a path for matching: the file's name loses its letter case, and its folder does not."""
    folder, slash, name = path.rpartition("/")
    stem, extension = posixpath.splitext(name.casefold())
    return folder + slash + stem, extension
