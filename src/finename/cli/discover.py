from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from finename.cli.options import (
    Boxes,
    BoxThreshold,
    Bursts,
    Concurrency,
    Context,
    Detector,
    Device,
    Encoder,
    Lmm,
    LmmUrl,
    Photos,
    Ray,
    Replies,
    Subjects,
)
from finename.paths import typed_path


def discover(
    photos: Photos,
    out: Annotated[Path, Option(metavar="RUN", help="The run folder.")] = Path("finename-run"),
    lmm: Lmm = None,
    lmm_url: LmmUrl = None,
    replies: Replies = None,
    names: Annotated[
        Path | None, Option(metavar="FILE", help="Take names from your own checklist.")
    ] = None,
    about: Annotated[
        str | None, Option(metavar="TEXT", help='What the photos are of, as "weeds in Denmark".')
    ] = None,
    region: Annotated[
        str | None, Option(metavar="PLACE", help="The country or continent of the photos.")
    ] = None,
    from_run: Annotated[
        Path | None,
        Option("--from", metavar="RUN", help="Start from an earlier run's classes and answers."),
    ] = None,
    subjects: Subjects = None,
    boxes: Boxes = None,
    box_threshold: BoxThreshold = None,
    detector: Detector = None,
    event_gap: Annotated[
        float | None,
        Option(metavar="MINUTES", help="The gap that parts two detections.  [default: 30]"),
    ] = None,
    context: Context = None,
    ranges: Annotated[
        Path | None, Option(metavar="FILE", help="A checklist by region and season.")
    ] = None,
    prior: Annotated[
        bool | None, Option("--prior/--no-prior", help="Let place, date and tables sway labels.")
    ] = None,
    bursts: Bursts = None,
    method: Annotated[
        Literal["default", "findr"] | None, Option(help="findr is the published baseline.")
    ] = None,
    max_calls: Annotated[
        int | None, Option(metavar="N", help="The most LMM calls.  [default: 1000]")
    ] = None,
    refit: Annotated[
        bool, Option("--refit", help="Start afresh, without the run's classes and settings.")
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only print the calls, time and downloads ahead.")
    ] = False,
    exact: Annotated[
        bool | None, Option("--exact/--no-exact", help="Use no approximation made for speed.")
    ] = None,
    encoder: Encoder = None,
    device: Device = "auto",
    ray: Ray = None,
    concurrency: Concurrency = 4,
    seed: Annotated[int | None, Option(metavar="N", help="For samples and views.")] = None,
    prompt: Annotated[
        Literal["bare", "category", "expert"] | None,
        Option(help="How much of the profile the LMM is given.  [default: expert]"),
    ] = None,
    temperature: Annotated[
        float | None, Option(metavar="T", help="The endpoint's temperature.  [default: 0]")
    ] = None,
    rule: Annotated[
        Literal["votes", "mean"] | None,
        Option(help="FiNDR: how names are refined.  [default: votes]"),
    ] = None,
    keep: Annotated[
        int | None, Option(metavar="N", help="FiNDR: names to keep.  [default: as votes would]")
    ] = None,
    text_weight: Annotated[
        float | None,
        Option(metavar="W", help="FiNDR: the text's part in coupling.  [default: 0.7]"),
    ] = None,
    views: Annotated[
        int | None, Option(metavar="N", help="FiNDR: augmented views a photo.  [default: 10]")
    ] = None,
) -> None:
    """Find, name and label the classes in a folder of photos.

    Run it again to resume, or to take in new photos. The run keeps its settings and class ids.
    """
    arguments = locals()

    from finename.cli import report
    from finename.cli.terminal import TerminalProgress
    from finename.failures import plain_errors
    from finename.labelling.discovering import Discovery
    from finename.labelling.settings import settings_among
    from finename.photos.folder import open_folder

    with plain_errors(out):
        asked, progress = settings_among(arguments), TerminalProgress()
        run = typed_path(out)
        job = Discovery(open_folder(photos), run, asked, progress, refit, device, concurrency, ray)
        if dry_run:
            from finename.labelling.planning import plan

            report.show_plan(plan(job))
            return
        result = job.run()
    report.show_result(result)
