from typing import Annotated

from typer import Argument

from finename.cli.options import MovedPhotos, Reviewer, RunFolder


def rename(
    run: RunFolder,
    which: Annotated[str, Argument(metavar="CLASS", help="Its id or its name.")],
    name: Annotated[str, Argument(metavar="NAME", help="Its new name.")],
    reviewer: Reviewer = None,
    photos: MovedPhotos = None,
) -> None:
    """Rename a class. It keeps its id."""
    from finename.cli.report import say
    from finename.cli.terminal import TerminalProgress
    from finename.curation.curator import tidy_name
    from finename.curation.editing import editing

    with editing(run, TerminalProgress(), reviewer, photos) as editor:
        old = editor.rename(which, name)
        say(f'Class {old.id}, "{old.name}", is now "{tidy_name(name)}".')
