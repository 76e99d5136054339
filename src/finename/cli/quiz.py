from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from finename.cli.options import Concurrency, Device, LmmUrl, MovedPhotos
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
    from finename.api.quiz import build_quiz
    from finename.cli import quiz_report
    from finename.cli.terminal import TerminalProgress

    built = build_quiz(
        source,
        output,
        truth=truth,
        split=split,
        per_class=per_class,
        negatives=negatives,
        encoder=encoder,
        preset=preset,
        question=question,
        seed=seed,
        photos=photos,
        device=device,
        progress=TerminalProgress(),
    )
    quiz_report.show_built(built, output)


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
    from finename.api.quiz import run_quiz
    from finename.cli import quiz_report
    from finename.cli.terminal import TerminalProgress

    tally = run_quiz(
        quiz,
        output,
        lmm=lmm,
        lmm_url=lmm_url,
        encoder=encoder,
        mode=mode,
        max_calls=max_calls,
        max_tokens=max_tokens,
        concurrency=concurrency,
        device=device,
        progress=TerminalProgress(),
    )
    quiz_report.show_tally(tally)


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
