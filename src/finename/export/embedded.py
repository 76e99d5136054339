"""Puts keywords into the bytes of a picture file, through Exiv2, and leaves all else as it was."""

import io
import struct
from typing import Any

from PIL import Image

from finename.errors import first_clause
from finename.export.keywords import Keywords
from finename.export.safe_names import shortened
from finename.photos.formats import JPEG_EXTENSIONS
from finename.photos.loader import PhotoError, photo_from_bytes
from finename.photos.xmp import added_keywords, with_keywords

# Exiv2 cannot write HEIC or AVIF, and nobody should write into a RAW file.
EXTENSIONS = JPEG_EXTENSIONS | {".png", ".tif", ".tiff", ".webp"}

_WRAPPER = '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>\n{}<?xpacket end="w"?>'
_IPTC_KEYWORDS, _MOST_IPTC_BYTES = "Iptc.Application2.Keywords", 64
# How a JPEG's segments of XMP and of IPTC start.
_KEYWORD_SEGMENTS = (b"http://ns.adobe.com/xap/1.0/\0", b"Photoshop 3.0\0")
_MPF, _MPF_ENTRIES = b"MPF\0", 0xB002


class CannotEmbedError(Exception):
    """The file could lose something by it. The message is a clause that says why."""


def embedded(original: bytes, extension: str, keywords: Keywords) -> bytes:
    import exiv2

    exiv2.LogMsg.setLevel(exiv2.LogMsg.Level.mute)
    try:
        image = exiv2.ImageFactory.open(original)
        image.readMetadata()
        _set_keywords(image, keywords)
        image.writeMetadata()
        written = bytes(image.data())
        if image.mimeType() == "image/jpeg":
            return _spliced(original, written)
        if _picture(written, extension) != _picture(original, extension):
            raise CannotEmbedError("its picture would change")
    # All is in memory, so an OSError is Pillow's word for a broken file.
    except (exiv2.Exiv2Error, PhotoError, OSError, ValueError, struct.error) as error:
        raise CannotEmbedError(first_clause(error)) from error
    return written


def _set_keywords(image: Any, keywords: Keywords) -> None:  # noqa: ANN401
    import exiv2

    packet, iptc = image.xmpPacket().rstrip("\0").encode(errors="surrogateescape"), image.iptcData()
    is_unicode = iptc.empty() or iptc.detectCharset() in ("UTF-8", "ASCII")
    held = [each.toString() for each in iptc if each.key() == _IPTC_KEYWORDS]
    outdated = {shortened(each, _MOST_IPTC_BYTES) for each in added_keywords(packet)}
    theirs = [each for each in held if each not in outdated]
    encoding = "utf-8" if is_unicode else "cp1252"
    legible = [each.encode(errors="surrogateescape").decode(encoding, "replace") for each in theirs]
    text = with_keywords(packet, *keywords, from_iptc=legible).decode()
    image.setXmpPacket(text if "<?xpacket" in text else _WRAPPER.format(text))
    image.writeXmpFromPacket(True)
    if image.checkMode(exiv2.MetadataId.Iptc) != exiv2.AccessMode.ReadWrite:
        return
    at = iptc.begin()
    while at != iptc.end():
        if at.key() == _IPTC_KEYWORDS and at.toString() in outdated:
            at = iptc.erase(at)
        else:
            next(at)
    # To declare UTF-8 would garble a caption in an older encoding, so beside one only ASCII fits.
    ours = [
        shortened(each, _MOST_IPTC_BYTES) for each in keywords.flat if is_unicode or each.isascii()
    ]
    if is_unicode:
        iptc["Iptc.Envelope.CharacterSet"] = "\x1b%G"
    for keyword in dict.fromkeys(ours):
        if keyword not in theirs:
            iptc.add(exiv2.IptcKey(_IPTC_KEYWORDS), exiv2.StringValue(keyword))


def _picture(data: bytes, extension: str) -> tuple[str, int]:
    with Image.open(io.BytesIO(data)) as image:
        return photo_from_bytes(data, extension).digest, getattr(image, "n_frames", 1)


def _spliced(original: bytes, written: bytes) -> bytes:
    """`original` with the keywords' segments of `written`.

    Exiv2 also moves the other segments and rewrites EXIF, which can damage a maker's notes.
    """
    segments, spliced, at = _segments(original), original, 2
    for each in segments:
        if each[4:].startswith(_KEYWORD_SEGMENTS):
            spliced = spliced.replace(each, b"", 1)
    for each in segments:  # These must stay first.
        if each[4:].startswith((b"JFIF\0", b"JFXX\0", b"Exif\0")) and spliced.startswith(each, at):
            at += len(each)
    new = [each for each in _segments(written) if each[4:].startswith(_KEYWORD_SEGMENTS)]
    spliced = b"".join([spliced[:at], *new, spliced[at:]])
    index = next((each for each in segments if each[4:].startswith(_MPF)), None)
    return _with_index_mended(original, spliced, index) if index else spliced


def _segments(jpeg: bytes) -> list[bytes]:
    """Those of metadata, each with its marker and length."""
    with Image.open(io.BytesIO(jpeg), formats=["JPEG"]) as image:
        return [
            struct.pack(">BBH", 0xFF, 0xE0 + int(name[3:]), len(body) + 2) + body
            for name, body in getattr(image, "applist", ())
            if name.startswith("APP")
        ]


def _with_index_mended(original: bytes, spliced: bytes, index: bytes) -> bytes:
    """A phone appends pictures such as a gain map, and lists their sizes and distances."""
    tags, directory = Image.Exif(), index[4 + len(_MPF) :]
    tags.load(directory)
    layout, entries = "<IIII" if directory[:2] == b"II" else ">IIII", tags.get(_MPF_ENTRIES, b"")
    growth = len(spliced) - len(original)
    further = growth - (spliced.index(index) - original.index(index))
    mended = b"".join(
        struct.pack(layout, kind, size, offset + further, links)
        if offset
        else struct.pack(layout, kind, size and size + growth, offset, links)
        for kind, size, offset, links in struct.iter_unpack(layout, entries)
    )
    return spliced.replace(index, index.replace(entries, mended, 1), 1)
