"""A checkpoint's linear layers in a graph: plain, watched for calibration, or in int8."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np
from safetensors import SafetensorError, safe_open

from finename.arrays import Floats
from finename.errors import FinenameError, first_clause
from finename.models.hub import Checkpoint
from finename.models.int8.runtime import Node, floats, ints, op


@dataclass(frozen=True)
class Linear:
    """y = x @ weight.T + bias."""

    weight: Floats
    bias: Floats

    def after(self, scale: Floats, shift: Floats) -> Self:
        """The layer that gives this one's result for the input `x * scale + shift`."""
        return type(self)(self.weight * scale, self.bias + self.weight @ shift)

    def times(self, scale: Floats) -> Self:
        return type(self)(self.weight * scale[:, np.newaxis], self.bias * scale)

    def __call__(self, x: Node) -> Node:
        return op.add(op.matmul(x, floats(self.weight), False, True), floats(self.bias))


class Weights:
    def __init__(self, checkpoint: Checkpoint) -> None:
        try:
            self._file: Any = safe_open(checkpoint.folder / "model.safetensors", "numpy")
        except SafetensorError as error:
            raise FinenameError(
                f"The model {checkpoint.model} could not be loaded ({first_clause(error)})."
            ) from error

    def __getitem__(self, name: str) -> Floats:
        return np.asarray(self._file.get_tensor(name), dtype=np.float32)

    def rows(self, name: str, positions: list[int]) -> Floats:
        """Some rows of a table that is too large to read whole."""
        table = self._file.get_slice(name)
        return np.concatenate([table[position : position + 1] for position in positions])

    def linear(self, *names: str) -> Linear:
        """One layer, or several that share an input, stacked."""
        weight = np.concatenate([self[f"{name}.weight"] for name in names])
        return Linear(weight, np.concatenate([self[f"{name}.bias"] for name in names]))

    def norm(self, name: str) -> tuple[Floats, Floats]:
        """The scale and shift of a layer norm."""
        return self[f"{name}.weight"], self[f"{name}.bias"]


class Arithmetic(Protocol):
    """Decides how the large linear layers of a graph are computed."""

    def apply(self, name: str, layer: Linear, x: Node) -> Node: ...


class Watched:
    """Plain fp32, with a node for the mean and the mean square of each layer's input."""

    def __init__(self) -> None:
        self.moments: dict[str, Node] = {}

    def apply(self, name: str, layer: Linear, x: Node) -> Node:
        powers = (x, op.multiply(x, x))
        self.moments[name] = op.concat([op.reduce_mean(p, ints([1]), True) for p in powers], 1)
        return layer(x)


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

    def apply(self, name: str, layer: Linear, x: Node) -> Node:
        mean, mean_square = self.moments[name]
        # GELU's output is mostly near zero already, and centring it would cost a pass.
        centre = np.zeros_like(mean) if name.endswith("contract") else mean
        smoothing = _smoothing(np.sqrt(np.maximum(mean_square - centre**2, 0)), layer.weight)
        smoothed = layer.after(smoothing, centre)

        step = np.abs(smoothed.weight).max(axis=1, keepdims=True) / self.largest_weight + 1e-12
        levels = np.round(smoothed.weight / step)
        rounding_drift = (smoothed.weight - levels * step) @ ((mean - centre) / smoothing)
        weight = op.multiply(op.convert(op.constant(levels.astype(np.int8)), "f32"), floats(step))

        x = op.multiply(x, floats(1 / smoothing))
        if centre.any():
            x = op.add(x, floats(-centre / smoothing))
        peak = op.add(op.reduce_max(op.abs(x), ints([-1]), True), floats(1e-9))
        low, high = floats(-128 / 127), floats(1)
        quantised = op.fake_quantize(op.divide(x, peak), low, high, low, high, 256)
        product = op.multiply(op.matmul(quantised, weight, False, True), peak)
        return op.add(product, floats(smoothed.bias + rounding_drift))


def _smoothing(input_size: Floats, weight: Floats) -> Floats:
    """Shares each feature's range evenly between input and weight (SmoothQuant, Xiao et al.)."""
    # The floor is for features that the few sample photos happen not to excite.
    input_size = np.maximum(input_size, 0.2 * np.median(input_size))
    weight_size = np.sqrt(np.square(weight).mean(axis=0)) + 1e-8
    smoothing: Floats = np.sqrt(input_size / weight_size)
    return smoothing
