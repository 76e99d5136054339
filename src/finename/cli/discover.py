from pathlib import Path
from typing import Annotated, Unpack

from typer import Option

from finename.cli.options import (
    Concurrency,
    Device,
    Photos,
    Ray,
    with_flags,
)
from finename.labelling.keywords import DiscoverKeywords
from finename.paths import typed_path


@with_flags
def discover(
    photos: Photos,
    out: Annotated[Path, Option(metavar="RUN", help="The run folder.")] = Path("finename-run"),
    *,
    refit: Annotated[
        bool, Option("--refit", help="Start afresh, without the run's classes and settings.")
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only print the calls, time and downloads ahead.")
    ] = False,
    device: Device = "auto",
    ray: Ray = None,
    concurrency: Concurrency = 4,
    **asked: Unpack[DiscoverKeywords],
) -> None:
    """Find, name and label the classes in a folder of photos.

    Run it again to resume, or to take in new photos. The run keeps its settings and class ids.
    """
    from finename.cli import report
    from finename.cli.terminal import TerminalProgress
    from finename.embedding.placement import Placement
    from finename.failures import plain_errors
    from finename.labelling import discovering
    from finename.labelling.request import Request
    from finename.photos.folder import open_folder

    with plain_errors(out):
        folder, run, placement = open_folder(photos), typed_path(out), Placement(device, ray)
        request = Request(folder, run, asked, TerminalProgress(), placement, refit, concurrency)
        if dry_run:
            from finename.labelling.planning import plan

            report.show_plan(plan(request))
            return
        result = discovering.discover(request)
    report.show_result(result)
