"""Reads a VLMEvalKit TSV, ours or another's, with one photo in memory at a time."""

import base64
import csv
import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple, TextIO

from finename.photos.loader import PhotoError
from finename.quiz.formats.jpegs import plain_jpeg, whole_photo
from finename.quiz.formats.tsv_writer import ALIAS_SEPARATOR, FORMAT
from finename.quiz.questions import Quiz, QuizQuestion
from finename.tables.header import Header, find_header
from finename.tables.text import TableError

_REQUIRED = ("index", "question", "A", "B", "answer", "image")
_OPTIONAL = (
    *ascii_uppercase[2:],
    *("hint", "aliases", "file", "miner", "miner_revision", "finename_format"),
)
_SPREADSHEET_CELL_CHARACTERS = 32_767
# VLMEvalKit's conventions: a short image cell is another row's index, and rotation r of a question
# has its index plus r million.
_LONGEST_REFERENCE = 64
_ROTATION_STEP = 1_000_000

_NOT_TEXT = "this is not UTF-8 text; a spreadsheet cuts photos short, so use the TSV as it was"
_HEADER_LINES = 20
# The default of 131,072 is less than one photo. This still bounds an unclosed quotation mark.
_CELL_CHARACTERS = 100_000_000


class _Row(NamedTuple):
    number: int
    offset: int
    question: QuizQuestion
    # The digest of its photo, or else the index of the row that has the photo.
    image_digest: str | None
    image_row: str


class _Record(NamedTuple):
    """`number` is its first line. `cells` has every column asked for, be it empty."""

    number: int
    offset: int
    cells: dict[str, str]


class QuizFile:
    """Checks every row on opening, and then fetches photos from the disk as they are asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._records = _Records(path, _REQUIRED, _OPTIONAL)
        header = self._records.header
        headed = {name: header.headings[at] for name, at in header.positions.items()}
        # Beside options A and B, a column x is something else.
        self._letters = [
            letter
            for letter in ascii_uppercase
            if letter in headed and (headed[letter].isupper() or headed["A"].islower())
        ]
        self._rows: dict[str, _Row] = {}
        miner = revision = ""
        for record in self._records:
            self._add(record)
            miner, revision = record.cells["miner"], record.cells["miner_revision"]
        if not self._rows:
            raise TableError(path, None, "there are no questions below the header")
        questions = [row.question for row in self._rows.values() if not self._is_rotation(row)]
        self.quiz = Quiz(path.stem, self._digest(questions), questions, miner, revision)

    def jpeg(self, question: QuizQuestion) -> bytes:
        """The photo as models are sent it. Safe to call from many threads."""
        row = self._row_with_image(self._rows[question.index])
        record = self._records.again(row.number, row.offset)
        data = self._image(row.number, record.cells["image"]) if record else b""
        if hashlib.sha256(data).hexdigest() != row.image_digest:
            raise TableError(self.path, None, "the file changed while it was in use")
        with self._blaming(row.number):
            return plain_jpeg(data)

    @contextmanager
    def _blaming(self, number: int) -> Iterator[None]:
        try:
            yield
        except PhotoError as error:
            raise TableError(self.path, number, f"the image is unusable: {error}") from error

    def _add(self, record: _Record) -> None:
        number, offset, cells = record
        version = _whole(cells["finename_format"])
        if version.isdecimal() and int(version) > FORMAT:
            cause = f"this is format {version}, and finename reads up to {FORMAT}: upgrade finename"
            raise TableError(self.path, number, cause)
        question = self._question(number, cells)
        if twin := self._rows.get(question.index):
            cause = f"the index {question.index} is also that of row {twin.number}"
            raise TableError(self.path, number, cause)
        image, digest = cells["image"], None
        if len(image) > _LONGEST_REFERENCE:
            data = self._image(number, image)
            with self._blaming(number):  # Now, before any call is paid for.
                whole_photo(data)
            image, digest = "", hashlib.sha256(data).hexdigest()
        self._rows[question.index] = _Row(number, offset, question, digest, _whole(image))

    def _question(self, number: int, cells: Mapping[str, str]) -> QuizQuestion:
        for column in ("index", "question", "answer", "image"):
            if not cells[column]:
                raise TableError(self.path, number, f"the {column} is empty")
        options = {letter: cells[letter] for letter in self._letters if cells[letter]}
        if len(options) < 2:
            raise TableError(self.path, number, "there are fewer than two options")
        if (answer := cells["answer"].upper()) not in options:
            cause = f'the answer "{cells["answer"][:40]}" is not one of {", ".join(options)}'
            raise TableError(self.path, number, cause)
        aliases = tuple(filter(None, cells["aliases"].split(ALIAS_SEPARATOR)))
        index = _whole(cells["index"])
        return QuizQuestion(
            index, cells["question"], options, answer, cells["hint"], aliases, cells["file"]
        )

    def _image(self, number: int, cell: str) -> bytes:
        try:
            # pandas writes a list of one image with its brackets, and some encoders wrap lines.
            return base64.b64decode("".join(cell.strip("[]'\"").split()), validate=True)
        except ValueError as error:
            cause = "the image is not base64, or is cut short"
            if len(cell) == _SPREADSHEET_CELL_CHARACTERS:
                cause = "a spreadsheet has cut the image short, so use the file as it was before"
            elif cell.startswith("["):
                cause = "there are several images, and a question must have one"
            raise TableError(self.path, number, cause) from error

    def _row_with_image(self, row: _Row) -> _Row:
        source = row if row.image_digest else self._rows.get(row.image_row)
        if source is None or not source.image_digest:
            cause = f'the image "{row.image_row}" is not the index of a row that has a photo'
            raise TableError(self.path, row.number, cause)
        return source

    def _is_rotation(self, row: _Row) -> bool:
        """Whether a circular quiz repeats another question here. `run` makes its own rotations."""
        index = row.question.index
        if not index.isdecimal() or int(index) < _ROTATION_STEP:
            return False
        original = self._rows.get(str(int(index) % _ROTATION_STEP))
        return original is not None and self._essence(original) == self._essence(row)

    def _essence(self, row: _Row) -> object:
        image = self._row_with_image(row).image_digest
        return row.question.text, sorted(row.question.options.values()), image

    def _digest(self, questions: list[QuizQuestion]) -> str:
        """Stored replies hold this, so any change to it needs a new format of replies."""
        parts = []
        for each in sorted(questions, key=lambda question: question.index):
            image = self._row_with_image(self._rows[each.index]).image_digest
            parts.append([each.index, each.text, each.hint, each.options, each.answer, image])
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


class _Records:
    """Opens the file anew for each reading, so threads can share it."""

    def __init__(self, path: Path, required: Sequence[str], optional: Sequence[str]) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), _CELL_CHARACTERS))
        self._path = path
        self._columns = (*required, *optional)
        with self._opened() as file:
            self.header = _find_header(path, list(islice(file, _HEADER_LINES)), required, optional)

    def __iter__(self) -> Iterator[_Record]:
        with self._opened() as file:
            for _ in range(self.header.number):
                file.readline()
            yield from self._read(file, self.header.number + 1)

    def again(self, number: int, offset: int) -> _Record | None:
        with self._opened() as file:
            file.seek(offset)
            return next(self._read(file, number), None)

    @contextmanager
    def _opened(self) -> Iterator[TextIO]:
        try:
            with self._path.open("rb") as start:
                encoding = json.detect_encoding(start.read(4))
            with self._path.open(encoding=encoding) as file:
                yield file
        except UnicodeError as error:
            raise TableError(self._path, None, _NOT_TEXT) from error
        except OSError as error:
            cause = f"cannot read the file ({error.strerror})"
            raise TableError(self._path, None, cause) from error

    def _read(self, file: TextIO, first_line: int) -> Iterator[_Record]:
        # By `readline`, since a file that is iterated over cannot tell its offset. Files that were
        # joined end to end have byte-order marks in the middle, and repeat their header.
        lines = (line.removeprefix("\ufeff") for line in iter(file.readline, ""))
        reader = csv.reader(lines, delimiter=self.header.delimiter, skipinitialspace=True)
        while True:
            number, offset = first_line + reader.line_num, file.tell()
            try:
                cells = [cell.strip() for cell in next(reader)]
            except StopIteration:
                return
            except csv.Error as error:
                raise TableError(self._path, number, "a quotation mark is not closed") from error
            if any(cells[len(self.header.headings) :]):
                raise TableError(self._path, number, "there are more cells than headings")
            if any(cells) and cells != self.header.headings:
                found = {n: cells[at] for n, at in self.header.positions.items() if at < len(cells)}
                yield _Record(number, offset, dict.fromkeys(self._columns, "") | found)


def _find_header(
    path: Path, lines: Sequence[str], required: Sequence[str], optional: Sequence[str]
) -> Header:
    if header := find_header(path, lines, required, optional, {}):
        return header
    nearest = find_header(path, lines, (), required, {})
    missing = [name for name in required if not nearest or name not in nearest.positions]
    raise TableError(path, None, f"found no column for {', '.join(missing)}")


def _whole(cell: str) -> str:
    """pandas writes the whole numbers of a column that has a gap as 1.0."""
    return re.sub(r"^(\d+)\.0+$", r"\1", cell)
