"""Read the lines of a text file that a person saved."""

import io
import json
from pathlib import Path

from finename.errors import FinenameError

MAX_TABLE_BYTES = 200_000_000  # A truth file for about two million photos.


class TableError(FinenameError):
    """A table cannot be read, or could be read in more than one way."""

    def __init__(self, path: Path, row: int | None, cause: str) -> None:
        super().__init__(path, row, cause)

    def __str__(self) -> str:
        path, row, cause = self.args
        return f"{path}: {cause}." if row is None else f"{path}, row {row}: {cause}."


def read_lines(path: Path) -> list[str]:
    """Read UTF-8 or UTF-16, as lines that end in a plain line feed.

    That is what Notepad saves, and Excel as "CSV UTF-8" or "Unicode Text". Nothing in a file says
    which legacy code page it is in, so such a file is refused sooner than misspell a name.
    """
    try:
        with path.open("rb") as file:
            data = file.read(MAX_TABLE_BYTES + 1)
    except OSError as error:
        raise TableError(path, None, f"cannot read the file ({error.strerror})") from error
    if len(data) > MAX_TABLE_BYTES:
        raise TableError(path, None, f"larger than the limit of {MAX_TABLE_BYTES // 10**6} MB")
    not_text = 'this is not UTF-8 text; save it as "CSV UTF-8" or as UTF-8 plain text'
    try:
        text = data.decode(json.detect_encoding(data))  # The standard library's reader of BOMs.
    except UnicodeDecodeError as error:
        raise TableError(path, None, not_text) from error
    if "\0" in text:
        raise TableError(path, None, not_text)
    # Files that were joined end to end have byte-order marks in the middle.
    lines = io.StringIO(text.replace("\ufeff", ""), newline=None)
    # A list pasted from a chat keeps its code fence. Blanking it leaves the line numbers right.
    return ["\n" if line.startswith("```") else line for line in lines]
