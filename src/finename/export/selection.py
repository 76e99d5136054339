"""The files that an export takes, with all that is known of each."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from finename.errors import FinenameError
from finename.export.options import Options
from finename.export.split import split_sides
from finename.labelling.opened import OpenRun
from finename.labelling.results import Label
from finename.labelling.standing import Standing
from finename.run.classes import PhotoClass
from finename.run.files import FileRecord


class Item(NamedTuple):
    """A file that has a label."""

    label: Label
    record: FileRecord
    # The row of its photo's main subject, which its copies share.
    row: int
    own: PhotoClass
    # None without a split.
    side: str | None


@dataclass(frozen=True)
class Selection:
    opened: OpenRun
    options: Options
    standing: Standing
    # Those that pass the filters, in order of path.
    items: list[Item]
    # The same, and the failures too where there is no filter.
    labels: list[Label]

    def note(self, sentences: Iterable[str]) -> None:
        for sentence in sentences:
            self.opened.progress.note(sentence)

    def once_each(self) -> list[Item]:
        """One file for each photo. A copy may have lost its metadata, so one with a time leads."""
        chosen: dict[int, Item] = {}
        for item in sorted(
            self.items, key=lambda i: (bool(i.record.twin_of), not i.record.taken_at)
        ):
            chosen.setdefault(item.row, item)
        return [item for item in self.items if chosen[item.row] is item]


def select(opened: OpenRun, options: Options) -> Selection:
    standing, photos = opened.standing(), opened.photos
    labels = standing.labels(photos.files)
    passing = [
        (label, record, standing.main_row(record))
        for label, record in zip(labels, photos.files, strict=True)
        if record.digest and _passes(label, options)
    ]
    if not passing:
        raise FinenameError(_why_none(standing, options))
    sides = None
    if options.test_share:
        sides = split_sides(opened, standing, options.test_share, options.seed or 0)
    classes = list(map(standing.classes.__getitem__, standing.class_ids.tolist()))
    items = [
        Item(label, record, row, classes[row], sides[row] if sides else None)
        for label, record, row in passing
    ]
    if options.min_confidence or options.reviewed_only:
        labels = [item.label for item in items]
    return Selection(opened, options, standing, items, labels)


def _passes(label: Label, options: Options) -> bool:
    if label.status == "unknown":  # Its confidence is that of a guess which does not stand.
        return not (options.min_confidence or options.reviewed_only)
    is_sure = (label.confidence or 0) >= options.min_confidence
    return is_sure and (bool(label.reviewed_by) or not options.reviewed_only)


def _why_none(standing: Standing, options: Options) -> str:
    if options.reviewed_only and not any(each.shares for each in standing.reviewed.values()):
        return "No photo has a reviewed label: review some, or leave out --reviewed-only."
    return f"No photo has a confidence of {options.min_confidence:g}: lower --min-confidence."
