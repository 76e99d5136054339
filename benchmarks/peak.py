"""The most arithmetic that this CPU does in a second, and how much a photo needs."""

import time

import numpy as np

from finename.machine import cores
from finename.models.int8 import siglip
from finename.models.int8.runtime import Runner, compiled, floats, op, ov


def measured_peak(*, int8: bool) -> float:
    """Operations a second, from a chain of large matrix products on every core."""
    rows, width, depth = 1024, 1024, 12
    random = np.random.default_rng(0)
    x = parameter = op.parameter([1, rows, width], np.float32)
    for _ in range(depth):
        levels = random.integers(-63, 64, (width, width), dtype=np.int8)
        weight = floats(levels / 1200)
        if int8:
            x = op.fake_quantize(x, *map(floats, (-4 * 128 / 127, 4) * 2), 256)
            weight = op.multiply(op.convert(op.constant(levels), "f32"), floats(1 / 1200))
        x = op.matmul(x, weight, False, True)
    runner = Runner(compiled(ov.Model([x], [parameter])))
    inputs = [random.standard_normal((rows, width), dtype=np.float32)] * 4 * cores()
    seconds = []
    for _ in range(4):
        started = time.perf_counter()
        runner(inputs)
        seconds.append(time.perf_counter() - started)
    return 2 * rows * width**2 * depth * len(inputs) / min(seconds)


def operations_a_photo(*, product: bool) -> float:
    """In the transformer blocks: of SigLIP alone, or of merged SigLIP and DINOv2."""
    if not product:
        return _blocks(196, 768, {})
    return _blocks(196, 768, siglip.MERGES) + _blocks(257, 384, {})


def _blocks(tokens: int, width: int, merges: dict[int, int]) -> float:
    total = 0
    for depth in range(12):
        total += 8 * tokens * width**2 + 4 * tokens**2 * width
        tokens -= merges.get(depth, 0)
        total += 16 * tokens * width**2
    return total
