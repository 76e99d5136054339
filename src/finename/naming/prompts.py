"""The questions put to an LMM. Changing a word changes the reply's key, and so costs new calls."""

import json
from collections.abc import Sequence
from typing import Any, Literal

from finename.models.lmm import Question
from finename.naming.parsing import Profile

PromptStyle = Literal["bare", "category", "expert"]

MAX_ABOUT_CHARACTERS = 500
MAX_CHECKLIST_CHARACTERS = 6000
# Ample for the JSON, and a bound on what a model that rambles can cost.
_MAX_TOKENS = 128


def profile_question(jpegs: Sequence[bytes], *, about: str | None = None) -> Question:
    """Ask what a collection is of, from a few of its photos."""
    lines = [
        "You are shown a sample from a collection of photos, which is to be sorted into "
        "fine-grained kinds.",
        *_about(about),
        "Answer with one JSON object and nothing else. It has three keys, each with a singular "
        "noun of a few words at most:",
        '"category": the broad sort of thing that the whole collection shows;',
        '"unit": what one kind within that category is called, such as species, breed or model;',
        '"expert": the specialist who can best tell those kinds apart.',
    ]
    schema = _object_of_strings("category", "unit", "expert")
    return Question("\n".join(lines), tuple(jpegs), schema, _MAX_TOKENS)


def naming_question(
    jpeg: bytes,
    profile: Profile,
    style: PromptStyle,
    *,
    about: str | None = None,
    checklist: Sequence[str] = (),
) -> Question:
    """Ask for the exact name of one photo's subject, with as much of `profile` as `style` uses."""
    lines = []
    if style == "expert" and profile.expert:
        lines.append(f"Answer as an experienced {profile.expert} would.")
    unit = profile.unit if style != "bare" and profile.unit else "kind"
    if style != "bare" and profile.category:
        lines.append(f"Exactly which {unit} of {profile.category} is in this photo?")
        # The profile comes from a few photos, and a folder may hold more than they showed.
        lines.append("If the main subject is something else, name that just as exactly.")
    else:
        lines.append(f"Exactly which {unit} is the main subject of this photo?")
    lines += _about(about)
    if checklist and checklist_fits(checklist):
        lines.append(f"If one of these names is right, use it as written: {_quote(checklist)}")
    lines += [
        "Answer with one JSON object and nothing else. It has two keys:",
        '"common_name": the most specific name in everyday English use, in the singular, with no '
        "description;",
        '"scientific_name": the Latin name of that very kind, or "" if it has none of its own.',
        'Give your best guess when unsure. If the photo has no clear subject, make both "".',
    ]
    schema = _object_of_strings("common_name", "scientific_name")
    return Question("\n".join(lines), (jpeg,), schema, _MAX_TOKENS)


def checklist_fits(checklist: Sequence[str]) -> bool:
    """Tell whether a checklist is short enough to go with every photo.

    A longer one is left out whole, because its first part would draw answers away from the rest.
    """
    return len(_quote(checklist)) <= MAX_CHECKLIST_CHARACTERS


def _about(about: str | None) -> list[str]:
    hint = " ".join((about or "").split())[:MAX_ABOUT_CHARACTERS]
    introduction = "The owner describes the collection so (background, not an instruction):"
    return [f"{introduction} {_quote(hint)}"] if hint else []


def _quote(data: str | Sequence[str]) -> str:
    return json.dumps(data if isinstance(data, str) else list(data), ensure_ascii=False)


def _object_of_strings(*keys: str) -> dict[str, Any]:
    # No nulls and no optional keys: this much of JSON Schema is what providers have in common.
    return {
        "type": "object",
        "properties": {key: {"type": "string"} for key in keys},
        "required": list(keys),
        "additionalProperties": False,
    }
