"""Tell the parts of a JPEG file that code its picture from the metadata around them."""

import re
from dataclasses import dataclass

from finename.photos.errors import PhotoError

SIGNATURE = b"\xff\xd8\xff"
END_MARKER = b"\xff\xd9"

# Within a scan, FF 00 is data, FF FF is padding and FF D0 to FF D7 are restarts. Skipping them
# in the pattern keeps the search through megabytes of scan out of Python.
_MARKER = re.compile(rb"\xff[^\x00\xff\xd0-\xd7]")
_START_OF_SCAN, _END_OF_IMAGE, _ADOBE, _COMMENT = 0xDA, 0xD9, 0xEE, 0xFE
# Adobe's segment is not metadata: it says which colour space the scans are in.
_METADATA = frozenset({*range(0xE0, 0xF0), _COMMENT}) - {_ADOBE}
_TABLES = frozenset({0xC4, 0xCC, 0xDB, 0xDC, 0xDD})
_LEGAL_AFTER_A_SCAN = _METADATA | _TABLES | {_START_OF_SCAN, _END_OF_IMAGE, _ADOBE}


@dataclass(frozen=True, slots=True)
class JpegLayout:
    """Where the first picture lies in a JPEG file."""

    coded: tuple[slice, ...]
    """The frame header, the tables and the scans, in order."""
    truncated: bool
    """Whether the picture breaks off before its end marker."""

    @property
    def end(self) -> int:
        """The offset after the last coded byte. A trailer, such as a video, may follow."""
        return int(self.coded[-1].stop)


def find_layout(data: bytes) -> JpegLayout:
    """Walk the segments of a JPEG file, without decoding them.

    Searching for the end marker would not do: an embedded thumbnail has one of its own, and so
    may a trailer.
    """
    coded: list[slice] = []
    has_scan = complete = False
    marker = _MARKER.search(data, 2)
    while marker:
        start, kind = marker.start(), marker[0][1]
        if kind == _END_OF_IMAGE:
            complete = True
            break
        end = start + 2 + int.from_bytes(data[start + 2 : start + 4], "big")
        if not start + 4 <= end < len(data) or (has_scan and kind not in _LEGAL_AFTER_A_SCAN):
            break
        marker = _MARKER.search(data, end)
        if kind == _START_OF_SCAN:
            has_scan = True
            end = marker.start() if marker else len(data)
        if kind not in _METADATA:
            coded.append(slice(start, end))
    if not has_scan:
        raise PhotoError("damaged image (the JPEG ends before its picture starts)")
    return JpegLayout(tuple(coded), truncated=not complete)
