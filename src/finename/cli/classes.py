from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from finename.cli.options import MovedPhotos, Reviewer, RunFolder
from finename.errors import FinenameError


def rename(
    run: RunFolder,
    which: Annotated[str | None, Argument(metavar="CLASS", help="Its id or its name.")] = None,
    name: Annotated[str | None, Argument(metavar="NAME", help="Its new name.")] = None,
    scientific_name: Annotated[
        str | None,
        Option(metavar="NAME", help="Default: what the checklist or the lexicon has for NAME."),
    ] = None,
    swap: Annotated[
        bool, Option("--swap", help="NAME is another class, and the two swap their names.")
    ] = False,
    table: Annotated[
        Path | None,
        Option(metavar="FILE.csv", help="Columns class, new_name and perhaps scientific_name."),
    ] = None,
    reviewer: Reviewer = None,
    photos: MovedPhotos = None,
) -> None:
    """Rename a class, or all those of a table. Each keeps its id."""
    from finename.cli.report import say
    from finename.cli.terminal import TerminalProgress
    from finename.curation.editing import editing

    if table and (which is not None or scientific_name is not None or swap):
        raise FinenameError("--table holds all the classes and names: give no others.")
    if swap and (name is None or scientific_name is not None):
        raise FinenameError("--swap takes two classes, and no --scientific-name.")
    if not table and (which is None or (name is None and scientific_name is None)):
        raise FinenameError("Give a class and its new name or --scientific-name, or a --table.")
    with editing(run, TerminalProgress(), reviewer, photos) as editor:
        if table:
            renamed = editor.rename_from(table)
        elif swap:
            renamed = editor.swap(which or "", name or "")
        else:
            renamed = editor.rename(which or "", name, scientific_name)
        for old, new in renamed:
            latin = f" ({new.scientific_name})" if new.scientific_name else ""
            say(f'Class {old.id}, "{old.name}", is now "{new.name}"{latin}.')
        if not renamed:
            say(f"{table} changes no name.")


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
