"""What the rest of the program needs from a model that draws boxes, and what it is asked for."""

from collections.abc import Sequence
from typing import Any, Literal, Protocol

import numpy as np
from PIL import Image

from finename.arrays import Floats
from finename.models.hub import Checkpoint

# The score columns of a detector's rows. None is any other thing that a detector has a class for.
CATEGORIES = ("animal", "person", "vehicle", None)
# Broad kinds only: naming the subjects is the encoder's work.
_KINDS = {
    "animal": ("mammal", "bird", "fish", "insect", "reptile"),
    "person": ("man", "woman", "child"),
    "vehicle": ("car", "truck", "motorcycle", "bicycle", "boat"),
}
# Each word that a detector is asked for, and its category.
QUERIES = {word: category for category, kinds in _KINDS.items() for word in (category, *kinds)}
PROMPTS = [f"a photo of {'an' if word[0] in 'aeiou' else 'a'} {word}" for word in QUERIES]
# The types of model that take `PROMPTS`, and whose scores are far lower than probabilities.
OWLS = ("owlvit", "owlv2")
# Those that take `QUERIES` as one text.
GROUNDERS = ("grounding-dino", "mm-grounding-dino")

# How large an input a detector gets, where it can take several. "sample" is for a few frames that
# only have to show what kind of photos a folder holds, and "small" misses the smallest subjects.
Look = Literal["sample", "small", "full"]


class Detector(Protocol):
    """Photos to boxes. Making one loads no weights: a cached run must stay quick."""

    checkpoint: Checkpoint
    # Preprocessing and precision. Boxes found by different recipes are cached apart.
    recipe: str
    # The shortest side to which a photo may be reduced in decoding; None asks for full size.
    min_side: int | None
    batch_size: int

    def prepare(self, image: Image.Image) -> Any:  # noqa: ANN401
        """Turn an RGB image into the model's input. Called from many threads."""

    def detect(self, prepared: Sequence[Any]) -> list[Floats]:
        """For each photo, a row for every box that the model proposes, however unlikely.

        A row is left, top, right and bottom as shares of the frame, and then the model's own
        score for each of `CATEGORIES`.
        """


def as_rows(edges: Floats, scores: Floats, categories: Sequence[str | None]) -> Floats:
    """`categories` has that of each column of `scores`. A category gets the best of its own."""
    columns = [
        scores[:, [own == category for own in categories]].max(axis=1, initial=0)
        for category in CATEGORIES
    ]
    return np.column_stack([edges, *columns]).astype(np.float32)


def prompted_rows(edges: Floats, scores: Floats) -> Floats:
    """From a score for each of `PROMPTS`.

    A category scores the geometric mean of its own word and its best kind. That ranks boxes
    better than the best single word does.
    """
    words, categories = list(QUERIES), list(QUERIES.values())
    own_word = scores[:, [words.index(category) for category in categories]]
    is_kind = np.array([word not in _KINDS for word in words])
    return as_rows(edges, np.sqrt(scores * own_word) * is_kind, categories)


def edges_of(centres_and_sizes: Floats) -> Floats:
    centres, sizes = np.split(centres_and_sizes, 2, axis=1)
    return np.hstack([centres - sizes / 2, centres + sizes / 2])
