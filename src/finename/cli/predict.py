from pathlib import Path
from typing import Annotated, Unpack

from typer import Argument, Option

from finename.cli.options import (
    Device,
    Ray,
    flag_of,
    with_flags,
)
from finename.labelling.keywords import PredictKeywords


@with_flags
def predict(
    run: Annotated[Path, Argument(metavar="RUN", help="A run folder, or its classifier file.")],
    photos: Annotated[
        list[str], Argument(metavar="PHOTOS", help="A folder, a URL such as s3://..., or files.")
    ],
    output: Annotated[Path, Option(metavar="FILE.csv", help="Where to write the labels.")],
    exact: Annotated[bool, Option("--exact", help="Use no approximation made for speed.")] = False,
    encoder: Annotated[
        str | None, Option(metavar="FOLDER", help="Where the run's own encoder is, if it moved.")
    ] = None,
    prior: Annotated[bool, flag_of("prior")] = True,
    *,
    subjects_output: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Where to write a row for each subject.")
    ] = None,
    device: Device = "auto",
    ray: Ray = None,
    **asked: Unpack[PredictKeywords],
) -> None:
    """Label new photos with the classes of a run."""
    from finename import api
    from finename.cli import report
    from finename.cli.terminal import TerminalProgress

    labels = api.predict(
        run,
        photos[0] if len(photos) == 1 else photos,
        output,
        encoder=encoder,
        exact=exact,
        prior=prior,
        subjects_output=subjects_output,
        device=device,
        ray=ray,
        progress=TerminalProgress(),
        **asked,
    )
    report.show_statuses(labels)
    report.say(f"Every label is in {output}.")
