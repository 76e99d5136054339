from pathlib import Path
from typing import Annotated

from typer import Option

from finename.cli.options import AsTyped, MovedPhotos, Overwrite, Reviewer, RunFolder
from finename.errors import FinenameError


def answers(
    run: RunFolder,
    source: Annotated[
        Path | None,
        Option("--import", metavar="FILE", help="A table of answers, or Label Studio's JSON."),
    ] = None,
    reviewer: Reviewer = None,
    all_rows: Annotated[
        bool, Option("--all-rows", help="In a labels.csv, take unchanged rows as answers too.")
    ] = False,
    as_typed: AsTyped = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only list what the import would add to the run.")
    ] = False,
    output: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Write every answer, and the soft labels.")
    ] = None,
    overwrite: Overwrite = False,
    photos: MovedPhotos = None,
) -> None:
    """Show how far a run's reviewers agree, and import or write their answers."""
    from finename.cli import answers_report
    from finename.cli.report import say
    from finename.cli.terminal import TerminalProgress
    from finename.curation.importing import import_answers
    from finename.export.destination import check_files
    from finename.export.formats.answer_table import write_answers
    from finename.failures import plain_errors
    from finename.labelling.opened import open_run
    from finename.labelling.teaching import catch_up, is_behind
    from finename.paths import typed_path
    from finename.run.folder import can_change

    given = {"--all-rows": all_rows, "--as-typed": as_typed, "--dry-run": dry_run}
    for flag, is_given in (given | {"--reviewer": reviewer is not None}).items():
        if is_given and source is None:
            raise FinenameError(f"{flag} goes only with --import.")
    run, output = typed_path(run), output and typed_path(output)
    only_to_read = dry_run or (source is None and not can_change(run))
    with (
        plain_errors(run),
        open_run(
            run, TerminalProgress(), photos=photos, only_to_read=only_to_read, needs_photos=False
        ) as opened,
    ):
        if output:
            check_files(opened, [output], overwrite=overwrite)
        if source:
            imported = import_answers(
                opened,
                typed_path(source),
                reviewer,
                all_rows=all_rows,
                as_typed=as_typed,
                dry_run=dry_run,
            )
            answers_report.show_imported(imported, dry_run=dry_run)
            if dry_run:
                return
            if is_behind(opened):
                catch_up(opened)
        current = opened.current_labels()
        answers_report.show_agreement(current, opened.photos.records)
        if output:
            write_answers(opened, current, output)
            say(f"Every answer is in {output}.")
