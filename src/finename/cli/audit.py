from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from finename.cli.options import AsTyped, Device, Reviewer
from finename.errors import FinenameError
from finename.paths import typed_path

_PRINTED_WORRIES = 7


def audit(
    run: Annotated[
        Path,
        Argument(metavar="RUN", help="A run, a table of labels or predictions, or class folders."),
    ],
    truth: Annotated[
        Path | None,
        Option(metavar="FILE.csv", help="The true labels: a table, or a dataset's folder."),
    ] = None,
    split: Annotated[
        str | None, Option(metavar="NAME", help="Score only this split of the truth.")
    ] = None,
    photos: Annotated[
        str | None,
        Option(metavar="FOLDER", help="The photos of a table, or of a run if they moved."),
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Default: the run, or ./finename-audit for a table."),
    ] = None,
    draw: Annotated[
        int | None,
        Option(metavar="N", help="Only write a sheet of N random photos, for a spot check."),
    ] = None,
    frames: Annotated[
        bool, Option("--frames", help="Draw whole frames, though the run has boxes.")
    ] = False,
    answers: Annotated[
        Path | None, Option(metavar="FILE.csv", help="First store the answers on that sheet.")
    ] = None,
    protocol: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Add a slow check: shortcuts, corruptions or attacks."),
    ] = None,
    other_photos: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Also score the run on labelled photos from elsewhere."),
    ] = None,
    other_truth: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Their labels. Default: the folder's layout.")
    ] = None,
    sample: Annotated[
        int | None, Option(metavar="N", help="How many photos each of those checks takes.")
    ] = None,
    traits: Annotated[
        str | None,
        Option(metavar="FILE", help="Also slice by the traits in this table, or by `built-in`."),
    ] = None,
    as_typed: AsTyped = False,
    reviewer: Reviewer = None,
    device: Device = "auto",
) -> None:
    """Show how many labels are wrong, and which: a run's, any model's, or a labelled set's."""
    from finename.audit.protocols.running import Asked
    from finename.cli.report import say
    from finename.cli.terminal import TerminalProgress

    run, protocols = typed_path(run), Asked.read(protocol or (), sample, other_photos, other_truth)
    if frames and draw is None:
        raise FinenameError("--frames says what a spot check is drawn from, so it needs --draw.")
    if draw is not None:
        if answers or truth or split or out or protocols or traits:
            raise FinenameError("--draw only writes a sheet: give the other options separately.")
        _draw(run, draw, photos, device, of_frames=frames)
        return
    if answers:
        _store_answers(run, typed_path(answers), reviewer, photos, device, as_typed=as_typed)

    from finename.audit import auditing
    from finename.audit.report import FIGURES, PAGE

    request = auditing.Request(
        source=run,
        truth=truth and typed_path(truth),
        split=split,
        photos=photos,
        out=out and typed_path(out),
        device=device,
        protocols=protocols,
        traits=traits,
    )
    report = auditing.audit(request, TerminalProgress())
    for note in report.notes:
        say(note)
    for _, worry in report.worries[:_PRINTED_WORRIES]:
        say(worry.text if worry.is_headline else f"- {worry.text}")
    for line in (line for section in report.sections for line in section.printed):
        say(line)
    say(f"Open {report.folder / PAGE} for all of it. The figures are in {report.folder / FIGURES}.")


def _draw(run: Path, size: int, photos: str | None, device: str, *, of_frames: bool) -> None:
    from finename.audit.spot_sheet import write_sheet
    from finename.cli.report import say
    from finename.cli.terminal import TerminalProgress
    from finename.failures import plain_errors
    from finename.labelling.opened import open_run

    with (
        plain_errors(run),
        open_run(run, TerminalProgress(), photos=photos, device=device) as opened,
    ):
        table = write_sheet(opened, size, of_frames=of_frames)
    say(f"Look at the photos in {table.with_suffix('.html')}, and fill in {table}.")
    say(f"Then run this command with --answers {table} in place of --draw.")


def _store_answers(
    run: Path, table: Path, reviewer: str | None, photos: str | None, device: str, *, as_typed: bool
) -> None:
    from finename.audit.findings import listed
    from finename.audit.spot_sheet import read_sheet
    from finename.cli.report import say
    from finename.cli.terminal import TerminalProgress
    from finename.failures import plain_errors
    from finename.labelling.opened import open_run
    from finename.plurals import counted

    with (
        plain_errors(run),
        open_run(run, TerminalProgress(), photos=photos, device=device) as opened,
    ):
        check, new = read_sheet(opened, table, reviewer, as_typed=as_typed)
    say(
        f"{len(check.answers):,} of the spot check's {counted(check.size, 'photo')} have an answer."
    )
    if check.is_closed:
        say("It was finished before the last corrections, so no answer changes its figures now.")
    if new:
        say(f"The run had no class called {listed(new, 20)}. If that is a typo, fix it and repeat.")
