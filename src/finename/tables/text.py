"""Read the lines of a file that a person saved: text, rich text or a workbook."""

import io
import re
from pathlib import Path

from finename.errors import FinenameError
from finename.tables.workbook import WorkbookError, is_workbook, sheets_as_csv

MAX_TABLE_BYTES = 200_000_000  # A truth file for about two million photos.

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_SAVE_AS = 'save it as .xlsx, as "CSV UTF-8" or as plain text'
_OTHER_DOCUMENTS = {
    ".numbers": "a Numbers document",
    ".pages": "a Pages document",
    ".doc": "a Word document",
    ".docx": "a Word document",
    ".odt": "a Writer document",
    ".pdf": "a PDF document",
}
_MARKUP = re.compile(r"\s*<(\?xml|!doctype|html|table|meta)\b", re.IGNORECASE)


class TableError(FinenameError):
    """A table cannot be read, or could be read in more than one way."""

    def __init__(self, path: Path, row: int | None, cause: str) -> None:
        super().__init__(path, row, cause)

    def __str__(self) -> str:
        path, row, cause = self.args
        return f"{path}: {cause}." if row is None else f"{path}, row {row}: {cause}."


def read_lines(path: Path) -> list[str]:
    """Each ends in a plain line feed. A workbook's are the rows of all its sheets, as CSV."""
    return [line for lines in read_sheets(path).values() for line in lines]


def read_sheets(path: Path) -> dict[str, list[str]]:
    """The lines of each sheet, by its name. Text is one sheet, which has none."""
    if document := _OTHER_DOCUMENTS.get(path.suffix.lower()):
        raise TableError(path, None, f"this is {document}; {_SAVE_AS}")
    try:
        with path.open("rb") as file:
            data = file.read(MAX_TABLE_BYTES + 1)
    except OSError as error:
        raise TableError(path, None, f"cannot read the file ({error.strerror})") from error
    if len(data) > MAX_TABLE_BYTES:
        raise TableError(path, None, f"larger than the limit of {MAX_TABLE_BYTES // 10**6} MB")
    if not is_workbook(data):
        return {"": _text_lines(path, data)}
    try:
        return sheets_as_csv(data) or {"": []}
    except WorkbookError as error:
        raise TableError(path, None, f"{error}; {_SAVE_AS}") from error


def decoded(data: bytes) -> str | None:
    """None for what is not text.

    No sample of the text is judged for its looks: on short lists that turns a Spanish ñ into a
    Polish ń, and now and then takes good UTF-8 for Windows-1252.
    """
    from charset_normalizer import from_bytes

    match = from_bytes(
        data, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    return None if match is None else str(match)


def _text_lines(path: Path, data: bytes) -> list[str]:
    text = decoded(data)
    if text is not None and text.startswith("{\\rtf"):
        text = _without_formatting(path, text)
    if text is None or "\0" in text:
        raise TableError(path, None, f"this is not text in UTF-8 or Windows-1252; {_SAVE_AS}")
    if _MARKUP.match(text):
        raise TableError(path, None, f"this is a web page or XML; {_SAVE_AS}")
    # Files that were joined end to end have byte-order marks in the middle.
    lines = io.StringIO(text.replace("\ufeff", ""), newline=None)
    # A list pasted from a chat keeps its code fence. Blanking it leaves the line numbers right.
    return ["\n" if line.startswith("```") else line for line in lines]


def _without_formatting(path: Path, rich_text: str) -> str:
    from striprtf.striprtf import rtf_to_text

    try:
        # The cells of a table would otherwise end in bars.
        text: str = rtf_to_text(re.sub(r"\\cell\b", r"\\tab", rich_text.rstrip("\0")))
    except (ValueError, LookupError) as error:
        raise TableError(path, None, f"this rich text is damaged; {_SAVE_AS}") from error
    return text
