"""What the rest of the program needs from a model that turns photos or names into vectors."""

from collections.abc import Sequence
from typing import Any, Protocol

from PIL import Image

from finename.arrays import Floats
from finename.models.hub import Checkpoint


class Encoder(Protocol):
    """Photos to vectors. Making one loads no weights: a cached run must stay quick."""

    checkpoint: Checkpoint
    # Preprocessing and precision. Vectors made by different recipes are cached apart.
    recipe: str
    # The shortest side to which a photo may be reduced in decoding; None asks for full size.
    min_side: int | None
    batch_size: int

    def prepare(self, image: Image.Image) -> Any:  # noqa: ANN401
        """Turn an RGB image into the model's input. Called from many threads."""

    def embed(self, prepared: Sequence[Any]) -> Floats:
        """One vector for each result of `prepare`, of any length."""


class TextEncoder(Protocol):
    """Sentences to vectors in the space of the same checkpoint's photos."""

    checkpoint: Checkpoint
    recipe: str

    @property
    def logit_scale(self) -> float:
        """The factor that turns a cosine between a photo and a sentence into a logit."""

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        """One vector for each text, of any length."""
