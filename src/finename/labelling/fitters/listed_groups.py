"""Gives a class's genus, family and order the names that the user's checklist has for them."""

from collections.abc import Sequence
from dataclasses import replace

from finename.naming.checklist import ListedName
from finename.naming.sentences import order_and_family
from finename.run.classes import PhotoClass


def in_listed_words(
    classes: Sequence[PhotoClass], checklist: Sequence[ListedName]
) -> list[PhotoClass]:
    """A row names a group by its Latin, as "Anatidae" or "Anas sp.", or by an English alias."""
    words = {
        spelling.casefold().removesuffix(" spp.").removesuffix(" sp."): each.name
        for each in checklist
        for spelling in filter(None, (each.scientific_name, *each.aliases))
    }

    def reworded(own: PhotoClass) -> PhotoClass:
        # The top level tells a kind from its namesakes, and so must stay as it is.
        said = {level: words.get(level.casefold()) for level in own.lineage[1:]}
        said |= {level: words[t] for level, t in _taxa(own) if t in words}
        return replace(
            own,
            lineage=tuple(said.get(level) or level for level in own.lineage),
            safe_name=said.get(own.safe_name) or own.safe_name,
        )

    return list(map(reworded, classes)) if words else list(classes)


def _taxa(own: PhotoClass) -> list[tuple[str, str]]:
    """Levels with their Latin. Where a lineage skips a rank, only its genus is beyond doubt."""
    genus, _, species = (own.scientific_name or "").partition(" ")
    if not species or len(own.lineage) < 2:
        return []
    above = order_and_family(genus) if len(own.lineage) == 4 else ()
    taxa = [taxon.casefold() for taxon in (*above, genus)]
    return list(zip(own.lineage[-len(taxa) :], taxa, strict=True))
