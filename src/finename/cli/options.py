"""Options that several commands share, and the flags that follow from a run's settings."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from finename.labelling.keywords import spelt_out
from finename.labelling.settings import DECLARED

Device = Annotated[
    str, typer.Option(metavar="NAME", help="Where the models run: auto, cpu, cuda, cuda:N or mps.")
]
Photos = Annotated[
    str, typer.Argument(metavar="PHOTOS", help="The folder of photos, or a URL such as s3://...")
]
Ray = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Embed the photos on the Ray cluster at HOST:PORT."),
]
RunFolder = Annotated[Path, typer.Argument(metavar="RUN", help="The run folder.")]
MovedPhotos = Annotated[
    str | None, typer.Option(metavar="FOLDER", help="Where the run's photos are, if they moved.")
]
Reviewer = Annotated[
    str | None, typer.Option(metavar="NAME", help="Whose answers these are. Default: your login.")
]
AsTyped = Annotated[
    bool,
    typer.Option("--as-typed", help="Make a class of a name that looks like a slip or an old one."),
]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace a file that is not an untouched export.")
]
Concurrency = Annotated[int, typer.Option(metavar="N", help="Calls to an endpoint at once.")]


def flag_of(setting: str, description: str | None = None) -> object:
    """As `Settings` declares it. It is None unless it is given, so that a run keeps its own."""
    flag, type_, default, option, _ = DECLARED[setting]
    description = description or option.help
    if type_ is bool:
        flag += f"/--no-{flag.removeprefix('--')}"
    elif default is not None:
        description += f"  [default: {default:g}]" if type_ is float else f"  [default: {default}]"
    return typer.Option(flag, metavar=option.metavar, help=description)


def with_flags(command: Callable[..., None], /, **descriptions: str) -> Callable[..., None]:
    """A flag for each of the command's `**asked`. `descriptions` replace the usual help of some."""

    def annotation_of(setting: str) -> object:
        declared = DECLARED[setting]
        type_ = Path if declared.option.is_path else declared.type
        return Annotated[type_ | None, flag_of(setting, descriptions.get(setting))]

    return spelt_out(command, annotation_of)


Lmm = Annotated[str | None, flag_of("lmm")]
LmmUrl = Annotated[str | None, flag_of("lmm_url")]
Replies = Annotated[Path | None, flag_of("replies")]
Encoder = Annotated[str | None, flag_of("encoder")]
