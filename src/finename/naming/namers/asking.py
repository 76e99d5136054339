"""Names photos with an LMM that is cast as the right expert for them.

Changing a word of a question changes the reply's key, and so costs new calls.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict
from typing import Any, Literal

from finename.models.lmms.caller import Caller
from finename.models.lmms.lmm import CallFailed, Question, Reply
from finename.naming.parsing import Naming, Profile, parse_naming, parse_profile
from finename.progress import Progress

_PromptStyle = Literal["bare", "category", "expert"]

MAX_ABOUT_CHARACTERS = 500
MAX_CHECKLIST_CHARACTERS = 6000
# Ample for the JSON, and a bound on what a model that rambles can cost.
_MAX_TOKENS = 128


class NamingLmm:
    """Asks once what a collection is of, and then once a photo for its exact name.

    `about` is the user's description of the photos, and `checklist` holds names to prefer.
    """

    def __init__(
        self,
        caller: Caller,
        progress: Progress,
        *,
        style: _PromptStyle = "expert",
        about: str | None = None,
        checklist: Sequence[str] = (),
    ) -> None:
        self._caller = caller
        self._progress = progress
        self._style = style
        self._about = about
        self._checklist = checklist
        if not _checklist_fits(checklist):
            progress.note(
                f"The list of {len(checklist):,} names is too long to send with each photo, "
                "so the model answers without it."
            )

    def profile(self, jpegs: Sequence[bytes]) -> Profile:
        """Ask what a few sampled photos are of. Parts that the model does not give are None."""
        if self._style == "bare" or not jpegs:
            return Profile()
        outcome = self._caller.ask(
            _profile_question(jpegs, about=self._about),
            # Some servers take one image a call.
            fallback=_profile_question(jpegs[:1], about=self._about),
        )
        if outcome is None:
            return Profile()
        if isinstance(outcome, CallFailed):
            self._progress.note(
                "The call for the profile of these photos failed, so the model is asked for names "
                f"in plainer words. {outcome}"
            )
            return Profile()
        profile = parse_profile(outcome.text)
        if missing := [part for part, value in asdict(profile).items() if value is None]:
            self._progress.note(
                f"The model gave no {' or '.join(missing)} for the profile of these photos, "
                "so it is asked for names in plainer words."
            )
        return profile

    def name(
        self, profile: Profile, jpegs: Iterable[bytes]
    ) -> Iterator[tuple[int, Naming | CallFailed]]:
        """Yield each photo's position and naming as they come, until the budget is spent."""
        questions = (
            _naming_question(
                jpeg, profile, self._style, about=self._about, checklist=self._checklist
            )
            for jpeg in jpegs
        )
        with closing(self._caller.ask_all(questions)) as outcomes:
            for position, outcome in outcomes:
                if isinstance(outcome, Reply):
                    yield position, parse_naming(outcome.text, truncated=outcome.truncated)
                else:
                    yield position, outcome


def _profile_question(jpegs: Sequence[bytes], *, about: str | None = None) -> Question:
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


def _naming_question(
    jpeg: bytes,
    profile: Profile,
    style: _PromptStyle,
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
    if checklist and _checklist_fits(checklist):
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


def _checklist_fits(checklist: Sequence[str]) -> bool:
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
