"""An XMP packet: reading its properties, and putting our keywords among the user's own."""

from collections.abc import Callable, Sequence

from lxml import etree
from lxml.etree import _Element as Element

# Our hierarchical keywords all lie under this one, which is how they are known again.
ROOT = "finename"
_SPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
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


class NotXmpError(ValueError):
    """A sidecar that cannot be merged into without the risk of losing what it holds."""


def parsed(packet: bytes) -> Element:
    try:
        root = etree.fromstring(packet, etree.XMLParser(resolve_entities=False, huge_tree=True))
    except etree.XMLSyntaxError as error:
        raise NotXmpError("it is not XML") from error
    rdf = next(root.iter(f"{_RDF}RDF"), None)
    if rdf is None or root.getroottree().docinfo.doctype:
        raise NotXmpError("it is not XMP")
    return rdf


def value_of(rdf: Element, name: str) -> str:
    """A simple property of the photo, which may be an attribute or an element. Empty if absent."""
    path = f"rdf:Description/@{name} | rdf:Description/{name}/text()"
    return next((str(each).strip() for each in rdf.xpath(path, namespaces=_SPACES)), "")


def added_keywords(packet: bytes) -> list[str]:
    """The flat keywords that we last gave `packet`, which may be empty."""
    return _values(parsed(packet), "finename:addedSubjects") if packet.strip() else []


def with_keywords(
    packet: bytes,
    subjects: Sequence[str],
    paths: Sequence[Sequence[str]],
    *,
    from_iptc: Sequence[str] = (),
) -> bytes:
    """`packet`, which may be empty, with these in place of the keywords that we last gave it.

    Where that changes nothing, it comes back byte for byte.
    """
    rdf = parsed(packet if packet.strip() else _BLANK)
    before = _written(rdf)
    if not _values(rdf, "dc:subject"):  # Once there is such a list, programs pass over IPTC's.
        _replace(rdf, "dc:subject", lambda _: False, from_iptc)
    # A flat keyword cannot say whose it is, so we list those that were not there already.
    added_before = _values(rdf, "finename:addedSubjects")
    theirs = [each for each in _values(rdf, "dc:subject") if each not in added_before]
    added = [each for each in subjects if each not in theirs]
    _replace(rdf, "dc:subject", added_before.__contains__, added)
    _replace(rdf, "finename:addedSubjects", lambda _: True, added)
    _keep_in_sight(rdf, theirs if paths else [])
    _replace_paths(rdf, "lr:hierarchicalSubject", "|", paths)
    if _values(rdf, "digiKam:TagsList"):  # Some programs then read only this list.
        _replace_paths(rdf, "digiKam:TagsList", "/", paths)
    if not packet.strip():
        etree.indent(rdf.getroottree(), space=" ")
    after = _written(rdf)
    return packet if after == before else after


def _keep_in_sight(rdf: Element, flat: Sequence[str]) -> None:
    """darktable reads flat keywords only where there is no hierarchy, so they join ours."""
    copied_before = _values(rdf, "finename:copiedSubjects")
    theirs = [
        each
        for each in _values(rdf, "lr:hierarchicalSubject")
        if each not in copied_before and not each.startswith(f"{ROOT}|")
    ]
    # Where the user has a hierarchy, it is not ours that hides them, and earlier copies must stay.
    if theirs:
        flat = [each for each in copied_before if each in _values(rdf, "dc:subject")]
    copied = [each for each in dict.fromkeys(flat) if each and not each.startswith(f"{ROOT}|")]
    _replace(rdf, "lr:hierarchicalSubject", copied_before.__contains__, copied)
    _replace(rdf, "finename:copiedSubjects", lambda _: True, copied)


def _written(rdf: Element) -> bytes:
    return bytes(etree.tostring(rdf.getroottree(), encoding="utf-8")) + b"\n"


def _replace_paths(rdf: Element, name: str, separator: str, paths: Sequence[Sequence[str]]) -> None:
    stand_in = _STAND_INS[separator]
    joined = [
        separator.join(level.replace(separator, stand_in) for level in (ROOT, *path))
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
