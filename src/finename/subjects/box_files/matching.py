"""Which file each path of a box file means.

The box file was often made on another machine, and every camera has an IMG_0001.JPG. So all paths
must lead here in the same way, and a choice between two stations is never guessed.
"""

import posixpath
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

import numpy as np

from finename.datasets.paths import locate
from finename.photos.loader import PhotoError, open_photo
from finename.tables.text import TableError

_PHOTOS_COMPARED = 5
# In grey levels, between thumbnails. A resized or recompressed copy differs by about one.
_MOST_DIFFERENCE = 6

# A folder as the box file spells it, and the folder here that it may be. One of the two is "".
_Move = tuple[str, str]


def match_files(
    path: Path, listed: Sequence[str], root: Path | None, files: Sequence[str]
) -> tuple[dict[str, str], list[str]]:
    """The file of each of `listed` that has one, and notes on what had to be assumed."""
    found = locate(listed, path.parent, root or path.parent, files)
    matched = {each: file for each, file in zip(listed, found, strict=True) if file}
    notes = []
    for is_absolute in (False, True):
        group = [each for each in listed if _is_absolute(each) == is_absolute]
        if group and not any(each in matched for each in group):
            free = sorted(set(files) - set(matched.values()))
            if moved := _after_a_move(path, group, root, free):
                matched |= moved
                each, file = next(iter(moved.items()))
                notes.append(f'Took "{each}" in {path.name} for "{file}", and the rest likewise.')
    strays = [each for each in listed if each not in matched]
    # It may cover part of the folder, or the folder hold part of it, but not both.
    if not matched or (len(matched) < len(strays) and 2 * len(matched) < len(files)):
        held = f'the photos are like "{files[0]}"' if files else "there are no photos"
        cause = f"only {len(matched):,}" if matched else "none"
        cause += f' of its {len(listed):,} files are here; it lists "{strays[0]}", and {held}'
        raise TableError(path, None, f"it is for other photos, as {cause}")
    if root and (compared := _compared(path, matched, root)):
        others = [there for there, is_same in compared.items() if not is_same]
        if 2 * len(others) > len(compared):
            cause = f"{others[0]} is not the same picture as its namesake in {root}"
            raise TableError(path, None, f"it is for other photos, as {cause}")
    return matched, notes


def _after_a_move(
    path: Path, listed: Sequence[str], root: Path | None, files: Sequence[str]
) -> dict[str, str]:
    if not (moves := _moves(listed, files)):
        return {}
    names = _key(root.resolve().as_posix()).split("/")[::-1] if root else []

    def names_shared(move: _Move) -> int:
        pairs = zip(move[0].split("/")[::-1], names, strict=False)
        return len(list(takewhile(lambda pair: pair[0] == pair[1] != "", pairs)))

    best = max(moves, key=lambda move: (names_shared(move), len(moves[move])))
    matched, path_of = moves[best], {file: each for each, file in moves[best].items()}
    for rival in (move for move in moves if names_shared(move) == names_shared(best)):
        for each, file in moves[rival].items():
            if each in matched and file not in path_of:
                cause = f'"{each}" could be "{matched[each]}" or "{file}"'
                raise TableError(path, None, f"{cause}; put the box file in the folder it is for")
            if file in path_of and each not in matched:
                cause = f'both "{path_of[file]}" and "{each}" could be "{file}"'
                raise TableError(path, None, f"{cause}; name the photo folder as the box file does")
    # A relative path names its station, so one of another name needs the photos to vouch for it.
    is_renamed = best[0] and not _is_absolute(next(iter(matched))) and not names_shared(best)
    return {} if root and is_renamed and not _compared(path, matched, root) else matched


def _moves(listed: Sequence[str], files: Sequence[str]) -> dict[_Move, dict[str, str]]:
    """Every way in which dropping leading folders, on either side, makes paths meet files."""
    moves: dict[_Move, dict[str, str]] = defaultdict(dict)
    twins = Counter(map(_key, files))
    here = {key: file for file in files if twins[key := _key(file)] == 1}
    there = {_key(each): each for each in listed}
    for each in listed:
        for folder, rest in _cuts(_key(each)):
            if rest in here:
                moves[folder, ""][each] = here[rest]
    for key, file in here.items():
        for folder, rest in _cuts(key):
            if rest in there:
                moves["", folder][there[rest]] = file
    return moves


def _cuts(path: str) -> Iterator[tuple[str, str]]:
    return ((path[:at], path[at + 1 :]) for at, letter in enumerate(path[:4096]) if letter == "/")


def _compared(path: Path, matched: dict[str, str], root: Path) -> dict[Path, bool]:
    """For a few paths that lead to a file elsewhere on this machine: is it a copy of ours?"""
    compared = {}
    for each in list(matched)[:: -(-len(matched) // _PHOTOS_COMPARED)]:
        here, starts = root / matched[each], (path.parent, root, *root.resolve().parents)
        places = [start / each.replace("\\", "/") for start in starts]
        with suppress(OSError, ValueError, PhotoError):
            there = next((place for place in places if place.is_file()), None)
            if there and not there.samefile(here):
                difference = np.abs(_thumbnail(there) - _thumbnail(here)).mean()
                compared[there] = bool(difference <= _MOST_DIFFERENCE)
    return compared


def _thumbnail(path: Path) -> np.ndarray:
    return np.asarray(open_photo(path).pixels(64).convert("L").resize((16, 16)), float)


def _is_absolute(path: str) -> bool:
    return path.startswith(("/", "\\")) or path[1:3] in (":/", ":\\") or "://" in path


def _key(path: str) -> str:
    return posixpath.normpath(unicodedata.normalize("NFC", path.replace("\\", "/"))).casefold()
