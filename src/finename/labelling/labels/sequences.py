"""Gives each video, and each burst of whole frames, one verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from finename.arrays import Floats, Ints, Mask
from finename.context.bursts import bursts_of
from finename.labelling.fitters.sampling import SAMPLE_PHOTOS
from finename.labelling.labels.plain import PlainSentences
from finename.methods.context import sequences
from finename.methods.context.sequences import may_share, trusted
from finename.methods.verdicts import Verdicts
from finename.naming.lexicon import Lexicon
from finename.run.classes import PERSON
from finename.run.classifier import Classifier
from finename.run.subjects import Subject
from finename.subjects.tracks import VectorsOf

_BURSTS_AT_ONCE = 100


class Joined(NamedTuple):
    """Subjects that share one verdict: those of a burst or a track, or a whole video alone."""

    rows: Ints
    verdict: Verdicts
    # The row that stands for them.
    lead: int
    # The weightiest first: the digests of subjects, or the milliseconds of a video's frames.
    decisive: tuple[str | int, ...]
    # From 1.
    burst: int | None = None


@dataclass(frozen=True)
class Sequences:
    """Classes go by id."""

    classifier: Classifier
    subjects: Sequence[Subject]
    vectors: VectorsOf

    def videos(self) -> list[Joined]:
        ids, found = np.array([each.id for each in self.classifier.classes]), []
        for row, video in enumerate(self.subjects):
            if video.photo.frames and video.is_whole and video.outcome != "unlisted":
                vectors = self.vectors(video.contents)
                frames = self.classifier.model.label(vectors).renumbered(ids)
                verdict, decisive = sequences.pool(frames, self._clarity(vectors, frames))
                times = tuple(video.photo.frame_times[frame] for frame in decisive)
                found.append(Joined(np.array([row]), verdict, row, times))
        return found

    def bursts(self, verdicts: Verdicts) -> list[Joined]:
        """Those that show one subject, by station and time. `verdicts` has a row for each."""
        whole = np.flatnonzero([each.is_whole for each in self.subjects])
        found = bursts_of([self.subjects[row].photo for row in whole.tolist()])
        return self._joined([np.sort(whole[places]) for places in found], verdicts)

    def _joined(self, bursts: Sequence[Ints], verdicts: Verdicts) -> list[Joined]:
        """What holds of `bursts`, each of which is some rows."""
        kept, clarity = [], np.zeros(len(self.subjects))
        for start in range(0, len(bursts), _BURSTS_AT_ONCE):
            some = bursts[start : start + _BURSTS_AT_ONCE]
            members = np.concatenate(some)
            vectors = self.vectors([self.subjects[row].content for row in members])
            clarity[members] = self._clarity(vectors, verdicts[members])
            ends = np.cumsum([len(rows) for rows in some])[:-1]
            for rows, own in zip(some, np.split(vectors, ends), strict=True):
                kept.append(rows[may_share(verdicts[rows], clarity[rows], own)])
        found, cameras = [], [self.subjects[rows[0]].photo.camera for rows in bursts]
        for number, burst in enumerate(trusted(kept, cameras), start=1):
            rows = kept[burst]
            verdict, decisive = sequences.pool(verdicts[rows], clarity[rows])
            digests = tuple(self.subjects[row].digest for row in rows[decisive])
            found.append(Joined(rows, verdict, int(rows[decisive[0]]), digests, number))
        return found

    def _clarity(self, vectors: Floats, verdicts: Verdicts) -> Floats:
        return sequences.clarity(self.classifier.model, vectors, verdicts, self._is_person)

    @cached_property
    def _is_person(self) -> Mask:
        return np.array([each.name == PERSON for each in self.classifier.classes])


def at_clearest_frames(
    subjects: Sequence[Subject], vectors: VectorsOf, lexicon: Lexicon
) -> list[Subject]:
    """For a fit, which sees one frame of a video and must not miss a kind that only passes by."""
    contents = [content for each in subjects if len(each.contents) > 1 for content in each.contents]
    if not contents:
        return list(subjects)
    plain = PlainSentences.of(lexicon, vectors(contents[:: len(contents) // SAMPLE_PHOTOS + 1]))

    def at_clearest(video: Subject) -> Subject:
        frame = video.photo.frame_times[plain.clarity(vectors(video.contents)).argmax()]
        return video._replace(photo=video.photo._replace(frame=frame))

    return [at_clearest(each) if len(each.contents) > 1 else each for each in subjects]
