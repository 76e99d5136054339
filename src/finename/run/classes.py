"""A class of photos, and all that it is called."""

from dataclasses import dataclass
from typing import Any

UNNAMED, REVIEWER, GIVEN = "unnamed", "reviewer", "given"
# The classes that are no fine kind, and whose source is "plain".
EMPTY, PERSON, ANIMAL, VEHICLE = "empty frame", "person", "animal", "vehicle"
NOT_A_SUBJECT = "not a subject"
# Fits give out the ids below this one, and people those from it on.
FIRST_REVIEWERS_ID = 100_001


@dataclass(frozen=True, slots=True, kw_only=True)
class PhotoClass:
    """`id` stays the same from run to run, and is never given to another class."""

    id: int
    name: str
    scientific_name: str | None = None
    aliases: tuple[str, ...] = ()
    lineage: tuple[str, ...] = ()
    """From broad to narrow, without the name itself."""
    name_confidence: float | None = None
    """That the name is right for the class. FiNDR gives no such figure."""
    safe_name: str = ""
    """The narrowest of the name and its lineage that is very likely right, if any is."""
    source: str = "lexicon"
    """Of the name: lexicon, checklist, lmm, given, reviewer, plain (no subject) or unnamed."""
    doubt: str = ""
    """What speaks against the name, if anything does. None of its photos is then `ok`."""

    @property
    def is_unnamed(self) -> bool:
        """True for a group that no name fits, which goes by a coarse name and a number."""
        return self.source == UNNAMED

    @property
    def is_nothing(self) -> bool:
        """True for the classes that say that no subject is there."""
        return self.name.casefold() in (EMPTY, NOT_A_SUBJECT, "empty", "blank")


def class_from_json(stored: dict[str, Any]) -> PhotoClass:
    stored = stored | {key: tuple(stored[key]) for key in ("aliases", "lineage")}
    return PhotoClass(**stored)
