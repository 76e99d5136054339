"""A finished run, as the jobs that build on its labels need it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from finename.arrays import Ints
from finename.errors import FinenameError
from finename.labelling.consensus import consensus
from finename.labelling.context.grounds import Grounds, grounds_by_digest, with_grounds
from finename.labelling.judging import judge
from finename.labelling.moving import is_same_collection
from finename.labelling.results import Label, label_files
from finename.labelling.run_photos import RunPhotos
from finename.labelling.settings import Settings
from finename.labelling.standing import Standing, as_verdicts
from finename.methods.evidence import blocks
from finename.methods.verdicts import Verdicts
from finename.models.engine import Engine
from finename.photos.folder import Folder, open_folder
from finename.progress import Progress
from finename.run.classifier import Classifier
from finename.run.files import fingerprint
from finename.run.folder import Run, is_run
from finename.run.refits import Refit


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
            self.influences = run.weighings.influences()
            """By digest: what sequences and context did to the fit's labels."""
        self.settings = Settings(**latest.settings)
        self.first_classifier = Classifier.from_bytes(stored or b"", run.folder)
        """The fit's own, which knows of no answer."""
        # An interrupted `discover` leaves files that have been read, and not yet labelled.
        files = [file for file in files if not file.digest or file.digest in labels]
        if not any(file.digest for file in files):
            raise FinenameError(f"The run in {run.folder} has no labels yet: finish discover.")
        engine = Engine(progress, device=device, exact=self.settings.exact)
        self.photos = RunPhotos(folder, files, self.first_classifier.spaces, engine, progress)
        self.first_verdicts = as_verdicts([labels[digest] for digest in self.photos.digests])
        """The fit's own, with classes by id."""
        self.refit: Refit | None = None
        if refit and refit.photos_fingerprint == self.fingerprint:
            self.refit = refit

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.photos.records)

    def is_outdated(self) -> bool:
        """Whether a `discover` has made a new fit, or only found that files have moved."""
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

    def standing(self) -> Standing:
        """With every answer so far, though the machine may not have learnt from the last ones."""
        # A transaction would keep an answer waiting. In this order, the book lacks no class.
        answers, book = self.run.answers.in_force(), self.run.class_book()
        machine = self.refit.verdicts if self.refit else self.first_verdicts
        agreed = consensus(
            answer._replace(shares=book.resolve_shares(answer.shares)) for answer in answers
        )
        row_of = self.photos.row_of
        reviewed = {row_of[digest]: each for digest, each in agreed.items() if digest in row_of}
        return Standing(book, machine.with_classes(book.resolve_all(machine.classes)), reviewed)

    def classifier(self) -> Classifier:
        """As `predict` uses it, with all that has been learnt."""
        return self.first_classifier.corrected(self.run.class_book(), self.refit)

    def ranking(self, standing: Standing, depth: int, rows: Ints | None = None) -> Verdicts:
        """The machine's verdicts with `depth` classes for each photo, where it has that many."""
        wanted = np.arange(len(self.photos)) if rows is None else rows
        classifier, machine = self.classifier(), standing.machine
        ids, columns = np.unique([each.id for each in classifier.classes], return_inverse=True)
        chosen = np.searchsorted(ids, machine.classes[:, 0])
        order, parts = np.argsort(columns, kind="stable"), []
        starts = np.searchsorted(columns[order], np.arange(len(ids)))
        for block in blocks(len(wanted), len(columns)):
            rows = wanted[block]
            own = classifier.model.scores(self.photos.vectors[rows])
            scores = own.take(order, axis=1)
            if len(ids) < len(columns):  # Merged classes take the best score of their parts.
                scores = np.maximum.reduceat(scores, starts, axis=1)
            confidence, unknown = machine.confidence[rows, 0], machine.unknown[rows]
            parts.append(Verdicts.ranked(scores, chosen[rows], confidence, unknown, depth - 1))
        return Verdicts.joined(parts).renumbered(ids)

    def grounds(self, standing: Standing) -> dict[str, Grounds]:
        """By digest, for the photos whose label rests on more than their own pixels.

        Each has `sentences` to show. A change that an answer has since overruled is left out.
        """
        book, influences = standing.classes, {}
        weighed = book.resolve_all(self.first_verdicts.classes[:, 0])
        for digest, each in self.influences.items():
            if (row := self.photos.row_of.get(digest)) is not None:
                holds = (
                    standing.class_ids[row] == weighed[row] != book.resolve(each.changed_from or 0)
                )
                influences[digest] = (
                    each if holds else each._replace(changed_from=None, changed_by="")
                )
        return grounds_by_digest(influences, self.photos.files, lambda id_: book[id_].name)

    def labels(self, standing: Standing) -> list[Label]:
        """The rows of `labels.csv`."""
        photos, book = self.photos, standing.classes
        judged = judge(standing.verdicts, book.living, standing.is_reviewed)
        labels = label_files(
            photos.files,
            dict(zip(photos.digests, judged, strict=True)),
            book.living,
            has_checklist=bool(self.settings.names),
        )
        for place, file in enumerate(photos.files):
            if (row := photos.row_of.get(file.digest or "", -1)) in standing.reviewed:
                labels[place] = replace(
                    labels[place],
                    machine_label=book[int(standing.machine.classes[row, 0])].name,
                    reviewed_by=standing.reviewed[row].reviewers,
                )
        return with_grounds(labels, photos.files, self.grounds(standing))


def edition_of(run: Run) -> tuple[int, int, str | None]:
    """Changes with all that an `OpenRun` reads only once. It is quick enough to poll."""
    return run.fits.latest_id(), run.files.last_change(), run.photo_folder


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
