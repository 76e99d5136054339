"""Where torch runs a model: choosing a GPU that works, and going on when it fails."""

import platform
import re
import shutil
import warnings
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import TypeVar

import numpy as np

from finename.arrays import Floats
from finename.errors import FinenameError, first_clause

Note = Callable[[str], None]
_Result = TypeVar("_Result")
_Item = TypeVar("_Item")

# By their words, since only CUDA's own allocator has a class of error for it.
_NO_MEMORY = re.compile(r"out of memory|ALLOC(ATION)?_FAILED|Invalid buffer size")
_OF_A_GPU = re.compile(r"\b(CUDA|CUBLAS|CUDNN|cuDNN|HIP|MPS|NVIDIA)|unable to find an engine")


# One job makes several engines, and should choose and say so once.
@lru_cache(maxsize=1)
def choose_device(asked: str, note: Note) -> str:
    """Turn `auto` into the best device that works here, and check any other."""
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", asked):
        raise FinenameError(f"The device must be auto, cpu, cuda, cuda:N or mps, not {asked!r}.")
    # Importing torch takes seconds, which a machine with no GPU should not pay to learn that.
    is_apple = (platform.system(), platform.machine()) == ("Darwin", "arm64")
    if asked == "cpu" or (asked == "auto" and not is_apple and not shutil.which("nvidia-smi")):
        return "cpu"

    import torch

    cards = [f"cuda:{card}" for card in range(torch.cuda.device_count())]
    present = ["cuda", *cards[1:]] if cards else ["mps"] * torch.backends.mps.is_available()
    if asked != "auto":
        if asked not in (*present, *cards):
            raise FinenameError(f"This machine has no {asked} device that torch can use.")
        if fault := _fault_in_trial(asked):
            raise FinenameError(f"The {asked} device cannot be used ({fault}): add --device cpu.")
        return asked
    for name in present:
        if (fault := _fault_in_trial(name)) is None:
            return name
    if present:
        note(f"The GPU cannot be used ({fault}), so the models run on the CPU.")
    return "cpu"


def _fault_in_trial(name: str) -> str | None:
    """A card is counted though its driver is too old, torch has no code for it, or it is full."""
    import torch

    try:
        with warnings.catch_warnings(action="ignore"):
            ones = torch.ones(1, 1, 8, 8).to(name)
            torch.nn.functional.conv2d(ones @ ones, ones).cpu()
    except Exception as error:  # torch raises from several unrelated families.
        return first_clause(error)
    return None


class Device:
    """The device of one model. With a `way_back`, a model that fails on a GPU moves to the CPU.

    `unload` drops the model, so that its next use loads it on the device as it then is.
    """

    def __init__(
        self, name: str, model: str, unload: Callable[[], object], way_back: Note | None
    ) -> None:
        self.name = name
        self._model, self._unload, self._way_back = model, unload, way_back
        self._most_at_once: int | None = None

    def run(self, work: Callable[[], _Result]) -> _Result:
        """`work` loads the model if need be, and may be called again."""
        try:
            return work()
        except Exception as error:
            if self.name == "cpu" or (fault := gpu_fault(error)) is None:
                raise
            if self._way_back is None:
                raise FinenameError(
                    f"The GPU {fault} with {self._model}: add --device cpu."
                ) from error
        self._way_back(f"The GPU {fault} with {self._model}, which now runs on the CPU.")
        self.name, self._most_at_once = "cpu", None
        self._unload()
        return work()

    def in_batches(
        self, work: Callable[[Sequence[_Item]], Floats], items: Sequence[_Item]
    ) -> Floats:
        """A row for each item, from batches that are halved until the GPU's memory holds them."""
        parts: list[Floats] = []
        while left := items[sum(map(len, parts)) :]:
            parts.append(self.run(partial(self._as_many_as_fit, work, left)))
        return np.concatenate(parts)

    def _as_many_as_fit(
        self, work: Callable[[Sequence[_Item]], Floats], items: Sequence[_Item]
    ) -> Floats:
        while True:
            some = items[: self._most_at_once]
            try:
                return work(some)
            except RuntimeError as error:
                if self.name == "cpu" or len(some) == 1 or not _NO_MEMORY.search(str(error)):
                    raise
            # Only outside the handler is the failed batch freed, which its traceback holds.
            self._most_at_once = len(some) // 2


def gpu_fault(error: BaseException | None) -> str | None:
    """What the GPU did, if it is the cause of `error`, to follow the words "The GPU"."""
    while isinstance(error, FinenameError):
        error = error.__cause__
    if not isinstance(error, RuntimeError | TypeError):  # MPS refuses some types by the second.
        return None
    if _NO_MEMORY.search(str(error)):
        return "ran out of memory"
    return f"failed ({first_clause(error)})" if _OF_A_GPU.search(str(error)) else None
