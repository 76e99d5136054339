"""Answers as people type them: a name, "A or B", or that they cannot tell."""

import re
from collections.abc import Callable
from typing import NamedTuple

from finename.run.class_book import class_key

CANNOT_TELL = "unknown"
_CANNOT_TELL = frozenset(
    {CANNOT_TELL, "?", "unsure", "not sure", "cannot tell", "can't tell", "don't know"}
)
_OR = re.compile(r",?\s+or\s+", re.IGNORECASE)
_EITHER = re.compile(r"^either\s+", re.IGNORECASE)


class TypedAnswer(NamedTuple):
    # Where it stands in its file, as "row 7".
    place: str
    digest: str
    # Any one of these. None at all where the person could not tell.
    names: tuple[str, ...]
    # Empty where the file does not say.
    reviewer: str


def alternatives(typed: str, is_class: Callable[[str], bool]) -> tuple[str, ...]:
    """The names in an answer. That of a class is never cut up, whatever it holds."""
    typed = typed.strip()
    if is_class(typed):
        return (typed,)
    if "|" in typed:
        parts = typed.split("|")
    elif _OR.search(typed):
        *listed, last = _OR.split(_EITHER.sub("", typed))
        parts = [*(name for part in listed for name in _listed(part, is_class)), last]
    else:
        return (typed,) if typed and not means_cannot_tell(typed) else ()
    return tuple(name for part in parts for name in alternatives(part, is_class))


def means_cannot_tell(typed: str) -> bool:
    return class_key(typed).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'") in _CANNOT_TELL


def _listed(part: str, is_class: Callable[[str], bool]) -> list[str]:
    """The start of "A, B or C". A comma is as often part of a name, as in "Gull, Herring"."""
    names = [name.strip() for name in part.split(",")]
    return names if not is_class(part) and all(map(is_class, names)) else [part]
