"""Labels against the truth, in points out of 100."""

from functools import cache
from typing import Any

import numpy as np

from benchmarks.fitting import Labels
from benchmarks.photo_sets import PhotoSet
from finename.arrays import Floats, Mask
from finename.metrics.matching import matched
from finename.naming.candidate import Candidate
from finename.naming.lexicon.index import NameIndex

_SENTENCE_MODEL = "sentence-transformers/all-mpnet-base-v2"
_sentence_vectors: dict[str, Floats] = {}


def right(labels: Labels, photos: PhotoSet) -> Mask:
    return matched(labels.ids, photos.truth)


def cacc(labels: Labels, photos: PhotoSet) -> float:
    return float(100 * right(labels, photos).mean())


def name_cosines(labels: Labels, photos: PhotoSet) -> Floats:
    """Their mean is sACC."""
    found = _embed([each.name for each in labels.classes])
    cosines: Floats = (found * _embed(photos.truth.tolist())).sum(axis=1)
    return cosines


def has_true_name(labels: Labels, photos: PhotoSet) -> Mask:
    """Where the true name is the class's name, scientific name or an alias. Typos count against."""

    @cache
    def means(place: int, true_name: str) -> bool:
        own = labels.classes[place]
        candidate = Candidate(own.name, own.scientific_name, own.aliases, own.lineage)
        return bool(NameIndex([candidate]).find(true_name))

    first = {each.id: place for place, each in enumerate(labels.classes)}
    pairs = zip(labels.classes, photos.truth.tolist(), strict=True)
    return np.array([means(first[each.id], true_name) for each, true_name in pairs])


def with_interval(values: Floats | Mask, photos: PhotoSet) -> str:
    """The mean, and half the width of its 95% interval. Photos of a class err together."""
    by_class = np.array([values[rows].mean() for rows in photos.classes])
    return f"{100 * values.mean():.1f} ± {196 * by_class.std(ddof=1) / len(by_class) ** 0.5:.1f}"


def _embed(names: list[str]) -> Floats:
    if unseen := sorted(set(names) - _sentence_vectors.keys()):
        vectors = _sentence_model().encode(unseen, normalize_embeddings=True)
        _sentence_vectors.update(zip(unseen, vectors, strict=True))
    return np.stack([_sentence_vectors[name] for name in names])


@cache
def _sentence_model() -> Any:  # noqa: ANN401
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(_SENTENCE_MODEL, device="cpu")
