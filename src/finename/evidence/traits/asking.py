"""Traits from an LMM, for one call a pair. Changing a word of the question costs new calls."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from finename.evidence.traits.trait import MOST_CHARACTERS, Side, Trait
from finename.labelling.run_photos import RunPhotos
from finename.models.caller import Caller
from finename.models.lmm import CallFailed, Question
from finename.photos.errors import PhotoError
from finename.photos.jpeg import encode_jpeg
from finename.progress import Progress

_DIFFERENCES = 6
_UPLOAD_SIDE = 512
_MAX_TOKENS = 512
_KEYS = ("part", "first", "second")
# Each difference is read alone, so that a reply that is cut off still gives its whole ones.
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


def differences(reply: str) -> Iterator[tuple[str, str, str]]:
    """The part, and what the first class and the second show there."""
    for found in _FLAT_OBJECT.findall(reply):
        try:
            fields = {key.lower(): value for key, value in json.loads(found).items()}
        except (ValueError, RecursionError):
            continue
        values = [fields.get("part") or "", fields.get("first"), fields.get("second")]
        if all(isinstance(value, str) and len(value) <= MOST_CHARACTERS for value in values):
            part, one, other = (_tidy(str(value)) for value in values)
            if one and other and one.casefold() != other.casefold():
                yield part, one, other


def _tidy(text: str) -> str:
    # JSON can carry half of a surrogate pair, which no file can store.
    return " ".join(text.encode("utf-8", "replace").decode().split()).rstrip(".")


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
