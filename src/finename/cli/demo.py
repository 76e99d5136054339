import shutil
from pathlib import Path
from typing import Annotated

from typer import Option

from finename.cli.options import Device


def demo(
    out: Annotated[Path, Option(metavar="FOLDER", help="Gets the photos and their run.")] = Path(
        "finename-demo"
    ),
    device: Device = "auto",
) -> None:
    """Run discover on the sample photos of scikit-image and scikit-learn."""
    from finename import api
    from finename.cli import report
    from finename.cli.terminal import TerminalProgress
    from finename.failures import plain_errors
    from finename.samples import sample_photos

    photos = out / "photos"
    with plain_errors(out):
        photos.mkdir(parents=True, exist_ok=True)
        for sample in sample_photos():
            if not (photos / sample.name).exists():
                shutil.copy2(sample, photos)
    report.show_result(
        api.discover(photos, out / "run", device=device, progress=TerminalProgress())
    )
