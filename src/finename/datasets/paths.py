"""Find the files that a table's paths stand for."""

import posixpath
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path


def locate(
    paths: Sequence[str], table_folder: Path, root: Path, files: Collection[str]
) -> list[str | None]:
    """For each path, the one of `files` that it means, if any. `files` are relative to `root`.

    A table's paths may start at `root`, at the table's own folder, or at a folder above `root`.
    They all start at the same one, so that a path never finds a namesake in another folder.
    """
    index = _FileIndex(root, files)
    typed = [_plain(path) for path in paths]
    best: list[str | None] = [None] * len(paths)
    for start in dict.fromkeys([root.resolve(), table_folder.resolve(), *root.resolve().parents]):
        folder = _plain(start.as_posix())
        found = [index.find(folder, path) for path in typed]
        if found.count(None) < best.count(None):
            best = found
        if len(paths) - best.count(None) >= min(len(paths), len(files)):
            break
    return best


class _FileIndex:
    def __init__(self, root: Path, files: Collection[str]) -> None:
        # An absolute path may reach the root through a link, or not.
        self._roots = [
            _plain(r.as_posix()).rstrip("/") + "/" for r in (root.resolve(), root.absolute())
        ]
        self._exact = {self._key(self._roots[0], _plain(file)): file for file in files}
        loose = [(_loose(path), file) for path, file in self._exact.items()]
        twins = Counter(path for path, _ in loose)
        self._loose = {path: file for path, file in loose if twins[path] == 1}

    def find(self, start: str, path: str) -> str | None:
        if file := self._exact.get(self._key(start, path)):
            return file
        key = self._key(start, path.strip())
        return self._exact.get(key) or self._loose.get(_loose(key))

    def _key(self, start: str, path: str) -> str:
        """The path from the root, or from the top of the disk for a file that lies outside it."""
        is_absolute = path.startswith("/") or path[1:3] == ":/"
        whole = posixpath.normpath(path if is_absolute else f"{start.rstrip('/')}/{path}")
        for root in self._roots:
            if whole.startswith(root):
                return whole.removeprefix(root)
        return whole


def _loose(path: str) -> str:
    """Windows and macOS ignore letter case, and a table's cells lose the spaces at their ends."""
    return "/".join(name.strip() for name in path.casefold().split("/"))


def _plain(path: str) -> str:
    return unicodedata.normalize("NFC", path.replace("\\", "/"))
