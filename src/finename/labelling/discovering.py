"""The `discover` job: bring a run up to date with its folder of photos."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

from finename.errors import FinenameError
from finename.labelling.collection import Collection
from finename.labelling.context.inputs import weighing_inputs
from finename.labelling.context.tables import Tables
from finename.labelling.embedding import Embedder
from finename.labelling.fit_result import result_of_fit
from finename.labelling.intake import changed, check_readable, find_files, take_in
from finename.labelling.learned.given import GivenLabels
from finename.labelling.moving import is_same_collection
from finename.labelling.placement import Placement
from finename.labelling.results import Result
from finename.labelling.settings import Settings
from finename.labelling.sources import Sources
from finename.labelling.views import Views
from finename.models.closer_look import CloserLook
from finename.models.engine import Engine
from finename.photos.folder import Folder
from finename.photos.scan import FoundFile
from finename.progress import Progress
from finename.run.files import FileRecord, fingerprint, one_per_photo
from finename.run.folder import Run, check_free, is_run


@dataclass(frozen=True)
class Discovery:
    """`asked` holds the settings that the user gave. The rest are the run's, or the defaults."""

    folder: Folder
    out: Path
    asked: Mapping[str, Any]
    progress: Progress
    refit: bool = False
    device: str = "auto"
    concurrency: int = 4
    ray: str | None = None
    # For `learn`, whose digest of them is among the settings.
    given: GivenLabels | None = None

    def run(self) -> Result:
        self._placement.check()
        files = find_files(self.folder)
        check_free(self.out, self.folder.local_path)
        tables = Tables(self.folder, files, self.progress)
        if not is_run(self.out):  # Bad settings must leave no folder behind.
            settings = Settings().overridden(self.asked)
            self.sources(settings)
            tables.check(settings)
        with closing(Run(self.out)) as run, run.fitting(self.progress):
            settings, before = self.settings(run), run.fits.labels()
            records, thumbnails = self._update(run, files, settings, tables)
            result = result_of_fit(run, records, before, settings)
            if run.answers.last_action():
                result = self._with_answers(run, result)
            Views(run, self.folder, records, result, settings).write(thumbnails, self.progress)
        return result

    def settings(self, run: Run) -> Settings:
        latest = None if self.refit else run.fits.latest()
        return Settings(**latest.settings if latest else {}).overridden(self.asked)

    def sources(self, settings: Settings) -> tuple[Engine, Sources]:
        has_views = settings.method == "findr" and settings.views > 0
        engine = self._placement.engine(self.progress, exact=settings.exact, embeds_here=has_views)
        return engine, Sources(settings, engine, self.concurrency, self.progress)

    @property
    def _placement(self) -> Placement:
        return Placement(self.device, self.ray)

    def _with_answers(self, run: Run, result: Result) -> Result:
        from finename.labelling import teaching
        from finename.labelling.opened import OpenRun

        opened = OpenRun(run, self.folder, self.progress, self.device)
        with closing(opened.photos):
            if teaching.is_behind(opened):
                teaching.learn_from_answers(opened)
            return teaching.result_of(opened, result.changes)

    def _update(
        self, run: Run, files: Sequence[FoundFile], settings: Settings, tables: Tables
    ) -> tuple[list[FileRecord], dict[str, bytes]]:
        """The records of `files`, and the thumbnails that reading them made on the way."""
        known = {record.path: record for record in run.files.present()}
        self._check_same_collection(run, files, known)
        latest, inputs = run.fits.latest(), settings.digest()
        carries_on = latest is not None and latest.inputs == inputs and not self.refit

        def is_fitted(records: Mapping[str, FileRecord]) -> bool:
            photos = fingerprint(one_per_photo(_of(files, records)))
            is_complete = latest and latest.photos_fingerprint == photos and not latest.failed_calls
            return carries_on and bool(is_complete)

        thumbnails: dict[str, bytes] = {}
        engine = None
        if changed(files, known) or not is_fitted(known):
            tables.check(settings)
            engine, sources = self.sources(settings)
            sources.connect(run, self.folder, files, carries_on=carries_on)
            with closing(self._embedder(engine, settings)) as embedder:
                known = self._read(run, files, known, embedder, settings, is_fitted)
                thumbnails = embedder.thumbnails
                if not is_fitted(known):
                    if latest and not (carries_on or self.refit or self.given):
                        self.progress.note("The settings differ, so the classes are found afresh.")
                    # SciPy and the methods take longer to import than an unchanged run takes.
                    from finename.labelling.refitting import refit

                    photos = Collection(self.folder, _of(files, known), embedder)
                    refit(
                        *(run, photos, embedder, engine, sources, settings, self.progress),
                        inputs=inputs,
                        keep_classes=carries_on,
                        given=self.given,
                    )
        records = _of(files, known)
        if weighing_inputs(records, settings) != run.weighings.inputs():
            records = self._weigh(run, files, known, settings, tables, engine)
        run.fits.keep_settings(asdict(settings))
        run.files.mark_missing(known.keys() - {file.path for file in files})
        run.found_photos_at(self.folder.location)
        return records, thumbnails

    def _weigh(
        self,
        run: Run,
        files: Sequence[FoundFile],
        known: Mapping[str, FileRecord],
        settings: Settings,
        tables: Tables,
        engine: Engine | None,
    ) -> list[FileRecord]:
        from finename.labelling.context.reweighing import reweigh

        @cache
        def embedder() -> Embedder:
            """Only sequences need vectors, and the cache may have been cleared since the fit."""
            here = engine or self._placement.engine(self.progress, exact=settings.exact)
            made = closed_later.enter_context(closing(self._embedder(here, settings)))
            lost = _without_vectors(files, known, made)
            with self._placement.reader(made, exact=settings.exact) as read:
                take_in(self.folder, lost, known, read, lambda batch: None, self.progress)
            return made

        with ExitStack() as closed_later:
            records = _of(files, known)
            return reweigh(run, records, settings, tables, lambda keys: embedder().vectors(keys))

    def _embedder(self, here: Engine, settings: Settings) -> Embedder:
        engine = self._placement.photo_engine(here, self.progress)
        encoders = [engine.encoder(engine.checkpoint(model)) for model in settings.encoders]
        return Embedder([*encoders, CloserLook(engine)] if settings.closer_look else encoders)

    def _read(
        self,
        run: Run,
        files: Sequence[FoundFile],
        known: Mapping[str, FileRecord],
        embedder: Embedder,
        settings: Settings,
        is_fitted: Callable[[Mapping[str, FileRecord]], bool],
    ) -> dict[str, FileRecord]:
        """Read the files that changed and, if a fit is due, those whose vectors it would lack."""
        folder, save = self.folder, run.files.save
        with self._placement.reader(embedder, exact=settings.exact) as read:
            records = take_in(folder, changed(files, known), known, read, save, self.progress)
            check_readable(_of(files, records), folder)
            if not is_fitted(records):
                lost = _without_vectors(files, records, embedder)
                records = take_in(folder, lost, records, read, save, self.progress)
                check_readable(_of(files, records), folder)
        return records

    def _check_same_collection(
        self, run: Run, files: Sequence[FoundFile], known: Mapping[str, FileRecord]
    ) -> None:
        """Other photos would replace the run's labels, and go to its endpoint unasked."""
        if self.refit or run.photo_folder in (None, self.folder.location):
            return
        if not is_same_collection(self.folder, files, known.values()):
            raise FinenameError(
                f"The run in {self.out} is of other photos ({run.photo_folder}): choose another "
                "--out, or replace its labels with --refit."
            )


def _of(files: Sequence[FoundFile], known: Mapping[str, FileRecord]) -> list[FileRecord]:
    return [known[file.path] for file in files]


def _without_vectors(
    files: Sequence[FoundFile], known: Mapping[str, FileRecord], embedder: Embedder
) -> list[FoundFile]:
    """Unchanged files that lack vectors: the cache was cleared, or the encoder is new."""
    photos = one_per_photo(_of(files, known))
    lost = {photo.digest for photo in photos if not all(map(embedder.has, photo.contents))}
    return [file for file in files if known[file.path].digest in lost]
