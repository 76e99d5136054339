"""A folder of photos, wherever it is."""

import re
from pathlib import Path
from typing import Protocol

from finename.paths import typed_path
from finename.photos.errors import explaining_access
from finename.photos.loader import Photo, open_photo
from finename.photos.remote_folder import RemoteFolder
from finename.photos.scan import FoundFile, scan

# A scheme has two letters or more, since C://photos is a folder on Windows.
_URL = re.compile(r"[a-z][\w+.-]+(::\w+)*://", re.I)


class Folder(Protocol):
    @property
    def location(self) -> str:
        """An absolute path or a URL, which is safe to show and to store."""

    @property
    def local_path(self) -> Path | None: ...

    def scan(self) -> list[FoundFile]: ...

    def open(self, path: str) -> Photo:
        """Raises `PhotoError` for whatever is wrong with the file."""

    def read(self, path: str, length: int | None = None) -> bytes:
        """A file's bytes, or the first `length` of them. Raises `PhotoError`."""


class LocalFolder:
    def __init__(self, path: Path) -> None:
        self._typed = path
        self.local_path = path.resolve()
        self.location = str(self.local_path)

    def scan(self) -> list[FoundFile]:
        return scan(self._typed, videos=True)

    def open(self, path: str) -> Photo:
        return open_photo(self.local_path / path)

    def read(self, path: str, length: int | None = None) -> bytes:
        with explaining_access(), (self.local_path / path).open("rb") as file:
            return file.read(length)


def open_folder(location: str | Path) -> Folder:
    if isinstance(location, str) and _URL.match(location):
        return RemoteFolder(location)
    return LocalFolder(typed_path(location))
