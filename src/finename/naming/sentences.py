"""The sentence that stands for a name before the text encoder."""

from collections.abc import Sequence

from finename.arrays import Floats
from finename.models.encoder import TextEncoder
from finename.models.texts import embed_sentences
from finename.naming.candidate import Candidate
from finename.naming.taxonomic_text import reads_taxonomy, taxonomic_text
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


def embed_names(encoder: TextEncoder, names: Sequence[Candidate], progress: Progress) -> Floats:
    """A unit vector for each name."""
    if reads_taxonomy(encoder.checkpoint):
        texts = [taxonomic_text(name) or sentence(name) for name in names]
    else:
        texts = list(map(sentence, names))
    return embed_sentences(encoder, texts, progress)


def noun_for(lineage: tuple[str, ...]) -> str | None:
    if "crop" in lineage:  # These names are whole descriptions already.
        return None
    if lineage[:1] == ("product",):
        return "package"
    return next((level for level in reversed(lineage) if level in _NOUNS), None)
