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
from finename.methods.teaching import TaughtClassifier
from finename.methods.verdicts import Verdicts
from finename.naming.lexicon import Lexicon
from finename.run.classifier import Classifier
from finename.run.files import FileRecord

# The one plain class that is a subject. The others are what a frame shows when that has left.
_PERSON = "person"
_CHUNK = 4096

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
        cameras = [photo.camera for photo in self.photos]
        numbers = burst_numbers([photo.taken_at for photo in self.photos], cameras)
        members = np.flatnonzero(numbers != ALONE)
        if not len(members):
            return []
        clarity = np.zeros(len(numbers))
        for rows in np.split(members, range(_CHUNK, len(members), _CHUNK)):
            vectors = self.vectors([self.photos[row].content for row in rows])
            clarity[rows] = self._clarity(vectors, verdicts[rows])
        members = members[np.argsort(numbers[members], kind="stable")]
        bursts = np.split(members, np.flatnonzero(np.diff(numbers[members])) + 1)
        of_bursts = [cameras[rows[0]] or "" for rows in bursts]
        found = []
        for rows in sequences.of_one_subject(bursts, of_bursts, verdicts, clarity):
            verdict, decisive = sequences.pool(verdicts[rows], clarity[rows])
            found.append(Joined(rows, verdict, rows[decisive].tolist()))
        return found

    def _clarity(self, vectors: Floats, verdicts: Verdicts) -> Floats:
        model, is_person = self.classifier.model, self._is_person
        if isinstance(model, TaughtClassifier):
            model, is_person = model.first, is_person[model.lesson.becomes]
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
