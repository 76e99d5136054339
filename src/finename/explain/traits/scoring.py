"""How strongly the encoder sees each trait in a photo."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

import numpy as np

from finename.arrays import Floats, Ints
from finename.explain.traits.trait import Trait
from finename.models.encoders.encoder import TextEncoder
from finename.models.encoders.vector_cache import embed_sentences
from finename.progress import Progress

_NO_PART = ("background", "fur", "surface")

CREDIT = "the built-in list, which a model wrote"


@dataclass(frozen=True)
class Scorer:
    # (sentences, width), times the encoder's logit scale.
    texts: Floats
    # For each trait: its own sentence, then those of its alternatives.
    places: Sequence[Ints]

    def __call__(self, vectors: Floats) -> Floats:
        """(photos, traits): the logits by which each fits better than its best alternative."""
        logits = vectors[:, : self.texts.shape[1]] @ self.texts.T
        leads = [logits[:, own[0]] - logits[:, own[1:]].max(axis=1) for own in self.places]
        return np.column_stack(leads)


class Wording:
    """Puts subjects and traits before the text encoder. No class's name is ever among them."""

    def __init__(self, encoder: TextEncoder, progress: Progress) -> None:
        self._encoder, self._progress = encoder, progress

    def subject_of(self, vectors: Floats) -> str:
        """The subject of the built-in list that these photos fit best."""
        mean = vectors.mean(axis=0)[: self._subjects.shape[1]]
        return list(traits_by_subject())[int((self._subjects @ mean).argmax())]

    def scorer(self, subject: str, traits: Sequence[Trait]) -> Scorer:
        """A trait that has no alternatives is set against the bare subject."""
        groups = [
            [_sentence(subject, text) for text in (each.text, *(each.alternatives or [""]))]
            for each in traits
        ]
        sentences = sorted({sentence for group in groups for sentence in group})
        place_of = {sentence: place for place, sentence in enumerate(sentences)}
        places = [np.array([place_of[sentence] for sentence in group]) for group in groups]
        return Scorer(self._scale * self._embed(sentences), places)

    def part_scorer(self, parts: Sequence[str]) -> Scorer:
        """For the cells of a photo, which answer best to bare words."""
        others = np.arange(len(_NO_PART)) + len(parts)
        places = [np.append(place, others) for place in range(len(parts))]
        return Scorer(self._scale * self._embed([*parts, *_NO_PART]), places)

    @cached_property
    def _subjects(self) -> Floats:
        return self._embed(list(map(_sentence, traits_by_subject())))

    @cached_property
    def _scale(self) -> float:
        return self._encoder.logit_scale

    def _embed(self, sentences: Sequence[str]) -> Floats:
        return embed_sentences(self._encoder, sentences, self._progress, "Embedding traits")


@cache
def traits_by_subject() -> dict[str, list[Trait]]:
    listed = tomllib.loads((files("finename.explain.traits") / "general.toml").read_text("utf-8"))
    return {
        subject: [trait for aspect in aspects for trait in _traits(*aspect)]
        for subject, aspects in listed.items()
    }


def _traits(part: str, phrase: str, values: str) -> list[Trait]:
    texts = [_filled(phrase, value) for value in values.split(", ")]
    return [Trait(text, part, tuple(other for other in texts if other != text)) for text in texts]


def _sentence(subject: str, trait: str = "") -> str:
    return f"{_filled('a photo of a {}', subject)}{f' with {trait}' if trait else ''}."


def _filled(phrase: str, value: str) -> str:
    return re.sub(r"\ba (?=[aeiou])", "an ", phrase.format(value))
