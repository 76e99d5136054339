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
    from finename.curation.curator import Curator
    from finename.curation.typed_class import typed_class
    from finename.labelling.failures import plain_errors
    from finename.labelling.opened import open_run
    from finename.labelling.teaching import catch_up
    from finename.paths import typed_path

    run = typed_path(run)
    with plain_errors(run), open_run(run, TerminalProgress(), photos=photos) as opened:
        standing = opened.standing()
        kept = typed_class(standing, into)
        named = dict.fromkeys(typed_class(standing, each) for each in classes)
        # People list the kept class among the others. Alone, it is a mistake to report.
        merged = [each for each in named if each != kept] or [kept]
        Curator(opened.run, reviewer).merge([each.id for each in merged], kept.id)
        names = ", ".join(f'"{each.name}"' for each in merged)
        say(f'Class {kept.id}, "{kept.name}", now holds {names}.')
        catch_up(opened)
