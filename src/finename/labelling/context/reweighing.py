"""Weighs the labels of a run's latest fit, and publishes them. The classes are not found again."""

from collections.abc import Sequence
from dataclasses import replace

from finename.labelling.context.inputs import weighing_inputs
from finename.labelling.context.photo_table import facts_of
from finename.labelling.context.range_table import ranges_of
from finename.labelling.context.sequences import Sequences, VectorsOf
from finename.labelling.context.tables import Tables
from finename.labelling.context.weighing import weigh
from finename.labelling.settings import Settings
from finename.methods.facts import REGION, Facts
from finename.methods.prior import Prior
from finename.methods.ranges import Ranges
from finename.methods.verdicts import Verdicts
from finename.run.classes import PhotoClass
from finename.run.classifier import Classifier
from finename.run.files import FileRecord, one_per_photo
from finename.run.folder import Run


def reweigh(
    run: Run, files: Sequence[FileRecord], settings: Settings, tables: Tables, vectors: VectorsOf
) -> list[FileRecord]:
    """Gives `files` with each video at its decisive frame. The run's fitting lock must be held."""
    classifier = Classifier.from_bytes(run.fits.classifier() or b"", run.folder)
    photos, stored = one_per_photo(files), run.fits.labels()
    by_looks = run.weighings.by_looks(stored)
    facts = facts_of(photos, files, tables.entries(settings))
    ranges = _ranges(tables, settings, classifier.classes, facts)

    def fit_prior(verdicts: Verdicts, known: Facts) -> Prior:
        if settings.learns_prior:
            return Prior.fit(verdicts, known, ranges)
        return Prior((), ranges and ranges.tried_on(verdicts, known))

    sequences = Sequences(classifier, photos, vectors)
    weighing = weigh(sequences, by_looks, facts, fit_prior, joins_bursts=settings.joins_bursts)
    if weighing.prior.ranges and weighing.prior.ranges.leak == 1:
        tables.progress.note(
            f"Too many sure photos are out of range in {settings.ranges}, so it is not used."
        )
    if settings.context and not weighing.prior.facts:
        tables.progress.note(f"Nothing in {settings.context} tells the classes apart.")
    elif weighing.prior.facts:
        tables.progress.note(f"Context that counts: {', '.join(weighing.prior.facts)}.")

    def at_decisive_frame(file: FileRecord) -> FileRecord:
        return file._replace(frame=int(weighing.influences[file.digest or ""].decisive[0]))

    files = [at_decisive_frame(file) if file.frames else file for file in files]
    run.files.save([file for file in files if file.frames])
    run.weighings.publish(
        weighing_inputs(files, settings),
        replace(classifier, prior=weighing.prior, bursts=settings.bursts).to_bytes(),
        {d: label for d, label in (by_looks | weighing.labels).items() if label != stored[d]},
        weighing.influences,
    )
    return files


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
