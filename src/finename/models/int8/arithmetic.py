"""How the costly steps of a graph are computed: in fp32 for calibration, or quickly."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from finename.arrays import Floats
from finename.models.int8.linear import Linear
from finename.models.int8.runtime import Node, floats, ints, op

# "quick" is CLIP's.
Gelu = Literal["erf", "tanh", "quick"]

# A minimax fit of the normal distribution function less 1/2, in odd powers, which reaches 1/2 at
# its edge. GELU is then off by 0.0012 at most, in a quarter of the time of the true one.
_NORMAL_EDGE = 3.4
_NORMAL_TERMS = (0.393923939, -0.0595495499, 0.00666591475, -0.000412301458, 1.05086376e-05)
_LEAST_GELU = -0.171


class Arithmetic(Protocol):
    @property
    def attention_type(self) -> str:
        """That of the numbers with which tokens attend to each other."""

    def apply(self, name: str, x: Node, *layers: Linear) -> list[Node]:
        """What each of `layers` makes of `x`. A `name` that ends in "contract" follows a GELU."""

    def gelu(self, x: Node, kind: Gelu) -> Node: ...


class Watched:
    """Plain fp32, with a node for the mean and the mean square of each layer's input."""

    attention_type = "f32"

    def __init__(self) -> None:
        self.moments: dict[str, Node] = {}

    def apply(self, name: str, x: Node, *layers: Linear) -> list[Node]:
        powers = (x, op.multiply(x, x))
        self.moments[name] = op.concat([op.reduce_mean(p, ints([1]), True) for p in powers], 1)
        return [layer(x) for layer in layers]

    def gelu(self, x: Node, kind: Gelu) -> Node:
        return _quick_gelu(x) if kind == "quick" else op.gelu(x, kind)


@dataclass(frozen=True)
class Int8:
    """Weights with a scale for each output, and inputs with a scale for each token.

    A few tokens in a vision transformer carry values hundreds of times the usual size, which is
    what ruins int8 with one scale for the whole tensor.
    """

    # The mean and mean square of each layer's input on samples: (2, features).
    moments: Mapping[str, Floats]
    # 127, or 63 for processors whose 16-bit sums overflow.
    largest_weight: int
    # "bf16" or "f32". In 8 bits, most of a token's attention would round to nothing.
    attention_type: str

    def apply(self, name: str, x: Node, *layers: Linear) -> list[Node]:
        mean, mean_square = self.moments[name]
        follows_gelu = name.endswith("contract")
        # GELU's output is mostly near zero already, and centring it would cost a pass.
        centre = np.zeros_like(mean) if follows_gelu else mean
        smoothing = _smoothing(np.sqrt(np.maximum(mean_square - centre**2, 0)), layers)

        x = op.multiply(x, floats(1 / smoothing))
        if follows_gelu:
            # Its least is known, which saves writing out the largest tensor again without signs.
            least = floats(-_LEAST_GELU / smoothing.min())
            peak = op.maximum(op.reduce_max(x, ints([-1]), True), least)
        else:
            x = op.add(x, floats(-centre / smoothing))
            peak = op.add(op.reduce_max(op.abs(x), ints([-1]), True), floats(1e-9))
        low, high = floats(-128 / 127), floats(1)
        quantised = op.fake_quantize(op.divide(x, peak), low, high, low, high, 256)

        def output(layer: Linear) -> Node:
            step = np.abs(layer.weight).max(axis=1, keepdims=True) / self.largest_weight + 1e-12
            levels = np.round(layer.weight / step)
            rounding_drift = (layer.weight - levels * step) @ ((mean - centre) / smoothing)
            whole = op.convert(op.constant(levels.astype(np.int8)), "f32")
            product = op.matmul(quantised, op.multiply(whole, floats(step)), False, True)
            return op.add(op.multiply(product, peak), floats(layer.bias + rounding_drift))

        return [output(layer.after(smoothing, centre)) for layer in layers]

    def gelu(self, x: Node, kind: Gelu) -> Node:
        if kind == "quick":
            return _quick_gelu(x)
        within = op.clamp(x, -_NORMAL_EDGE, _NORMAL_EDGE)
        square, series = op.multiply(within, within), floats(_NORMAL_TERMS[-1])
        for term in reversed(_NORMAL_TERMS[:-1]):
            series = op.add(op.multiply(square, series), floats(term))
        return op.multiply(x, op.add(op.multiply(series, within), floats(0.5)))


def _quick_gelu(x: Node) -> Node:
    return op.swish(x, floats(1.702))


def _smoothing(input_size: Floats, layers: Sequence[Linear]) -> Floats:
    """Shares each feature's range evenly between input and weight (SmoothQuant, Xiao et al.)."""
    # The floor is for features that the few sample photos happen not to excite.
    input_size = np.maximum(input_size, 0.2 * np.median(input_size))
    squares = [np.square(layer.weight).mean(axis=0) for layer in layers]
    smoothing: Floats = np.sqrt(input_size / (np.sqrt(np.mean(squares, axis=0)) + 1e-8))
    return smoothing
