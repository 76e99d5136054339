"""A checkpoint's weights, as linear layers into which their neighbours can be folded."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from safetensors import SafetensorError, safe_open

from finename.arrays import Floats
from finename.errors import FinenameError, first_clause
from finename.models.hub import Checkpoint
from finename.models.int8.runtime import Node, floats, op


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

    def linear(self, name: str) -> Linear:
        return Linear(self[f"{name}.weight"], self[f"{name}.bias"])

    def norm(self, name: str) -> tuple[Floats, Floats]:
        """The scale and shift of a layer norm."""
        return self[f"{name}.weight"], self[f"{name}.bias"]
