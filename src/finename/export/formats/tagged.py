"""Copies with the keywords inside them, in a folder that mirrors the photos'."""

import hashlib
import os
import posixpath
import shutil
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from finename.datasets.labelled import left_out, with_example
from finename.errors import FinenameError
from finename.export.embedded import EXTENSIONS, CannotEmbedError, embedded
from finename.export.formats import folders
from finename.export.keywords import Keywords, Wording
from finename.export.ledger import Ledger, Origin, open_ledger
from finename.export.options import Files, Options
from finename.export.selection import Item, Selection
from finename.labelling.opened import OpenRun
from finename.photos.errors import PhotoError
from finename.photos.sidecar_names import MOST_BYTES, short_name, short_name_owners
from finename.photos.xmp import NotXmpError, with_keywords

_MOST_NAME_BYTES = 255


def check(opened: OpenRun, output: Path, options: Options) -> None:
    if find_spec("exiv2") is None:
        raise FinenameError("Tagged copies need the tagged extra: pip install 'finename[tagged]'.")
    if opened.photos.folder.local_path is None:
        raise FinenameError("Photos at a URL cannot be copied: download them, or use --format xmp.")
    folders.check(opened, output, options)


def write(selection: Selection, output: Path) -> list[Item]:
    wording, items, sidecars = Wording(selection), selection.items, _sidecar_names(selection)
    written, unread, edited, beside = [], [], [], []
    with open_ledger(output) as ledger:
        planned = {
            name for item in items for name in (item.record.path, sidecars[item.record.path])
        }
        folders.remove_outdated(selection, ledger, planned)
        with selection.opened.progress.task("Writing tagged copies", len(items)) as advance:
            for item in items:
                path = item.record.path
                advance(1)
                # A photo manager saves its edits in these.
                if any(map(ledger.is_users, (path, sidecars[path]))) and (
                    not selection.options.overwrite
                ):
                    edited.append(path)
                    continue
                try:
                    origin = folders.origin_of(selection, item, Files.COPY)
                    if why := _place(ledger, path, sidecars[path], origin, wording.keywords(item)):
                        beside.append(f"{path} ({why})")
                    written.append(item)
                except (PhotoError, NotXmpError) as error:
                    unread.append(f"{path} ({error})")
    selection.note(left_out("files that cannot be read or tagged", unread))
    selection.note(
        with_example("Left the copies that you changed, as there is no --overwrite", edited)
    )
    selection.note(with_example("Put the keywords in a sidecar, beside an exact copy", beside))
    return written


def _sidecar_names(selection: Selection) -> dict[str, str]:
    """By path. Lightroom reads only the short name, so a file has that where it is its own."""
    paths = [file.path for file in selection.opened.photos.files if file.digest]
    owners = short_name_owners(paths)
    return {
        path: f"{posixpath.splitext(path)[0] if owners[short_name(path)] == path else path}.xmp"
        for path in paths
    }


def _place(ledger: Ledger, path: str, sidecar: str, origin: Origin, keywords: Keywords) -> str:
    """Says why the keywords had to go into a sidecar, if they did."""
    source, why = Path(origin.source), "its format cannot take them"
    if source.suffix.lower() in EXTENSIONS:
        tagged = _holding(origin, repr(keywords).encode())
        try:
            if ledger.ours.get(path) != tagged:
                data = embedded(source.read_bytes(), source.suffix, keywords)
                ledger.place(path, tagged, partial(Path.write_bytes, data=data))
            return ""
        except CannotEmbedError as error:
            why = str(error)
    if len(os.fsencode(posixpath.basename(sidecar))) > _MOST_NAME_BYTES:
        raise NotXmpError("its name is too long for a sidecar")
    packet = with_keywords(_own_sidecar(source, posixpath.basename(sidecar)), *keywords)
    if ledger.ours.get(path) != origin:
        ledger.place(path, origin, partial(shutil.copyfile, source))
    if ledger.ours.get(sidecar) != (described := _holding(origin, packet)):
        ledger.place(sidecar, described, partial(Path.write_bytes, data=packet))
    return why


def _holding(origin: Origin, content: bytes) -> Origin:
    return origin._replace(how=f"tagged {hashlib.sha256(content).hexdigest()[:16]}")


def _own_sidecar(source: Path, name: str) -> bytes:
    """It holds the ratings and edits of a RAW file, which its copy should keep."""
    for stem in (name.removesuffix(".xmp"), source.name):
        for path in (source.with_name(f"{stem}.xmp"), source.with_name(f"{stem}.XMP")):
            if os.path.isfile(path) and path.stat().st_size <= MOST_BYTES[".xmp"]:  # noqa: PTH113
                return path.read_bytes()
    return b""
