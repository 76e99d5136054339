"""DINOv2 S/14."""

import numpy as np
from PIL import Image

from finename.arrays import Floats, Ints
from finename.models.int8.linear import Arithmetic, Weights
from finename.models.int8.runtime import Node, floats, ints, op
from finename.models.int8.transformer import (
    SIDE,
    Block,
    embed_patches,
    pixel_input,
    standardise,
    transform,
)

_SHORT_SIDE = 256
_MEAN, _DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
_PATCH = 14
_DEPTH = 12


def prepare_photo(image: Image.Image) -> Ints:
    """The centre of the photo, as resizing its short side to 256 and cropping would leave it."""
    reach = min(image.size) * SIDE / _SHORT_SIDE / 2
    x, y = image.width / 2, image.height / 2
    centre = (x - reach, y - reach, x + reach, y + reach)
    return np.asarray(image.resize((SIDE, SIDE), Image.Resampling.BICUBIC, centre))


def photo_tower(weights: Weights, arithmetic: Arithmetic) -> tuple[Node, Node]:
    """The graph's input and output."""
    pixels = pixel_input()
    convolution = weights.linear("embeddings.patch_embeddings.projection")
    positions = weights["embeddings.position_embeddings"]
    x = op.add(embed_patches(pixels, convolution, _MEAN, _DEVIATION), _resized(positions[0, 1:]))
    x = op.concat([floats(weights["embeddings.cls_token"] + positions[:, :1]), x], 1)
    blocks = [_block(weights, f"encoder.layer.{depth}") for depth in range(_DEPTH)]
    # No merging: it would save a tenth of a run's time, and cost 3 points of neighbour accuracy.
    x, _ = transform(x, blocks, arithmetic, merges={}, only_token=0)
    scale, shift = weights.norm("layernorm")
    x = op.add(op.multiply(standardise(x), floats(scale)), floats(shift))
    return pixels, op.reshape(x, ints([1, -1]), False)


def _resized(positions: Floats) -> Node:
    """The position embeddings, which were trained on a larger grid of patches."""
    trained, across = round(len(positions) ** 0.5), SIDE // _PATCH
    grid = floats(positions.T.reshape(1, -1, trained, trained))
    resized = op.interpolate(grid, ints([across, across]), "cubic", "sizes", axes=ints([2, 3]))
    return op.transpose(op.reshape(resized, ints([1, -1, across**2]), False), ints([0, 2, 1]))


def _block(weights: Weights, at: str) -> Block:
    parts = (f"{at}.attention.attention.{part}" for part in ("query", "key", "value"))
    return Block(
        weights.linear(*parts).after(*weights.norm(f"{at}.norm1")),
        weights.linear(f"{at}.attention.output.dense").times(weights[f"{at}.layer_scale1.lambda1"]),
        weights.linear(f"{at}.mlp.fc1").after(*weights.norm(f"{at}.norm2")),
        weights.linear(f"{at}.mlp.fc2").times(weights[f"{at}.layer_scale2.lambda1"]),
        gelu="erf",
    )
