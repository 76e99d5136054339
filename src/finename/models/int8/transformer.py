"""What the towers share: the embedding of patches, and the stack of transformer blocks.

Patches that look alike travel on as one token (ToMe, Bolya et al. 2023).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from finename.arrays import Floats
from finename.models.int8.arithmetic import Arithmetic, Gelu
from finename.models.int8.linear import Linear, Weights
from finename.models.int8.runtime import Node, floats, ints, op

HEAD_WIDTH = 64
_DEPTH = 12


@dataclass(frozen=True)
class Block:
    """One block's layers, with its layer norms' scales and shifts folded into them."""

    query_key_value: Sequence[Linear]
    mix: Linear
    expand: Linear
    contract: Linear
    gelu: Gelu


def clip_blocks(weights: Weights, tower: str, *, gelu: Gelu) -> list[Block]:
    """The blocks of a tower whose weights are named as CLIP's are."""

    def block(at: str) -> Block:
        parts = (weights.linear(f"{at}.self_attn.{part}_proj") for part in "qkv")
        return Block(
            [part.after(*weights.norm(f"{at}.layer_norm1")) for part in parts],
            weights.linear(f"{at}.self_attn.out_proj"),
            weights.linear(f"{at}.mlp.fc1").after(*weights.norm(f"{at}.layer_norm2")),
            weights.linear(f"{at}.mlp.fc2"),
            gelu=gelu,
        )

    return [block(f"{tower}.encoder.layers.{depth}") for depth in range(_DEPTH)]


def pixel_input(side: int) -> Node:
    return op.parameter([1, side, side, 3], np.uint8)


def embed_patches(pixels: Node, convolution: Linear, mean: Floats, deviation: Floats) -> Node:
    """Apply the patch convolution as one product, with the pixels' normalisation folded in."""
    width, _, patch, _ = convolution.weight.shape
    across = pixels.get_output_shape(0)[1] // patch
    grid = op.reshape(op.convert(pixels, "f32"), ints([across, patch, across, patch * 3]), False)
    rows = op.reshape(op.transpose(grid, ints([0, 2, 1, 3])), ints([1, across**2, -1]), False)
    flat = Linear(convolution.weight.transpose(0, 2, 3, 1).reshape(width, -1), convolution.bias)
    scale, shift = np.tile(1 / (255 * deviation), patch**2), np.tile(-mean / deviation, patch**2)
    return flat.after(scale, shift)(rows)


def standardise(x: Node, epsilon: float = 1e-6) -> Node:
    """Layer norm without its scale and shift."""
    return op.mvn(x, ints([-1]), True, epsilon, "inside_sqrt")


def transform(
    x: Node,
    blocks: Sequence[Block],
    arithmetic: Arithmetic,
    *,
    merges: Mapping[int, int],
    only_token: int | None = None,
    causal: bool = False,
    epsilon: float = 1e-6,
) -> tuple[Node, Node]:
    """Run `x` (1, tokens, width) through the blocks, giving the tokens and their sizes.

    `merges` says how many tokens to merge away in which block. With `only_token`, the last block
    computes that token alone. With `causal`, a token sees only those before it.
    """
    count = x.get_output_shape(0)[1]
    sizes = floats(np.ones((1, count, 1)))
    bias = floats(np.triu(np.full((1, 1, count, count), -1e4), 1)) if causal else None
    for depth, block in enumerate(blocks):
        asking, *asked = block.query_key_value
        asking = asking.times(np.full_like(asking.bias, HEAD_WIDTH**-0.5))
        standard = standardise(x, epsilon)
        query, key, value = arithmetic.apply(f"{depth}.qkv", standard, asking, *asked)
        if only_token is not None and block is blocks[-1]:
            query, x = (_tokens(each, ints([only_token])) for each in (query, x))
        attended = _attend(query, key, value, bias, arithmetic.attention_type)
        x = op.add(x, *arithmetic.apply(f"{depth}.mix", attended, block.mix))
        if depth in merges:
            looks = op.reduce_mean(_heads(key, "f32"), ints([1]), False)
            x, sizes = merge_tokens(x, sizes, looks, merges[depth])
            # A token that stands for several patches draws as much attention as they would.
            bias = op.reshape(op.log(sizes), ints([1, 1, 1, -1]), False)
        (expanded,) = arithmetic.apply(f"{depth}.expand", standardise(x, epsilon), block.expand)
        activated = arithmetic.gelu(expanded, block.gelu)
        x = op.add(x, *arithmetic.apply(f"{depth}.contract", activated, block.contract))
    return x, sizes


def merge_tokens(x: Node, sizes: Node, keys: Node, merges: int) -> tuple[Node, Node]:
    """Fold the `merges` odd tokens that best match an even token into that token.

    `x` is (1, tokens, width), `sizes` (1, tokens, 1) counts the patches in each token, and `keys`
    (1, tokens, any) measures likeness. Token 0, the class token where there is one, stays first
    and takes in no other.
    """
    count = x.get_output_shape(0)[1]
    even, odd = np.arange(0, count, 2), np.arange(1, count, 2)
    keys = op.normalize_l2(keys, ints([-1]), 1e-9, "add")
    likeness = op.matmul(_tokens(keys, ints(odd)), _tokens(keys, ints(even)), False, True)
    likeness = op.add(op.squeeze(likeness, ints([0])), floats(np.where(even == 0, -9, 0)))

    best = op.topk(likeness, ints(1), 1, "max", "value", "i32")
    match, partner = (op.squeeze(output, ints([1])) for output in best.outputs())
    ranked = op.topk(match, ints(len(odd)), 0, "max", "value", "i32").output(1)
    folded = op.gather(ranked, ints(np.arange(merges)), ints(0))
    spared = op.gather(ranked, ints(np.arange(merges, len(odd))), ints(0))
    into = op.one_hot(op.gather(partner, folded, ints(0)), ints(len(even)), floats(1), floats(0), 0)

    def fold(values: Node) -> Node:
        odd_values = _tokens(values, ints(odd))
        gained = op.matmul(into, _tokens(odd_values, folded), False, False)
        grown = op.add(_tokens(values, ints(even)), gained)
        return op.concat([grown, _tokens(odd_values, spared)], 1)

    new_sizes = fold(sizes)
    return op.divide(fold(op.multiply(x, sizes)), new_sizes), new_sizes


def _attend(query: Node, key: Node, value: Node, bias: Node | None, number: str) -> Node:
    """Written out in the form that OpenVINO fuses, which its own operation does not quite have."""
    logits = op.matmul(_heads(query, number), _heads(key, number), False, True)
    attention = op.softmax(logits if bias is None else op.add(logits, op.convert(bias, number)), 3)
    heads = op.matmul(attention, _heads(value, number), False, False)
    joined = op.reshape(op.transpose(heads, ints([0, 2, 1, 3])), ints([0, 0, -1]), True)
    return op.convert(joined, "f32")


def _heads(x: Node, number: str) -> Node:
    heads = op.reshape(op.convert(x, number), ints([0, 0, -1, HEAD_WIDTH]), True)
    return op.transpose(heads, ints([0, 2, 1, 3]))


def _tokens(values: Node, positions: Node) -> Node:
    return op.gather(values, positions, ints(1))
