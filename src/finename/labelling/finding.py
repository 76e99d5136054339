"""Finds the subjects of a folder's photos, in the way that the settings ask for."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from finename.arrays import Floats, Mask
from finename.embedding.intake import Intake
from finename.errors import ClusterError, FinenameError
from finename.labelling.labels.plain import PlainSentences
from finename.labelling.settings import Settings
from finename.models import defaults
from finename.models.engine import Engine
from finename.naming.lexicon import Lexicon
from finename.photos.folder import Folder
from finename.photos.scan import FoundFile
from finename.progress import Progress
from finename.run.files import FileRecord
from finename.run.folder import Run
from finename.run.subjects import Search, subjects_of
from finename.subjects.box_files import BoxFile, read_boxes
from finename.subjects.choosing import Group, groups_of, needs_search
from finename.subjects.detection import Detection, SmallThenFull
from finename.subjects.search import Finder, Finding, keeping_answers, search

# With fewer photos seen before, a station is judged afresh for its new ones.
_ENOUGH_TO_FOLLOW = 8
# In place of the inputs of a search that lacked its detector, so that the next run makes it again.
_TRY_AGAIN = "again"


class SubjectSearch:
    """Reads the box file on first use, which `check` makes before anything is changed."""

    def __init__(
        self, folder: Folder, files: Sequence[FoundFile], settings: Settings, progress: Progress
    ) -> None:
        self._folder, self._files = folder, files
        self._settings, self._progress = settings, progress

    def check(self) -> None:
        _ = self._box_file

    def due(self, photos: Sequence[FileRecord], searches: Mapping[str, Search]) -> list[FileRecord]:
        """The photos that have not been searched with these settings."""
        unsearched = Search()
        return [
            photo
            for photo in photos
            if searches.get(photo.digest or "", unsearched).inputs != self._inputs_of(photo)
        ]

    def run(
        self,
        due: Sequence[FileRecord],
        earlier: Mapping[str, Search],
        intake: Intake,
        engine: Engine,
        lexicon: Lexicon,
    ) -> dict[str, Search]:
        """By digest, a search for each of `due`, which are among the photos of `intake`."""
        found, failures = dict[str, Search](), list[FinenameError]()
        if due and self._box_file:
            found = self._from_the_file(self._box_file, due, intake.records)
        elif due and self._settings.subject_mode != "whole":
            found = self._by_finders(due, earlier, intake, engine, lexicon, failures)

        def stamped(photo: FileRecord) -> Search:
            own = found.get(photo.digest or "", Search())
            is_open = failures and own.outcome in ("unjudged", "missed")
            return own._replace(inputs=_TRY_AGAIN if is_open else self._inputs_of(photo))

        return {photo.digest or "": stamped(photo) for photo in due}

    def _from_the_file(
        self, boxes: BoxFile, due: Sequence[FileRecord], files: Sequence[FileRecord]
    ) -> dict[str, Search]:
        for note in boxes.notes:
            self._progress.note(note)
        listed = {file.digest: file.path for file in files if boxes.lists(file.path)}
        copies = [photo._replace(path=listed.get(photo.digest, photo.path)) for photo in due]
        return search(copies, [boxes], "unlisted", Progress())

    def _by_finders(
        self,
        due: Sequence[FileRecord],
        earlier: Mapping[str, Search],
        intake: Intake,
        engine: Engine,
        lexicon: Lexicon,
        failures: list[FinenameError],
    ) -> dict[str, Search]:
        """Any of the detector's are added to `failures`."""
        new, model = {photo.digest for photo in due}, self._settings.detector or defaults.DETECTOR
        while_it_works = partial(_WhileItWorks, progress=self._progress, failures=failures)

        def glance(sample: Sequence[FileRecord]) -> tuple[Floats, Mask]:
            # A video's middle frame alone, as for a vacant one.
            frames = [each._replace(outcome="unjudged") for each in subjects_of(sample, {})]
            intake.embed(frames, Progress())
            if not (read := [s.content for s in frames if intake.embedder.has(s.content)]):
                return np.zeros(0), np.zeros(0, dtype=bool)
            vectors = intake.embedder.vectors(read)
            plain = PlainSentences.against_every_kind(lexicon)
            return plain.clarity(vectors), plain.look_empty(vectors)

        def is_wanted(group: Group) -> bool:
            if self._settings.subject_mode == "find":
                return True
            known = (earlier.get(p.digest or "") for p in group.photos if p.digest not in new)
            were_searched = [each is not None and each.outcome != "whole" for each in known]
            if len(were_searched) >= _ENOUGH_TO_FOLLOW:
                return 2 * sum(were_searched) > len(were_searched)
            # Most folders are close-ups, which must lose no time. A fixed camera's seldom are.
            here = Detection(self._folder, engine, model, "small" if group.is_fixed else "sample")
            return needs_search(group, glance, while_it_works(here))

        groups = list(filter(is_wanted, groups_of(self._folder, intake.photos, new)))
        still = [photo for group in groups if group.is_fixed for photo in group.photos]
        moving = [p for g in groups if not g.is_fixed for p in g.photos if p.digest in new]
        asked = [photo for photo in still if photo.digest in new]
        self._say_what_was_chosen(len(asked), len(moving), len(due) - len(asked) - len(moving))
        motion = intake.workers.motion(self._folder, still)
        detection = partial(intake.workers.detection, self._folder, engine, model)
        small, full = while_it_works(detection("small")), while_it_works(detection("full"))
        by_motion = search(asked, [motion, SmallThenFull(small, full)], "unjudged", self._progress)
        return by_motion | search(moving, [full], "missed", self._progress)

    def _say_what_was_chosen(self, by_motion: int, by_detector: int, whole: int) -> None:
        ways = (
            (by_motion, "found by motion, as the camera stays put"),
            (by_detector, "found by the detector"),
            (whole, "taken to fill the frame (--subjects find would look for them)"),
        )
        for count, way in ways:
            if count:
                photos = "photo" if count == 1 else "photos"
                self._progress.note(f"In {count:,} {photos}, subjects are {way}.")

    def _inputs_of(self, photo: FileRecord) -> str:
        """Boxes are of the upright frame, so turning a photo outdates them."""
        return self._inputs and f"{self._inputs}/{photo.orientation}"

    @cached_property
    def _inputs(self) -> str:
        settings = self._settings
        if settings.boxes:
            with Path(settings.boxes).open("rb") as file:
                asked = (hashlib.file_digest(file, "sha256").hexdigest(), settings.box_threshold)
            return hashlib.sha256(repr(asked).encode()).hexdigest()[:16]
        if settings.subject_mode == "whole":
            return ""
        return f"{settings.subject_mode} {settings.detector or ''}"

    @cached_property
    def _box_file(self) -> BoxFile | None:
        if (path := self._settings.boxes) is None:
            return None
        paths = [file.path for file in self._files]
        return read_boxes(Path(path), self._folder.local_path, paths, self._settings.box_threshold)


def with_answers(run: Run, found: Mapping[str, Search]) -> dict[str, Search]:
    """New searches, in which no answer has lost its subject."""
    if not (answers := run.answers.in_force()):
        return dict(found)
    old, book = run.searches.all(), run.class_book()
    answered = {each.digest for each in answers}
    empty = {each.digest for each in answers if any(book[id_].is_nothing for id_ in each.shares)}
    return {
        photo: keeping_answers(photo, old.get(photo, Search()), new, answered, empty)
        for photo, new in found.items()
    }


@dataclass(frozen=True)
class _WhileItWorks:
    """A detector that cannot be had is named once, and the run goes on without it."""

    finder: Finder
    progress: Progress
    # Shared by all the finders of one detector.
    failures: list[FinenameError]

    @property
    def name(self) -> str:
        return self.finder.name

    def find(self, frames: Sequence[FileRecord]) -> Iterator[tuple[FileRecord, Finding]]:
        try:
            yield from () if self.failures else self.finder.find(frames)
        except ClusterError:
            raise
        except FinenameError as error:
            self.failures.append(error)
            self.progress.note(f"{error} The run goes on with motion and whole frames alone.")
