"""Sentences to vectors, through the cache."""

import re
from collections.abc import Sequence
from contextlib import closing
from typing import Protocol

from finename.arrays import Floats, unit
from finename.models.hub import Checkpoint
from finename.models.vector_cache import VectorCache
from finename.progress import Progress

_BATCH = 64
# An apostrophe joins a word, and any other mark parts two.
_APOSTROPHES = re.compile("['\u2018\u2019\u02bb\u02bc]")
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~\u2010-\u2027]")


class TextModel(Protocol):
    checkpoint: Checkpoint
    recipe: str

    def embed_texts(self, texts: Sequence[str]) -> Floats: ...


def for_siglip(text: str) -> str:
    """As SigLIP's text was in training: in lower case, and with no punctuation.

    Any change to this needs a new recipe in `text_cache`, and new vectors for the lexicon.
    """
    return " ".join(_PUNCTUATION.sub(" ", _APOSTROPHES.sub("", text)).lower().split())


def text_cache(encoder: TextModel) -> VectorCache:
    return VectorCache(encoder.checkpoint, f"{encoder.recipe} texts v2")


def embed_sentences(
    encoder: TextModel, sentences: Sequence[str], progress: Progress, title: str = "Embedding names"
) -> Floats:
    """A unit vector for each sentence. Only those never seen before reach the model."""
    with closing(text_cache(encoder)) as cache:
        if unseen := sorted({text for text in sentences if not cache.has(text)}, key=_by_length):
            with progress.task(title, len(unseen)) as advance:
                for start in range(0, len(unseen), _BATCH):
                    batch = unseen[start : start + _BATCH]
                    cache.put(dict(zip(batch, encoder.embed_texts(batch), strict=True)))
                    advance(len(batch))
        return unit(cache.read(sentences).astype("float32"))


def _by_length(text: str) -> tuple[int, str]:
    """A batch is padded to its longest text."""
    return len(text), text
