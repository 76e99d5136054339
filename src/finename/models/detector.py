"""What the rest of the program needs from a model that draws boxes, and what it is asked for."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from PIL import Image

from finename.arrays import Floats
from finename.models.hub import Checkpoint

# The score columns of a detector's rows. None is any other thing that a detector has a class for.
CATEGORIES = ("animal", "person", "vehicle", None)
# Broad kinds only: naming the subjects is the encoder's work.
QUERIES = {
    "animal": ("an animal", "a mammal", "a bird", "a fish", "an insect", "a reptile"),
    "person": ("a person",),
    "vehicle": ("a vehicle",),
}
QUERY_TEXTS = [text for texts in QUERIES.values() for text in texts]
QUERY_CATEGORIES = [category for category, texts in QUERIES.items() for _ in texts]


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


def edges_of(centres_and_sizes: Floats) -> Floats:
    centres, sizes = np.split(centres_and_sizes, 2, axis=1)
    return np.hstack([centres - sizes / 2, centres + sizes / 2])
