"""Recorded replies, `replies.jsonl`: one JSON object a line, for one photo.

`file` is the photo's path from the recording's folder, and `names` holds its names, best first.
`reply` (the model's own words) and `scientific_name` are optional.
"""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from finename.errors import FinenameError
from finename.naming.parsing import Naming
from finename.naming.spelling import distinct, normalise
from finename.tables.atomic import replacing
from finename.tables.text import decoded

MAX_BYTES = 256 * 2**20


def read_recording(path: Path) -> dict[Path, Naming]:
    """Read the naming of each photo, by its resolved path. Rows for one photo pool their names."""
    folder = path.resolve().parent
    namings: dict[Path, Naming] = {}
    # Not `splitlines`, which also splits at separators that JSON allows inside a string.
    for number, line in enumerate(_read_text(path).split("\n"), start=1):
        # Files that were joined end to end have a byte order mark at each seam.
        if row := line.lstrip("\ufeff").strip():
            try:
                file, naming = _parse_row(row)
                photo = (folder / file).resolve()
            except (ValueError, OSError, RuntimeError) as error:
                raise FinenameError(f"Line {number} of {path} cannot be used: {error}.") from None
            namings[photo] = _pooled(namings[photo], naming) if photo in namings else naming
    if not namings:
        raise FinenameError(f"The recording {path} holds no replies.")
    return namings


def write_recording(path: Path, namings: Mapping[Path, Naming]) -> None:
    """Write `namings`, sorted by file, in place of any recording at `path`."""
    folder = path.resolve().parent
    by_file = {_relative(photo, folder): naming for photo, naming in namings.items()}
    lines = []
    for file, naming in sorted(by_file.items()):
        row = {"file": file, "names": naming.names, "reply": naming.reply}
        if naming.scientific_name:
            row["scientific_name"] = naming.scientific_name
        lines.append(json.dumps(row, ensure_ascii=False) + "\n")
    with replacing(path) as temporary:
        # A file name that is not valid Unicode becomes a JSON escape, and so is read back.
        temporary.write_bytes("".join(lines).encode("utf-8", "backslashreplace"))


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise FinenameError(f"The recording {path} cannot be read: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise FinenameError(f"The recording {path} is over the limit of {MAX_BYTES >> 20} MiB.")
    if (text := decoded(data)) is None:
        raise FinenameError(f"The recording {path} is not text: save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _parse_row(line: str) -> tuple[str, Naming]:
    if not line.startswith("{"):
        raise ValueError("each line must be one JSON object, with no list, comment or code fence")
    try:
        row = json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"it is not one whole JSON object ({error.msg}: column {error.colno})"
        ) from None
    file, names = row.get("file"), row.get("names")
    if not isinstance(file, str) or not file.strip():
        raise ValueError("it needs `file`, the path of a photo")
    if isinstance(names, str):
        names = [names]
    elif names is None and "names" in row:
        names = []
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise ValueError("it needs `names`, a list of strings")
    reply, scientific = row.get("reply") or "", row.get("scientific_name") or ""
    if not isinstance(reply, str) or not isinstance(scientific, str):
        raise ValueError("`reply` and `scientific_name` must be strings")
    return file.replace("\\", "/"), Naming(tuple(distinct(names)), normalise(scientific), reply)


def _pooled(first: Naming, second: Naming) -> Naming:
    if not first.names:
        return second
    return Naming(tuple(distinct(first.names + second.names)), first.scientific_name, first.reply)


def _relative(photo: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(photo.resolve(), folder)).as_posix()
    except ValueError:  # Windows has no relative path to another drive
        return photo.resolve().as_posix()
