"""Makes a run's next fit, and publishes it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

import numpy as np

from finename.context.region import locality_of
from finename.embedding.collection import Collection
from finename.embedding.embedder import have_same_weights, spaces_of
from finename.embedding.intake import Intake
from finename.labelling.fitters.class_ids import ClassIds, with_former_ids
from finename.labelling.fitters.default.method import DefaultMethod
from finename.labelling.fitters.findr import fit_findr
from finename.labelling.fitters.fit import Earlier, Fit
from finename.labelling.fitters.given import GivenLabels
from finename.labelling.fitters.inheriting import Inheritance, typical_rows
from finename.labelling.fitters.learned import fit_learned, store_given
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
from finename.progress import Progress
from finename.run.classes import ANIMAL, REVIEWER, VEHICLE, PhotoClass
from finename.run.classifier import Classifier, FeatureSpace
from finename.run.examples import Examples
from finename.run.fits import FitRecord
from finename.run.folder import Run
from finename.run.subjects import DRAWN, Search, Subject, fingerprint
from finename.subjects.tracks import Tracks


def fit_run(
    run: Run,
    intake: Intake,
    subjects: Sequence[Subject],
    lexicon: Lexicon,
    sources: Sources,
    settings: Settings,
    progress: Progress,
    *,
    keep_classes: bool,
    given: GivenLabels | None,
    searches: Mapping[str, Search],
    inheritance: Inheritance | None,
) -> None:
    """`searches` are those that gave `subjects`, and are stored with the fit."""
    embedder, spaces = intake.embedder, spaces_of(intake.embedder.encoders)
    subjects = at_clearest_frames(subjects, embedder.vectors, lexicon)
    tracks = Tracks.of(subjects, embedder.vectors, joins_bursts=settings.joins_bursts)
    photos = Collection(intake.folder, intake.records, embedder, tracks)
    if inheritance:
        run.fits.describe(inheritance.classes)
    namer, former = sources.namer(photos, lexicon), run.fits.classes()
    ids = ClassIds(former.values())
    earlier = _earlier(run, photos, spaces) if keep_classes else None
    if settings.given:
        if given:
            store_given(run, given, photos, lexicon, sources.checklist, ids, progress)
        fit = fit_learned(run, photos, embedder.widths(subjects[0].content), lexicon, progress)
    elif settings.method == "findr":
        fit = fit_findr(photos, namer, lexicon, settings, earlier, ids, progress)
    else:
        limit = None if settings.exact else SAMPLE_PHOTOS
        locality = locality_of(settings.region, settings.about, intake.photos, progress)
        method = DefaultMethod(namer, lexicon, ids, progress, settings.seed, limit, locality)
        fit = method.fit(photos, earlier)
    leads = [each.digest for each in photos.leads]
    last_ids = list(map(run.fits.last_class_ids().get, leads))
    classes = with_former_ids(fit.classes, fit.verdicts.classes[:, 0].tolist(), last_ids, former)
    classes = in_listed_words(classes, sources.checklist)
    inherited = inheritance.examples if inheritance else _inherited(run, settings, spaces, progress)
    # What a person called a class in the old run outranks what this fit makes of that name.
    named = {each for each in inherited.class_ids.tolist() if former[each].source == REVIEWER}
    classes = [former[each.id] if each.id in named else each for each in classes]
    present = {each.id for each in classes}
    classes += [each for each in plain_classes(subjects, ids) if each.id not in present]
    rows = np.arange(len(subjects))
    verdicts = with_plain_labels(fit.verdicts[tracks.of_row], tracks, rows, classes)
    fitted = fingerprint(subjects, joins_bursts=settings.joins_bursts)
    classifier = Classifier(
        spaces,
        classes,
        fit.model,
        subjects=_mode_for_new_photos(subjects),
        detector=settings.detector,
        regions=fit.regions,
        typical=fit.examples if len(fit.examples) else _typical(fit, photos, classes),
        inherited=inherited,
    )
    run.fits.publish(
        FitRecord(asdict(settings), settings.digest(), fitted, namer.calls, namer.failed_calls),
        classifier.to_bytes(),
        classes,
        zip((each.digest for each in subjects), judge(verdicts, classes), strict=True),
        {leads[photo]: naming for photo, naming in fit.namings.items()},
        along=lambda: run.searches.replace(searches),
    )


def _typical(fit: Fit, photos: Collection, classes: Sequence[PhotoClass]) -> Examples:
    is_kind = np.array([each.source != PLAIN for each in classes])[fit.verdicts.classes[:, 0]]
    if not len(rows := typical_rows(fit.verdicts, photos.whole & is_kind)):
        return Examples()
    ids = np.array([each.id for each in classes])
    return Examples(ids[fit.verdicts.classes[rows, 0]], photos.vectors(rows))


def _inherited(
    run: Run, settings: Settings, spaces: list[FeatureSpace], progress: Progress
) -> Examples:
    """As the last fit kept them, since the run that they came from may have gone."""
    if not settings.from_run:
        return Examples()
    last = Classifier.from_bytes(run.fits.classifier() or b"", run.folder)
    if have_same_weights(last.spaces, spaces):
        return last.inherited
    progress.note(f"The encoders differ, so the examples from {settings.from_run} no longer count.")
    return Examples()


def _mode_for_new_photos(subjects: Sequence[Subject]) -> str:
    """So that `predict` sees subjects as the run saw its own."""
    were_searched = {each.outcome != "whole" for each in subjects if each.found_by != DRAWN}
    return "auto" if len(were_searched) > 1 else "find" if True in were_searched else "whole"


def _earlier(run: Run, photos: Collection, spaces: list[FeatureSpace]) -> Earlier | None:
    """None where an encoder's weights have changed, since its old vectors then mean nothing."""
    classifier = Classifier.from_bytes(run.fits.classifier() or b"", run.folder)
    if not have_same_weights(classifier.spaces, spaces):
        return None
    place_of = {each.id: place for place, each in enumerate(classifier.classes)}
    labels, namings = run.weighings.by_looks(run.fits.labels()), run.fits.namings()
    digests = [each.digest for each in photos.leads]
    # An `unknown` photo's class is only a guess, which the next fit is free to better.
    settled = {digest: label for digest, label in labels.items() if label.status != "unknown"}
    # Nor is a label that a finder gave any class of the model's.
    is_whole = {each.digest for each in photos.leads if each.is_whole}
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
