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
from finename.photos.formats import PHOTO_EXTENSIONS, VIDEO_EXTENSIONS
from finename.photos.libraries import is_preview
from finename.photos.sidecar_names import MOST_BYTES, sidecars_by_file
from finename.photos.twin_names import file_name, may_be_twins

RUN_MARKER = "finename.sqlite"
"""A folder that holds this file is a run folder, and its pictures are not the user's photos."""

# Thumbnails, snapshots and deleted files, as kept by operating systems and network drives.
_JUNK_FOLDERS = frozenset(
    {"__macosx", "$recycle.bin", "recycler", "system volume information", "lost+found"}
    | {"@eadir", "#recycle", "#snapshot", "@recycle", "@recently-snapshot"}
)
_WANTED_EXTENSIONS = PHOTO_EXTENSIONS | VIDEO_EXTENSIONS | MOST_BYTES.keys()


@dataclass(frozen=True, slots=True)
class FoundFile:
    """A file that should hold a photo, or an entry that could not be looked at."""

    path: str
    """Relative to the scanned folder, and separated by "/"."""
    size: int
    mtime_ns: int
    twin_of: str | None = None
    """The file of which its name makes it a twin. Only reading both can tell whether it is."""
    problem: str | None = None
    """Why this entry is a failure, where that is known without opening it."""
    sidecars: tuple[str, ...] = ()
    """The paths of the files beside it that may say when and where it was taken."""


def scan(folder: Path, *, videos: bool = False) -> list[FoundFile]:
    """List the photo files in `folder` and below, and perhaps the `videos`, sorted by path.

    Links are followed, but no folder is entered twice. Hidden entries, junk folders, run folders
    and the previews of photo managers are left out.
    """
    _check_folder(folder)
    return arranged(file for file in _walk(folder) if videos or not is_video(file.path))


def arranged(files: Iterable[FoundFile]) -> list[FoundFile]:
    """Sorted by path, and pointed at their twins and at the sidecars among `files`."""
    storable = (_with_storable_time(_with_storable_path(file)) for file in files)
    photos, sidecars = [], []
    for file in sorted(storable, key=lambda file: file.path):
        if (most_bytes := MOST_BYTES.get(_extension(file.path))) is None:
            photos.append(file)
        elif 0 < file.size <= most_bytes and not file.problem:
            sidecars.append(file.path)
    beside = sidecars_by_file([file.path for file in photos], sidecars)
    return _with_twins(
        [replace(f, sidecars=beside[f.path]) if f.path in beside else f for f in photos]
    )


def is_wanted(path: str) -> bool:
    """Whether it is named as a photo, a video or a sidecar."""
    return _extension(path) in _WANTED_EXTENSIONS


def is_skipped(name: str) -> bool:
    """Whether a file or folder of this name is hidden, or junk."""
    return name.startswith(".") or name.casefold() in _JUNK_FOLDERS


def is_photo(path: str) -> bool:
    return _extension(path) in PHOTO_EXTENSIONS


def is_video(path: str) -> bool:
    return _extension(path) in VIDEO_EXTENSIONS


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
            path, is_folder = posixpath.join(relative, entry.name), _is_folder(entry)
            if is_skipped(entry.name) or is_preview(f"{real_root.name}/{path}{'/' * is_folder}"):
                continue
            if not is_folder:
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
    extension = _extension(entry.name)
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


def _with_twins(files: list[FoundFile]) -> list[FoundFile]:
    # A JPEG that is known to fail must not take its RAW down with it.
    names = sorted(file_name(file.path) for file in files if file.size and not file.problem)
    leads = {name.shot: name for name in reversed(names)}
    twin_of = {
        name.path: lead.path
        for name in names
        if (lead := leads[name.shot]) != name and may_be_twins(lead, name)
    }
    return [replace(f, twin_of=twin_of[f.path]) if f.path in twin_of else f for f in files]


def _extension(path: str) -> str:
    return posixpath.splitext(path)[1].lower()
