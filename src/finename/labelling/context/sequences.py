"""Gives each video, and each burst, one verdict."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from finename.arrays import Floats, Ints, Mask
from finename.labelling.default.sampling import SAMPLE_PHOTOS
from finename.methods import sequences
from finename.methods.bursts import ALONE, burst_numbers
from finename.methods.plain import PlainGate
from finename.methods.subjects import may_share, trusted
from finename.methods.teaching import TaughtClassifier
from finename.methods.verdicts import Verdicts
from finename.naming.lexicon import Lexicon
from finename.run.classifier import Classifier
from finename.run.files import FileRecord

# The one plain class that is a subject. The others are what a frame shows when that has left.
_PERSON = "person"
# Anything longer is a time-lapse, in which one passing bird must not label every empty frame.
LONGEST_BURST_SECONDS = 60
_BURSTS_AT_ONCE = 100

# Gives the vectors of some contents.
VectorsOf = Callable[[Sequence[str]], Floats]


class Joined(NamedTuple):
    # A burst's photos, or a video alone.
    rows: Ints
    verdict: Verdicts
    # The weightiest first: the rows of photos, or the milliseconds of a video's frames.
    decisive: list[int]


@dataclass(frozen=True)
class Sequences:
    """Classes go by id."""

    classifier: Classifier
    photos: Sequence[FileRecord]
    vectors: VectorsOf

    def videos(self) -> list[Joined]:
        ids, found = np.array([each.id for each in self.classifier.classes]), []
        for row, video in enumerate(self.photos):
            if video.frames:
                vectors = self.vectors(video.contents)
                frames = self.classifier.model.label(vectors).renumbered(ids)
                verdict, decisive = sequences.pool(frames, self._clarity(vectors, frames))
                times = [video.frame_times[frame] for frame in decisive]
                found.append(Joined(np.array([row]), verdict, times))
        return found

    def bursts(self, verdicts: Verdicts) -> list[Joined]:
        """Those that show one subject, by camera and time. `verdicts` has a row for each photo."""
        times, cameras = [p.taken_at for p in self.photos], [p.camera for p in self.photos]
        numbers = burst_numbers(times, cameras, LONGEST_BURST_SECONDS)
        members = np.flatnonzero(numbers != ALONE)
        members = members[np.argsort(numbers[members], kind="stable")]
        bursts = np.split(members, np.flatnonzero(np.diff(numbers[members])) + 1)
        return self._joined(bursts, verdicts) if len(members) else []

    def _joined(self, bursts: Sequence[Ints], verdicts: Verdicts) -> list[Joined]:
        """What holds of `bursts`, each of which is some rows."""
        kept, clarity = [], np.zeros(len(self.photos))
        for start in range(0, len(bursts), _BURSTS_AT_ONCE):
            some = bursts[start : start + _BURSTS_AT_ONCE]
            members = np.concatenate(some)
            vectors = self.vectors([self.photos[row].content for row in members])
            clarity[members] = self._clarity(vectors, verdicts[members])
            ends = np.cumsum([len(rows) for rows in some])[:-1]
            for rows, own in zip(some, np.split(vectors, ends), strict=True):
                kept.append(rows[may_share(verdicts[rows], clarity[rows], own)])
        found = []
        for burst in trusted(kept, [self.photos[rows[0]].camera for rows in bursts]):
            rows = kept[burst]
            verdict, decisive = sequences.pool(verdicts[rows], clarity[rows])
            found.append(Joined(rows, verdict, rows[decisive].tolist()))
        return found

    def _clarity(self, vectors: Floats, verdicts: Verdicts) -> Floats:
        model, is_person = self.classifier.model, self._is_person
        if isinstance(model, TaughtClassifier):
            is_person, model = is_person[model.lesson.becomes], model.first
        return sequences.clarity(model, vectors, verdicts, is_person)

    @cached_property
    def _is_person(self) -> Mask:
        return np.array([each.name == _PERSON for each in self.classifier.classes])


def at_clearest_frames(
    photos: Sequence[FileRecord], vectors: VectorsOf, lexicon: Lexicon
) -> list[FileRecord]:
    """For a fit, which sees one frame of a video and must not miss a kind that only passes by."""
    contents = [content for photo in photos if photo.frames for content in photo.contents]
    if not contents:
        return list(photos)
    plain, sample = lexicon.plain, vectors(contents[:: len(contents) // SAMPLE_PHOTOS + 1])
    names, classes = np.unique([each.lineage[0] for each in plain.candidates], return_inverse=True)
    gate = PlainGate.fit(sample, plain.names.texts, classes, lexicon.kinds_at_hand.names)

    def at_clearest(video: FileRecord) -> FileRecord:
        clarity = sequences.clarity_by_gate(gate, vectors(video.contents), names == _PERSON)
        return video._replace(frame=video.frame_times[clarity.argmax()])

    return [at_clearest(photo) if photo.frames else photo for photo in photos]
