"""An XMP sidecar for each file, beside the photos or in a folder that mirrors theirs."""

import os
import posixpath
from collections.abc import Sequence
from pathlib import Path

from finename.datasets.labelled import left_out, with_example
from finename.errors import FinenameError
from finename.export.destination import check_place
from finename.export.keywords import Keywords, Wording
from finename.export.options import Options, Sidecars
from finename.export.selection import Item, Selection
from finename.labelling.opened import OpenRun
from finename.photos.libraries import is_in_library
from finename.photos.sidecar_names import MOST_BYTES, short_name, short_name_owners
from finename.photos.xmp import NotXmpError, with_keywords
from finename.run.files import FileRecord
from finename.tables.atomic import replacing

_MOST_BYTES = MOST_BYTES[".xmp"]
_MOST_NAME_BYTES = 255


def check(opened: OpenRun, output: Path, options: Options) -> None:
    if output.resolve() != opened.photos.folder.local_path:
        check_place(opened, output)


def write(selection: Selection, output: Path) -> list[Item]:
    """A file that the filters leave out loses our earlier keywords, and gets no new sidecar."""
    photos, asked = selection.opened.photos, selection.options.sidecars
    root = photos.folder.local_path
    files = [file for file in photos.files if file.digest]
    gone = {file.path for file in files if root and not (root / file.path).exists()}
    # A mirror of a library is only a folder.
    closed = _in_libraries(output, files) if output.resolve() == root else set()
    skipped = gone | closed
    if not (files := [file for file in files if file.path not in skipped]):
        raise FinenameError(
            "The photos are in a photo manager's library, which only it may write to: give "
            "--output a folder outside it."
        )
    owners = short_name_owners([file.path for file in files])
    items = {item.record.path: item for item in selection.items}
    digests = {file.path: file.digest for file in files}
    beside, within, wording = _Existing(root), _Existing(output), Wording(selection)
    written, nameless, untouched = [], [], []
    with selection.opened.progress.task("Writing sidecars", len(files)) as advance:
        for file in files:
            item, names = items.get(file.path), [f"{file.path}.xmp"]
            if digests[owners[short_name(file.path)]] == file.digest:
                names.append(f"{posixpath.splitext(file.path)[0]}.xmp")
            elif asked in (Sidecars.SHORT, Sidecars.BOTH):
                nameless.append(file.path)
            found = [name for name in names if within.find(name) or beside.find(name)]
            for name in {*found, *_wanted(names, found, asked)} if item else found:
                target = within.find(name) or output / name
                try:
                    _merge(target, beside.find(name), wording.keywords(item))
                    written += [item] if item else []
                except (NotXmpError, PermissionError, FileExistsError) as error:
                    untouched.append(f"{target} ({getattr(error, 'strerror', error)})")
            advance(1)
    if untouched and not written:
        raise FinenameError(f"No sidecar could be written, such as {untouched[0]}.")
    selection.note(left_out("files that are gone", sorted(gone)))
    selection.note(left_out("files in a photo manager's library", sorted(closed)))
    selection.note(with_example("Used the full name where another photo has the short", nameless))
    selection.note(with_example("Left sidecars as they were", untouched))
    return written


def _in_libraries(root: Path, files: Sequence[FileRecord]) -> set[str]:
    folders = {posixpath.dirname(file.path) for file in files}
    closed = {folder for folder in folders if is_in_library(root / folder)}
    return {file.path for file in files if posixpath.dirname(file.path) in closed}


class _Existing:
    """The sidecars under a folder, whose extension some programs write in capitals."""

    def __init__(self, root: Path | None) -> None:
        self._root = root
        self._listings: dict[str, set[str]] = {}

    def find(self, path: str) -> Path | None:
        if self._root is None:
            return None
        folder, name = posixpath.split(path)
        if folder not in self._listings:
            self._listings[folder] = {each.name for each in (self._root / folder).glob("*.???")}
        for spelling in (name, f"{name.removesuffix('.xmp')}.XMP"):
            if spelling in self._listings[folder]:
                return self._root / folder / spelling
        return None


def _wanted(names: list[str], found: list[str], asked: Sidecars | None) -> list[str]:
    if asked is None:
        return found or names[:1]
    return {Sidecars.FULL: names[:1], Sidecars.SHORT: names[-1:], Sidecars.BOTH: names}[asked]


def _merge(target: Path, beside_photo: Path | None, keywords: Keywords) -> None:
    if len(os.fsencode(target.name)) > _MOST_NAME_BYTES:
        raise NotXmpError("its name is too long")
    # A new mirror starts from the user's sidecar, so that it can take its place.
    source, old = target if target.exists() else beside_photo if keywords.paths else None, b""
    if source:
        if not source.is_file() or source.stat().st_size > _MOST_BYTES:
            raise NotXmpError(f"it is not a file of up to {_MOST_BYTES // 10**6} MB")
        old = source.read_bytes()
    new = with_keywords(old, *keywords)
    if source != target:
        if new:
            _create(target, new)
    elif new != old:
        # Replacing a file needs no right to write it, so that has to be asked.
        if not os.access(target, os.W_OK):
            raise NotXmpError("it is read-only")
        with replacing(target) as temporary:
            temporary.write_bytes(new)


def _create(path: Path, packet: bytes) -> None:
    """There is nothing to lose, so this spares each new sidecar the wait for the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    file = path.open("xb")
    try:
        with file:
            file.write(packet)
    except OSError:
        path.unlink()
        raise
