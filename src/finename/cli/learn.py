from functools import partial
from pathlib import Path
from typing import Annotated, Unpack

from typer import Argument, Option

from finename.cli.options import (
    Device,
    with_flags,
)
from finename.labelling.keywords import LearnKeywords


@partial(with_flags, names="A checklist with the classes' scientific names.")
def learn(
    photos: Annotated[Path, Argument(metavar="PHOTOS", help="The photos, labelled or not.")],
    truth: Annotated[
        Path | None,
        Option(metavar="FILE.csv", help="The `file` and `label` of some. Default: class folders."),
    ] = None,
    out: Annotated[Path, Option(metavar="RUN", help="The run folder.")] = Path("finename-run"),
    split: Annotated[
        str | None, Option(metavar="NAME", help="Learn from the labels of this split alone.")
    ] = None,
    *,
    device: Device = "auto",
    **asked: Unpack[LearnKeywords],
) -> None:
    """Learn classes from a few labelled photos of each, and label the other photos.

    The names may be codes. The result is a run like any other.
    """
    from finename import api
    from finename.cli import report
    from finename.cli.terminal import TerminalProgress

    progress = TerminalProgress()
    result = api.learn(photos, truth, out, split=split, device=device, progress=progress, **asked)
    report.show_result(result)
