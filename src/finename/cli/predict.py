from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from finename.cli.options import (
    Boxes,
    BoxThreshold,
    Bursts,
    Context,
    Detector,
    Device,
    Photos,
    Ray,
    Subjects,
)


def predict(
    run: Annotated[Path, Argument(metavar="RUN", help="A run folder, or its classifier file.")],
    photos: Photos,
    output: Annotated[Path, Option(metavar="FILE.csv", help="Where to write the labels.")],
    exact: Annotated[bool, Option("--exact", help="Use no approximation made for speed.")] = False,
    encoder: Annotated[
        str | None, Option(metavar="FOLDER", help="Where the run's own encoder is, if it moved.")
    ] = None,
    context: Context = None,
    prior: Annotated[
        bool, Option("--prior/--no-prior", help="Let place, date and tables sway labels.")
    ] = True,
    bursts: Bursts = None,
    subjects: Subjects = None,
    boxes: Boxes = None,
    box_threshold: BoxThreshold = None,
    detector: Detector = None,
    subjects_output: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Where to write a row for each subject.")
    ] = None,
    device: Device = "auto",
    ray: Ray = None,
) -> None:
    """Label new photos with the classes of a run."""
    from finename import api
    from finename.cli import report
    from finename.cli.terminal import TerminalProgress

    labels = api.predict(
        run,
        photos,
        output,
        encoder=encoder,
        exact=exact,
        context=context,
        prior=prior,
        bursts=bursts,
        subjects=subjects,
        boxes=boxes,
        box_threshold=box_threshold,
        detector=detector,
        subjects_output=subjects_output,
        device=device,
        ray=ray,
        progress=TerminalProgress(),
    )
    report.show_statuses(labels)
    report.say(f"Every label is in {output}.")
