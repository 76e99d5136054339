"""Weighs the labels of a run's latest fit, and publishes them. The classes are not found again."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from finename.context.photo_table import PhotoTable, read_photo_table
from finename.context.range_table import Listed, ranges_of, read_range_table
from finename.context.stations import station_of
from finename.context.when_and_where import resolved
from finename.labelling.labeller import Context, Done, label
from finename.labelling.settings import Settings
from finename.methods.context.facts import REGION, Facts
from finename.methods.context.prior import Prior
from finename.methods.context.ranges import Ranges
from finename.methods.verdicts import Verdicts
from finename.photos.folder import Folder
from finename.photos.scan import FoundFile
from finename.progress import Progress
from finename.run.classes import PhotoClass
from finename.run.classifier import Classifier
from finename.run.files import FileRecord
from finename.run.folder import Run
from finename.run.saved import Corrections
from finename.run.subjects import Subject
from finename.subjects.tracks import VectorsOf
from finename.tables.text import read_lines


class Tables:
    """The user's tables of context, each read once."""

    def __init__(self, folder: Folder, files: Sequence[FoundFile], progress: Progress) -> None:
        self.progress = progress
        self._folder, self._files, self._noted = folder, files, set[str]()
        self._entries: dict[str | None, PhotoTable] = {None: PhotoTable()}
        self._listed: dict[str | None, list[Listed]] = {None: []}

    def check(self, settings: Settings) -> None:
        """Refuse a bad table before the long work."""
        self.entries(settings)
        self.listed(settings)

    def entries(self, settings: Settings) -> PhotoTable:
        """Those of `--context`."""
        if (table := settings.context) and table not in self._entries:
            paths = [file.path for file in self._files]
            root = self._folder.local_path
            self._entries[table], notes = read_photo_table(Path(table), root, paths)
            self._note(notes)
        return self._entries[table]

    def resolved(self, records: Sequence[FileRecord], settings: Settings) -> list[FileRecord]:
        """The records of all the files, with the one time and place of each photo."""
        table = self.entries(settings)
        self._note(table.notes_on_stations(records))
        return resolved(records, self._folder, self._files, table)

    def listed(self, settings: Settings) -> list[Listed]:
        """The rows of `--ranges`."""
        if (table := settings.ranges) and table not in self._listed:
            self._listed[table] = read_range_table(Path(table))
        return self._listed[table]

    def _note(self, notes: Sequence[str]) -> None:
        for note in notes:
            if note not in self._noted:
                self.progress.note(note)
        self._noted.update(notes)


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


def weighing_inputs(files: Sequence[FileRecord], settings: Settings) -> str:
    """A digest of all that a weighing depends on besides the fit. Empty where there is nothing."""
    known = sorted(
        repr((file.digest, file.taken_at, file.latitude, file.longitude, file.camera, file.frame))
        for file in files
        if file.taken_at or file.latitude is not None or file.frames
    )
    if not (known or any(settings.tables)) and settings.bursts is None:
        return ""
    stations = {(station_of(file), file.digest) for file in files if file.taken_at}
    if len({station for station, _ in stations}) > 1:
        known += sorted(map(repr, stations))
    context, ranges = (path and read_lines(Path(path)) for path in settings.tables)
    paths = [(file.path, file.digest) for file in files] if context else []
    inputs = [known, context, ranges, paths, settings.bursts, settings.learns_prior]
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()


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
