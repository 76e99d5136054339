from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from finename.cli.options import Concurrency, Device, Encoder, Lmm, LmmUrl, Replies

if TYPE_CHECKING:
    from finename.experiment.results import Results


def experiment(
    dataset: Annotated[
        Path, Argument(metavar="DATASET", help="Labelled photos, with a train and a test split.")
    ],
    truth: Annotated[
        Path | None, Option(metavar="FILE", help="A table of file, label and split.")
    ] = None,
    out: Annotated[Path, Option(metavar="FOLDER", help="For the results and the replies.")] = Path(
        "finename-experiment"
    ),
    lmm: Lmm = None,
    lmm_url: LmmUrl = None,
    replies: Replies = None,
    per_class: Annotated[int, Option(metavar="N", help="Training photos to draw a class.")] = 3,
    seed: Annotated[int, Option(metavar="N", help="For the draw, the crops and k-means.")] = 0,
    views: Annotated[int, Option(metavar="N", help="FiNDR's random crops of each photo.")] = 10,
    max_calls: Annotated[
        int, Option(metavar="N", help="Refuse an experiment that may need more LMM calls.")
    ] = 5000,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only print the photos and calls ahead.")
    ] = False,
    exact: Annotated[bool, Option("--exact", help="Use no approximation made for speed.")] = False,
    encoder: Encoder = None,
    device: Device = "auto",
    concurrency: Concurrency = 4,
) -> None:
    """Run FiNDR's experiment on a labelled dataset.

    Each method discovers classes from a few training photos, unlabelled, and is scored on the test
    split. Run it again to resume.
    """
    from finename.cli.terminal import TerminalProgress
    from finename.datasets.reading import read_labelled
    from finename.experiment.running import Experiment
    from finename.failures import check_writable, plain_errors
    from finename.paths import typed_path

    out = typed_path(out)
    asked = {"lmm": lmm, "lmm_url": lmm_url, "replies": replies, "encoder": encoder}
    with plain_errors(out):
        job = Experiment(
            read_labelled(typed_path(dataset), truth and typed_path(truth)),
            out,
            {**asked, "seed": seed, "views": views, "exact": exact},
            TerminalProgress(),
            per_class,
            max_calls,
            device,
            concurrency,
        )
        if dry_run:
            job.plan()
            return
        check_writable(out, "--out")
        results = job.run()
    _show(results, out)


def _show(results: "Results", out: Path) -> None:
    from rich import box
    from rich.table import Column, Table

    from finename.cli.report import say
    from finename.cli.terminal import console
    from finename.experiment.results import RECORD, TABLE
    from finename.plurals import counted
    from finename.quiz.wording import interval, points

    headings = ("Classes", "cACC %", "sACC %", "sACC, aliases %")
    table = Table(
        "Method",
        *(Column(heading, justify="right") for heading in headings),
        box=box.SIMPLE_HEAD,
        caption=f"{counted(len(results.test), 'test photo')}, with 95% intervals",
    )
    for score in results.scores:
        figures = (score.cacc, score.sacc, score.sacc_aliases)
        cells = (f"{points(each)}\n{interval(each)}" if each else "" for each in figures)
        title = score.attempt.title.replace(", ", ",\n")  # As tall as a figure with its interval.
        table.add_row(title, f"{score.class_count:,}", *cells)
    console().print(table)
    if failed := sum(score.attempt.failed_calls for score in results.scores):
        say(f"{counted(failed, 'call')} failed, so run the command again before you cite these.")
    say(f"The figures are in {out / TABLE}, and in {RECORD} beside it.")
