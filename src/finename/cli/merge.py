from typing import Annotated

from typer import Argument, Option

from finename.cli.options import MovedPhotos, Reviewer, RunFolder


def merge(
    run: RunFolder,
    classes: Annotated[list[str], Argument(metavar="CLASS...", help="Each by its id or name.")],
    into: Annotated[str, Option(metavar="CLASS", help="The class that keeps its id and name.")],
    reviewer: Reviewer = None,
    photos: MovedPhotos = None,
) -> None:
    """Merge classes into another."""
    from finename.cli.report import say
    from finename.cli.terminal import TerminalProgress
    from finename.curation.editing import editing

    with editing(run, TerminalProgress(), reviewer, photos) as editor:
        kept, merged = editor.merge(classes, into)
        names = ", ".join(f'"{each.name}"' for each in merged)
        say(f'Class {kept.id}, "{kept.name}", now holds {names}.')
