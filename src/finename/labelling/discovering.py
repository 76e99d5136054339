"""The `discover` job: bring a run up to date with its folder of photos."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict
from functools import cache, cached_property

from finename.embedding.embedder import Embedder, spaces_of
from finename.embedding.intake import Intake, changed, check_readable, find_files, with_saved
from finename.errors import FinenameError
from finename.labelling.finding import SubjectSearch, with_answers
from finename.labelling.fitters.fitting import NextFit, Start
from finename.labelling.fitters.namers import Sources
from finename.labelling.labels.reweighing import Tables, reweigh, weighing_inputs
from finename.labelling.opened import OpenRun, is_same_collection
from finename.labelling.request import Request
from finename.labelling.results import Changes, Result
from finename.labelling.settings import Settings
from finename.labelling.teaching import is_behind, refit_to_answers
from finename.labelling.views.cautions import confidence_caveat
from finename.labelling.views.writing import write_views
from finename.models.encoders.closer_look import CloserLook
from finename.models.engine import Engine
from finename.naming.lexicon import Lexicon
from finename.photos.scan import FoundFile
from finename.run.classifier import Classifier, FeatureSpace
from finename.run.files import FileRecord, one_per_photo
from finename.run.folder import Run, check_free, is_run
from finename.run.subjects import Search, Subject, fingerprint, first_rows, subjects_of

# By path, and by the photo's digest.
_Known = Mapping[str, FileRecord]
_Searches = Mapping[str, Search]


def discover(request: Request) -> Result:
    folder, progress = request.folder, request.progress
    request.placement.check()
    files = find_files(folder)
    check_free(request.out, folder.local_path)
    update_with = cache(lambda settings: _Update(request, files, settings))
    if not is_run(request.out):  # Bad settings must leave no folder behind.
        update_with(request.settings(None)).check()
    with closing(Run(request.out)) as run, run.fitting(progress):
        settings, before = request.settings(run), _class_by_photo(run)
        _check_same_collection(request, run, files)
        thumbnails = update_with(settings).apply(run)
        if caveat := confidence_caveat(settings.encoder, is_learned=bool(settings.given)):
            progress.note(caveat)
        opened = OpenRun(run, folder, progress, request.placement.device)
        with closing(opened.photos):
            if is_behind(opened):
                refit_to_answers(opened)
            changes = _changes(before, _class_by_photo(run)) if before else None
            return write_views(opened, changes, thumbnails)


class _Update:
    """Takes the slow steps that are due: read, find subjects, embed, fit, weigh."""

    def __init__(self, request: Request, files: Sequence[FoundFile], settings: Settings) -> None:
        self._request, self._files, self._settings = request, files, settings
        self._tables = Tables(request.folder, files, request.progress)
        self._search = SubjectSearch(request.folder, files, settings, request.progress)

    def check(self) -> None:
        """Refuse a bad list, table or box file before the long work."""
        _ = self._sources
        self._tables.check(self._settings)
        self._search.check()

    def apply(self, run: Run) -> dict[str, bytes]:
        """Gives the thumbnails that reading the files made on the way."""
        known, thumbnails = {record.path: record for record in run.files.present()}, {}
        if not changed(self._files, known):  # A sidecar or the table may have, all the same.
            resolved = self._tables.resolved(self._records(known), self._settings)
            known = with_saved(known, resolved, run.files.save)
        # Read once, since a box that a reviewer draws meanwhile is no part of this fit.
        searches: _Searches = run.searches.all()
        if not self._is_current(run, known, searches):
            self.check()
            folder, carries_on = self._request.folder, self._carries_on(run)
            self._sources.connect(run, folder, self._files, carries_on=carries_on)
            with self._intake(run, known, self._sources.engine, run.files.save) as intake:
                searches = self._read_and_fit(run, intake, searches)
                known, thumbnails = dict(intake.known), intake.embedder.thumbnails
        if weighing_inputs(self._records(known), self._settings) != run.weighings.inputs():
            self._weigh(run, known, searches)
        run.fits.keep_settings(asdict(self._settings))
        run.files.mark_missing(known.keys() - {file.path for file in self._files})
        run.found_photos_at(self._request.folder.location)
        return thumbnails

    def _read_and_fit(self, run: Run, intake: Intake, searches: _Searches) -> _Searches:
        """Gives `searches` with the new ones."""
        request, settings, progress = self._request, self._settings, self._request.progress
        engine, is_first = self._sources.engine, run.fits.latest() is None
        start = Start(
            self._carries_on(run), request.given, request.inheritance if is_first else None
        )
        if start.inheritance:
            start.inheritance.check_fits(spaces_of(intake.embedder.encoders))
        is_near = request.placement.is_near(request.folder)
        intake.read_changed(settings.subject_mode, progress, is_near=is_near)
        intake.correct(self._tables.resolved(intake.records, settings))

        lexicon = Lexicon.of(intake.embedder.encoders[0].checkpoint, engine, progress)
        due = intake.photos if request.afresh else self._search.due(intake.photos, searches)
        found = with_answers(run, self._search.run(due, searches, intake, engine, lexicon))
        searches = {**searches, **found}

        if not self._is_fitted(run, subjects := subjects_of(intake.photos, searches)):
            intake.embed(subjects, progress)
            check_readable(intake.records, request.folder)
        # Without the files that only now failed to decode, these may be the last fit's photos.
        if self._is_fitted(run, subjects := subjects_of(intake.photos, searches)):
            run.searches.save(found)
            return searches
        if not (is_first or start.keeps_classes or request.afresh or request.given):
            progress.note("The settings differ, so the classes are found afresh.")
        next_fit = NextFit(run, settings, self._sources, lexicon, progress, start)
        next_fit.publish(intake, subjects, found)
        return searches

    def _weigh(self, run: Run, known: _Known, searches: _Searches) -> None:
        records, settings, progress = self._records(known), self._settings, self._request.progress
        subjects = subjects_of(one_per_photo(records), searches)

        @cache
        def embedder() -> Embedder:
            """Only sequences need vectors, and the cache may have been cleared since the fit."""
            engine = self._request.placement.engine(progress, exact=settings.exact)
            opening = self._intake(run, known, engine, lambda batch: None)
            intake = closed_later.enter_context(opening)
            intake.embed(subjects, progress)
            return intake.embedder

        with ExitStack() as closed_later:
            reweigh(
                run,
                records,
                subjects,
                settings,
                self._tables,
                lambda keys: embedder().vectors(keys),
            )

    def _is_current(self, run: Run, known: _Known, searches: _Searches) -> bool:
        if changed(self._files, known):
            return False
        photos = one_per_photo(self._records(known))
        is_fitted = self._is_fitted(run, subjects_of(photos, searches))
        return is_fitted and not self._search.due(photos, searches)

    def _is_fitted(self, run: Run, subjects: Sequence[Subject]) -> bool:
        """Whether the latest fit is of just these, with these settings, and lacks no reply."""
        if (latest := run.fits.latest()) is None or latest.failed_calls:
            return False
        own = fingerprint(subjects, joins_bursts=self._settings.joins_bursts)
        return latest.photos_fingerprint == own and self._carries_on(run)

    def _carries_on(self, run: Run) -> bool:
        """From a fit with the same settings."""
        latest = None if self._request.afresh else run.fits.latest()
        return latest is not None and latest.inputs == self._settings.digest()

    @cached_property
    def _sources(self) -> Sources:
        return self._request.sources(self._settings)

    def _records(self, known: _Known) -> list[FileRecord]:
        return [known[file.path] for file in self._files]

    @contextmanager
    def _intake(
        self,
        run: Run,
        known: _Known,
        here: Engine,
        save: Callable[[list[FileRecord]], None],
    ) -> Iterator[Intake]:
        placement, settings = self._request.placement, self._settings
        engine = placement.photo_engine(here, self._request.progress)
        recipes = {s.revision: s.recipe for s in self._spaces_so_far(run) if not s.closer_look}
        checkpoints = map(engine.checkpoint, settings.encoders)
        encoders = [engine.encoder(each, like=recipes.get(each.revision)) for each in checkpoints]
        embedder = Embedder([*encoders, CloserLook(engine)] if settings.closer_look else encoders)
        with closing(embedder), placement.workers(embedder, engine) as workers:
            yield Intake(self._request.folder, self._files, known, embedder, workers, save)

    def _spaces_so_far(self, run: Run) -> Sequence[FeatureSpace]:
        """Those of the classes or examples that the next fit will keep."""
        if (stored := run.fits.classifier()) is None:
            return self._request.inheritance.spaces if self._request.inheritance else ()
        keeps_vectors = self._carries_on(run) or self._settings.from_run
        return Classifier.from_bytes(stored, run.folder).spaces if keeps_vectors else ()


def _check_same_collection(request: Request, run: Run, files: Sequence[FoundFile]) -> None:
    """Other photos would replace the run's labels, and go to its endpoint unasked."""
    if request.afresh or run.photo_folder in (None, request.folder.location):
        return
    if not is_same_collection(request.folder, files, run.files.present()):
        raise FinenameError(
            f"The run in {request.out} is of other photos ({run.photo_folder}): choose another "
            "--out, or replace its labels with --refit."
        )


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
