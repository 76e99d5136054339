from pathlib import Path
from typing import Annotated

from typer import Option

from finename.cli.options import MovedPhotos, Overwrite, RunFolder
from finename.export.options import (
    MATCHES,
    CaptureMethod,
    Files,
    Format,
    Options,
    SamplingDesign,
    Sidecars,
    Status,
)

_FILTERS, _DARWIN, _CAMTRAP = "Which photos", "For darwin-core", "For camtrap-dp"


def export(
    run: RunFolder,
    format: Annotated[Format, Option(help="What to write.")],
    output: Annotated[
        Path,
        Option(
            metavar="PATH",
            help="A folder for folders, xmp, tagged and camtrap-dp, and else a file.",
        ),
    ],
    min_confidence: Annotated[
        float,
        Option(
            metavar="0..1",
            help="Only photos with at least this confidence.",
            rich_help_panel=_FILTERS,
        ),
    ] = 0,
    reviewed_only: Annotated[
        bool,
        Option(
            "--reviewed-only",
            help="Only photos that a person has labelled.",
            rich_help_panel=_FILTERS,
        ),
    ] = False,
    without_people: Annotated[
        bool,
        Option(
            "--without-people",
            help="Leave out every burst that may show a person.",
            rich_help_panel=_FILTERS,
        ),
    ] = False,
    status: Annotated[
        list[Status] | None,
        Option(
            case_sensitive=False, help="Only with this status. Repeat it.", rich_help_panel=_FILTERS
        ),
    ] = None,
    within: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="Only this class or group. Repeat it.", rich_help_panel=_FILTERS
        ),
    ] = None,
    search: Annotated[
        str | None,
        Option(metavar="WORDS", help="Only the best matches for these.", rich_help_panel=_FILTERS),
    ] = None,
    like: Annotated[
        str | None,
        Option(metavar="PHOTO", help="Only those most like this one.", rich_help_panel=_FILTERS),
    ] = None,
    top: Annotated[
        int | None,
        Option(metavar="N", help=f"So many matches. Default: {MATCHES}.", rich_help_panel=_FILTERS),
    ] = None,
    best: Annotated[
        int | None,
        Option(metavar="N", help="Only the N best shots of each class.", rich_help_panel=_FILTERS),
    ] = None,
    mark_best: Annotated[
        int | None,
        Option(metavar="N", help='xmp, tagged: the keyword "best shot" for N of each class.'),
    ] = None,
    test_share: Annotated[
        float | None, Option(metavar="0..1", help="Split into train and test, with this in test.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Of the split. Default: 0.")] = None,
    files: Annotated[
        Files | None,
        Option(help="folders: copies (default), links, upright JPEGs, or a crop of each subject."),
    ] = None,
    sidecars: Annotated[
        Sidecars | None,
        Option(
            help="xmp: a.NEF.xmp (full), or a.xmp for Lightroom. Default: what is there, or full."
        ),
    ] = None,
    coordinates: Annotated[
        bool,
        Option("--coordinates", help="Say where each photo was taken.", rich_help_panel=_DARWIN),
    ] = False,
    date: Annotated[
        str | None,
        Option(
            metavar="2024-05-31", help="For the photos that have none.", rich_help_panel=_DARWIN
        ),
    ] = None,
    place: Annotated[
        str | None,
        Option(metavar="LAT,LON", help="For the photos that have none.", rich_help_panel=_DARWIN),
    ] = None,
    recorded_by: Annotated[
        str | None, Option(metavar="NAME", help="Who took the photos.", rich_help_panel=_DARWIN)
    ] = None,
    deployments: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="A table of station, latitude, longitude, start, end and time zone.",
            rich_help_panel=_CAMTRAP,
        ),
    ] = None,
    project: Annotated[
        str | None, Option(metavar="TITLE", help="The survey's title.", rich_help_panel=_CAMTRAP)
    ] = None,
    contributor: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="A person or organization. Repeat it.", rich_help_panel=_CAMTRAP
        ),
    ] = None,
    sampling_design: Annotated[
        SamplingDesign | None,
        Option(case_sensitive=False, help="How stations were chosen.", rich_help_panel=_CAMTRAP),
    ] = None,
    capture_method: Annotated[
        list[CaptureMethod] | None,
        Option(case_sensitive=False, help="What fired the cameras.", rich_help_panel=_CAMTRAP),
    ] = None,
    marked_animals: Annotated[
        bool | None,
        Option(help="Whether individuals are marked or recognizable.", rich_help_panel=_CAMTRAP),
    ] = None,
    overwrite: Overwrite = False,
    photos: MovedPhotos = None,
) -> None:
    """Write a run's labels in a format that other programs read."""
    from finename.cli.report import say
    from finename.cli.terminal import TerminalProgress
    from finename.export.exporting import export_run
    from finename.paths import typed_path
    from finename.plurals import counted

    options = Options(
        format=format,
        min_confidence=min_confidence,
        reviewed_only=reviewed_only,
        without_people=without_people,
        statuses=tuple(status or ()),
        within=tuple(within or ()),
        search=search,
        like=like,
        top=top,
        best=best,
        mark_best=mark_best,
        test_share=test_share,
        seed=seed,
        files=files,
        sidecars=sidecars,
        coordinates=coordinates,
        date=date,
        place=place,
        recorded_by=recorded_by,
        overwrite=overwrite,
        deployments=deployments and typed_path(deployments),
        project=project,
        contributors=tuple(contributor or ()),
        sampling_design=sampling_design,
        capture_methods=tuple(capture_method or ()),
        marked_animals=marked_animals,
    )
    output = typed_path(output)
    done = export_run(typed_path(run), output, options, TerminalProgress(), photos=photos)
    classes = counted(done.classes, "class", "classes")
    boxes = f" with {counted(done.boxes, 'box', 'boxes')}" if done.boxes else ""
    say(f"Exported {counted(done.photos, 'photo')}{boxes} in {classes} to {output}.")
    if sides := sorted(done.sides.items(), reverse=True):
        say(f"Split: {', '.join(f'{count:,} {side}' for side, count in sides)}.")
