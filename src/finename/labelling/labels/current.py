"""Labels as they stand: the machine's, with people's on top."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from finename.arrays import Ints, Mask
from finename.labelling.labels.consensus import Consensus
from finename.labelling.labels.judging import judge
from finename.labelling.labels.weighing import Weighing
from finename.labelling.results import Label, Status
from finename.methods.verdicts import RUNNERS_UP, Verdicts
from finename.run.class_book import ClassBook
from finename.run.classes import PERSON, PhotoClass
from finename.run.files import FileRecord
from finename.run.subjects import Subject
from finename.run.weighings import Influence


@dataclass(frozen=True)
class ContextNotes:
    """The fields are those of `Label` with the same names."""

    changed_from: str | None = None
    changed_by: str = ""
    burst: int | None = None
    decisive_frames: tuple[str, ...] = ()

    @property
    def sentences(self) -> list[str]:
        """For a page. There are none where the label rests on the photo alone."""
        said, frames = [], ", ".join(self.decisive_frames)
        if self.burst is not None:
            said.append(f"Its label was decided in burst {self.burst}, by {frames}.")
        elif frames:
            said.append(f"The video's label was decided at {frames}.")
        if self.changed_from is not None:
            said.append(f"It would be {self.changed_from}, but for {self.changed_by}.")
        return said


@dataclass(frozen=True)
class CurrentLabels:
    """Arrays have a row for each subject. Classes go by id, and have come through their merges."""

    subjects: Sequence[Subject]
    classes: ClassBook
    # As the fit, the bursts and the context left it, before any answer or merge.
    weighing: Weighing
    # A reviewed subject keeps here what the machine said before any answer taught it.
    machine: Verdicts
    # By row.
    reviewed: Mapping[int, Consensus]

    @cached_property
    def verdicts(self) -> Verdicts:
        """A person's label outranks the machine's. Where they could not tell, it is unknown."""
        verdicts = self.machine[np.arange(len(self.machine.unknown))]
        for row, agreed in self.reviewed.items():
            verdicts.unknown[row] = not agreed.shares
            if ranked := list(agreed.shares.items())[: 1 + RUNNERS_UP]:
                padded = ranked + [(-1, 0.0)] * (1 + RUNNERS_UP - len(ranked))
                verdicts.classes[row], verdicts.confidence[row] = zip(*padded, strict=True)
        return verdicts

    @property
    def class_ids(self) -> Ints:
        return self.verdicts.classes[:, 0]

    @cached_property
    def is_reviewed(self) -> Mask:
        return np.isin(np.arange(len(self.subjects)), list(self.reviewed))

    @cached_property
    def is_given(self) -> Mask:
        """Where `learn` was given the subject's label."""
        given = [r for r, c in self.reviewed.items() if any(a.drawn == "given" for a in c.answers)]
        return np.isin(np.arange(len(self.subjects)), given)

    @cached_property
    def is_vacant(self) -> Mask:
        return np.array([each.is_vacant for each in self.subjects])

    @cached_property
    def is_nothing(self) -> Mask:
        """Where the label says that nothing is there."""
        ids = [each.id for each in self.classes.living.values() if each.is_nothing]
        return np.isin(self.class_ids, ids)

    @cached_property
    def is_deleted(self) -> Mask:
        """A box is deleted by answering that it is empty, which can be undone like any answer."""
        is_box = np.array([each.box is not None for each in self.subjects])
        is_deleted: Mask = is_box & self.is_reviewed & self.is_nothing & ~self.verdicts.unknown
        return is_deleted

    @cached_property
    def is_present(self) -> Mask:
        """The rows of `subjects.csv`: boxes that stand, and whole frames that are not empty."""
        has_frame = [each.is_whole and each.outcome != "unlisted" for each in self.subjects]
        is_box = np.array([each.box is not None for each in self.subjects])
        is_present: Mask = (is_box & ~self.is_deleted) | (has_frame & ~self.is_nothing)
        return is_present | self.was_overlooked

    @cached_property
    def was_overlooked(self) -> Mask:
        """The vacant frames in which a person has seen a subject."""
        return self.is_vacant & self.is_reviewed & ~self.is_nothing & ~self.verdicts.unknown

    @cached_property
    def rows_by_photo(self) -> dict[str, list[int]]:
        """By the photo's digest. Its main subject comes first: the largest that is not deleted."""
        rows = defaultdict(list)
        for row in np.argsort(self.is_deleted, kind="stable").tolist():
            rows[self.subjects[row].photo.digest or ""].append(row)
        return dict(rows)

    def main_row(self, file: FileRecord) -> int:
        return self.rows_by_photo[file.digest or ""][0]

    @cached_property
    def counts(self) -> dict[int, int]:
        """The rows of each class that has any, the largest first."""
        ids, counts = np.unique(self.class_ids, return_counts=True)
        order = np.argsort(-counts, kind="stable")
        return dict(zip(ids[order].tolist(), counts[order].tolist(), strict=True))

    @cached_property
    def context_notes(self) -> dict[str, ContextNotes]:
        """By digest, for the subjects whose label rests on more than their own pixels.

        Each has `sentences` to show. A change that an answer has since overruled is left out.
        """
        if not self.weighing.influences:
            return {}
        book, influences = self.classes, {}
        weighed = book.resolve_all(self.weighing.verdicts.classes[:, 0])
        for row, subject in enumerate(self.subjects):
            if each := self.weighing.influences.get(subject.digest):
                holds = self.class_ids[row] == weighed[row] != book.resolve(each.changed_from or 0)
                overruled = each._replace(changed_from=None, changed_by="")
                influences[subject.digest] = each if holds else overruled
        paths = {each.digest: each.photo.path for each in self.subjects}
        return _context_notes(influences, paths, lambda class_id: book[class_id].name)

    @cached_property
    def subject_labels(self) -> list[Label]:
        """For each row, under the path of one of its photo's files."""
        book, machine_ids = self.classes, self.machine.classes[:, 0].tolist()
        has_checklist = any(each.source == "checklist" for each in book.living.values())
        labels = []
        for row, judged in enumerate(judge(self.verdicts, book.living, self.is_reviewed)):
            subject, own, agreed = self.subjects[row], book[judged.class_id], self.reviewed.get(row)
            label = Label(
                file=subject.photo.path,
                label=own.name,
                class_id=own.id,
                confidence=judged.confidence,
                status=cast(Status, judged.status),
                name_confidence=own.name_confidence,
                scientific_name=own.scientific_name,
                safe_name=judged.safe_name,
                runners_up=tuple((book[other].name, share) for other, share in judged.runners_up),
                note=_note(subject, own, has_checklist=has_checklist, is_reviewed=bool(agreed)),
                machine_label=book[machine_ids[row]].name,
                reviewed_by=agreed.reviewers if agreed else (),
                subjects=int(self.is_present[row]),
            )
            notes = self.context_notes.get(subject.digest)
            labels.append(replace(label, **vars(notes)) if notes else label)
        return labels

    def labels(self, files: Sequence[FileRecord]) -> list[Label]:
        """The rows of `labels.csv`. A photo's label is that of its main subject."""

        def of_file(file: FileRecord) -> Label:
            if file.digest is None:
                return Label(file=file.path, status="failed", note=file.failure or "")
            main, *others = rows = self.rows_by_photo[file.digest]
            label = self.subject_labels[main]
            if not others:
                return label if label.file == file.path else replace(label, file=file.path)
            notes = [label.note]
            if label.label != PERSON and any(
                self.subject_labels[r].label == PERSON for r in others
            ):
                notes.append("also shows a person")
            # Of a video, the most in one frame.
            frames = Counter(self.subjects[r].photo.frame for r in rows if self.is_present[r])
            count = max(frames.values(), default=0)
            return replace(
                label, file=file.path, note="; ".join(filter(None, notes)), subjects=count
            )

        return list(map(of_file, files))


def _context_notes(
    influences: Mapping[str, Influence], paths: Mapping[str, str], name_of: Callable[[int], str]
) -> dict[str, ContextNotes]:
    """All go by the subject's digest."""

    def frames(each: Influence) -> tuple[str, ...]:
        present = (frame for frame in each.decisive if isinstance(frame, int) or frame in paths)
        return tuple(dict.fromkeys(_clock(f) if isinstance(f, int) else paths[f] for f in present))

    return {
        digest: ContextNotes(
            None if each.changed_from is None else name_of(each.changed_from),
            each.changed_by,
            each.burst,
            frames(each),
        )
        for digest, each in influences.items()
        if each.changed_by or each.decisive
    }


def _clock(milliseconds: int) -> str:
    """As 1m02.5s, since a spreadsheet would take 1:02.5 for a time of day."""
    minutes, tenths = divmod(round(milliseconds / 100), 600)
    return f"{minutes}m{tenths / 10:04.1f}s"


def _note(subject: Subject, own: PhotoClass, *, has_checklist: bool, is_reviewed: bool) -> str:
    notes = ["truncated file"] if subject.photo.truncated else []
    if subject.outcome == "unlisted":
        notes.append("no result in the box file")
    if has_checklist and own.source not in ("checklist", "plain", "reviewer"):
        notes.append("not on the checklist")
    if own.doubt and not is_reviewed:
        notes.append(own.doubt)
    return "; ".join(notes)
