"""A name that a class might take."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Candidate:
    """One kind of thing, with everything that it is called."""

    name: str
    scientific_name: str | None = None
    aliases: tuple[str, ...] = ()
    # From broad to narrow, without the name itself: ("mammal", "dog", "terrier").
    lineage: tuple[str, ...] = ()
    # The part of the lexicon that it comes from, or "" when it is not in the lexicon.
    branch: str = ""
    # Seldom photographed, so it needs more evidence than a familiar name.
    rare: bool = False

    @property
    def spellings(self) -> tuple[str, ...]:
        """Every name that means this kind, the usual one first."""
        scientific = (self.scientific_name,) if self.scientific_name else ()
        return (self.name, *scientific, *self.aliases)
