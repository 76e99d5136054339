"""Subjects by row: their photos, pixels and vectors. The one set of photos that jobs are given."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePath

import numpy as np
from PIL import Image

from finename.arrays import Floats
from finename.embedding.embedder import Embedder
from finename.embedding.intake import Intake
from finename.embedding.reading import pixels_of
from finename.embedding.workers import Workers
from finename.errors import FinenameError
from finename.models.encoders.encoder import TextEncoder
from finename.models.encoders.vector_cache import as_stored
from finename.models.engine import Engine
from finename.naming.lexicon import Lexicon
from finename.photos.folder import Folder
from finename.photos.jpeg import encode_jpeg
from finename.photos.loader import PhotoError
from finename.progress import Progress
from finename.run.files import FileRecord
from finename.run.subjects import Subject

_CHUNK = 4096
_UPLOAD_SIDE = 1024


class RunPhotos:
    """No model is loaded, and no file read, until something needs it."""

    def __init__(
        self,
        folder: Folder,
        files: Sequence[FileRecord],
        subjects: Sequence[Subject],
        open_embedder: Callable[[], Embedder],
        engine: Engine,
        progress: Progress,
    ) -> None:
        self.folder = folder
        self.files = files
        """Every file, with copies and failures, in order of path."""
        self.subjects = subjects
        """A subject's row is its place here."""
        self.records = [each.photo for each in subjects]
        """For each row, one file of its photo."""
        self.digests = [each.digest for each in subjects]
        self.engine = engine
        self._open_embedder = open_embedder
        self._progress = progress

    def __len__(self) -> int:
        return len(self.subjects)

    @cached_property
    def row_of(self) -> dict[str, int]:
        """By the subject's digest."""
        return {digest: row for row, digest in enumerate(self.digests)}

    def file_listed_as(self, typed: str) -> FileRecord | None:
        """By its `file` in `labels.csv`, with either kind of slash."""
        listed = PurePath(typed.replace("\\", "/")).as_posix()
        return next((file for file in self.files if file.path == listed), None)

    def pixels(self, row: int, min_side: int | None = None) -> Image.Image:
        """A box with its surroundings. Raises `PhotoError` if the file is gone or damaged."""
        return pixels_of(self.folder, self.subjects[row], min_side)

    def frame(self, row: int, min_side: int | None = None) -> Image.Image:
        """The same, of the whole frame that the subject is in."""
        return pixels_of(self.folder, self.subjects[row]._replace(box=None), min_side)

    def pixels_just_read(self, row: int, min_side: int | None) -> Image.Image:
        """The same as `pixels`, in a job that has read the file before and cannot do without it."""
        try:
            return self.pixels(row, min_side)
        except PhotoError as error:
            raise FinenameError(
                f"{self.records[row].path} changed during the run ({error}): run the command again."
            ) from error

    def jpeg(self, row: int) -> bytes:
        """As it may leave the machine: upright, reduced, and without metadata."""
        return encode_jpeg(self.pixels_just_read(row, _UPLOAD_SIDE), _UPLOAD_SIDE)

    def paths(self, row: int) -> list[Path]:
        """Of every copy of its photo, if those are on this machine."""
        root, paths = self.folder.local_path, self._paths_by_digest[self.records[row].digest]
        return [(root / path).resolve() for path in paths] if root else []

    @cached_property
    def embedder(self) -> Embedder:
        return self._open_embedder()

    @cached_property
    def text_encoder(self) -> TextEncoder:
        return self.engine.text_encoder(self.embedder.encoders[0].checkpoint)

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon.of(self.embedder.encoders[0].checkpoint, self.engine, Progress())

    @cached_property
    def vectors(self) -> Floats:
        """(subjects, width): a unit vector from each encoder, side by side."""
        self._embed_again()
        contents = [each.content for each in self.subjects]
        vectors = np.empty((len(self), self.embedder.vectors(contents[:1]).shape[1]), np.float32)
        for start in range(0, len(self), _CHUNK):
            chunk = slice(start, start + _CHUNK)
            vectors[chunk] = self.embedder.vectors(contents[chunk])
        return vectors

    def vectors_of(self, contents: Sequence[str]) -> Floats:
        """The same, for the contents of some of the subjects."""
        return self.vectors[[self._row_of_content[content] for content in contents]]

    def embed(self, images: Sequence[Image.Image]) -> Floats:
        """The same for any pictures, such as altered photos. These are not cached."""
        return np.hstack(
            [
                as_stored(encoder.embed([encoder.prepare(image) for image in images]))
                for encoder in self.embedder.encoders
            ],
            dtype=np.float32,
        )

    def close(self) -> None:
        if "embedder" in vars(self):
            self.embedder.close()

    @cached_property
    def _row_of_content(self) -> dict[str, int]:
        return {each.content: row for row, each in enumerate(self.subjects)}

    @cached_property
    def _paths_by_digest(self) -> dict[str | None, list[str]]:
        paths = defaultdict(list)
        for file in self.files:
            paths[file.digest].append(file.path)
        return paths

    def _embed_again(self) -> None:
        """For a cache that was cleared, a run from another machine, or a newly drawn box."""
        if not (missing := self.embedder.missing([each.content for each in self.subjects])):
            return
        lost = [each for each in self.subjects if each.content in missing]
        if (root := self.folder.local_path) and not root.is_dir():
            raise FinenameError(
                f"The cache lacks the vectors of the photos, which are no longer in {root}: say "
                "where they are with --photos."
            )
        known = {each.photo.path: each.photo for each in lost}
        files = [replace(file, twin_of=None) for file in self.folder.scan() if file.path in known]
        intake = Intake(self.folder, files, known, self.embedder, Workers(self.embedder.read))
        intake.embed(lost, self._progress)
        if gone := [each for each in lost if not self.embedder.has(each.content)]:
            raise FinenameError(
                f"{gone[0].photo.path} has changed or is no longer in {self.folder.location}: run "
                "discover again to bring the run up to date."
            )
