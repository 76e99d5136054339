"""What this machine has to work with."""

import os

_share: int | None = None


def cores() -> int:
    """The processors that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        present = len(os.sched_getaffinity(0))
    else:
        present = os.cpu_count() or 1
    return min(present, _share or present)


def limit_cores(share: int) -> None:
    """Keep to `share` processors from now on: a scheduler grants a number, and enforces none."""
    global _share
    _share = share


def is_shared() -> bool:
    """Whether the other processors have been granted to other processes."""
    return _share is not None
