"""Two small LMMs and two encoders take quizzes on flowers and pets. An hour of one core.

The quizzes, replies and page stay in the cache folder, so a stopped run carries on.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from torch import Tensor
from transformers import Idefics3Model

from benchmarks import table
from benchmarks.photo_sets import DATA
from finename.cli.terminal import TerminalProgress
from finename.datasets.reading import read_labelled
from finename.labelling.settings import Settings
from finename.models import defaults
from finename.models.cache import cache_folder
from finename.quiz.building import Building
from finename.quiz.comparison import Comparison
from finename.quiz.formats.tsv_reader import QuizFile
from finename.quiz.marking import OUTCOMES
from finename.quiz.questions import Mode
from finename.quiz.running import Running, default_output
from finename.quiz.scoring import score_files
from finename.quiz.wording import with_interval

_FOLDER = cache_folder() / "quiz-benchmark"
_PER_CLASS = {"flowers": 1, "pets": 3}
_ENCODERS = ("google/siglip-base-patch16-224", defaults.ENCODER)
_LMMS = ("HuggingFaceTB/SmolVLM-256M-Instruct", "HuggingFaceTB/SmolVLM-500M-Instruct")
# Room for "The correct answer is E. American Pit Bull Terrier.", and not for the reasons.
_MAX_TOKENS = 16


def main() -> None:
    quizzes = {name: (_quiz(name, "hard"), _quiz(name, "random")) for name in _PER_CLASS}
    for encoder in _ENCODERS:
        for quiz in (quiz for pair in quizzes.values() for quiz in pair):
            _running(quiz, encoder, "plain").ask_encoder(encoder)
    for lmm in _LMMS:
        for hard, random in quizzes.values():
            with _each_photo_encoded_once():
                _ask(hard, lmm, "plain")
                _ask(random, lmm, "plain")
            _ask(hard, lmm, "blind")
    replies = sorted(_FOLDER.glob("*.replies"))
    _show(score_files(replies, None, _FOLDER, TerminalProgress()))


def _show(comparison: Comparison) -> None:
    table.header("Lenient accuracy, %", *(each.quiz.name for each in comparison.results))
    sheets = [{sheet.title: sheet for sheet in each.sheets} for each in comparison.results]
    for title in sorted(sheets[0]):
        cells = (with_interval(each[title].lenient) if title in each else "" for each in sheets)
        table.row(title, *cells)
    table.header("Replies to all quizzes", "Asked", "Exact", *OUTCOMES)
    for title in sorted(sheets[0]):
        own = [each[title] for each in sheets if title in each]
        exact = sum(mark.is_exact for sheet in own for mark in sheet.marks)
        counts = (sum(sheet.count(outcome) for sheet in own) for outcome in OUTCOMES)
        table.row(title, sum(sheet.asked for sheet in own), exact, *counts)


def _quiz(name: str, negatives: str) -> Path:
    path = _FOLDER / f"{name}-{negatives}.tsv"
    labelled = read_labelled(DATA / name, DATA / name / "labels.csv", "test")
    miner = defaults.ENCODER if negatives == "hard" else None
    Building(labelled, miner, TerminalProgress(), _PER_CLASS[name]).write(path)
    return path


def _running(quiz: Path, model: str, mode: Mode) -> Running:
    return Running(QuizFile(quiz), default_output(quiz, model), mode, TerminalProgress())


def _ask(quiz: Path, lmm: str, mode: Mode) -> None:
    _running(quiz, lmm, mode).ask_lmm(Settings(lmm=lmm), _MAX_TOKENS, concurrency=1)


@contextmanager
def _each_photo_encoded_once() -> Iterator[None]:
    """The two quizzes of a set share their photos, and the vision tower is most of a call."""
    encode = Idefics3Model.get_image_features
    seen: dict[bytes, object] = {}

    def remembering(model: object, pixel_values: Tensor, *rest: object, **named: object) -> object:
        key = hashlib.sha256(pixel_values.cpu().numpy().tobytes()).digest()
        if key not in seen:
            seen[key] = encode(model, pixel_values, *rest, **named)
        return seen[key]

    with patch.object(Idefics3Model, "get_image_features", remembering):
        yield
