"""Makes a run's next fit, and publishes it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import NamedTuple

import numpy as np

from finename.context.region import locality_of
from finename.embedding.embedder import have_same_weights, spaces_of
from finename.embedding.intake import Intake
from finename.embedding.run_photos import RunPhotos
from finename.labelling.fitters.class_ids import ClassIds, with_former_ids
from finename.labelling.fitters.default.method import DefaultFitter
from finename.labelling.fitters.findr import FindrFitter
from finename.labelling.fitters.fit import Earlier, Fit, Fitter
from finename.labelling.fitters.given import GivenLabels
from finename.labelling.fitters.inheriting import Inheritance, typical_rows
from finename.labelling.fitters.learned import LearnedFitter
from finename.labelling.fitters.listed_groups import in_listed_words
from finename.labelling.fitters.namers import Sources
from finename.labelling.fitters.sampling import SAMPLE_PHOTOS
from finename.labelling.labels.judging import judge
from finename.labelling.labels.plain import plain_classes, with_plain_labels
from finename.labelling.labels.sequences import at_clearest_frames
from finename.labelling.settings import Settings
from finename.methods.partition import FREE
from finename.naming.candidate import PLAIN
from finename.naming.lexicon import Lexicon
from finename.naming.namers.namer import Namer
from finename.progress import Progress
from finename.run.classes import ANIMAL, REVIEWER, VEHICLE, PhotoClass
from finename.run.classifier import Classifier, FeatureSpace
from finename.run.examples import Examples
from finename.run.files import one_per_photo
from finename.run.fits import FitRecord
from finename.run.folder import Run
from finename.run.subjects import DRAWN, Search, Subject, fingerprint
from finename.subjects.tracks import Tracks


class Start(NamedTuple):
    """What a fit starts from, besides its photos."""

    # Those of the last fit, which had the same settings.
    keeps_classes: bool = False
    given: GivenLabels | None = None
    inheritance: Inheritance | None = None


@dataclass(frozen=True)
class NextFit:
    run: Run
    settings: Settings
    sources: Sources
    lexicon: Lexicon
    progress: Progress
    start: Start

    def publish(
        self, intake: Intake, subjects: Sequence[Subject], searches: Mapping[str, Search]
    ) -> None:
        """`searches` are the new ones behind `subjects`, and are stored with the fit."""
        run, settings, embedder = self.run, self.settings, intake.embedder
        subjects = at_clearest_frames(subjects, embedder.vectors, self.lexicon)
        tracks = Tracks.of(subjects, embedder.vectors, joins_bursts=settings.joins_bursts)
        leads = RunPhotos(
            *(intake.folder, intake.records, tracks.lead_subjects),
            *(lambda: embedder, self.sources.engine, self.progress),
        )
        if self.start.inheritance:
            run.fits.describe(self.start.inheritance.classes)
        namer, former = self.sources.namer(leads, self.lexicon), run.fits.classes()
        ids, spaces = ClassIds(former.values()), spaces_of(embedder.encoders)
        earlier = _earlier(run, leads, spaces) if self.start.keeps_classes else None

        fit = self._fitter(namer, ids, leads).fit(tracks, earlier)

        inherited = self._inherited(spaces)
        classes = self._as_known_before(fit, leads, former, inherited)
        present = {each.id for each in classes}
        classes += [each for each in plain_classes(subjects, ids) if each.id not in present]
        rows = np.arange(len(subjects))
        verdicts = with_plain_labels(fit.verdicts[tracks.of_row], tracks, rows, classes)
        classifier = Classifier(
            spaces,
            classes,
            fit.model,
            subjects=_mode_for_new_photos(subjects),
            detector=settings.detector,
            regions=fit.regions,
            typical=fit.examples if len(fit.examples) else _typical(fit, tracks, classes),
            inherited=inherited,
        )
        fitted = fingerprint(subjects, joins_bursts=settings.joins_bursts)
        run.fits.publish(
            FitRecord(asdict(settings), settings.digest(), fitted, namer.calls, namer.failed_calls),
            classifier.to_bytes(),
            classes,
            zip((each.digest for each in subjects), judge(verdicts, classes), strict=True),
            {leads.digests[track]: naming for track, naming in fit.namings.items()},
            along=lambda: run.searches.replace(searches),
        )

    def _fitter(self, namer: Namer, ids: ClassIds, leads: RunPhotos) -> Fitter:
        settings, lexicon, progress = self.settings, self.lexicon, self.progress
        if settings.given:
            checklist, given = self.sources.checklist, self.start.given
            return LearnedFitter(lexicon, ids, progress, self.run, leads, checklist, given)
        if settings.method == "findr":
            return FindrFitter(namer, lexicon, ids, progress, settings, leads)
        limit = None if settings.exact else SAMPLE_PHOTOS
        photos = one_per_photo(leads.files)
        locality = locality_of(settings.region, settings.about, photos, progress)
        return DefaultFitter(namer, lexicon, ids, progress, settings.seed, limit, locality)

    def _inherited(self, spaces: list[FeatureSpace]) -> Examples:
        if self.start.inheritance:
            return self.start.inheritance.examples
        if not (source := self.settings.from_run):
            return Examples()
        # As the last fit kept them, since the run that they came from may have gone.
        last = Classifier.from_bytes(self.run.fits.classifier() or b"", self.run.folder)
        if have_same_weights(last.spaces, spaces):
            return last.inherited
        self.progress.note(f"The encoders differ, so the examples from {source} no longer count.")
        return Examples()

    def _as_known_before(
        self, fit: Fit, leads: RunPhotos, former: Mapping[int, PhotoClass], inherited: Examples
    ) -> list[PhotoClass]:
        """The fit's classes, with the ids and words that the user already knows them by."""
        last_ids = list(map(self.run.fits.last_class_ids().get, leads.digests))
        places = fit.verdicts.classes[:, 0].tolist()
        classes = with_former_ids(fit.classes, places, last_ids, former)
        classes = in_listed_words(classes, self.sources.checklist)
        # What a person called a class in the old run outranks what this fit makes of that name.
        named = {each for each in inherited.class_ids.tolist() if former[each].source == REVIEWER}
        return [former[each.id] if each.id in named else each for each in classes]


def _typical(fit: Fit, tracks: Tracks, classes: Sequence[PhotoClass]) -> Examples:
    is_kind = np.array([each.source != PLAIN for each in classes])[fit.verdicts.classes[:, 0]]
    if not len(rows := typical_rows(fit.verdicts, tracks.shows_a_kind & is_kind)):
        return Examples()
    ids = np.array([each.id for each in classes])
    return Examples(ids[fit.verdicts.classes[rows, 0]], tracks.vectors(rows))


def _mode_for_new_photos(subjects: Sequence[Subject]) -> str:
    """So that `predict` sees subjects as the run saw its own."""
    were_searched = {each.outcome != "whole" for each in subjects if each.found_by != DRAWN}
    return "auto" if len(were_searched) > 1 else "find" if True in were_searched else "whole"


def _earlier(run: Run, leads: RunPhotos, spaces: list[FeatureSpace]) -> Earlier | None:
    """None where an encoder's weights have changed, since its old vectors then mean nothing."""
    classifier = Classifier.from_bytes(run.fits.classifier() or b"", run.folder)
    if not have_same_weights(classifier.spaces, spaces):
        return None
    place_of = {each.id: place for place, each in enumerate(classifier.classes)}
    labels, namings = run.weighings.by_looks(run.fits.labels()), run.fits.namings()
    digests = leads.digests
    # An `unknown` photo's class is only a guess, which the next fit is free to better.
    settled = {digest: label for digest, label in labels.items() if label.status != "unknown"}
    # Nor is a label that a finder gave any class of the model's.
    is_whole = {each.digest for each in leads.subjects if each.is_whole}
    settled = {
        digest: label
        for digest, label in settled.items()
        if digest in is_whole or classifier.classes[place_of[label.class_id]].source != PLAIN
        if classifier.classes[place_of[label.class_id]].name not in (ANIMAL, VEHICLE)
    }
    if (latest := run.fits.latest()) and latest.failed_calls:
        # The LMM is asked only about new classes, so those that got no reply must be found again.
        answered = {labels[digest].class_id for digest in namings}
        settled = {digest: label for digest, label in settled.items() if label.class_id in answered}
    stored = list(map(settled.get, digests))
    return Earlier(
        classifier.model,
        classifier.classes,
        np.array([place_of[label.class_id] if label else FREE for label in stored]),
        np.array([label.confidence if label else 0.0 for label in stored]),
        {photo: namings[digest] for photo, digest in enumerate(digests) if digest in namings},
    )
