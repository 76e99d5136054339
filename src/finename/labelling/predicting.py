"""The `predict` job: label new photos with a run's classifier."""

import os
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from finename.embedding.embedder import Embedder, encoders_of
from finename.embedding.intake import Intake, check_readable, find_files
from finename.embedding.placement import Placement
from finename.errors import FinenameError
from finename.labelling.finding import SubjectSearch
from finename.labelling.fitters.class_ids import ClassIds
from finename.labelling.labeller import Context, Done, label
from finename.labelling.labels.current import CurrentLabels
from finename.labelling.labels.plain import plain_classes
from finename.labelling.labels.reweighing import Tables
from finename.labelling.settings import Settings
from finename.labelling.views.cautions import confidence_caveat
from finename.methods.context.prior import Prior
from finename.models.encoders.encoder import Encoder
from finename.models.engine import Engine
from finename.naming.lexicon import Lexicon
from finename.photos.folder import Folder
from finename.photos.formats import PHOTO_EXTENSIONS, VIDEO_EXTENSIONS
from finename.photos.scan import FoundFile
from finename.progress import Progress
from finename.run.classifier import Classifier, FeatureSpace
from finename.run.files import FileRecord
from finename.run.folder import CLASSIFIER, Run, is_run
from finename.run.saved import SavedClassifier
from finename.run.subjects import subjects_of
from finename.subjects import SubjectMode


def load_classifier(source: Path) -> SavedClassifier:
    """From a run folder, or from a classifier file that was copied out of one."""
    if is_run(source):
        with closing(Run(source, only_to_read=True)) as run:
            return SavedClassifier.of(run)
    file = source / CLASSIFIER if source.is_dir() else source
    if not file.is_file():
        raise FinenameError(f"{source} is neither a run folder nor a classifier file.")
    return SavedClassifier.from_bytes(file.read_bytes(), file)


def check_output(output: Path) -> None:
    """Refuse, before the long work, a destination that cannot be meant."""
    if output.is_dir():
        raise FinenameError(f"{output} is a folder: give --output the name of a CSV file.")
    kept = PHOTO_EXTENSIONS | VIDEO_EXTENSIONS | {".sqlite", ".safetensors"}
    if output.is_file() and output.suffix.lower() in kept:
        raise FinenameError(f"The labels would replace {output}: give --output another name.")
    nearest = next(path for path in (output, *output.absolute().parents) if path.exists())
    if not os.access(nearest, os.W_OK) or (nearest != output and not nearest.is_dir()):
        raise FinenameError(f"{output} cannot be written: give --output another place.")


class Predictor:
    """Keeps the models of a classifier loaded, for one caller at a time.

    `encoder` says where the first encoder's folder is now, if it has moved.
    """

    def __init__(
        self,
        spaces: Sequence[FeatureSpace],
        placement: Placement,
        progress: Progress,
        *,
        encoder: str | None,
        exact: bool,
    ) -> None:
        placement.check()
        self.spaces, self._placement, self._progress = spaces, placement, progress
        self._encoder, self._engine = encoder, placement.engine(progress, exact=exact)
        self._engine.keeps_detectors = True

    def predict(
        self, saved: SavedClassifier, folder: Folder, asked: Mapping[str, Any]
    ) -> tuple[list[FileRecord], CurrentLabels]:
        """The folder's files, and the labels of their subjects.

        `asked` may hold the settings of context, of bursts and of finding subjects.
        """
        placement, engine = self._placement, self._engine
        job = Prediction(saved, folder, find_files(folder), asked, self._progress)
        with (
            closing(Embedder(self._encoders)) as embedder,
            placement.workers(embedder, self._photo_engine) as workers,
        ):
            intake = Intake(folder, job.files, {}, embedder, workers)
            current = job.run(intake, engine, self._lexicon, is_near=placement.is_near(folder))
        is_learned = saved.classifier.model.untaught().kind == "learned"
        if caveat := confidence_caveat(self.spaces[0].model, is_learned=is_learned):
            self._progress.note(caveat)
        return intake.records, current

    @cached_property
    def _photo_engine(self) -> Engine:
        return self._placement.photo_engine(self._engine, self._progress)

    @cached_property
    def _encoders(self) -> list[Encoder]:
        return encoders_of(self.spaces, self._photo_engine, self._encoder)

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon.of(self._encoders[0].checkpoint, self._engine, self._progress)


class Prediction:
    """Making one refuses a bad table or box file, before the long work."""

    def __init__(
        self,
        saved: SavedClassifier,
        folder: Folder,
        files: Sequence[FoundFile],
        asked: Mapping[str, Any],
        progress: Progress,
    ) -> None:
        self.files, self._saved, self._progress = files, saved, progress
        self._settings = _settings_of(saved.classifier).overridden(asked)
        self._searches_afresh = any(asked.get(name) for name in ("subjects", "boxes", "detector"))
        self._tables = Tables(folder, files, progress)
        self._entries = self._tables.entries(self._settings)
        self._search = SubjectSearch(folder, files, self._settings, progress)
        self._search.check()

    def run(
        self,
        intake: Intake,
        engine: Engine,
        lexicon: Lexicon | None = None,
        *,
        is_near: bool = True,
    ) -> CurrentLabels:
        saved, settings, progress = self._saved, self._settings, self._progress
        intake.read_changed(settings.subject_mode, progress, is_near=is_near)
        intake.correct(self._tables.resolved(intake.records, settings))
        searches = {
            photo.digest or "": search
            for photo in intake.photos
            if not self._searches_afresh and (search := saved.search_of(photo))
        }
        due = [photo for photo in intake.photos if photo.digest not in searches]
        lexicon = lexicon or Lexicon.of(intake.embedder.encoders[0].checkpoint, engine, progress)
        searches |= self._search.run(due, searches, intake, engine, lexicon)
        intake.embed(subjects_of(intake.photos, searches), progress)
        check_readable(intake.records, intake.folder)
        subjects = subjects_of(intake.photos, searches)
        prior = Prior() if settings.prior is False else saved.classifier.prior
        ids = ClassIds(saved.corrections.book.described.values())
        saved = saved.with_classes(plain_classes(subjects, ids))
        return label(
            subjects,
            intake.embedder.vectors,
            saved.classifier,
            Context(prior, settings.joins_bursts, self._entries, intake.records),
            saved.corrections,
            Done(saved.known_of(subjects)),
        )


def _settings_of(classifier: Classifier) -> Settings:
    """As far as they bear on finding subjects, and on weighing."""
    return Settings(
        method="findr" if classifier.model.untaught().kind == "findr" else "default",
        bursts=classifier.bursts,
        subjects=cast(SubjectMode, classifier.subjects),
        detector=classifier.detector,
    )
