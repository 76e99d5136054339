"""A finished run, as the jobs that build on its labels need it."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from random import Random

import numpy as np

from finename.arrays import Ints, blocks
from finename.embedding.embedder import Embedder, encoders_of
from finename.embedding.run_photos import RunPhotos
from finename.errors import FinenameError
from finename.labelling.labeller import Context, Done, label
from finename.labelling.labels.current import CurrentLabels
from finename.labelling.labels.judging import as_verdicts
from finename.labelling.labels.weighing import Weighing
from finename.labelling.settings import Settings
from finename.methods.verdicts import Verdicts
from finename.models.engine import Engine
from finename.photos.folder import Folder, open_folder
from finename.photos.loader import PhotoError
from finename.photos.scan import FoundFile
from finename.progress import Progress
from finename.run.classifier import Classifier
from finename.run.files import FileRecord, one_per_photo
from finename.run.fits import StoredLabel
from finename.run.folder import Run, is_run
from finename.run.refits import Refit, Taught
from finename.run.saved import Corrections
from finename.run.subjects import fingerprint, subjects_of

_MOST_OPENED = 16


class OpenRun:
    """Holds the fit that the run had when it was opened. Answers are read afresh each time."""

    def __init__(self, run: Run, folder: Folder, progress: Progress, device: str = "auto") -> None:
        self.run, self.progress, self._device = run, progress, device
        with run.unchanging():
            latest, self.fit_id = run.fits.latest(), run.fits.latest_id()
            if latest is None:
                raise FinenameError(f"The run in {run.folder} has no labels yet: finish discover.")
            stored, labels, files = run.fits.classifier(), run.fits.labels(), run.files.present()
            refit, self._edition = run.refits.latest(), edition_of(run)
            influences, searches = run.weighings.influences(), run.searches.all()
        self.settings = Settings(**latest.settings)
        self.first_classifier = Classifier.from_bytes(stored or b"", run.folder)
        """The fit's own, which knows of no answer."""
        subjects = subjects_of(one_per_photo(files), searches)
        # The machine has not seen a box that was drawn since the fit, nor a frame whose only box
        # was drawn before it and has since been undone.
        unseen = StoredLabel(self.first_classifier.classes[0].id, 0.0, "unknown", "", [])
        drawn_on = run.searches.drawn_on()
        labels = {s.digest: unseen for s in subjects if s.photo.digest in drawn_on} | labels
        # An interrupted `discover` leaves files that have been read, and not yet labelled.
        unlabelled = {each.photo.digest for each in subjects if each.digest not in labels}
        files = [file for file in files if file.digest not in unlabelled]
        subjects = [each for each in subjects if each.photo.digest not in unlabelled]
        if not subjects:
            raise FinenameError(f"The run in {run.folder} has no labels yet: finish discover.")
        engine = Engine(progress, device=device, exact=self.settings.exact)
        spaces = self.first_classifier.spaces
        self.photos = RunPhotos(
            folder, files, subjects, lambda: Embedder(encoders_of(spaces, engine)), engine, progress
        )
        self.weighing = Weighing(as_verdicts([labels[s.digest] for s in subjects]), influences)
        """The fit's labels, as bursts and context left them."""
        self.refit: Refit | None = None
        if refit and refit.photos_fingerprint == self.fingerprint:
            self.refit = refit

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.photos.subjects)

    def is_outdated(self) -> bool:
        """Whether there is a new fit or a newly drawn box, or files have moved."""
        return edition_of(self.run) != self._edition

    @contextmanager
    def afresh(self) -> Iterator["OpenRun"]:
        """Itself, or the run as it is now where it is outdated."""
        if not self.is_outdated():
            yield self
            return
        folder = open_folder(self.run.photo_folder or self.photos.folder.location)
        opened = OpenRun(self.run, folder, self.progress, self._device)
        with closing(opened.photos):
            yield opened

    def current_labels(self, taught: Taught | None = None) -> CurrentLabels:
        """With every answer so far, though the machine may not have learnt from the last ones.

        `taught` is a new lesson, to be applied in place of the stored one.
        """
        # A transaction would keep an answer waiting. In this order, the book lacks no class.
        answers, book = self.run.answers.in_force(), self.run.class_book()
        machine = self.refit.verdicts if self.refit and not taught else None
        return label(
            self.photos.subjects,
            self.photos.vectors_of,
            self.first_classifier,
            Context(),
            Corrections(book, answers, taught),
            Done(weighing=self.weighing, machine=machine),
        )

    @property
    def taught(self) -> Taught | None:
        return self.refit.taught if self.refit else None

    def classifier(self) -> Classifier:
        """With all that the answers have taught."""
        return self.first_classifier.corrected(self.run.class_book(), self.taught)

    def ranking(self, current: CurrentLabels, depth: int, rows: Ints | None = None) -> Verdicts:
        """The machine's verdicts with `depth` classes for each subject, where it has that many."""
        wanted = np.arange(len(self.photos)) if rows is None else rows
        classifier, machine = self.classifier(), current.machine
        ids, columns = np.unique([each.id for each in classifier.classes], return_inverse=True)
        chosen = np.searchsorted(ids, machine.classes[:, 0])
        order, parts = np.argsort(columns, kind="stable"), []
        starts = np.searchsorted(columns[order], np.arange(len(ids)))
        for block in blocks(len(wanted), len(columns)):
            rows = wanted[block]
            scores = classifier.scores(self.photos.vectors[rows]).take(order, axis=1)
            if len(ids) < len(columns):  # Merged classes take the best score of their parts.
                scores = np.maximum.reduceat(scores, starts, axis=1)
            confidence, unknown = machine.confidence[rows, 0], machine.unknown[rows]
            parts.append(Verdicts.ranked(scores, chosen[rows], confidence, unknown, depth - 1))
        return Verdicts.joined(parts).renumbered(ids)


def edition_of(run: Run) -> tuple[object, ...]:
    """Changes with all that an `OpenRun` reads only once. It is quick enough to poll."""
    return run.fits.latest_id(), run.files.last_change(), run.photo_folder, run.searches.drawings()


@contextmanager
def open_run(
    path: Path,
    progress: Progress,
    *,
    photos: str | None = None,
    device: str = "auto",
    only_to_read: bool = False,
    needs_photos: bool = True,
) -> Iterator[OpenRun]:
    """`photos` says where the run's photo folder is now, if it has moved.

    Without `needs_photos`, the folder may be away, as on a drive that is unplugged.
    """
    if not is_run(path):
        raise FinenameError(f"{path} is not a run folder.")
    with closing(Run(path, only_to_read=only_to_read)) as run:
        folder = _photo_folder(run, photos, only_to_read)
        if needs_photos and folder.local_path and not folder.local_path.is_dir():
            raise FinenameError(
                f"The photos are no longer in {folder.location}: say where they are with --photos."
            )
        opened = OpenRun(run, folder, progress, device)
        with closing(opened.photos):
            yield opened


def is_same_collection(
    folder: Folder, files: Sequence[FoundFile], records: Collection[FileRecord]
) -> bool:
    """Whether about half of the smaller of the two collections is in the other too."""
    digests = {record.digest for record in records if record.digest}
    sizes = {record.size for record in records if record.digest}

    def is_known(file: FoundFile) -> bool:
        try:
            return folder.open(file.path).digest in digests
        except PhotoError:
            return False

    # A size only says where to look: a scanner's files share one, and edited metadata changes it.
    shared = 0.0
    for same_size in (True, False):
        group = [file for file in files if (file.size in sizes) == same_size and not file.twin_of]
        if opened := Random(0).sample(group, min(len(group), _MOST_OPENED)):
            shared += len(group) * sum(map(is_known, opened)) / len(opened)
    return shared >= min(sum(not file.twin_of for file in files), len(digests)) / 2


def _photo_folder(run: Run, moved_to: str | None, only_to_read: bool) -> Folder:
    if run.photo_folder is None:
        raise FinenameError(f"The run in {run.folder} has no labels yet: finish discover.")
    folder = open_folder(moved_to or run.photo_folder)
    if folder.location != run.photo_folder:
        if not is_same_collection(folder, folder.scan(), run.files.present()):
            raise FinenameError(f"The photos in {folder.location} are not those of this run.")
        if not only_to_read:
            run.found_photos_at(folder.location)
    return folder
