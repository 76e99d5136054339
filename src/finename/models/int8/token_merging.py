"""Token merging (ToMe, Bolya et al. 2023): patches that look alike travel on as one."""

import numpy as np

from finename.models.int8.runtime import Node, floats, ints, op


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


def _tokens(values: Node, positions: Node) -> Node:
    return op.gather(values, positions, ints(1))
