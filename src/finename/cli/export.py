from pathlib import Path
from typing import Annotated

from typer import Option

from finename.cli.options import MovedPhotos, Overwrite, RunFolder
from finename.export.options import Files, Format, Options, Sidecars


def export(
    run: RunFolder,
    format: Annotated[Format, Option(help="What to write.")],
    output: Annotated[
        Path, Option(metavar="PATH", help="A folder for folders and xmp, and else a file.")
    ],
    min_confidence: Annotated[
        float, Option(metavar="0..1", help="Only photos with at least this confidence.")
    ] = 0,
    reviewed_only: Annotated[
        bool, Option("--reviewed-only", help="Only photos that a person has labelled.")
    ] = False,
    test_share: Annotated[
        float | None, Option(metavar="0..1", help="Split into train and test, with this in test.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Of the split. Default: 0.")] = None,
    files: Annotated[
        Files | None, Option(help="folders: copies (default), links, or upright JPEGs to train on.")
    ] = None,
    sidecars: Annotated[
        Sidecars | None,
        Option(
            help="xmp: a.NEF.xmp (full), or a.xmp for Lightroom. Default: what is there, or full."
        ),
    ] = None,
    coordinates: Annotated[
        bool, Option("--coordinates", help="darwin-core: say where each photo was taken.")
    ] = False,
    overwrite: Overwrite = False,
    photos: MovedPhotos = None,
) -> None:
    """Write a run's labels in a format that other programs read."""
    from finename.cli.report import counted, say
    from finename.cli.terminal import TerminalProgress
    from finename.export.exporting import export_run
    from finename.paths import typed_path

    options = Options(
        format=format,
        min_confidence=min_confidence,
        reviewed_only=reviewed_only,
        test_share=test_share,
        seed=seed,
        files=files,
        sidecars=sidecars,
        coordinates=coordinates,
        overwrite=overwrite,
    )
    output = typed_path(output)
    done = export_run(typed_path(run), output, options, TerminalProgress(), photos=photos)
    classes = counted(done.classes, "class", "classes")
    say(f"Exported {counted(done.photos, 'photo')} in {classes} to {output}.")
    if sides := sorted(done.sides.items(), reverse=True):
        say(f"Split: {', '.join(f'{count:,} {side}' for side, count in sides)}.")
