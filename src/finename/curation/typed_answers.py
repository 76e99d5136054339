"""Answers as people type them: a name, "A or B", yes, no, or that they cannot tell."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from finename.errors import FinenameError
from finename.naming.spelling import spelling_key
from finename.run.classes import NOT_A_SUBJECT


def _keys(phrases: str) -> frozenset[str]:
    return frozenset(map(spelling_key, phrases.split(",")))


CANNOT_TELL = "unknown"
_CANNOT_TELL = _keys(
    f"{CANNOT_TELL}, unk, unid, unidentified, unidentifiable, indet, unclear, uncertain, unsure,"
    "not sure, cannot tell, can't tell, don't know, do not know, I don't know, no idea, idk,"
    "unbekannt, weiß nicht, inconnu, je ne sais pas, desconocido, no sé, desconhecido, não sei,"
    "sconosciuto, non so, onbekend, okänd, ukjent, ukendt"
)
# With the words for TRUE and FALSE of spreadsheets in other languages.
_YES = _keys(
    "yes, y, yep, yeah, yup, ok, okay, right, correct, true, same, agree, confirmed, ✓, ✔, ✔️, ☑,"
    "✅, 👍, sí, si, sì, sim, oui, ja, tak, ano, da, да, так, kyllä, igen, evet, はい, 是, 对,"
    "네, 예, wahr, richtig, vrai, verdadero, correcto, verdadeiro, correto, vero, waar, sant"
)
_NO = _keys(
    "no, n, nope, wrong, incorrect, false, ✗, ✘, ❌, 👎, non, não, nao, nein, nee, nej, nei, nie,"
    "ne, ei, nem, нет, ні, いいえ, 否, 不是, 아니요, falsch, faux, falso, incorrecto,"
    "onwaar, falskt"
)
# What parts a verdict from the words after it, as in "no: robin".
_PAUSE = re.compile(r"[,;:|(\n]|\s[-\u2013\u2014]")
_HEDGED = re.compile(
    r"[?¿\uff1f]|\b(?:maybe|perhaps|probably|possibly|i think|unsure|not sure)\b"
    r"|^(?:likely|prob\.|poss\.|cf\.?|not)\s",
    re.IGNORECASE,
)
_SPREADSHEET_ERROR = re.compile(r"#+|#[¡¿]?[^\W\d][\w/.]*[!?]|#N/?[ADV]|#NUM|#ERROR|Err:\d+")
_LONGEST_NAME = 200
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
    if len(parts := re.split(r"[|;\n]", typed)) == 1:
        if _OR.search(typed):
            *listed, last = _OR.split(_EITHER.sub("", typed))
            parts = [*(name for part in listed for name in _listed(part, is_class)), last]
        elif len(parts := _listed(typed, is_class)) == 1:
            return (typed,) if typed and not means_cannot_tell(typed) else ()
    # "Wren or unknown" is no wren, so that part stays, to be refused.
    read = {part.strip(): alternatives(part, is_class) for part in parts if part.strip()}
    if not any(read.values()):
        return ()
    return tuple(name for part, names in read.items() for name in names or (part,))


def means_cannot_tell(typed: str) -> bool:
    return spelling_key(typed) in _CANNOT_TELL or set(typed.strip()) == {"?"}


def means_yes(typed: str) -> bool:
    return spelling_key(typed) in _YES and not is_hedged(typed)


def is_verdict(typed: str) -> bool:
    """Whether it says yes or no, perhaps with more words behind."""
    return spelling_key(_PAUSE.split(typed)[0]) in _YES | _NO


def is_hedged(typed: str) -> bool:
    return bool(_HEDGED.search(typed)) and spelling_key(typed) != spelling_key(NOT_A_SUBJECT)


def check_is_name(typed: str) -> None:
    """Refuse what a person cannot have meant as the name of a class."""
    if _SPREADSHEET_ERROR.fullmatch(typed):
        raise FinenameError(f'"{typed}" is a spreadsheet\'s error, and no name.')
    if "\N{REPLACEMENT CHARACTER}" in typed:
        raise FinenameError(f'"{typed}" has lost a letter: type it again.')
    if means_cannot_tell(typed):
        raise FinenameError(f'"{typed}" says that you cannot tell, and is no name.')
    if is_verdict(typed):
        raise FinenameError(f'"{typed}" says yes or no, where a name is needed.')
    if is_hedged(typed):
        raise FinenameError(f'"{typed}" is no sure name: give a name alone, or answer "unknown".')


def tidy_name(typed: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(re.sub("[\u200b\ufeff]", "", typed).split()))
    if not name or len(name) > _LONGEST_NAME:
        raise FinenameError(f"A name must have from 1 to {_LONGEST_NAME} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise FinenameError(f"The name {name!r} has a control character in it.")
    return name


def _listed(part: str, is_class: Callable[[str], bool]) -> list[str]:
    """As in "A, B" or "A/B". Either mark is as often part of a name, as in "Gull, Herring"."""
    names = [name.strip() for name in re.split("[,/]", part)]
    return names if not is_class(part) and all(map(is_class, names)) else [part]
