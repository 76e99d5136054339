"""One name for each split, however a dataset or a user spells it."""

from collections.abc import Collection, Mapping
from pathlib import Path

from finename.errors import FinenameError

STANDARD_SPLITS = frozenset({"train", "val", "trainval", "test"})
_SPELLINGS = {"training": "train", "valid": "val", "validation": "val", "testing": "test"}


def split_name(text: str) -> str:
    name = text.strip().casefold()
    return _SPELLINGS.get(name, name)


def choose_split(
    root: Path, wanted: str, splits: Collection[str], stand_ins: Mapping[str, str] | None = None
) -> str:
    """The one of `splits` that is meant by `wanted`."""
    name = split_name(wanted)
    name = (stand_ins or {}).get(name, name)
    if name in splits:
        return name
    there_are = f"only {', '.join(sorted(splits))}" if splits else "nor any other"
    raise FinenameError(f'The labelled photos in {root} have no "{wanted}" split, {there_are}.')


def splits_to_read(
    root: Path,
    wanted: str | None,
    splits: Collection[str],
    stand_ins: Mapping[str, str] | None = None,
) -> list[str]:
    return list(splits) if wanted is None else [choose_split(root, wanted, splits, stand_ins)]
