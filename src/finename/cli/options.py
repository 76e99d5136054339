"""Options that several commands share."""

from typing import Annotated

import typer

Device = Annotated[
    str, typer.Option(metavar="NAME", help="Where the models run: auto, cpu, cuda, cuda:N or mps.")
]
Photos = Annotated[str, typer.Argument(metavar="PHOTOS", help="The folder of photos.")]
