"""Which station took each photo, and the names by which a user's table may call it."""

import posixpath
import re
from collections.abc import Iterator
from unicodedata import normalize

from finename.run.files import FileRecord

# The folders that a camera makes on its card, such as DCIM/100RECNX.
_ON_THE_CARD = re.compile(r"(^|/)(DCIM(/\d{3}\w{0,5})?|[1-9]\d\d[A-Z_][A-Z\d_]{4})$")


def station_of(photo: FileRecord) -> str:
    """Its camera's serial number, or else its folder, which is "." for the photo folder itself."""
    return photo.serial or _ON_THE_CARD.sub("", photo.path.rpartition("/")[0]) or "."


def station_names(photo: FileRecord, root: str) -> Iterator[str]:
    """Its station, and then each folder that it is in, by path and by name, from the inside out.

    `root` is the name of the photo folder.
    """
    yield station_of(photo)
    folder = photo.path
    while folder := posixpath.dirname(folder):
        yield from (folder, f"{root}/{folder}", posixpath.basename(folder))
    # The photo folder is the station only of what lies directly in it, or on a card in it.
    if station_of(photo._replace(serial=None)) == ".":
        yield from (".", root)


def station_key(name: str) -> str:
    return normalize("NFC", " ".join(name.split())).replace("\\", "/").strip("/").casefold()
