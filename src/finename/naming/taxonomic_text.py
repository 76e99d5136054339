"""Names as BioCLIP learned them: every Latin rank from the kingdom down, then the common name."""

import re
from functools import cache
from pathlib import Path

from finename.models.hub import Checkpoint
from finename.naming.candidate import Candidate

GENERA = Path(__file__).with_name("lexicon") / "genera.tsv"
# The genus, and the epithet if there is one. Authors, "sp." and lower ranks are left behind.
_LATIN = re.compile(r"([A-Z][a-z]+)\b(?: [x\u00d7](?= ))?(?: ([a-z][a-z-]+)(?!\S))?")


def reads_taxonomy(checkpoint: Checkpoint) -> bool:
    """Nothing in a checkpoint's files says so, which leaves its name."""
    path = Path(checkpoint.model)
    # The hub's cache keeps a model in models--OWNER--NAME/snapshots/REVISION.
    name = path.parent.parent.name if path.parent.name == "snapshots" else path.name
    return "bioclip" in name.lower()


def taxonomic_text(candidate: Candidate) -> str | None:
    """None for a name of no known genus."""
    latin = _LATIN.match(candidate.scientific_name or "") or _typed_in_latin(candidate)
    if not latin:
        return None
    taxon = " ".join(filter(None, latin.groups()))
    ranks = _ranks().get(taxon) or _ranks().get(latin[1])
    # A genus of plants that the table lacks may share its name with one of animals.
    if not ranks or (ranks.startswith("Animalia") and "plant" in candidate.lineage):
        return None
    # In training too, a species with no common name had its scientific name there.
    return f"a photo of {ranks} {taxon} with common name {candidate.name}."


def order_and_family(genus: str) -> tuple[str, ...]:
    """Empty for a genus that the table lacks."""
    return tuple(_ranks().get(genus, "").split()[-2:])


def _typed_in_latin(candidate: Candidate) -> re.Match[str] | None:
    """A checklist of one column may hold species that the lexicon lacks."""
    latin = None if candidate.lineage else _LATIN.fullmatch(candidate.name)
    return latin if latin and latin[2] else None


@cache
def _ranks() -> dict[str, str]:
    """Kingdom to family, by genus, or by species where two kingdoms share a genus's name."""
    _, *lines = GENERA.read_text(encoding="utf-8").splitlines()
    return {
        name: " ".join(filter(None, ranks))
        for *ranks, names in (line.split("\t") for line in lines)
        for name in names.split(";")
    }
