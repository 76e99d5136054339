"""The ledger in a folder of exports, which tells the files put there from the user's own."""

import json
import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TextIO

from finename.export.safe_names import path_key
from finename.tables.atomic import replacing, sole_writer

LEDGER = ".finename-export.jsonl"
_PARTIAL, _LOCK = ".finename-export.partial", ".finename-export.lock"
_LEFT_BY_BROWSING = (".DS_Store", "Thumbs.db")


# A path in the folder, with the size and time that its file was given.
_Stamp = tuple[str, int, int]


class Origin(NamedTuple):
    """A placed file need not be made again while this stays the same."""

    digest: str
    how: str
    source: str
    size: int
    mtime_ns: int


class Ledger:
    def __init__(self, folder: Path, lines: TextIO) -> None:
        self._folder, self._lines = folder, lines
        origins: dict[_Stamp, Origin] = {}
        lines.seek(0)
        for line in lines:
            with suppress(ValueError, TypeError):  # A killed export may leave half a line.
                path, size, mtime_ns, *origin = json.loads(line)
                origins[path, size, mtime_ns] = Origin(*origin)
        # Only what the folder really holds is looked up, so no line can lead outside it.
        stamps = [self._stamp(path) for path in self._paths()]
        self.ours = {stamp[0]: origins[stamp] for stamp in stamps if stamp in origins}
        """The files that are just as an export left them, by path."""
        # A class renamed from "wren" to "Wren" finds its old files on a disk that ignores case.
        self._caseless = {(path_key(each[0]), *each[1:]) for each in stamps if each in origins}

    def is_users(self, path: str) -> bool:
        """Whether there is a file that no export put there, or that was changed since."""
        if path in self.ours or not os.path.lexists(self._folder / path):
            return False
        return (path_key(path), *self._stamp(path)[1:]) not in self._caseless

    def place(self, path: str, origin: Origin, make: Callable[[Path], object]) -> None:
        """The line is written before the file appears, so that none of ours is ever unrecorded."""
        partial, target = self._folder / _PARTIAL, self._folder / path
        partial.unlink(missing_ok=True)
        try:
            make(partial)
            self._lines.write(f"\n{json.dumps([path, *self._stamp(_PARTIAL)[1:], *origin])}")
            self._lines.flush()
            target.parent.mkdir(parents=True, exist_ok=True)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
        self.ours[path] = origin

    def remove(self, path: str) -> None:
        """With the folders that this leaves empty, which a trainer would take for classes."""
        (self._folder / path).unlink()
        del self.ours[path]
        for parent in Path(path).parents[:-1]:
            with os.scandir(self._folder / parent) as entries:
                if any(each.name not in _LEFT_BY_BROWSING for each in entries):
                    return
            shutil.rmtree(self._folder / parent)

    def lines(self) -> Iterator[str]:
        for path, origin in self.ours.items():
            yield json.dumps([*self._stamp(path), *origin]) + "\n"

    def _paths(self) -> Iterator[str]:
        for parent, _, names in os.walk(self._folder):
            within = Path(parent).relative_to(self._folder)
            yield from ((within / name).as_posix() for name in names)

    def _stamp(self, path: str) -> _Stamp:
        status = (self._folder / path).lstat()
        # A link holds nothing that a user could have edited.
        return path, status.st_size, 0 if stat.S_ISLNK(status.st_mode) else status.st_mtime_ns


@contextmanager
def open_ledger(folder: Path) -> Iterator[Ledger]:
    """Exports into one folder take turns."""
    folder.mkdir(parents=True, exist_ok=True)
    with sole_writer(folder / _LOCK):
        with (folder / LEDGER).open("a+", encoding="utf-8", errors="replace") as lines:
            ledger = Ledger(folder, lines)
            yield ledger
        with replacing(folder / LEDGER) as tidy, tidy.open("w", encoding="utf-8") as file:
            file.writelines(ledger.lines())
