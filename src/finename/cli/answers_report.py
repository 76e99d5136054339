"""What `answers` prints."""

from collections.abc import Sequence

from rich import box
from rich.table import Column, Table

from finename.cli.report import say
from finename.cli.terminal import console, printable
from finename.curation.agreement import agreement
from finename.curation.importing import Imported
from finename.export.formats.answer_table import in_words
from finename.labelling.labels.current import CurrentLabels
from finename.plurals import counted
from finename.run.files import FileRecord

_MOST_LISTED = 20


def show_imported(imported: Imported, *, dry_run: bool) -> None:
    known = f", and the run had {imported.known:,} already" if imported.known else ""
    say(f"{'Would import' if dry_run else 'Imported'} {counted(imported.added, 'answer')}{known}.")
    if names := imported.new_classes.names:
        say(f"{counted(len(names), 'new class', 'new classes')} ({', '.join(names)}).")
    if slips := imported.new_classes.slips:
        say(f"{counted(len(slips), 'likely slip')}, to correct or to import with --as-typed:")
        for slip in slips:
            say(f"  {slip}")


def show_agreement(current: CurrentLabels, records: Sequence[FileRecord]) -> None:
    report = agreement(current)
    if not report.reviewers:
        say("The run has no answers yet: review it, or give --import a table.")
        return
    figures = (Column(title, justify="right") for title in ("Answers", "Shared", "Agreement"))
    table = Table("Reviewer", *figures, box=box.SIMPLE_HEAD)
    for each in report.reviewers:
        agreed = "" if each.agreement is None else f"{each.agreement:.0%}"
        table.add_row(printable(each.name), f"{each.answers:,}", f"{each.shared:,}", agreed)
    console().print(table)
    reviewed = counted(len(current.reviewed), "photo")
    say(f"{reviewed} reviewed, {report.shared:,} shared, {len(report.disputed):,} disputed.")
    if report.alpha is not None:
        say(f"Krippendorff's alpha is {report.alpha:.2f}, where 1 is full agreement and 0 chance.")
    for row in report.disputed[:_MOST_LISTED]:
        answers = current.reviewed[row].answers
        said = "; ".join(f"{in_words(current, each)} ({each.reviewer})" for each in answers)
        say(f"  {records[row].path}: {said}")
    if (more := len(report.disputed) - _MOST_LISTED) > 0:
        say(f"  and {more:,} more, which --output lists")
