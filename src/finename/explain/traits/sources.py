"""Where traits come from: the built-in list, an LMM, or the user's own table.

An LMM is called once for a pair. Changing a word of the question costs new calls.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import json_repair

from finename.embedding.run_photos import RunPhotos
from finename.errors import FinenameError
from finename.explain.traits.pairs import TraitFinder
from finename.explain.traits.trait import Side, Trait
from finename.labelling.fitters.namers import make_lmm
from finename.labelling.opened import OpenRun
from finename.labelling.settings import Settings
from finename.models.lmms.caller import Caller
from finename.models.lmms.lmm import CallFailed, Question
from finename.naming.spelling import name_key
from finename.paths import typed_path
from finename.photos.errors import PhotoError
from finename.photos.jpeg import encode_jpeg
from finename.progress import Progress
from finename.run.class_book import class_key
from finename.run.classes import PhotoClass
from finename.tables.reader import Row, read_table
from finename.tables.text import TableError

# In place of a table's path.
_BUILT_IN = "built-in"
_MOST_CHARACTERS = 200
_MOST_A_CLASS = 300

_DIFFERENCES = 6
_UPLOAD_SIDE = 512
_MAX_TOKENS = 512
_KEYS = ("part", "first", "second")
# Each difference is read alone, so that a reply that is cut off gives only its whole ones.
_FLAT_OBJECT = re.compile(r"\{[^{}]*\}")
_DIFFERENCE = {
    "type": "object",
    "properties": {key: {"type": "string"} for key in _KEYS},
    "required": list(_KEYS),
    "additionalProperties": False,
}
_SCHEMA = {
    "type": "object",
    "properties": {"differences": {"type": "array", "items": _DIFFERENCE}},
    "required": ["differences"],
    "additionalProperties": False,
}

_SYNONYMS = {
    "trait": [{"traits", "attribute", "field mark", "feature", "character"}, {"description"}],
    "class": [{"label", "species", "breed"}, {"name", "common name"}, {"scientific name"}],
    "part": [{"body part", "where"}],
    "opposite": [{"alternative", "instead"}],
}
_COMPARISONS = (
    *(("longer", "shorter"), ("taller", "shorter"), ("larger", "smaller"), ("bigger", "smaller")),
    *(("wider", "narrower"), ("broader", "narrower"), ("thicker", "thinner"), ("more", "less")),
    *(("darker", "paler"), ("darker", "lighter"), ("higher", "lower"), ("more", "fewer")),
)
_REVERSED = {b: a for pair in reversed(_COMPARISONS) for a, b in (pair, pair[::-1])}
_COMPARATIVE = re.compile(rf"\b({'|'.join(_REVERSED)})\b(?=.*\bthan\b)", re.IGNORECASE)


def trait_finder(
    opened: OpenRun, table: str | None, lmm: str | None, lmm_url: str | None
) -> TraitFinder | None:
    """None where the user has asked for no traits."""
    if table and (lmm or lmm_url):
        raise FinenameError("Give either --traits or --lmm, not both.")
    if table:
        return listed_traits(opened, table)
    asked = asked_traits(opened, lmm, lmm_url)
    return TraitFinder(opened.photos, asked, opened.progress) if asked else None


def listed_traits(opened: OpenRun, table: str) -> TraitFinder:
    listed = None if table == _BUILT_IN else TraitTable(typed_path(table))
    return TraitFinder(opened.photos, listed, opened.progress)


def asked_traits(opened: OpenRun, lmm: str | None, lmm_url: str | None) -> "AskedTraits | None":
    settings = Settings().overridden({"lmm": lmm, "lmm_url": lmm_url})
    if (model := make_lmm(settings, opened.photos.engine, concurrency=1)) is None:
        return None
    where = f"at {lmm_url}, which is sent a photo of each class" if lmm_url else "here"
    opened.progress.note(f"One question will go to {lmm} {where}, unless its reply is stored.")
    caller = Caller(model, opened.run.replies, max_calls=1)
    return AskedTraits(str(lmm), caller, opened.photos, opened.progress)


class AskedTraits:
    def __init__(self, model: str, caller: Caller, photos: RunPhotos, progress: Progress) -> None:
        self.credit = f"the model {model}"
        self._caller, self._photos, self._progress = caller, photos, progress

    def traits(self, first: Side, second: Side) -> Sequence[Trait]:
        # In a fixed order, so that one stored reply serves the photos of both classes.
        pair = sorted((first, second), key=lambda side: side.photo_class.id)
        names = [side.photo_class.name for side in pair]
        jpegs = [jpeg for side in pair if (jpeg := self._example(side))]
        # Some servers take one image a call, or none.
        outcome = self._caller.ask(_question(names, jpegs), fallback=_question(names, []))
        if outcome is None or isinstance(outcome, CallFailed):
            cause = outcome or "The budget of calls is spent."
            self._progress.note(f"There is no reply for {' and '.join(names)}. {cause}")
            return []
        ids = [side.photo_class.id for side in pair]
        return [
            trait
            for part, one, other in list(dict.fromkeys(differences(outcome.text)))[:_DIFFERENCES]
            for trait in (Trait(one, part, (other,), ids[0]), Trait(other, part, (one,), ids[1]))
        ]

    def _example(self, side: Side) -> bytes | None:
        for row in side.rows.tolist():
            with suppress(PhotoError):
                return encode_jpeg(self._photos.pixels(row, _UPLOAD_SIDE), _UPLOAD_SIDE)
        return None


def _question(names: Sequence[str], jpegs: Sequence[bytes]) -> Question:
    first, second = (json.dumps(name, ensure_ascii=False) for name in names)
    shown = tuple(jpegs) if len(jpegs) == len(names) else ()
    lines = [
        f"Two kinds are often confused in photos. The first is {first}, the second {second}.",
        *(["You are shown a photo of each, in that order."] if shown else []),
        f"Give up to {_DIFFERENCES} differences that can be seen in a photo, the most reliable "
        'first. Include proportions between parts, such as "a bill longer than its head".',
        'Answer with one JSON object and nothing else. Its key "differences" holds a list of '
        "objects, each with three keys:",
        '"part": the part to look at, in a word, or "" for the whole;',
        '"first" and "second": what each kind shows there, as a phrase of a few words that can '
        'follow "with", such as "a yellow eye ring". Name neither kind, and use no negation.',
    ]
    return Question("\n".join(lines), shown, _SCHEMA, _MAX_TOKENS)


def differences(reply: str) -> Iterator[tuple[str, str, str]]:
    """The part, and what the first class and the second show there."""
    for found in _FLAT_OBJECT.findall(reply):
        try:
            mended = json_repair.loads(found)
        except (ValueError, RecursionError):
            continue
        fields = {k.lower(): v for k, v in mended.items()} if isinstance(mended, dict) else {}
        values = [fields.get("part") or "", fields.get("first"), fields.get("second")]
        if all(isinstance(value, str) and len(value) <= _MOST_CHARACTERS for value in values):
            part, one, other = (_tidy_reply(str(value)) for value in values)
            if one and other and one.casefold() != other.casefold():
                yield part, one, other


def _tidy_reply(text: str) -> str:
    # JSON can carry half of a surrogate pair, which no file can store.
    return " ".join(text.encode("utf-8", "replace").decode().split()).rstrip(".")


class TraitTable:
    """A row with no class is tried on every pair."""

    def __init__(self, path: Path) -> None:
        self.credit = path.name
        columns = ["class", "part", "opposite"]
        rows = read_table(path, ["trait"], columns, synonyms=_SYNONYMS, plain_list=True)
        if not rows:
            raise TableError(path, None, "it lists no traits")
        self._by_class: dict[str, list[Row]] = defaultdict(list)
        for row in rows:
            if max(map(len, row.cells.values())) > _MOST_CHARACTERS:
                cause = f"a cell has over {_MOST_CHARACTERS} characters; give one short trait a row"
                raise TableError(path, row.number, cause)
            listed = self._by_class[class_key(row.cells["class"])]
            listed.append(row)
            if len(listed) > _MOST_A_CLASS:
                cause = f"more than {_MOST_A_CLASS} traits are for one class, or for no class"
                raise TableError(path, row.number, cause)

    def traits(self, first: Side, second: Side) -> Sequence[Trait]:
        one, other = first.photo_class, second.photo_class
        own, others = self._rows_of(one, other), self._rows_of(other, one)
        found = [
            *(_trait(row, one.id, others) for row in own),
            *(_trait(row, other.id, own) for row in others),
            *(_trait(row, None, []) for row in self._by_class.get("", [])),
        ]
        return list(dict.fromkeys(found))

    def _rows_of(self, own: PhotoClass, other: PhotoClass) -> list[Row]:
        """Loose spellings count, but not where they fit both classes, as "A+" and "A-" might."""
        keys = _keys(own) - _keys(other) - {""}
        return [
            row
            for name, rows in self._by_class.items()
            if name == class_key(own.name) or name_key(name) in keys
            for row in rows
        ]


def _keys(each: PhotoClass) -> set[str]:
    return set(map(name_key, (each.name, each.scientific_name or "", *each.aliases)))


def _trait(row: Row, class_id: int | None, rivals: Sequence[Row]) -> Trait:
    text, part, opposite = (_tidy(row.cells[column]) for column in ("trait", "part", "opposite"))
    of_that_part = tuple(
        _tidy(rival.cells["trait"])
        for rival in rivals
        if part and class_key(rival.cells["part"]) == class_key(part)
    )
    alternatives = (opposite,) if opposite else _reversed_relation(text) or of_that_part
    return Trait(text, part, alternatives, class_id)


def _reversed_relation(text: str) -> tuple[str, ...]:
    """The alternative to a trait such as "bill longer than head", and none for any other."""
    swapped, count = _COMPARATIVE.subn(lambda word: _REVERSED[word[0].lower()], text, count=1)
    return (swapped,) if count else ()


def _tidy(cell: str) -> str:
    return " ".join(cell.split())
