from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from finename.cli.options import Boxes, BoxThreshold, Detector, Device, Encoder, Subjects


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
    names: Annotated[
        Path | None, Option(metavar="FILE", help="A checklist with the classes' scientific names.")
    ] = None,
    closer_look: Annotated[
        bool | None,
        Option(
            "--closer-look/--no-closer-look",
            help="Also embed each subject and its parts.  [default: if the subjects are small]",
        ),
    ] = None,
    subjects: Subjects = None,
    boxes: Boxes = None,
    box_threshold: BoxThreshold = None,
    detector: Detector = None,
    encoder: Encoder = None,
    exact: Annotated[
        bool | None, Option("--exact/--no-exact", help="Use no approximation made for speed.")
    ] = None,
    device: Device = "auto",
) -> None:
    """Learn classes from a few labelled photos of each, and label the other photos.

    The names may be codes. The result is a run like any other.
    """
    from finename import api
    from finename.cli import report
    from finename.cli.terminal import TerminalProgress

    result = api.learn(
        photos,
        truth,
        out,
        split=split,
        names=names,
        closer_look=closer_look,
        subjects=subjects,
        boxes=boxes,
        box_threshold=box_threshold,
        detector=detector,
        encoder=encoder,
        exact=exact,
        device=device,
        progress=TerminalProgress(),
    )
    report.show_result(result)
