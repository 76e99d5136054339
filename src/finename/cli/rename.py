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
    from finename.curation.curator import Curator
    from finename.curation.typed_class import typed_class
    from finename.labelling.failures import plain_errors
    from finename.labelling.opened import open_run
    from finename.labelling.teaching import catch_up
    from finename.paths import typed_path

    run = typed_path(run)
    with plain_errors(run), open_run(run, TerminalProgress(), photos=photos) as opened:
        standing = opened.standing()
        old = typed_class(standing, which)
        Curator(opened.run, reviewer).rename(old.id, name, standing.counts)
        say(f'Class {old.id}, "{old.name}", is now "{opened.run.class_book()[old.id].name}".')
        catch_up(opened)
