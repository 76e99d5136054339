"""The files that an export takes, with all that is known of each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from finename.arrays import Mask
from finename.datasets.notes import left_out, with_example
from finename.errors import FinenameError
from finename.export.options import Files, Format, Options
from finename.export.people import is_private
from finename.export.split import split_sides
from finename.labelling.events import is_lent, is_seen
from finename.labelling.opened import OpenRun
from finename.labelling.results import Label
from finename.labelling.standing import Standing
from finename.run.classes import PhotoClass
from finename.run.files import FileRecord
from finename.run.subjects import Subject


class Item(NamedTuple):
    """A file that has a label, or one subject in it."""

    label: Label
    record: FileRecord
    # That of the subject, or of the photo's main subject. Copies share it.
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
    # The rows that show a subject in their own frame.
    is_seen: Mask

    @cached_property
    def is_lent(self) -> Mask:
        return is_lent(self.standing)

    def is_in_doubt(self, photo: Item) -> bool:
        """Whether a photo in which no subject is seen may hold one all the same."""
        return photo.label.status != "ok" or bool(self.is_lent[photo.row])

    def subject(self, item: Item) -> Subject:
        return self.standing.subjects[item.row]

    def subjects_in(self, photo: Item) -> list[Item]:
        """Those that are seen in it and pass the filters, the largest first."""
        standing, labels = self.standing, self.standing.subject_labels
        return [
            Item(
                labels[row],
                photo.record,
                row,
                standing.classes[labels[row].class_id or 0],
                photo.side,
            )
            for row in standing.rows_by_photo[photo.record.digest or ""]
            if self.is_seen[row] and passes(labels[row], self.options)
        ]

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
    labels, seen = standing.labels(photos.files), is_seen(standing)
    passing = [
        (label, record, standing.main_row(record))
        for label, record in zip(labels, photos.files, strict=True)
        if record.digest
        and _is_taken(standing, standing.rows_by_photo[record.digest], seen, options)
    ]
    if not passing:
        raise FinenameError(_why_none(standing, options))
    if options.without_people:
        passing = _without_people(opened, standing, passing)
    sides = None
    if options.test_share:
        sides = split_sides(opened, standing, options.test_share, options.seed or 0)
    classes = list(map(standing.classes.__getitem__, standing.class_ids.tolist()))
    items = [
        Item(label, record, row, classes[row], sides[row] if sides else None)
        for label, record, row in passing
    ]
    if options.min_confidence or options.reviewed_only or options.without_people:
        labels = [item.label for item in items]
    return Selection(opened, options, standing, items, labels, seen)


def _without_people(
    opened: OpenRun, standing: Standing, files: Sequence[tuple[Label, FileRecord, int]]
) -> list[tuple[Label, FileRecord, int]]:
    private = is_private(opened, standing)
    if not (public := [(label, record, row) for label, record, row in files if not private[row]]):
        raise FinenameError("Every photo may show a person, so --without-people leaves none.")
    withheld = [record.path for _, record, row in files if private[row]]
    unsearched = [record.path for _, record, row in public if standing.subjects[row].is_whole]
    for sentence in (
        *left_out("the files that may show a person, with their bursts", withheld),
        *with_example("A person could go unseen in frames that were labelled whole", unsearched),
    ):
        opened.progress.note(sentence)
    return public


def _is_taken(standing: Standing, rows: Sequence[int], seen: Mask, options: Options) -> bool:
    """Whether the photo with these rows passes the filters."""
    main, *others = rows
    deciding = [main, *(row for row in others if seen[row])]
    passing = (passes(standing.subject_labels[row], options) for row in deciding)
    if options.format in (Format.MEGADETECTOR, Format.COCO, Format.CAMTRAP_DP):
        return all(passing)  # These would say of a box that was left out that nothing is there.
    if options.format in (Format.XMP, Format.DARWIN_CORE) or options.files == Files.CROP:
        return any(passing)
    return next(passing)


def passes(label: Label, options: Options) -> bool:
    if label.status == "unknown":  # Its confidence is that of a guess which does not stand.
        return not (options.min_confidence or options.reviewed_only)
    is_sure = (label.confidence or 0) >= options.min_confidence
    return is_sure and (bool(label.reviewed_by) or not options.reviewed_only)


def _why_none(standing: Standing, options: Options) -> str:
    if options.reviewed_only and not any(each.shares for each in standing.reviewed.values()):
        return "No photo has a reviewed label: review some, or leave out --reviewed-only."
    if options.reviewed_only and not options.min_confidence:
        return "No photo is reviewed in full: answer for all its boxes, or drop --reviewed-only."
    return f"No photo has a confidence of {options.min_confidence:g}: lower --min-confidence."
