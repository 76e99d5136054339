"""What a model is called in files that are passed around, and in tables."""

from pathlib import Path


def public_name(model: str) -> str:
    """A hub id as it is, and a folder without the path that leads to it."""
    return Path(model).name if Path(model).is_absolute() else model


def short_name(model: str) -> str:
    """Without its publisher."""
    return model.rstrip("/").rpartition("/")[2]
