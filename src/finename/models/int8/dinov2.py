"""DINOv2 S/14."""

import numpy as np
from PIL import Image

from finename.arrays import Floats, Ints
from finename.models.int8 import FIRST_RECIPE, RECIPE
from finename.models.int8.arithmetic import Arithmetic
from finename.models.int8.linear import Weights
from finename.models.int8.runtime import Node, floats, ints, op
from finename.models.int8.transformer import (
    Block,
    embed_patches,
    pixel_input,
    standardise,
    transform,
)

# By recipe. Fewer pixels cost this model less accuracy than merging does, for the same time.
SIDES = {RECIPE: 196, FIRST_RECIPE: 224}
# The share of its short side that the model's own preprocessing keeps of a photo.
_CENTRE = 224 / 256
_MEAN, _DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
_PATCH = 14
_DEPTH = 12


def prepare_photo(image: Image.Image, side: int) -> Ints:
    reach = min(image.size) * _CENTRE / 2
    x, y = image.width / 2, image.height / 2
    centre = (x - reach, y - reach, x + reach, y + reach)
    return np.asarray(image.resize((side, side), Image.Resampling.BICUBIC, centre))


def photo_tower(side: int, weights: Weights, arithmetic: Arithmetic) -> tuple[Node, Node]:
    """The graph's input and output."""
    pixels = pixel_input(side)
    convolution = weights.linear("embeddings.patch_embeddings.projection")
    positions = weights["embeddings.position_embeddings"]
    x = embed_patches(pixels, convolution, _MEAN, _DEVIATION)
    x = op.add(x, _resized(positions[0, 1:], side // _PATCH))
    x = op.concat([floats(weights["embeddings.cls_token"] + positions[:, :1]), x], 1)
    blocks = [_block(weights, f"encoder.layer.{depth}") for depth in range(_DEPTH)]
    x, _ = transform(x, blocks, arithmetic, merges={}, only_token=0)
    scale, shift = weights.norm("layernorm")
    x = op.add(op.multiply(standardise(x), floats(scale)), floats(shift))
    return pixels, op.reshape(x, ints([1, -1]), False)


def _resized(positions: Floats, across: int) -> Node:
    """The position embeddings, which were trained on a larger grid of patches."""
    trained = round(len(positions) ** 0.5)
    grid = floats(positions.T.reshape(1, -1, trained, trained))
    resized = op.interpolate(grid, ints([across, across]), "cubic", "sizes", axes=ints([2, 3]))
    return op.transpose(op.reshape(resized, ints([1, -1, across**2]), False), ints([0, 2, 1]))


def _block(weights: Weights, at: str) -> Block:
    parts = (f"{at}.attention.attention.{part}" for part in ("query", "key", "value"))
    return Block(
        [weights.linear(part).after(*weights.norm(f"{at}.norm1")) for part in parts],
        weights.linear(f"{at}.attention.output.dense").times(weights[f"{at}.layer_scale1.lambda1"]),
        weights.linear(f"{at}.mlp.fc1").after(*weights.norm(f"{at}.norm2")),
        weights.linear(f"{at}.mlp.fc2").times(weights[f"{at}.layer_scale2.lambda1"]),
        gelu="erf",
    )
