"""A checkpoint's tensors, read without torch."""

from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from finename.arrays import Floats
from finename.errors import FinenameError, first_clause
from finename.models.hub import Checkpoint
from finename.models.int8.linear import Linear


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
