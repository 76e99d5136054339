"""The `discover` job: bring a run up to date with its folder of photos."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from finename.embedding.embedder import Embedder, spaces_of
from finename.embedding.intake import Intake, changed, check_readable, find_files
from finename.embedding.placement import Placement
from finename.errors import FinenameError
from finename.labelling.finding import SubjectSearch
from finename.labelling.fitters.fitting import fit_run
from finename.labelling.fitters.given import GivenLabels
from finename.labelling.fitters.inheriting import Inheritance
from finename.labelling.fitters.namers import Sources
from finename.labelling.labels.reweighing import Tables, reweigh, weighing_inputs
from finename.labelling.opened import OpenRun, is_same_collection
from finename.labelling.results import Changes, Result
from finename.labelling.settings import Settings
from finename.labelling.teaching import is_behind, refit_to_answers
from finename.labelling.views.cautions import confidence_caveat
from finename.labelling.views.writing import write_views
from finename.models.encoders.closer_look import CloserLook
from finename.models.engine import Engine
from finename.naming.lexicon import Lexicon
from finename.paths import typed_path
from finename.photos.folder import Folder
from finename.photos.scan import FoundFile
from finename.progress import Progress
from finename.run.files import FileRecord, one_per_photo
from finename.run.folder import Run, check_free, is_run
from finename.run.subjects import Search, fingerprint, first_rows, subjects_of
from finename.subjects.search import keeping_answers


@dataclass(frozen=True)
class Discovery:
    """`asked` holds the settings that the user gave. The rest are the run's, or the defaults."""

    folder: Folder
    out: Path
    asked: Mapping[str, Any]
    progress: Progress
    afresh: bool = False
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
        search = cache(lambda settings: SubjectSearch(self.folder, files, settings, self.progress))
        if not is_run(self.out):  # Bad settings must leave no folder behind.
            settings = self.settings(None)
            self.sources(settings)
            tables.check(settings)
            search(settings).check()
        with closing(Run(self.out)) as run, run.fitting(self.progress):
            settings, before = self.settings(run), _class_by_photo(run)
            thumbnails = self._update(run, files, settings, tables, search(settings))
            if caveat := confidence_caveat(settings.encoder, is_learned=bool(settings.given)):
                self.progress.note(caveat)
            opened = OpenRun(run, self.folder, self.progress, self.device)
            with closing(opened.photos):
                if is_behind(opened):
                    refit_to_answers(opened)
                changes = _changes(before, _class_by_photo(run)) if before else None
                return write_views(opened, changes, thumbnails)

    def settings(self, run: Run | None) -> Settings:
        if (latest := run.fits.latest() if run else None) is None:
            asked = self._inheritance.with_settings(self.asked) if self._inheritance else self.asked
            return Settings().overridden(asked)
        stored = Settings(**latest.settings)
        settings = (Settings() if self.afresh else stored).overridden(self.asked)
        if settings.from_run not in (None, stored.from_run):
            raise FinenameError(f"--from starts a new run, and {self.out} is one: change --out.")
        return settings

    @cached_property
    def _inheritance(self) -> Inheritance | None:
        """Only a run's first fit may ask for this."""
        source = self.asked.get("from_run")
        return Inheritance.of(typed_path(source), self.progress) if source else None

    def sources(self, settings: Settings) -> tuple[Engine, Sources]:
        has_views = settings.method == "findr" and settings.views > 0
        engine = self._placement.engine(self.progress, exact=settings.exact, embeds_here=has_views)
        return engine, Sources(settings, engine, self.concurrency, self.progress)

    @property
    def _placement(self) -> Placement:
        return Placement(self.device, self.ray)

    def _update(
        self,
        run: Run,
        files: Sequence[FoundFile],
        settings: Settings,
        tables: Tables,
        search: SubjectSearch,
    ) -> dict[str, bytes]:
        """Gives the thumbnails that reading the files made on the way."""
        known = {record.path: record for record in run.files.present()}
        self._check_same_collection(run, files, known)
        latest, searches = run.fits.latest(), run.searches.all()
        carries_on = latest is not None and latest.inputs == settings.digest() and not self.afresh

        def is_fitted(photos: Sequence[FileRecord]) -> bool:
            own = fingerprint(subjects_of(photos, searches), joins_bursts=settings.joins_bursts)
            is_complete = latest and latest.photos_fingerprint == own and not latest.failed_calls
            return carries_on and bool(is_complete)

        def is_current() -> bool:
            photos = one_per_photo(_of(files, known))
            return is_fitted(photos) and not search.due(photos, searches)

        thumbnails: dict[str, bytes] = {}
        if changed(files, known) or not is_current():
            tables.check(settings)
            search.check()
            engine, sources = self.sources(settings)
            sources.connect(run, self.folder, files, carries_on=carries_on)
            with self._intake(files, known, engine, settings, run) as intake:
                if inheritance := None if latest else self._inheritance:
                    inheritance.check_fits(spaces_of(intake.embedder.encoders))
                is_near = bool(self.folder.local_path) and not self.ray
                intake.read_changed(settings.subject_mode, self.progress, is_near=is_near)
                lexicon = Lexicon.of(intake.embedder.encoders[0].checkpoint, engine, self.progress)
                due = intake.photos if self.afresh else search.due(intake.photos, searches)
                found = _with_answers(run, search.run(due, searches, intake, engine, lexicon))
                searches |= found
                if not is_fitted(intake.photos):
                    intake.embed(subjects_of(intake.photos, searches), self.progress)
                    check_readable(intake.records, self.folder)
                if is_fitted(intake.photos):
                    run.searches.save(found)
                else:
                    if latest and not (carries_on or self.afresh or self.given):
                        self.progress.note("The settings differ, so the classes are found afresh.")
                    fit_run(
                        *(run, intake, subjects_of(intake.photos, searches), lexicon),
                        *(sources, settings, self.progress),
                        keep_classes=carries_on,
                        given=self.given,
                        searches=found,
                        inheritance=inheritance,
                    )
                known, thumbnails = dict(intake.known), intake.embedder.thumbnails
        if weighing_inputs(_of(files, known), settings) != run.weighings.inputs():
            self._weigh(run, files, known, searches, settings, tables)
        run.fits.keep_settings(asdict(settings))
        run.files.mark_missing(known.keys() - {file.path for file in files})
        run.found_photos_at(self.folder.location)
        return thumbnails

    def _weigh(
        self,
        run: Run,
        files: Sequence[FoundFile],
        known: Mapping[str, FileRecord],
        searches: Mapping[str, Search],
        settings: Settings,
        tables: Tables,
    ) -> None:
        records = _of(files, known)
        subjects = subjects_of(one_per_photo(records), searches)

        @cache
        def embedder() -> Embedder:
            """Only sequences need vectors, and the cache may have been cleared since the fit."""
            engine = self._placement.engine(self.progress, exact=settings.exact)
            intake = closed_later.enter_context(self._intake(files, known, engine, settings))
            intake.embed(subjects, self.progress)
            return intake.embedder

        with ExitStack() as closed_later:
            reweigh(run, records, subjects, settings, tables, lambda keys: embedder().vectors(keys))

    @contextmanager
    def _intake(
        self,
        files: Sequence[FoundFile],
        known: Mapping[str, FileRecord],
        here: Engine,
        settings: Settings,
        saving_to: Run | None = None,
    ) -> Iterator[Intake]:
        engine = self._placement.photo_engine(here, self.progress)
        encoders = [engine.encoder(engine.checkpoint(model)) for model in settings.encoders]
        embedder = Embedder([*encoders, CloserLook(engine)] if settings.closer_look else encoders)
        save = saving_to.files.save if saving_to else lambda batch: None
        with closing(embedder), self._placement.reader(embedder, exact=settings.exact) as read:
            yield Intake(self.folder, files, known, embedder, read, save)

    def _check_same_collection(
        self, run: Run, files: Sequence[FoundFile], known: Mapping[str, FileRecord]
    ) -> None:
        """Other photos would replace the run's labels, and go to its endpoint unasked."""
        if self.afresh or run.photo_folder in (None, self.folder.location):
            return
        if not is_same_collection(self.folder, files, known.values()):
            raise FinenameError(
                f"The run in {self.out} is of other photos ({run.photo_folder}): choose another "
                "--out, or replace its labels with --refit."
            )


def _of(files: Sequence[FoundFile], known: Mapping[str, FileRecord]) -> list[FileRecord]:
    return [known[file.path] for file in files]


def _with_answers(run: Run, found: Mapping[str, Search]) -> dict[str, Search]:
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


def _class_by_photo(run: Run) -> dict[str, int]:
    """That which the latest fit gives each photo's largest subject."""
    labels = run.fits.labels()
    subjects = subjects_of(one_per_photo(run.files.present()), run.searches.all())
    mains = {photo: subjects[row].digest for photo, row in first_rows(subjects).items()}
    return {photo: labels[main].class_id for photo, main in mains.items() if main in labels}


def _changes(before: Mapping[str, int], after: Mapping[str, int]) -> Changes:
    counts = Counter(after.values())
    new_classes = sorted(counts.keys() - before.values(), key=lambda id_: (-counts[id_], id_))
    return Changes(
        new_photos=len(after.keys() - before.keys()),
        missing_photos=len(before.keys() - after.keys()),
        moved_photos=sum(before[photo] != after[photo] for photo in before.keys() & after.keys()),
        new_classes=tuple(new_classes),
    )
