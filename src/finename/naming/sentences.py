"""The sentence that stands for a name before the text encoder.

BioCLIP gets names as it learned them: every Latin rank from the kingdom down, then the common name.
"""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from finename.arrays import Floats
from finename.models.encoders.encoder import TextEncoder
from finename.models.encoders.vector_cache import embed_sentences
from finename.models.hub import Checkpoint
from finename.naming.candidate import Candidate
from finename.progress import Progress

# Said after a name whose lineage holds them: a Bombay is a cat, and a Mustang a car or a horse.
_NOUNS = frozenset(
    {"dog", "cat", "horse", "donkey", "cattle", "sheep", "goat", "pig", "rabbit", "chicken", "bird"}
    | {"fish", "snake", "lizard", "turtle", "frog", "butterfly", "moth", "beetle", "spider"}
    | {"insect", "mushroom", "fungus", "flower", "tree", "plant", "fruit", "mineral"}
    | {"car", "aircraft", "motorcycle"}
)
# The encoder knows these by their Latin as well, and animals and food by their English alone.
_KNOWN_IN_LATIN = ("plant", "fungus", "fungus-like organism")

GENERA = Path(__file__).with_name("lexicon") / "genera.tsv"
# The genus, and the epithet if there is one. Authors, "sp." and lower ranks are left behind.
_LATIN = re.compile(r"([A-Z][a-z]+)\b(?: [x\u00d7](?= ))?(?: ([a-z][a-z-]+)(?!\S))?")


def sentence(candidate: Candidate) -> str:
    """Changing it for any entry of the lexicon means building the lexicon's vectors again."""
    name, latin, groups = candidate.name, candidate.scientific_name, candidate.everyday_groups
    # A name with no lineage may be in any language, and then only its Latin says what it is.
    is_known_in_latin = not groups or (groups[0] in _KNOWN_IN_LATIN and "crop" not in groups)
    if latin and is_known_in_latin and latin.lower() != name.lower():
        return f"a photo of a {name} {latin}"
    noun = noun_for(groups)
    said = not noun or any(word.endswith(noun) for word in name.lower().split())
    return f"a photo of a {name}{'' if said else f' {noun}'}"


def noun_for(lineage: tuple[str, ...]) -> str | None:
    if "crop" in lineage:  # These names are whole descriptions already.
        return None
    if lineage[:1] == ("product",):
        return "package"
    return next((level for level in reversed(lineage) if level in _NOUNS), None)


def taxonomic_text(candidate: Candidate) -> str | None:
    """None for a name of no known genus."""
    latin = _LATIN.match(candidate.scientific_name or "") or _typed_in_latin(candidate)
    if not latin:
        return None
    taxon = " ".join(filter(None, latin.groups()))
    ranks = ranks_by_genus().get(taxon) or ranks_by_genus().get(latin[1])
    # A genus of plants that the table lacks may share its name with one of animals.
    if not ranks or (ranks.startswith("Animalia") and "plant" in candidate.lineage):
        return None
    # In training too, a species with no common name had its scientific name there.
    return f"a photo of {ranks} {taxon} with common name {candidate.name}."


def _typed_in_latin(candidate: Candidate) -> re.Match[str] | None:
    """A checklist of one column may hold species that the lexicon lacks."""
    latin = None if candidate.lineage else _LATIN.fullmatch(candidate.name)
    return latin if latin and latin[2] else None


def order_and_family(genus: str) -> tuple[str, ...]:
    """Empty for a genus that the table lacks."""
    return tuple(ranks_by_genus().get(genus, "").split()[-2:])


@cache
def ranks_by_genus() -> dict[str, str]:
    """Kingdom to family, by genus, or by species where two kingdoms share a genus's name."""
    return {name: " ".join(filter(None, ranks)) for name, ranks in placed_genera().items()}


@cache
def placed_genera() -> dict[str, tuple[str, ...]]:
    """The same, as five ranks of which some may be empty."""
    _, *lines = GENERA.read_text(encoding="utf-8").splitlines()
    return {
        name: tuple(ranks)
        for *ranks, names in (line.split("\t") for line in lines)
        for name in names.split(";")
    }


def embed_names(encoder: TextEncoder, names: Sequence[Candidate], progress: Progress) -> Floats:
    """A unit vector for each name."""
    if _reads_taxonomy(encoder.checkpoint):
        texts = [taxonomic_text(name) or sentence(name) for name in names]
    else:
        texts = list(map(sentence, names))
    return embed_sentences(encoder, texts, progress)


def _reads_taxonomy(checkpoint: Checkpoint) -> bool:
    """Nothing in a checkpoint's files says so, which leaves its name."""
    path = Path(checkpoint.model)
    # The hub's cache keeps a model in models--OWNER--NAME/snapshots/REVISION.
    name = path.parent.parent.name if path.parent.name == "snapshots" else path.name
    return "bioclip" in name.lower()
