"""From a photo's bytes to its patch tokens."""

import numpy as np

from finename.arrays import Floats
from finename.models.int8.linear import Linear
from finename.models.int8.runtime import Node, ints, op

SIDE = 224


def pixel_input() -> Node:
    return op.parameter([1, SIDE, SIDE, 3], np.uint8)


def embed_patches(pixels: Node, convolution: Linear, mean: Floats, deviation: Floats) -> Node:
    """Apply the patch convolution as one product, with the pixels' normalisation folded in."""
    width, _, patch, _ = convolution.weight.shape
    across = SIDE // patch
    grid = op.reshape(op.convert(pixels, "f32"), ints([across, patch, across, patch * 3]), False)
    rows = op.reshape(op.transpose(grid, ints([0, 2, 1, 3])), ints([1, across**2, -1]), False)
    flat = Linear(convolution.weight.transpose(0, 2, 3, 1).reshape(width, -1), convolution.bias)
    scale, shift = np.tile(1 / (255 * deviation), patch**2), np.tile(-mean / deviation, patch**2)
    return flat.after(scale, shift)(rows)
