from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from finename.cli.options import Concurrency, Device, LmmUrl, MovedPhotos
from finename.errors import FinenameError
from finename.paths import typed_path

app = Typer(
    help="Measure how well models tell the classes of labelled photos apart.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@app.command()
def build(
    source: Annotated[
        Path, Argument(metavar="PHOTOS", help="Class folders, a known dataset, or a reviewed run.")
    ],
    output: Annotated[Path, Option(metavar="FILE.tsv", help="Where to write the quiz.")],
    truth: Annotated[
        Path | None, Option(metavar="FILE.csv", help="The `file` and `label` of each photo.")
    ] = None,
    split: Annotated[str | None, Option(metavar="NAME", help="Take only this split.")] = None,
    per_class: Annotated[
        int | None, Option(metavar="N", min=1, help="Sample at most N photos of each class.")
    ] = None,
    negatives: Annotated[
        Literal["hard", "random"], Option(help="The wrong options. random is the control.")
    ] = "hard",
    encoder: Annotated[
        str | None,
        Option(metavar="MODEL", help="The CLIP-style miner of hard options.  [default: SigLIP 2]"),
    ] = None,
    preset: Annotated[
        Literal["paper"] | None, Option(help="The test split, mined by OpenCLIP ViT-L/14.")
    ] = None,
    question: Annotated[
        str | None, Option(metavar="TEXT", help='What to ask, as "Which breed is this?"')
    ] = None,
    seed: Annotated[int, Option(metavar="N", min=0, help="For the sample and the order.")] = 0,
    photos: MovedPhotos = None,
    device: Device = "auto",
) -> None:
    """Write a quiz with five options a photo, as a VLMEvalKit TSV."""
    from finename.cli import quiz_report
    from finename.cli.terminal import TerminalProgress
    from finename.failures import check_writable, plain_errors
    from finename.models import defaults
    from finename.quiz.building import PAPER_MINER, QUESTION, Building
    from finename.quiz.sources import read_source

    if encoder and negatives == "random":
        raise FinenameError("--encoder mines hard negatives, and random ones need none.")
    if preset:
        split, encoder = split or "test", encoder or PAPER_MINER
    miner = (encoder or defaults.ENCODER) if negatives == "hard" else None
    progress = TerminalProgress()
    with plain_errors(output):
        check_writable(typed_path(output), "--output")
        labelled = read_source(typed_path(source), truth and typed_path(truth), split, photos)
        for note in labelled.notes:
            progress.note(note)
        job = Building(labelled, miner, progress, per_class, question or QUESTION, seed, device)
        built = job.write(typed_path(output))
    quiz_report.show_built(built, miner, output)


@app.command()
def run(
    quiz: Annotated[Path, Argument(metavar="QUIZ.tsv", help="A quiz, from here or elsewhere.")],
    lmm: Annotated[
        str | None, Option(metavar="MODEL", help="Ask this LMM: at --lmm-url, or else run it here.")
    ] = None,
    lmm_url: LmmUrl = None,
    encoder: Annotated[
        str | None, Option(metavar="MODEL", help="Let a CLIP-style encoder answer instead.")
    ] = None,
    mode: Annotated[
        Literal["plain", "circular", "blind", "open"],
        Option(help="circular rotates the options, blind hides the photo, open hides the options."),
    ] = "plain",
    output: Annotated[
        Path | None,
        Option(metavar="FILE", help="Where to keep the replies.  [default: QUIZ.MODEL.replies]"),
    ] = None,
    max_calls: Annotated[
        int | None,
        Option(
            metavar="N", help="The most new calls. 0 only counts them.  [default: 1000 for an LMM]"
        ),
    ] = None,
    max_tokens: Annotated[int, Option(metavar="N", min=1, help="The longest reply.")] = 512,
    concurrency: Concurrency = 4,
    device: Device = "auto",
) -> None:
    """Put a quiz to one model, and keep every reply.

    Run it again to resume, or to add another mode. No reply is paid for twice.
    """
    from finename.cli import quiz_report
    from finename.cli.terminal import TerminalProgress
    from finename.failures import plain_errors
    from finename.labelling.settings import Settings
    from finename.quiz.formats.tsv_reader import QuizFile
    from finename.quiz.running import Running, default_output

    if bool(lmm) == bool(encoder):
        raise FinenameError("Say who answers, with either --lmm or --encoder.")
    asked = {"lmm": lmm, "lmm_url": lmm_url, "encoder": encoder, "max_calls": max_calls}
    settings = Settings().overridden(asked)
    file = QuizFile(typed_path(quiz))
    output = typed_path(output or default_output(quiz, settings.lmm or settings.encoder))
    job = Running(file, output, mode, TerminalProgress(), device)
    with plain_errors(output):
        if lmm:
            tally = job.ask_lmm(settings, max_tokens, concurrency)
        else:
            tally = job.ask_encoder(settings.encoder, max_calls)
    quiz_report.show_tally(tally, output)


@app.command()
def score(
    files: Annotated[
        list[Path],
        Argument(
            metavar="FILE...", help="Files of replies, and their quizzes if those have moved."
        ),
    ],
    models: Annotated[
        Path | None,
        Option(metavar="FILE.csv", help="Each `model`, its `encoder` and its general scores."),
    ] = None,
    out: Annotated[Path, Option(metavar="FOLDER", help="Gets the page and the tables.")] = Path(
        "finename-scores"
    ),
) -> None:
    """Score stored replies, and compare the models that gave them. No model is asked."""
    from finename.cli import quiz_report
    from finename.cli.terminal import TerminalProgress
    from finename.failures import check_writable, plain_errors
    from finename.quiz.scoring import PAGE, score_files

    with plain_errors(out):
        check_writable(typed_path(out), "--out")
        comparison = score_files(
            [typed_path(file) for file in files],
            models and typed_path(models),
            typed_path(out),
            TerminalProgress(),
        )
    quiz_report.show_comparison(comparison, out / PAGE)
