"""A folder of photos at an fsspec URL, such as s3://bucket/season."""

import errno
import posixpath
import re
import time
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from finename.errors import FinenameError, first_clause
from finename.photos.libraries import is_preview
from finename.photos.limits import check_file_size
from finename.photos.loader import Photo, PhotoError, photo_from_bytes
from finename.photos.scan import RUN_MARKER, FoundFile, arranged, is_skipped, is_wanted

# A URL parser would miss a password with a slash in it, as many secret keys have.
_PASSWORD = re.compile(r"://[^/:\[]*:(?!\d+(/|$)).*@")
_SECRET_IN_QUERY = re.compile(r"[?&][\w-]*(password|secret|token|key|sig|signature)=", re.I)
# Each file system has its own word for when a file was last written.
_TIME_FIELDS = ("mtime", "LastModified", "last_modified", "created")


class RemoteFolder:
    def __init__(self, url: str) -> None:
        _check_no_secret(url)
        self._system, root = _file_system(url)
        self._prefix = root.rstrip("/") + "/" if root else ""
        is_local = "file" in self._system.protocol and "::" not in url
        self.local_path = Path(root).resolve() if is_local else None
        self.location: str = self._system.unstrip_protocol(root) if is_local else _trimmed(url)

    def scan(self) -> list[FoundFile]:
        listing = self._listing()
        runs = {posixpath.dirname(p) for p in listing if posixpath.basename(p) == RUN_MARKER}
        if "" in runs:
            raise FinenameError(f"{self.location} is a run folder, not a folder of photos.")
        in_runs = tuple(f"{run}/" for run in runs)
        return arranged(
            _describe(path, details)
            for path, details in listing.items()
            if is_wanted(path)
            and not is_preview(f"{posixpath.basename(self._prefix[:-1])}/{path}")
            and not path.startswith(in_runs)
            and not any(map(is_skipped, path.split("/")))
        )

    def open(self, path: str) -> Photo:
        return photo_from_bytes(self.read(path), posixpath.splitext(path)[1])

    def read(self, path: str, length: int | None = None) -> bytes:
        try:
            return bytes(self._system.cat_file(self._prefix + path, end=length))
        except Exception as error:  # Each storage client raises from its own family.
            reason = getattr(error, "strerror", None) or first_clause(error)
            # As an I/O error, it is tried again by the next run.
            raise PhotoError(f"cannot read the file ({reason})") from OSError(errno.EIO, reason)

    def _listing(self) -> dict[str, Mapping[str, Any]]:
        """The details of every file, by its path within the folder."""
        root = self._prefix.rstrip("/") or self._prefix
        try:
            self._system.invalidate_cache()
            found = self._system.find(root, detail=True)
            exists = bool(found) or self._system.exists(root)
        except Exception as error:
            raise FinenameError(
                f"Cannot read the photo folder {self.location} ({first_clause(error)})."
            ) from error
        if not exists:
            raise FinenameError(f"The photo folder {self.location} does not exist.")
        if list(found) == [root]:
            raise FinenameError(f"{self.location} is a file, not a folder of photos.")
        return {
            name.removeprefix(self._prefix): details
            for name, details in found.items()
            if name.startswith(self._prefix)
        }


def _check_no_secret(url: str) -> None:
    chain = re.split(r"::(?=\w+://)", url)
    if any(_PASSWORD.search(link) or _SECRET_IN_QUERY.search(link) for link in chain):
        raise FinenameError(
            "The URL of the photos holds a password, which would be stored in the run: give it "
            "in the environment or the storage client's own settings instead."
        )


def _file_system(url: str) -> tuple[Any, str]:
    try:
        from fsspec.core import url_to_fs
    except ImportError as error:
        raise FinenameError(
            "Photos at a URL need the ray extra: pip install 'finename[ray]'."
        ) from error
    try:
        system, root = url_to_fs(url)
    except Exception as error:  # Where a driver is missing, fsspec names its package.
        raise FinenameError(f"Cannot open {url} ({first_clause(error)}).") from error
    return system, root


def _trimmed(url: str) -> str:
    return url if url.endswith(("://", ":///")) else url.rstrip("/")


def _describe(path: str, details: Mapping[str, Any]) -> FoundFile:
    size, problem = details.get("size") or 0, None
    try:
        check_file_size(size)
    except PhotoError as error:
        problem = str(error)
    return FoundFile(path, size, _written_ns(details), problem=problem)


def _written_ns(details: Mapping[str, Any]) -> int:
    written = next(filter(None, map(details.get, _TIME_FIELDS)), None)
    if isinstance(written, datetime):
        written = written.timestamp()
    if isinstance(written, int | float):
        return int(written * 1e9)
    # Nothing shows that the file is unchanged, so every run must read it.
    return time.time_ns()
