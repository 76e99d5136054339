"""An encoder of a photo's subject alone, for subjects that are small in the frame."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from finename.arrays import Floats, unit
from finename.models import defaults
from finename.models.encoders.patches import PatchEncoder
from finename.models.engine import Engine


class CloserLook:
    """Finds the subject, crops to it, and gives DINOv2's view of the crop and of its parts."""

    recipe = "fp32 closer look 1"
    # Enough that a subject of a quarter of the height still fills the model's input.
    min_side: int | None = 896
    batch_size = 8

    def __init__(self, engine: Engine) -> None:
        self.checkpoint = engine.checkpoint(defaults.SECOND_ENCODER)
        self._patches = PatchEncoder(engine)

    def subject(self, image: Image.Image) -> tuple[float, float, float, float]:
        """Its left, top, right and bottom, as shares of the width and height."""
        # SciPy is slow to import.
        from finename.methods.subjects.foreground import bounds, subject_cells

        whole = self._patches(image)
        return bounds(subject_cells(whole.tokens, whole.attention))

    def prepare(self, image: Image.Image) -> Image.Image:
        return image

    def embed(self, prepared: Sequence[Image.Image]) -> Floats:
        return np.stack(list(map(self._vector, prepared)))

    def _vector(self, image: Image.Image) -> Floats:
        edges = np.multiply(self.subject(image), image.size * 2)
        left, top, right, bottom = map(int, [*np.floor(edges[:2]), *np.ceil(edges[2:])])
        close = self._patches(image.crop((left, top, right, bottom)))
        # The parts that the model attends to, such as an eye or a bill.
        parts = np.einsum("hrc,rcw->w", close.attention, close.tokens)
        return np.concatenate([close.summary, unit(parts)])
