"""The two towers of SigLIP 2 B/16."""

import numpy as np
from PIL import Image

from finename.arrays import Floats, Ints
from finename.models.int8 import FIRST_RECIPE, RECIPE
from finename.models.int8.arithmetic import Arithmetic
from finename.models.int8.linear import Linear, Weights
from finename.models.int8.runtime import Node, floats, ints, op
from finename.models.int8.transformer import (
    HEAD_WIDTH,
    clip_blocks,
    embed_patches,
    pixel_input,
    standardise,
    transform,
)

TEXT_TOKENS = 64
_WIDTH = 768
SIDES = {RECIPE: 224, FIRST_RECIPE: 224}
# Block: tokens merged away. Merging sooner costs far more accuracy than time, and merging more
# blurs the print on a package and an animal at night.
MERGES = {3: 40, 6: 40, 9: 30}


def prepare_photo(image: Image.Image, side: int) -> Ints:
    return np.asarray(image.resize((side, side), Image.Resampling.BILINEAR))


def photo_tower(side: int, weights: Weights, arithmetic: Arithmetic) -> tuple[Node, Node]:
    """The graph's input and output."""
    pixels, half = pixel_input(side), np.full(3, 0.5)
    convolution = weights.linear("vision_model.embeddings.patch_embedding")
    x = embed_patches(pixels, convolution, half, half)
    x = op.add(x, floats(weights["vision_model.embeddings.position_embedding.weight"]))
    blocks = clip_blocks(weights, "vision_model", gelu="tanh")
    x, sizes = transform(x, blocks, arithmetic, merges=MERGES)
    return pixels, _pool(weights, standardise(x), sizes)


def embed_tokens(weights: Weights, tokens: list[int]) -> Floats:
    """The text tower's input. It was trained on padded text, and fails without the padding."""
    embedded = weights.rows("text_model.embeddings.token_embedding.weight", [*tokens, 0])
    return embedded[np.minimum(np.arange(TEXT_TOKENS), len(tokens))]


def text_tower(weights: Weights, arithmetic: Arithmetic) -> tuple[Node, Node]:
    tokens = op.parameter([1, TEXT_TOKENS, _WIDTH], np.float32)
    x = op.add(tokens, floats(weights["text_model.embeddings.position_embedding.weight"]))
    blocks = clip_blocks(weights, "text_model", gelu="tanh")
    x, _ = transform(x, blocks, arithmetic, merges={}, only_token=TEXT_TOKENS - 1)
    head = weights.linear("text_model.head").after(*weights.norm("text_model.final_layer_norm"))
    return tokens, op.reshape(head(standardise(x)), ints([1, -1]), False)


def _pool(weights: Weights, x: Node, sizes: Node) -> Node:
    """The attention pooling head, in fp32, since int8 here costs several points of accuracy.

    Its query is a constant, so keys fold into one vector a head, and values follow the pooling.
    """
    at = "vision_model.head"
    matrices = np.split(weights[f"{at}.attention.in_proj_weight"], 3)
    biases = np.split(weights[f"{at}.attention.in_proj_bias"], 3)
    query, key, value = map(Linear, matrices, biases)
    key, value = (part.after(*weights.norm("vision_model.post_layernorm")) for part in (key, value))
    probe = (query.weight @ weights[f"{at}.probe"].ravel() + query.bias).reshape(-1, 1, HEAD_WIDTH)
    asked = (probe @ key.weight.reshape(-1, HEAD_WIDTH, _WIDTH))[:, 0] / np.sqrt(HEAD_WIDTH)

    attention = op.softmax(op.add(op.matmul(x, floats(asked), False, True), op.log(sizes)), 1)
    pooled = op.reshape(op.matmul(attention, x, True, False), ints([-1, 1, _WIDTH]), False)
    values = op.matmul(pooled, floats(value.weight.reshape(-1, HEAD_WIDTH, _WIDTH)), False, True)
    values = op.add(op.reshape(values, ints([1, _WIDTH]), False), floats(value.bias))
    x = weights.linear(f"{at}.attention.out_proj")(values)
    expand = weights.linear(f"{at}.mlp.fc1").after(*weights.norm(f"{at}.layernorm"))
    return op.add(x, weights.linear(f"{at}.mlp.fc2")(op.gelu(expand(standardise(x)), "tanh")))
