"""Options that several commands share."""

from typing import Annotated

import typer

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
