"""An XMP sidecar for each file, beside the photos or in a folder that mirrors theirs."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from lxml import etree
from lxml.etree import _Element as Element

from finename.datasets.labelled import left_out, with_example
from finename.errors import FinenameError
from finename.export.destination import check_place
from finename.export.options import Options, Sidecars
from finename.export.safe_names import xml_text
from finename.export.selection import Item, Selection, passes
from finename.labelling.opened import OpenRun
from finename.photos.formats import RAW_EXTENSIONS, VIDEO_EXTENSIONS
from finename.run.files import FileRecord
from finename.tables.atomic import replacing

_MOST_BYTES = 50_000_000
_MOST_NAME_BYTES = 255

# Our hierarchical keywords all lie under this one, which is how they are known again.
ROOT = "finename"
_SPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "finename": "urn:finename:xmp/1.0/",
}
# Within a name, for what would start another level of a hierarchy.
_STAND_INS = {"|": "\N{BROKEN BAR}", "/": "\N{DIVISION SLASH}"}
_RDF = f"{{{_SPACES['rdf']}}}"
_BLANK = f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="{_SPACES["rdf"]}">
  <rdf:Description rdf:about=""/>
 </rdf:RDF>
</x:xmpmeta>""".encode()


def check(opened: OpenRun, output: Path, options: Options) -> None:
    if output.resolve() != opened.photos.folder.local_path:
        check_place(opened, output)


def write(selection: Selection, output: Path) -> list[Item]:
    """A file that the filters leave out loses our earlier keywords, and gets no new sidecar."""
    photos, asked = selection.opened.photos, selection.options.sidecars
    root = photos.folder.local_path
    files = [file for file in photos.files if file.digest]
    gone = {file.path for file in files if root and not (root / file.path).exists()}
    files = [file for file in files if file.path not in gone]
    owners, items = _owners(files), {item.record.path: item for item in selection.items}
    beside, within = _Existing(root), _Existing(output)
    written, nameless, untouched = [], [], []
    with selection.opened.progress.task("Writing sidecars", len(files)) as advance:
        for file in files:
            item, names = items.get(file.path), [f"{file.path}.xmp"]
            if owners[_stem(file)].digest == file.digest:
                names.append(f"{posixpath.splitext(file.path)[0]}.xmp")
            elif asked in (Sidecars.SHORT, Sidecars.BOTH):
                nameless.append(file.path)
            found = [name for name in names if within.find(name) or beside.find(name)]
            for name in {*found, *_wanted(names, found, asked)} if item else found:
                target = within.find(name) or output / name
                try:
                    _merge(target, beside.find(name), _named(selection, item))
                    written += [item] if item else []
                except (NotXmpError, PermissionError, FileExistsError) as error:
                    untouched.append(f"{target} ({getattr(error, 'strerror', error)})")
            advance(1)
    if untouched and not written:
        raise FinenameError(f"No sidecar could be written, such as {untouched[0]}.")
    selection.note(left_out("files that are gone", sorted(gone)))
    selection.note(with_example("Used the full name where another photo has the short", nameless))
    selection.note(with_example("Left sidecars as they were", untouched))
    return written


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


class NotXmpError(ValueError):
    """A sidecar that cannot be merged into without the risk of losing what it holds."""


def with_keywords(packet: bytes, subjects: Sequence[str], paths: Sequence[Sequence[str]]) -> bytes:
    """`packet`, which may be empty, with these in place of the keywords that we last gave it.

    Where that changes nothing, it comes back byte for byte.
    """
    rdf = _parsed(packet if packet.strip() else _BLANK)
    before = _written(rdf)
    # A flat keyword cannot say whose it is, so we list those that were not there already.
    added_before = _values(rdf, "finename:addedSubjects")
    theirs = [each for each in _values(rdf, "dc:subject") if each not in added_before]
    added = [each for each in map(xml_text, subjects) if each not in theirs]
    _replace(rdf, "dc:subject", added_before.__contains__, added)
    _replace(rdf, "finename:addedSubjects", lambda _: True, added)
    _replace_paths(rdf, "lr:hierarchicalSubject", "|", paths)
    if _values(rdf, "digiKam:TagsList"):  # Some programs then read only this list.
        _replace_paths(rdf, "digiKam:TagsList", "/", paths)
    if not packet.strip():
        etree.indent(rdf.getroottree(), space=" ")
    after = _written(rdf)
    return packet if after == before else after


def _wanted(names: list[str], found: list[str], asked: Sidecars | None) -> list[str]:
    if asked is None:
        return found or names[:1]
    return {Sidecars.FULL: names[:1], Sidecars.SHORT: names[-1:], Sidecars.BOTH: names}[asked]


def _named(selection: Selection, photo: Item | None) -> list[Item]:
    """The photo's own label, and then that of each subject in it."""
    if photo is None:
        return []
    own = [photo] if passes(photo.label, selection.options) else []
    return own + selection.subjects_in(photo)


def _merge(target: Path, beside_photo: Path | None, items: Sequence[Item]) -> None:
    if len(os.fsencode(target.name)) > _MOST_NAME_BYTES:
        raise NotXmpError("its name is too long")
    # A new mirror starts from the user's sidecar, so that it can take its place.
    source, old = target if target.exists() else beside_photo if items else None, b""
    if source:
        if not source.is_file() or source.stat().st_size > _MOST_BYTES:
            raise NotXmpError(f"it is not a file of up to {_MOST_BYTES // 10**6} MB")
        old = source.read_bytes()
    new = with_keywords(old, *_keywords(items))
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


def _keywords(items: Sequence[Item]) -> tuple[list[str], list[tuple[str, ...]]]:
    classes = [item.own for item in items if item.label.status != "unknown"]
    names = (name for own in classes for name in (own.name, own.scientific_name) if name)
    paths = [(*own.lineage, own.name) for own in classes]
    doubts = [(item.label.status,) for item in items if item.label.status != "ok"]
    return list(dict.fromkeys(names)), list(dict.fromkeys([*paths, *doubts]))


def _owners(files: Sequence[FileRecord]) -> dict[str, FileRecord]:
    """Whose the short name is, by stem: a RAW file's if there is one, and a video's last."""

    def claim(file: FileRecord) -> tuple[bool, bool]:
        extension = posixpath.splitext(file.path)[1].lower()
        return extension in RAW_EXTENSIONS, extension not in VIDEO_EXTENSIONS

    sharing = defaultdict(list)
    for file in files:
        sharing[_stem(file)].append(file)
    owners = {stem: max(each, key=claim) for stem, each in sharing.items()}
    # The short name of "a.NEF.jpg" is the full name of "a.NEF".
    return owners | {file.path.casefold(): file for file in files}


def _stem(file: FileRecord) -> str:
    return posixpath.splitext(file.path)[0].casefold()


def _parsed(packet: bytes) -> Element:
    try:
        root = etree.fromstring(packet, etree.XMLParser(resolve_entities=False, huge_tree=True))
    except etree.XMLSyntaxError as error:
        raise NotXmpError("it is not XML") from error
    rdf = next(root.iter(f"{_RDF}RDF"), None)
    if rdf is None or root.getroottree().docinfo.doctype:
        raise NotXmpError("it is not XMP")
    return rdf


def _written(rdf: Element) -> bytes:
    return bytes(etree.tostring(rdf.getroottree(), encoding="utf-8")) + b"\n"


def _replace_paths(rdf: Element, name: str, separator: str, paths: Sequence[Sequence[str]]) -> None:
    stand_in = _STAND_INS[separator]
    joined = [
        separator.join(xml_text(level).replace(separator, stand_in) for level in (ROOT, *path))
        for path in paths
    ]
    _replace(rdf, name, lambda each: each.startswith(ROOT + separator), joined)


def _values(rdf: Element, name: str) -> list[str]:
    """Only the photo's own: a description deeper down is of a preset or an ingredient."""
    return [each.text or "" for each in rdf.iterfind(f"rdf:Description/{name}/*/rdf:li", _SPACES)]


def _replace(rdf: Element, name: str, is_ours: Callable[[str], bool], new: Sequence[str]) -> None:
    if [each for each in _values(rdf, name) if is_ours(each)] == list(new):
        return
    for bag in rdf.findall(f"rdf:Description/{name}/*", _SPACES):
        for entry in bag.findall("rdf:li", _SPACES):
            if is_ours(entry.text or ""):
                bag.remove(entry)
        if not new and not len(bag) and (owner := bag.getparent()) is not None:
            next(owner.iterancestors()).remove(owner)
    for value in new:
        etree.SubElement(_bag(rdf, name), f"{_RDF}li").text = value


def _bag(rdf: Element, name: str) -> Element:
    """The property's list, made if need be. A lone value becomes its first entry."""
    if (bag := rdf.find(f"rdf:Description/{name}/*", _SPACES)) is not None:
        return bag
    prefix, local = name.split(":")
    tag = f"{{{_SPACES[prefix]}}}{local}"
    descriptions = rdf.findall("rdf:Description", _SPACES) or [
        etree.SubElement(rdf, f"{_RDF}Description", {f"{_RDF}about": ""})
    ]
    lone = [each.attrib.pop(tag, "") for each in descriptions]
    if (owner := rdf.find(f"rdf:Description/{name}", _SPACES)) is None:
        owner = etree.SubElement(descriptions[0], tag, nsmap={prefix: _SPACES[prefix]})
    lone.append(owner.text or "")
    owner.text = None
    bag = etree.SubElement(owner, f"{_RDF}Bag")
    for value in filter(str.strip, lone):
        etree.SubElement(bag, f"{_RDF}li").text = value
    return bag
