"""Writes a quiz in the TSV format of VLMEvalKit, with a few columns of our own that it ignores."""

import base64
import csv
from collections.abc import Iterable
from pathlib import Path

from finename.errors import FinenameError
from finename.quiz.questions import LETTERS, QuizQuestion
from finename.tables.atomic import replacing

FORMAT = 1
ALIAS_SEPARATOR = "|"
_LONGEST_HEADER = 4096
_HEADER = (
    *("index", "question", *LETTERS, "answer", "category", "aliases", "file"),
    *("miner", "miner_revision", "seed", "finename_format", "image"),
)


def check_output(path: Path) -> None:
    """A table of labels, or a quiz from elsewhere, must not be lost to a slip."""
    if path.suffix.lower() != ".tsv" or path.is_dir():
        raise FinenameError(f"--output must name a .tsv file, and {path} is not one.")
    if path.is_file():
        with path.open("rb") as file:
            header = file.readline(_LONGEST_HEADER)
        if header and b"finename_format" not in header:
            raise FinenameError(
                f"{path} is not a quiz that finename wrote: choose another --output."
            )


def write_quiz(
    path: Path,
    questions: Iterable[tuple[QuizQuestion, bytes]],
    miner: str,
    miner_revision: str,
    seed: int,
) -> None:
    """Stream each question and its JPEG to `path`, which is replaced only once it is complete."""
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", quoting=csv.QUOTE_ALL, lineterminator="\n")
        writer.writerow(_HEADER)
        writer.writerows(
            (
                *(question.index, question.text, *question.options.values(), question.answer),
                *(question.label, ALIAS_SEPARATOR.join(question.aliases), question.file),
                *(miner, miner_revision, seed, FORMAT, base64.b64encode(jpeg).decode()),
            )
            for question, jpeg in questions
        )
