"""Names from models and people, as folder names and as XML text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import count

from pathvalidate import sanitize_filename
from pathvalidate.handler import ReservedNameHandler

from finename.run.classes import PhotoClass

_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_CONSOLE_DEVICES = ("CONIN$", "CONOUT$")
_MOST_FOLDER_BYTES = 100


def xml_text(name: str) -> str:
    """XML has no way at all to write some characters."""
    return _NOT_IN_XML.sub("\ufffd", name)


def folder_names(classes: Iterable[PhotoClass]) -> dict[int, str]:
    """By class id. They stay apart on a disk that ignores case, and are valid on Windows."""
    plain = {each.id: _folder_name(each.name) for each in classes}
    taken = Counter(map(path_key, plain.values()))
    names = {}
    for class_id, name in plain.items():
        if taken[path_key(name)] > 1:
            name = f"{name} ({class_id})"
            while path_key(name) in taken:
                name += "_"
        names[class_id] = name
    return names


def unused_name(stem: str, suffix: str, taken: set[str]) -> str:
    """A path that is not among the keys in `taken`, to which it is added."""
    numbered = (f"{stem}{suffix}" if n == 1 else f"{stem} ({n}){suffix}" for n in count(1))
    path = next(each for each in numbered if path_key(each) not in taken)
    taken.add(path_key(path))
    return path


def path_key(path: str) -> str:
    """Equal for paths that Windows or macOS takes for one."""
    return unicodedata.normalize("NFD", path).casefold()


def shortened(name: str, most_bytes: int) -> str:
    return name.encode(errors="replace")[:most_bytes].decode(errors="ignore")


def _folder_name(name: str) -> str:
    # A leading dot hides a folder, and Windows drops a last dot or space.
    safe = sanitize_filename(
        shortened(name, _MOST_FOLDER_BYTES).strip(". "),
        replacement_text="_",
        reserved_name_handler=ReservedNameHandler.add_leading_underscore,
        additional_reserved_names=_CONSOLE_DEVICES,
    )
    return safe.strip(". ") or "_"
