"""Which processor runs the models."""

import platform
import re
import shutil

from finename.errors import FinenameError


def choose_device(asked: str) -> str:
    """Turn `auto` into the best device here, and check any other."""
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", asked):
        raise FinenameError(f"The device must be auto, cpu, cuda, cuda:N or mps, not {asked!r}.")
    # Importing torch takes seconds, which a machine with no GPU should not pay to learn that.
    is_apple = (platform.system(), platform.machine()) == ("Darwin", "arm64")
    if asked == "cpu" or (asked == "auto" and not is_apple and not shutil.which("nvidia-smi")):
        return "cpu"

    import torch

    cards = [f"cuda:{card}" for card in range(torch.cuda.device_count())]
    present = ["cuda", *cards] if cards else ["mps"] if torch.backends.mps.is_available() else []
    if asked == "auto":
        return present[0] if present else "cpu"
    if asked not in present:
        raise FinenameError(f"This machine has no {asked} device that torch can use.")
    return asked
