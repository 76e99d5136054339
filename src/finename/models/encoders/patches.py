"""DINOv2's view of each part of a whole photo."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from finename.arrays import Floats, unit
from finename.models import defaults
from finename.models.encoders.transformers_encoder import TorchEncoder
from finename.models.engine import Engine

PATCH_COUNT = 256
_MOST_STRETCH = 4


@dataclass(frozen=True)
class Patches:
    """A grid of equal cells that covers the upright photo from edge to edge."""

    tokens: Floats
    """(rows, columns, width): unit vectors. The same part of two photos has similar ones."""
    attention: Floats
    """(heads, rows, columns): where the class token looks in the last block. Each sums to 1."""
    summary: Floats
    """(width,): the class token, as a unit vector."""


class PatchEncoder:
    """Making one loads nothing."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def __call__(self, image: Image.Image, count: int = PATCH_COUNT) -> Patches:
        """About `count` cells of an RGB image, as nearly square as its shape allows."""
        return self._encoder.device.run(lambda: self._patches(image, count))

    def _patches(self, image: Image.Image, count: int) -> Patches:
        import torch

        model, (rows, columns) = self._encoder.model, grid_shape(image.size, count)
        # The fused kernels do not give up their attention weights.
        model.set_attn_implementation("eager")
        side, settings = model.config.patch_size, self._encoder.checkpoint.preprocessing()
        resized = image.resize((columns * side, rows * side), Image.Resampling.BICUBIC)
        scaled = (np.asarray(resized) / 255 - settings["image_mean"]) / settings["image_std"]
        pixels = torch.from_numpy(scaled).permute(2, 0, 1)[None].to(model.device, model.dtype)
        with torch.inference_mode():
            seen = model(pixel_values=pixels, output_attentions=True)
        tokens = unit(seen.last_hidden_state[0].cpu().numpy())
        attention = seen.attentions[-1][0, :, 0, 1:].cpu().numpy()
        attention = attention / attention.sum(axis=1, keepdims=True)
        return Patches(
            tokens[1:].reshape(rows, columns, -1), attention.reshape(-1, rows, columns), tokens[0]
        )

    @cached_property
    def _encoder(self) -> TorchEncoder:
        checkpoint = self._engine.checkpoint(defaults.SECOND_ENCODER)
        return TorchEncoder(checkpoint, self._engine.device, self._engine.way_back, exact=True)


def grid_shape(size: tuple[int, int], count: int = PATCH_COUNT) -> tuple[int, int]:
    """(rows, columns) for a photo of `size` (width, height)."""
    stretch = float(np.clip(size[0] / size[1], 1 / _MOST_STRETCH, _MOST_STRETCH))
    return max(round((count / stretch) ** 0.5), 1), max(round((count * stretch) ** 0.5), 1)
