"""Weighs the labels of a run's latest fit, and publishes them. The classes are not found again."""

from collections.abc import Sequence
from dataclasses import replace

from finename.labelling.context.inputs import weighing_inputs
from finename.labelling.context.range_table import ranges_of
from finename.labelling.context.tables import Tables
from finename.labelling.labeller import Context, Done, label
from finename.labelling.settings import Settings
from finename.methods.facts import REGION, Facts
from finename.methods.prior import Prior
from finename.methods.ranges import Ranges
from finename.methods.verdicts import Verdicts
from finename.run.classes import PhotoClass
from finename.run.classifier import Classifier
from finename.run.files import FileRecord
from finename.run.folder import Run
from finename.run.saved import Corrections
from finename.run.subjects import Subject
from finename.subjects.tracks import VectorsOf


def reweigh(
    run: Run,
    files: Sequence[FileRecord],
    subjects: Sequence[Subject],
    settings: Settings,
    tables: Tables,
    vectors: VectorsOf,
) -> None:
    """It also moves each whole video to its decisive frame. The fitting lock must be held."""
    classifier = Classifier.from_bytes(run.fits.classifier() or b"", run.folder)
    stored = run.fits.labels()

    def fit_prior(verdicts: Verdicts, facts: Facts) -> Prior:
        ranges = _ranges(tables, settings, classifier.classes, facts)
        if settings.learns_prior:
            return Prior.fit(verdicts, facts, ranges)
        return Prior((), ranges and ranges.tried_on(verdicts, facts))

    context = Context(fit_prior, settings.joins_bursts, tables.entries(settings), files)
    done, corrections = Done(run.weighings.by_looks(stored)), Corrections(run.class_book())
    weighing = label(subjects, vectors, classifier, context, corrections, done).weighing
    if weighing.prior.ranges and weighing.prior.ranges.leak == 1:
        tables.progress.note(
            f"Too many sure photos are out of range in {settings.ranges}, so it is not used."
        )
    if settings.context and not weighing.prior.facts:
        tables.progress.note(f"Nothing in {settings.context} tells the classes apart.")
    elif weighing.prior.facts:
        tables.progress.note(f"Context that counts: {', '.join(weighing.prior.facts)}.")

    frames = {
        each.digest: frame
        for each in subjects
        if each.is_whole and (influence := weighing.influences.get(each.digest))
        for frame in influence.decisive[:1]
        if isinstance(frame, int)
    }
    files = [file._replace(frame=frames.get(file.digest or "", file.frame)) for file in files]
    run.files.save([file for file in files if file.digest in frames])
    labels = zip((each.digest for each in subjects), weighing.labels, strict=True)
    run.weighings.publish(
        weighing_inputs(files, settings),
        replace(classifier, prior=weighing.prior, bursts=settings.bursts).to_bytes(),
        {digest: own for digest, own in labels if own != stored[digest]},
        weighing.influences,
    )


def _ranges(
    tables: Tables, settings: Settings, classes: Sequence[PhotoClass], facts: Facts
) -> Ranges | None:
    if settings.ranges is None:
        return None
    if not (listed := ranges_of(tables.listed(settings), classes)):
        tables.progress.note(f"No name in {settings.ranges} is that of a class, so it is not used.")
        return None
    named = {each.area.region for each in listed if not (each.area.box or each.area.circle)} - {""}
    if named and not named & set(facts.column(REGION)):
        tables.progress.note(
            f"No photo is in a region that {settings.ranges} names: give each photo its region "
            "with --context, or give the regions a box."
        )
    return Ranges(listed)
