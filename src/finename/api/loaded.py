"""What `load` gives: a classifier whose models stay loaded, and a run, which is one and more."""

import json
import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import fields
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Literal, Self, Unpack

import numpy as np
from PIL import Image

from finename.api.arguments import (
    Photos,
    Picture,
    Truth,
    folder_or_items,
    label_file,
    path_of,
    plain_settings,
    refuse,
)
from finename.arrays import Floats
from finename.embedding.intake import NothingReadableError
from finename.embedding.placement import Placement
from finename.errors import FinenameError
from finename.failures import plain_errors
from finename.labelling.keywords import PathLike, PredictKeywords, spelt_out
from finename.labelling.opened import OpenRun, open_run
from finename.labelling.predicting import Predictor, check_output, load_classifier
from finename.labelling.results import SHOWN, Label, Rows
from finename.labelling.views.label_table import subject_table, write_labels, write_subjects
from finename.pages.thumbnails import SIDE, data_url
from finename.photos import listed
from finename.photos.boxes import Box
from finename.photos.errors import PhotoError
from finename.photos.folder import Folder, open_folder
from finename.photos.scan import RUN_MARKER, is_photo
from finename.progress import Progress
from finename.run.classes import PhotoClass
from finename.run.folder import FROM_PYTHON
from finename.run.saved import SavedClassifier

_OF_A_HIT = ("label", "class_id", "confidence", "status")


class Classifier:
    """Labels new pictures. Threads may share it, and their calls take turns."""

    def __init__(
        self,
        path: Path,
        placement: Placement,
        progress: Progress,
        *,
        encoder: str | None,
        exact: bool,
    ) -> None:
        self.path, self._progress, self._device = path, progress, placement.device
        self._lock = threading.RLock()
        self._predictor_of = partial(
            Predictor, placement=placement, progress=progress, encoder=encoder, exact=exact
        )
        self._predictor: Predictor | None = None
        self._saved = load_classifier(path)

    @property
    def classes(self) -> list[PhotoClass]:
        with self._working():
            return list(self._current().corrections.book.living.values())

    @spelt_out
    def predict(
        self,
        photos: Photos,
        output: PathLike | None = None,
        *,
        prior: bool = True,
        subjects_output: PathLike | None = None,
        **asked: Unpack[PredictKeywords],
    ) -> Rows[Label]:
        """A label for each picture of a list, in its order, or for each file of a folder.

        A picture that cannot be read has the status `failed`, and the cause as its note. `output`
        and `subjects_output` are CSV files, with a row for each label and for each subject.
        """
        settings = plain_settings({**asked, "prior": prior})
        table = None if output is None else path_of("output", output)
        boxes = None if subjects_output is None else path_of("subjects_output", subjects_output)
        with self._working(table):
            folder, shown = _folder_of(folder_or_items(photos))
            for each in filter(None, (table, boxes)):
                check_output(each)
            if shown == []:
                return Rows()
            saved, current = self._current(), None
            if self._predictor is None or self._predictor.spaces != saved.classifier.spaces:
                self._predictor = self._predictor_of(saved.classifier.spaces)
            try:
                files, current = self._predictor.predict(saved, folder, settings)
            except NothingReadableError as error:
                if shown is None or table or boxes:
                    raise
                files = list(error.records)
            if shown:
                by_name = {file.path: file for file in files}
                files = [by_name[name]._replace(path=typed) for typed, name in shown]
            if current is None:
                return Rows(
                    Label(file=f.path, status="failed", note=f.failure or "") for f in files
                )
            labels = Rows(current.labels(files), pictures_in(folder, dict(shown or ())))
            if table:
                write_labels(table, labels)
            if boxes:
                write_subjects(boxes, current, files)
        if isinstance(folder, listed.InMemory) and labels.picture:
            # A server that keeps its labels must not keep every image with them.
            made = {label.file: labels.picture(label) for label in labels[:SHOWN]}
            labels.picture = lambda label: made.get(label.file)
        return labels

    def close(self) -> None:
        """Free the models now. A later call loads them again."""
        with self._lock:
            self._predictor = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        count = len(self._saved.corrections.book.living)
        return f"<{type(self).__name__} {self.path}: {count:,} class{'es' * (count != 1)}>"

    def _current(self) -> SavedClassifier:
        return self._saved

    @contextmanager
    def _working(self, destination: Path | None = None) -> Iterator[None]:
        with self._lock, plain_errors(destination or self.path):
            yield


class Run(Classifier):
    """It follows its folder, so answers from the review page show at the next call."""

    _stamp: object = None
    _opened: tuple[OpenRun, ExitStack] | None = None

    @property
    def labels(self) -> Rows[Label]:
        """The rows of `labels.csv`."""
        with self._reading() as opened:
            labels = opened.current_labels().labels(opened.photos.files)
            return Rows(labels, pictures_in(opened.photos.folder))

    @property
    def subjects(self) -> Rows[Any]:
        """The rows of `subjects.csv`, each with an attribute for each column."""
        with self._reading() as opened:
            header, rows = subject_table(opened.current_labels(), opened.photos.files)
            subjects = (SimpleNamespace(**dict(zip(header, row, strict=True))) for _, row in rows)
            return Rows(subjects, pictures_in(opened.photos.folder))

    def vectors(self, of: Literal["labels", "subjects"] = "labels") -> Floats:
        """For each of `labels` or of `subjects`, a unit vector from each encoder, side by side.

        A file has the vector of its main subject, or NaN if it failed.
        """
        if of not in ("labels", "subjects"):
            raise FinenameError(f'`of` is "labels" or "subjects", not {of!r}.')
        with self._reading() as opened:
            current, files = opened.current_labels(), opened.photos.files
            if of == "subjects":
                return opened.photos.vectors[[row for row, _ in subject_table(current, files)[1]]]
            vectors = opened.photos.vectors[[current.main_row(f) if f.digest else 0 for f in files]]
            vectors[[not file.digest for file in files]] = np.nan
            return vectors

    def search(
        self,
        words: str | None = None,
        *,
        like: Picture | None = None,
        within: str | None = None,
        top: int | None = 20,
    ) -> Rows[Any]:
        """The photos that best match `words` or an example, perhaps `within` a class or group.

        Each has `file` and `score`, and the `label`, `class_id`, `confidence` and `status` of its
        subject that matches best.
        """
        from finename.search import search

        for name, text in (("words", words), ("within", within)):
            if not isinstance(text, str | None):
                refuse(name, "text", text)
        if not isinstance(top, int | np.integer | None):
            refuse("top", "a whole number", top)
        with self._reading() as opened:
            current, example = opened.current_labels(), _example(like)
            hits = search(
                opened, words=words, like=example, within=within, top=top, current=current
            )
            rows = (
                SimpleNamespace(
                    file=hit.file,
                    score=hit.score,
                    **{name: getattr(current.subject_labels[hit.row], name) for name in _OF_A_HIT},
                )
                for hit in hits
            )
            return Rows(rows, pictures_in(opened.photos.folder))

    def answer(self, answers: Truth, reviewer: str | None = None, *, as_typed: bool = False) -> int:
        """Store a person's labels and learn from them, as `finename answers --import` does.

        Gives how many were new. If one is refused, none is stored.
        """
        from finename.curation.importing import import_answers
        from finename.labelling.teaching import catch_up, is_behind

        if not isinstance(reviewer, str | None):
            refuse("reviewer", "text", reviewer)
        with (
            self._working(),
            label_file("answers", answers, self._positions()) as table,
            open_run(self.path, self._progress, device=self._device, needs_photos=False) as opened,
        ):
            if table is None:
                refuse("answers", "a table's path, a dict or a DataFrame", answers)
            imported = import_answers(opened, table, reviewer, as_typed=as_typed)
            if is_behind(opened):
                catch_up(opened)
        self._stamp = None
        return imported.added

    def audit(
        self, truth: Truth | None = None, *, split: str | None = None, out: PathLike | None = None
    ) -> dict[str, Any]:
        """Write the audit's page and tables, and give the figures of `audit.json`."""
        from finename.audit import auditing
        from finename.audit.report import FIGURES

        folder = None if out is None else path_of("out", out)
        with self._working(folder), label_file("truth", truth, self._positions()) as table:
            request = auditing.Request(
                source=self.path, truth=table, split=split, out=folder, device=self._device
            )
            report = auditing.audit(request, self._progress)
            return dict(json.loads((report.folder / FIGURES).read_bytes()))

    def export(self, format: str, output: PathLike, **options: object) -> int:
        """As `finename export`, whose options are the keywords. Gives how many photos it wrote."""
        from pydantic import TypeAdapter, ValidationError

        from finename.export.exporting import export_run
        from finename.export.options import Options

        known = [field.name for field in fields(Options)]
        for name in options.keys() - known:
            raise FinenameError(f"An export has no option `{name}`, only {', '.join(known[1:])}.")
        for field in fields(Options):
            value = options.get(field.name)
            if isinstance(value, os.PathLike):
                options[field.name] = os.fspath(value)
            elif isinstance(value, str) and field.default == ():  # One, where several may be given.
                options[field.name] = [value]
        try:
            checked = TypeAdapter(Options).validate_python({**options, "format": format})
        except ValidationError as error:
            first = error.errors()[0]
            raise FinenameError(f"`{first['loc'][0]}` is wrong: {first['msg']}.") from None
        with self._lock:
            return export_run(self.path, path_of("output", output), checked, self._progress).photos

    def close(self) -> None:
        with self._lock:
            super().close()
            self._close_run()

    def _repr_html_(self) -> str:
        return self.labels._repr_html_()

    def _current(self) -> SavedClassifier:
        status = (self.path / RUN_MARKER).stat()
        if (stamp := (status.st_mtime_ns, status.st_size)) != self._stamp:
            self._close_run()
            self._saved, self._stamp = load_classifier(self.path), stamp
        return self._saved

    @contextmanager
    def _reading(self) -> Iterator[OpenRun]:
        """It stays open, so that its vectors and its text model are loaded once."""
        with self._working():
            self._current()
            if self._opened is None:
                closer = ExitStack()
                opening = open_run(
                    *(self.path, self._progress),
                    device=self._device,
                    only_to_read=True,
                    needs_photos=False,
                )
                self._opened = closer.enter_context(opening), closer
            yield self._opened[0]

    def _close_run(self) -> None:
        if self._opened:
            self._opened[1].close()
        self._opened = None

    def _positions(self) -> list[str] | None:
        """Only images from memory are stored in the order of their list."""
        with self._reading() as opened:
            root = opened.photos.folder.local_path
            is_kept = root is not None and root.parent.name == FROM_PYTHON
            return [file.path for file in opened.photos.files] if is_kept else None


def pictures_in(
    folder: Folder, names: Mapping[str, str] | None = None
) -> Callable[[Any], str | None]:
    """For `Rows`. `names` has the folder's own name for a `file`, where that differs."""

    def picture(row: Any) -> str | None:  # noqa: ANN401
        try:
            photo = folder.open((names or {}).get(row.file, row.file))
            if not hasattr(row, "x"):
                return data_url(photo.pixels(SIDE))
            box = Box(row.x, row.y, row.width, row.height)
            return data_url(box.cut_from(photo.at(row.frame).pixels(4 * SIDE)))
        except PhotoError:
            return None

    return picture


def _example(like: Picture | None) -> str | Image.Image | None:
    if like is None or isinstance(like, str | os.PathLike):
        return None if like is None else os.fspath(like)
    try:
        return listed.photo_of(like).pixels()
    except PhotoError as error:
        raise FinenameError(f"The example cannot be read: {error}.") from error


def _folder_of(photos: str | Sequence[object]) -> tuple[Folder, list[tuple[str, str]] | None]:
    """For each item of a list, also its path as given or else its position, and its name there."""
    if isinstance(photos, str):
        folder = open_folder(photos)
        path = folder.local_path
        if not path or path.is_dir() or not (path.is_file() or is_photo(photos)):
            return folder, None
        photos = [photos]
    items = listed.where_they_are(photos) or listed.InMemory(photos)
    typed = (each or str(position) for position, each in enumerate(listed.typed_paths(photos)))
    return items, list(zip(typed, items.names, strict=True))
