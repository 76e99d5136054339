"""The sentences that stand for a name before the text encoder."""

from collections.abc import Sequence

from finename.arrays import Floats, unit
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


def sentences(candidate: Candidate) -> tuple[str, str]:
    """Changing these for any entry of the lexicon means building its vectors again."""
    noun = noun_for(candidate.lineage)
    said = not noun or any(word.endswith(noun) for word in candidate.name.lower().split())
    return f"a photo of a {candidate.name}{'' if said else f' {noun}'}.", candidate.name


def embed_names(encoder: TextEncoder, names: Sequence[Candidate], progress: Progress) -> Floats:
    """A unit vector for each name. Two sentences average out the quirks of either."""
    if reads_taxonomy(encoder.checkpoint):
        texts = [taxonomic_text(name) or sentences(name)[0] for name in names]
        return embed_sentences(encoder, texts, progress)
    vectors = embed_sentences(
        encoder, [text for name in names for text in sentences(name)], progress
    )
    return unit(vectors[0::2] + vectors[1::2])


def noun_for(lineage: tuple[str, ...]) -> str | None:
    if "crop" in lineage:  # These names are whole descriptions already.
        return None
    if lineage[:1] == ("product",):
        return "package"
    return next((level for level in reversed(lineage) if level in _NOUNS), None)
