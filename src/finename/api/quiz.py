"""The quiz's three commands as functions."""

from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any, Literal, get_args

from finename.api.arguments import Truth, label_file, path_of, plain_settings, refuse
from finename.errors import FinenameError
from finename.failures import check_writable, plain_errors
from finename.labelling.keywords import PathLike
from finename.labelling.results import Rows
from finename.labelling.settings import Settings
from finename.models import defaults
from finename.progress import Progress
from finename.quiz.building import PAPER_MINER, QUESTION, Building, Built
from finename.quiz.formats.tsv_reader import QuizFile
from finename.quiz.questions import Mode
from finename.quiz.running import Running, Tally, default_output
from finename.quiz.sources import read_source


def build_quiz(
    source: PathLike,
    output: PathLike,
    *,
    truth: Truth | None = None,
    split: str | None = None,
    per_class: int | None = None,
    negatives: Literal["hard", "random"] = "hard",
    encoder: str | None = None,
    preset: Literal["paper"] | None = None,
    question: str | None = None,
    seed: int = 0,
    photos: str | None = None,
    device: str = "auto",
    progress: Progress | None = None,
) -> Built:
    """Write a quiz with five options a photo, from a labelled folder or a reviewed run."""
    folder, quiz = path_of("source", source), path_of("output", output)
    plain_settings({"encoder": encoder})
    _check_choice("negatives", negatives, ("hard", "random"))
    _check_choice("preset", preset, ("paper", None))
    _check_count("per_class", 1 if per_class is None else per_class, least=1)
    _check_count("seed", seed, least=0)
    if encoder and negatives == "random":
        raise FinenameError("--encoder mines hard negatives, and random ones need none.")
    if preset:
        split, encoder = split or "test", encoder or PAPER_MINER
    miner = str(encoder or defaults.ENCODER) if negatives == "hard" else None
    progress = progress or Progress()
    with plain_errors(quiz):
        check_writable(quiz, "--output")
        with label_file("truth", truth, None) as table:
            labelled = read_source(folder, table, split, photos)
        for note in labelled.notes:
            progress.note(note)
        job = Building(labelled, miner, progress, per_class, question or QUESTION, seed, device)
        return job.write(quiz)


def run_quiz(
    quiz: PathLike,
    output: PathLike | None = None,
    *,
    lmm: str | None = None,
    lmm_url: str | None = None,
    encoder: str | None = None,
    mode: Mode = "plain",
    max_calls: int | None = None,
    max_tokens: int = 512,
    concurrency: int = 4,
    device: str = "auto",
    progress: Progress | None = None,
) -> Tally:
    """Put a quiz to an LMM or an encoder, and keep every reply. A second call resumes."""
    if bool(lmm) == bool(encoder):
        raise FinenameError("Say who answers, with either --lmm or --encoder.")
    asked = {"lmm": lmm, "lmm_url": lmm_url, "encoder": encoder, "max_calls": max_calls}
    asked = plain_settings(asked)
    _check_choice("mode", mode, get_args(Mode))
    _check_count("max_tokens", max_tokens, least=1)
    settings, path = Settings().overridden(asked), path_of("quiz", quiz)
    file = QuizFile(path)
    replies = path_of("output", output or default_output(path, settings.lmm or settings.encoder))
    job = Running(file, replies, mode, progress or Progress(), device)
    with plain_errors(replies):
        if lmm:
            return job.ask_lmm(settings, max_tokens, concurrency)
        return job.ask_encoder(settings.encoder, max_calls)


def score_quiz(
    files: PathLike | Iterable[PathLike],
    out: PathLike = "finename-scores",
    *,
    models: PathLike | None = None,
    progress: Progress | None = None,
) -> Rows[Any]:
    """Score files of replies, write their page, and give the rows of `quiz-scores.csv`."""
    from finename.quiz.scoring import score_files, score_table

    listed = [files] if isinstance(files, str) or not isinstance(files, Iterable) else files
    paths, folder = [path_of("files", each) for each in listed], path_of("out", out)
    table = None if models is None else path_of("models", models)
    with plain_errors(folder):
        check_writable(folder, "--out")
        header, rows = score_table(score_files(paths, table, folder, progress or Progress()))
    return Rows(SimpleNamespace(**dict(zip(header, row, strict=True))) for row in rows)


def _check_choice(name: str, value: object, choices: tuple[object, ...]) -> None:
    if value not in choices:
        raise FinenameError(f"`{name}` is {' or '.join(map(repr, choices))}, not {value!r}.")


def _check_count(name: str, value: object, *, least: int) -> None:
    if not isinstance(value, int):
        refuse(name, "a whole number", value)
    if value < least:
        raise FinenameError(f"`{name}` must be at least {least}, not {value}.")
