"""Follows each subject through its burst, so that all its crops are weighed together."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from finename.arrays import Floats, Ints, Mask
from finename.context.bursts import ALONE, bursts_of
from finename.methods.subjects.tracking import follow
from finename.run.classes import PERSON, VEHICLE
from finename.run.files import FileRecord, one_per_photo
from finename.run.subjects import Subject, subjects_of

# Gives the vectors of some contents.
VectorsOf = Callable[[Sequence[str]], Floats]


@dataclass(frozen=True)
class Tracks:
    """A track is the boxes of one individual in one burst or video. Any other subject is its own.

    Tracks are numbered in the order of `subjects`. The arrays have a row for each subject.
    """

    subjects: Sequence[Subject]
    vectors_of: VectorsOf
    of_row: Ints
    # Of the photos that were searched, from 0, or `ALONE`.
    bursts: Ints
    # For a vacant frame, the track whose label its burst lends it, or `ALONE`.
    lenders: Ints

    @classmethod
    def of(cls, subjects: Sequence[Subject], vectors: VectorsOf, *, joins_bursts: bool) -> Self:
        firsts = np.arange(len(subjects))
        bursts, lenders = np.full(len(subjects), ALONE), np.full(len(subjects), ALONE)
        count = 0
        for frames in _sequences(subjects, joins_bursts):
            rows = np.array([row for frame in frames for row in frame])
            times = np.repeat(np.arange(len(frames)), list(map(len, frames)))
            if len({subjects[row].photo.digest for row in rows}) > 1:
                bursts[rows], count = count, count + 1
            is_box = np.array([subjects[row].box is not None for row in rows])
            if not is_box.any():
                continue
            boxed, own = rows[is_box], [subjects[row] for row in rows[is_box]]
            boxes, looks = np.array([each.box for each in own]), vectors([s.content for s in own])
            weights = np.array(list(map(_weight, own)))
            # A person must be withheld, however like the animal beside them a dark crop looks.
            is_person = np.array([each.category == PERSON for each in own])
            for some in filter(np.any, (is_person, ~is_person)):
                numbers = follow(times[is_box][some], boxes[some], looks[some], weights[some])
                for number in range(numbers.max() + 1):
                    members = boxed[some][numbers == number]
                    firsts[members] = members.min()
            # The nearest frame's largest box, which comes first in it.
            nearest = np.abs(times[~is_box, np.newaxis] - times[is_box]).argmin(axis=1)
            lenders[rows[~is_box]] = boxed[nearest]
        of_row = np.unique(firsts, return_inverse=True)[1]
        lenders = np.where(lenders == ALONE, ALONE, of_row[lenders])
        return cls(subjects, vectors, of_row, bursts, lenders)

    @classmethod
    def of_whole_photos(cls, files: Sequence[FileRecord], vectors: VectorsOf) -> Self:
        """One for each distinct photo, as the published protocols have it."""
        return cls.of(subjects_of(one_per_photo(files), {}), vectors, joins_bursts=False)

    def __len__(self) -> int:
        return len(self.leads)

    def members(self, track: int) -> Ints:
        """Its rows, the weightiest first."""
        order, starts = self._grouped
        return order[starts[track] : starts[track + 1]]

    @cached_property
    def leads(self) -> Ints:
        """For each track, the row that shows it best."""
        order, starts = self._grouped
        return order[starts[:-1]]

    @cached_property
    def lead_subjects(self) -> list[Subject]:
        return [self.subjects[row] for row in self.leads.tolist()]

    @cached_property
    def is_crop(self) -> Mask:
        """For each track."""
        return np.array([each.box is not None for each in self.lead_subjects])

    @cached_property
    def shows_a_kind(self) -> Mask:
        """For each track, whether classes may be made of it."""
        set_aside = {PERSON, *([VEHICLE] if are_passing_vehicles(self.subjects) else [])}
        is_kind = [not (each.is_vacant or each.photo.truncated) for each in self.lead_subjects]
        return np.logical_and(is_kind, [each not in set_aside for each in self.categories])

    @cached_property
    def presence(self) -> Floats:
        """For each track, that it is of a subject at all."""
        presence = np.zeros(len(self))
        np.maximum.at(presence, self.of_row, [each.score for each in self.subjects])
        return presence

    @cached_property
    def categories(self) -> list[str | None]:
        """For each track, what its finders mostly took it for."""
        votes = defaultdict[int, Counter[str]](Counter)
        for track, each in zip(self.of_row.tolist(), self.subjects, strict=True):
            if each.category:
                votes[track][each.category] += 1
        return [votes[t].most_common(1)[0][0] if t in votes else None for t in range(len(self))]

    def vectors(self, tracks: Ints) -> Floats:
        """The weighted mean of each one's crops."""
        members = list(map(self.members, tracks.tolist()))
        rows = np.concatenate(members)
        vectors = self.vectors_of([self.subjects[row].content for row in rows.tolist()])
        if len(rows) == len(tracks):
            return vectors
        starts = np.cumsum([0, *map(len, members[:-1])])
        weights = self._weights[rows, np.newaxis]
        means: Floats = np.add.reduceat(vectors * weights, starts) / np.add.reduceat(
            weights, starts
        )
        return means

    @cached_property
    def _weights(self) -> Floats:
        return np.array(list(map(_weight, self.subjects)), dtype=np.float32)

    @cached_property
    def _grouped(self) -> tuple[Ints, Ints]:
        order = np.lexsort((-self._weights, self.of_row))
        return order, np.searchsorted(self.of_row[order], np.arange(self.of_row.max() + 2))


def are_passing_vehicles(subjects: Sequence[Subject]) -> bool:
    """In a survey a vehicle is a vehicle. Where most subjects are, their models are the classes."""
    counts = Counter(each.category for each in subjects if each.box)
    return 0 < counts[VEHICLE] <= counts.total() / 2


def _weight(subject: Subject) -> float:
    """A large, sure box shows the most."""
    return float(max(subject.score, 0.01) * np.sqrt(subject.box.area)) if subject.box else 1.0


def _sequences(subjects: Sequence[Subject], joins_bursts: bool) -> Iterator[list[list[int]]]:
    """The rows in each frame of each burst or video that was searched, in order of time."""
    by_photo = defaultdict[str | None, dict[int, list[int]]](dict)
    for row, each in enumerate(subjects):
        if not each.is_whole:
            by_photo[each.photo.digest].setdefault(each.photo.frame or 0, []).append(row)
    frames = [[own[time] for time in sorted(own)] for own in by_photo.values()]
    photos = [subjects[own[0][0]].photo for own in frames]
    bursts = bursts_of(photos) if joins_bursts else []
    for burst in bursts:
        yield [frame for place in burst for frame in frames[place]]
    in_bursts = {place for burst in bursts for place in burst}
    yield from (own for place, own in enumerate(frames) if len(own) > 1 and place not in in_bursts)
