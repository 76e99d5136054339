"""The int8 towers as encoders."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from PIL import Image

from finename.arrays import Floats, Ints
from finename.machine import cores
from finename.models.hub import Checkpoint
from finename.models.int8 import FIRST_RECIPE, towers
from finename.models.int8.linear import Weights
from finename.models.int8.runtime import Runner


class Int8Encoder:
    min_side: int | None = 256

    def __init__(self, checkpoint: Checkpoint, recipe: str) -> None:
        self.checkpoint, self.recipe = checkpoint, recipe
        self.tower = towers.photo_tower(checkpoint, recipe)
        # Enough that the streams are seldom idle while the last photos of a batch finish.
        self.batch_size = 16 * cores()

    def prepare(self, image: Image.Image) -> Ints:
        return towers.prepare_photo(self.checkpoint, self.recipe, image)

    def embed(self, prepared: Sequence[Ints]) -> Floats:
        return self._runner(prepared)

    @cached_property
    def _runner(self) -> Runner:
        return self.tower.load()


class Int8TextEncoder:
    recipe = FIRST_RECIPE

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        self.tower = towers.text_tower(checkpoint)

    @property
    def logit_scale(self) -> float:
        return float(np.exp(Weights(self.checkpoint)["logit_scale"].item()))

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        return self._runner([towers.prepare_text(self.checkpoint, text) for text in texts])

    @cached_property
    def _runner(self) -> Runner:
        return self.tower.load()
