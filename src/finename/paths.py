"""Paths as users type them."""

import os
from pathlib import Path


def typed_path(path: str | os.PathLike[str]) -> Path:
    """With `~` expanded. `Path.expanduser` would raise for a folder named `~photos`."""
    return Path(os.path.expanduser(path))
