"""A name that a class might take."""

from dataclasses import dataclass

RARE = -5.0
# Branches that are no list of kinds: the user's own list, an LMM's words, and photos of no kind.
CHECKLIST, SAID, PLAIN = "checklist", "lmm", "plain"


@dataclass(frozen=True, slots=True)
class Candidate:
    """One kind of thing, with everything that it is called."""

    name: str
    scientific_name: str | None = None
    aliases: tuple[str, ...] = ()
    # From broad to narrow, without the name itself: ("mammal", "dog", "terrier"), or for a wild
    # species its order, family and genus: ("mammal", "rodent", "squirrel", "marmot").
    lineage: tuple[str, ...] = ()
    # The part of the lexicon that it comes from, or one of the three above.
    branch: str = ""
    # Log odds against an ordinary name: above 0 for a popular kind, RARE for one seldom seen.
    prior: float = 0.0
    # Where the lineage is taxonomy, its groups in everyday speech: ("plant", "tree", "oak").
    groups: tuple[str, ...] = ()

    @property
    def everyday_groups(self) -> tuple[str, ...]:
        return self.groups or self.lineage

    @property
    def source(self) -> str:
        return self.branch if self.branch in (CHECKLIST, SAID, PLAIN) else "lexicon"

    @property
    def spellings(self) -> tuple[str, ...]:
        """Every name that means this kind, the usual one first."""
        scientific = (self.scientific_name,) if self.scientific_name else ()
        return (self.name, *scientific, *self.aliases)
