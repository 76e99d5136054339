"""The files that an export takes, with all that is known of each."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from finename.arrays import Ints, Mask
from finename.context.bursts import ALONE, burst_numbers
from finename.datasets.labelled import left_out, with_example
from finename.embedding.run_photos import RunPhotos
from finename.errors import FinenameError
from finename.export.options import MATCHES, WITH_BOXES, WITH_KEYWORDS, Files, Format, Options
from finename.export.taxa import is_person
from finename.labelling.labels.current import CurrentLabels
from finename.labelling.opened import OpenRun
from finename.labelling.results import Label
from finename.labelling.views.events import is_lent, is_seen
from finename.methods.diagnostics.duplicates import duplicate_groups, joined
from finename.methods.diagnostics.train_test import deal
from finename.run.classes import PERSON, PhotoClass
from finename.run.files import FileRecord
from finename.run.folder import can_change
from finename.run.subjects import Subject, first_rows
from finename.search import best_shots, rows_within, search

# Withholding an animal costs less than publishing a person.
_LEAST_CHANCE = 0.1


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
    current: CurrentLabels
    # Those that pass the filters, in order of path.
    items: list[Item]
    # The same, and the failures too where there is no filter.
    labels: list[Label]
    # The rows that show a subject in their own frame.
    is_seen: Mask
    # By row, whether the filters let it through.
    passes: Mask

    @cached_property
    def marked(self) -> set[int]:
        """The rows to mark as the best shots of their classes."""
        if not (count := self.options.mark_best):
            return set()
        taken = {item.record.digest for item in self.items}
        is_taken = np.array([each.photo.digest in taken for each in self.current.subjects])
        return set(_best(self.opened, self.current, count, self.passes & is_taken))

    @cached_property
    def is_lent(self) -> Mask:
        return is_lent(self.current)

    def is_in_doubt(self, photo: Item) -> bool:
        """Whether a photo in which no subject is seen may hold one all the same."""
        return photo.label.status != "ok" or bool(self.is_lent[photo.row])

    def subject(self, item: Item) -> Subject:
        return self.current.subjects[item.row]

    def subjects_in(self, photo: Item) -> list[Item]:
        """Those that are seen in it and pass the filters, the largest first."""
        current, labels = self.current, self.current.subject_labels
        return [
            Item(
                labels[row],
                photo.record,
                row,
                current.classes[labels[row].class_id or 0],
                photo.side,
            )
            for row in current.rows_by_photo[photo.record.digest or ""]
            if self.is_seen[row] and self.passes[row]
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
    current, photos = opened.current_labels(), opened.photos
    labels, seen = current.labels(photos.files), is_seen(current)
    passes = _passing_rows(opened, current, options)
    deciding = {
        digest: [main, *(row for row in others if seen[row])]
        for digest, (main, *others) in current.rows_by_photo.items()
    }
    passing = [
        (label, record, current.main_row(record))
        for label, record in zip(labels, photos.files, strict=True)
        if record.digest and _is_taken(passes[deciding[record.digest]].tolist(), options)
    ]
    if not passing:
        raise FinenameError(_why_none(current, options))
    if options.without_people:
        passing = _without_people(opened, current, passing)
    sides = None
    if options.test_share:
        sides = _split_sides(opened, current, options.test_share, options.seed or 0)
    classes = list(map(current.classes.__getitem__, current.class_ids.tolist()))
    items = [
        Item(label, record, row, classes[row], sides[row] if sides else None)
        for label, record, row in passing
    ]
    if options.is_filtered:
        labels = [item.label for item in items]
    selection = Selection(opened, options, current, items, labels, seen, passes)
    if options.min_confidence and not options.statuses:
        unsure = [item.record.path for item in items if item.label.status == "unsure"]
        selection.note(with_example("Add --status ok to leave out the unsure too", unsure))
    return selection


def _passing_rows(opened: OpenRun, current: CurrentLabels, options: Options) -> Mask:
    """Each filter chooses among what those before it left, so a search or a class gets its fill."""
    is_trusted = np.array([_is_trusted(label, options) for label in current.subject_labels])
    rows, passes = np.arange(len(is_trusted)), is_trusted.copy()
    if options.within:
        passes &= np.isin(rows, np.concatenate([rows_within(current, n) for n in options.within]))
    if options.without_people and (options.is_search or options.best):
        passes &= ~is_private(opened, current)
    if options.is_search:
        hits = search(opened, words=options.search, like=options.like, current=current)
        matches = [hit.row for hit in hits if passes[hit.row]]
        passes = np.isin(rows, matches[: options.top or MATCHES])
    if options.best:
        passes = np.isin(rows, _best(opened, current, options.best, passes))
    if options.format in WITH_BOXES:  # A photo that is wanted for one subject keeps the others.
        wanted = {each.photo.digest for each in compress(current.subjects, passes)}
        passes = is_trusted & [each.photo.digest in wanted for each in current.subjects]
    return passes


def _best(opened: OpenRun, current: CurrentLabels, count: int, among: Mask) -> list[int]:
    """An unknown subject is of no class, however well it looks."""
    return best_shots(opened, current, count, np.flatnonzero(among & ~current.verdicts.unknown))


def _is_trusted(label: Label, options: Options) -> bool:
    if options.statuses and label.status not in options.statuses:
        return False
    if label.status == "unknown":  # Its confidence is that of a guess which does not stand.
        return not (options.min_confidence or options.reviewed_only)
    is_sure = (label.confidence or 0) >= options.min_confidence
    return is_sure and (bool(label.reviewed_by) or not options.reviewed_only)


def burst_groups(photos: RunPhotos) -> Ints:
    """By row, a number that only a photo or burst shares. Any of its files may hold its time."""
    files, mains = [file for file in photos.files if file.digest], first_rows(photos.subjects)
    bursts = burst_numbers(files, longest_seconds=np.inf)
    rows = np.array([mains[file.digest or ""] for file in files])[bursts != ALONE]
    firsts, places = np.unique(bursts[bursts != ALONE], return_index=True, return_inverse=True)[1:]
    return joined(
        np.array([mains[each.digest or ""] for each in photos.records]), rows, rows[firsts[places]]
    )


def is_private(opened: OpenRun, current: CurrentLabels) -> Mask:
    """By row. A person is easily missed in one frame, so the whole burst is private."""
    verdicts, book = current.verdicts, current.classes
    is_people = np.isin(verdicts.classes, [c.id for c in book.living.values() if is_person(c)])
    is_rival = (is_people & (verdicts.confidence >= _LEAST_CHANCE)).any(axis=1)
    was_found = np.array([each.category == PERSON for each in current.subjects])
    is_settled = current.is_reviewed & ~verdicts.unknown
    groups = burst_groups(opened.photos)
    return np.isin(groups, groups[is_people[:, 0] | is_rival | (was_found & ~is_settled)])


def _without_people(
    opened: OpenRun, current: CurrentLabels, files: Sequence[tuple[Label, FileRecord, int]]
) -> list[tuple[Label, FileRecord, int]]:
    private = is_private(opened, current)
    if not (public := [(label, record, row) for label, record, row in files if not private[row]]):
        raise FinenameError("Every photo may show a person, so --without-people leaves none.")
    withheld = [record.path for _, record, row in files if private[row]]
    unsearched = [record.path for _, record, row in public if current.subjects[row].is_whole]
    for sentence in (
        *left_out("the files that may show a person, with their bursts", withheld),
        *with_example("A person could go unseen in frames that were labelled whole", unsearched),
    ):
        opened.progress.note(sentence)
    return public


def _is_taken(passing: Sequence[bool], options: Options) -> bool:
    """Whether a photo passes, given which of its subjects do. The main one is first."""
    if options.format in WITH_BOXES:
        return all(passing)  # These would say of a box that was left out that nothing is there.
    if options.format in (*WITH_KEYWORDS, Format.DARWIN_CORE) or options.files == Files.CROP:
        return any(passing)
    return passing[0]


def _why_none(current: CurrentLabels, options: Options) -> str:
    if options.statuses or options.within or options.is_search or options.best:
        counts = Counter(label.status for label in current.subject_labels)
        held = ", ".join(f"{count:,} {status}" for status, count in counts.most_common())
        return f"No photo passes all the filters: leave one out (the run has {held})."
    if options.reviewed_only and not any(each.shares for each in current.reviewed.values()):
        return "No photo has a reviewed label: review some, or leave out --reviewed-only."
    if options.reviewed_only and not options.min_confidence:
        return "No photo is reviewed in full: answer for all its boxes, or drop --reviewed-only."
    return f"No photo has a confidence of {options.min_confidence:g}: lower --min-confidence."


def _split_sides(
    opened: OpenRun, current: CurrentLabels, test_share: float, seed: int
) -> list[str]:
    """By row. No rule alone could keep a photo in place, as a new one can join two groups."""
    photos, exports = opened.photos, opened.run.exports
    # A side is a photo's, so it outlasts a new search for subjects.
    known, digests = exports.sides(seed, test_share), [r.digest or "" for r in photos.records]
    if not all(digest in known for digest in digests):
        if not can_change(opened.run.folder):
            raise FinenameError(
                f"{opened.run.folder} is read-only, and a run must store its split."
            )
        with opened.progress.task("Looking for bursts and duplicates", None):
            duplicates = duplicate_groups(photos.vectors)
        firsts = np.unique(duplicates, return_index=True)[1][duplicates]
        groups = joined(burst_groups(photos), np.arange(len(photos)), firsts)
        before = [known.get(digest) for digest in digests]
        sides = deal(groups, current.class_ids, before, test_share, seed)
        exports.add_sides(seed, test_share, dict(zip(digests, sides, strict=True)))
        known = exports.sides(seed, test_share)  # Another export may have stored its own first.
    return [known[digest] for digest in digests]
