"""The command line. A command imports its job only when it runs, so that `--help` is quick."""

import io
import os
import sys
import warnings
from typing import Annotated

import typer

from finename.cli import (
    answers,
    audit,
    cache,
    classes,
    demo,
    discover,
    experiment,
    explain,
    export,
    learn,
    predict,
    quiz,
    review,
    search,
)
from finename.errors import FinenameError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    *(
        discover.discover,
        learn.learn,
        predict.predict,
        review.review,
        classes.rename,
        classes.merge,
    ),
    *(answers.answers, audit.audit, explain.explain, export.export, experiment.experiment),
    *(search.search, demo.demo, cache.fetch, cache.cache),
):
    app.command()(command)
app.add_typer(quiz.app, name="quiz")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"finename {version('finename')}")
        raise typer.Exit


@app.callback()
def _finename(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Discover, name and label the fine-grained classes in a folder of unlabelled photos."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # The libraries' own bars and warnings would break into the progress display.
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    warnings.filterwarnings("ignore", module="PIL")
    try:
        app(prog_name="finename")
    except FinenameError as error:
        from finename.cli.terminal import printable

        sys.exit(printable(str(error)))
