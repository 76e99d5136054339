"""What a finished job prints."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich import box
from rich.table import Column, Table

from finename.cli.terminal import console, printable
from finename.labelling.results import Changes, Label, Result
from finename.plurals import counted
from finename.run.folder import LABELS, PAGE

if TYPE_CHECKING:
    from finename.labelling.planning import Plan

_MOST_CLASSES = 40
_MOST_FAILURES = 10


def show_result(result: Result) -> None:
    figures = (Column(title, justify="right") for title in ("Photos", "Unsure", "Name sure"))
    table = Table(Column("Id", justify="right"), "Class", *figures, box=box.SIMPLE_HEAD)
    unsure = Counter(label.class_id for label in result.labels if label.status != "ok")
    for each in result.classes[:_MOST_CLASSES]:
        sure = "" if each.name_confidence is None else f"{each.name_confidence:.0%}"
        count = result.counts[each.id]
        table.add_row(
            *(str(each.id), printable(each.name), f"{count:,}"),
            *(f"{min(unsure[each.id], count):,}", "unnamed" if each.is_unnamed else sure),
        )
    if (more := len(result.classes) - _MOST_CLASSES) > 0:
        table.add_row("", f"and {more:,} more, in classes.csv")
    console().print(table)
    calls = f", from {counted(result.lmm_calls, 'LMM call')}" if result.lmm_calls else ""
    photos, classes = sum(result.counts.values()), len(result.classes)
    say(f"{counted(photos, 'photo')} in {counted(classes, 'class', 'classes')}{calls}.")
    show_statuses(result.labels)
    if missing := result.not_found:
        rest = f", and {len(missing) - 10:,} more in summary.json" if len(missing) > 10 else ""
        say(f"On the checklist, and not found: {', '.join(missing[:10])}{rest}.")
    if result.failed_calls:
        say(f"{counted(result.failed_calls, 'call')} got no reply: run again to ask once more.")
    if result.changes:
        _show_changes(result.changes, result)
    say(f"Open {result.run / PAGE} to look through them. Every label is in {result.run / LABELS}.")


def show_statuses(labels: Sequence[Label]) -> None:
    statuses = Counter(label.status for label in labels)
    parts = [f"{statuses[s]:,} {s}" for s in ("ok", "unsure", "unknown", "failed") if statuses[s]]
    say(f"{counted(len(labels), 'file')}: {', '.join(parts)}.")
    if changed := sum(bool(label.changed_by) for label in labels):
        say(f"A burst or context changed {counted(changed, 'label')}: see the column changed_by.")
    failures = [label for label in labels if label.status == "failed"]
    for failure in failures[:_MOST_FAILURES]:
        say(f"  {failure.file}: {failure.note}")
    if len(failures) > _MOST_FAILURES:
        say(f"  and {len(failures) - _MOST_FAILURES:,} more")


def show_plan(plan: "Plan") -> None:
    settings = plan.settings
    say(f"{counted(plan.files, 'file')}, of which {plan.to_read:,} must be read.")
    minutes = counted(round(plan.seconds / 60), "minute")
    say(f"Time: {'under a minute' if plan.seconds < 60 else f'roughly {minutes}'} to embed them.")
    if settings.lmm or settings.replies:
        usual = "" if settings.method == "findr" else ", and usually about 1.5 for each class"
        source = settings.replies or f"{settings.lmm} at {settings.lmm_url or 'this machine'}"
        say(f"LMM calls: at most {plan.most_calls:,}{usual} ({source}).")
    else:
        say("LMM calls: none.")
    say(f"Downloads: {_with_sizes(plan.downloads) or 'none'}.")
    if plan.possible_downloads:
        say(f"If the photos call for the detector: {_with_sizes(plan.possible_downloads)}.")


def _with_sizes(models: dict[str, int | None]) -> str:
    return ", ".join(
        model if size is None else f"{model} ({size / 1e6:,.0f} MB)"
        for model, size in models.items()
    )


def _show_changes(changes: Changes, result: Result) -> None:
    names = [each.name for each in result.classes if each.id in set(changes.new_classes)]
    listed = ", ".join(names[:10]) + (", ..." if len(names) > 10 else "")
    parts = [
        counted(changes.new_photos, "new photo") if changes.new_photos else "",
        f"{changes.missing_photos:,} gone" if changes.missing_photos else "",
        f"{changes.moved_photos:,} moved to another class" if changes.moved_photos else "",
        f"{counted(len(names), 'new class', 'new classes')} ({listed})" if names else "",
    ]
    say(f"Since the last run: {', '.join(filter(None, parts)) or 'nothing changed'}.")


def say(line: str) -> None:
    print(printable(line))
