"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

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
Context = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A table of each photo's date, place and other columns."),
]
Bursts = Annotated[
    bool | None, typer.Option("--bursts/--no-bursts", help="Give each burst one label.")
]
Subjects = Annotated[
    Literal["auto", "find", "whole"] | None,
    typer.Option(help="Find the subjects, label whole frames, or decide from a sample."),
]
Boxes = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Take the subjects from MegaDetector's JSON, COCO or a CSV."),
]
BoxThreshold = Annotated[
    float | None, typer.Option(metavar="P", help="The least confidence of a box in --boxes.")
]
Detector = Annotated[
    str | None, typer.Option(metavar="MODEL", help="A transformers detector, by id or folder.")
]
Lmm = Annotated[
    str | None,
    typer.Option(
        metavar="MODEL", help="Ask this LMM for names: at --lmm-url, or else run it here."
    ),
]
LmmUrl = Annotated[
    str | None,
    typer.Option(
        metavar="URL", help="A chat-completions endpoint. It is sent the photos to be named."
    ),
]
Replies = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Take names from recorded replies.")
]
Concurrency = Annotated[int, typer.Option(metavar="N", help="Calls to an endpoint at once.")]
Encoder = Annotated[
    str | None,
    typer.Option(metavar="MODEL", help="A CLIP-style transformers model, by id or folder."),
]
