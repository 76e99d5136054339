"""The distinct photos of a run, by position. Positions follow content, and never names."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np

from finename.arrays import Floats, Ints, Mask
from finename.errors import FinenameError
from finename.labelling.embedding import Embedder
from finename.labelling.reading import pixels_of
from finename.photos.folder import Folder
from finename.photos.jpeg import encode_jpeg
from finename.photos.loader import PhotoError
from finename.photos.views import augmented_view
from finename.progress import Progress
from finename.run.files import FileRecord, one_per_photo
from finename.threads import in_threads

_UPLOAD_SIDE = 1024


class Photos(Protocol):
    """All that the default method needs of a collection."""

    def __len__(self) -> int: ...

    @property
    def whole(self) -> Mask:
        """False for a truncated photo, which is labelled but never stands for a class."""

    def vectors(self, rows: Ints) -> Floats: ...


class Collection:
    def __init__(self, folder: Folder, files: Sequence[FileRecord], embedder: Embedder) -> None:
        self.records = one_per_photo(files)
        self._folder = folder
        self._files = files
        self._embedder = embedder

    def __len__(self) -> int:
        return len(self.records)

    @cached_property
    def whole(self) -> Mask:
        return np.array([not record.truncated for record in self.records])

    def vectors(self, rows: Ints) -> Floats:
        return self._embedder.vectors([self.records[row].content for row in rows])

    def jpeg(self, photo: int) -> bytes:
        record = self.records[photo]
        try:
            return encode_jpeg(pixels_of(self._folder, record, _UPLOAD_SIDE), _UPLOAD_SIDE)
        except PhotoError as error:
            raise _changed_midway(record.path, error) from error

    def rows_by_path(self) -> dict[str, int]:
        """For every file that could be read."""
        rows = enumerate(self._paths_by_digest[record.digest] for record in self.records)
        return {path: row for row, paths in rows for path in paths}

    def paths(self, photo: int) -> list[Path]:
        root = self._folder.local_path
        paths = self._paths_by_digest[self.records[photo].digest]
        return [(root / path).resolve() for path in paths] if root else []

    def mean_views(self, rows: Ints, views: int, seed: int, progress: Progress) -> Floats:
        """Each photo's mean vector over `views` random crops and flips, under the first encoder."""
        embedder, encoder = self._embedder, self._embedder.encoders[0]

        def keys(row: int) -> list[str]:
            return [f"{self.records[row].content}/view {seed}.{view}" for view in range(views)]

        def prepare(row: int) -> dict[str, object]:
            record = self.records[row]
            try:
                # Twice the usual size, so that a crop still fills the encoder's input.
                side = encoder.min_side and 2 * encoder.min_side
                pixels = pixels_of(self._folder, record, side)
            except PhotoError as error:
                raise _changed_midway(record.path, error) from error
            entropy = [seed, int(record.content[:15], 16)]
            crops = (augmented_view(pixels, [*entropy, view]) for view in range(views))
            return dict(zip(keys(row), map(encoder.prepare, crops), strict=True))

        if unseen := [row for row in rows if not all(map(embedder.has, keys(row)))]:
            with progress.task("Embedding augmented views", len(unseen)) as advance:
                for inputs in in_threads(prepare, unseen, ahead=4):
                    embedder.embed(0, inputs)
                    advance(1)
        return np.stack([embedder.vectors(keys(row)).mean(axis=0) for row in rows])

    @cached_property
    def _paths_by_digest(self) -> dict[str | None, list[str]]:
        paths = defaultdict(list)
        for record in self._files:
            paths[record.digest].append(record.path)
        return paths


def _changed_midway(path: str, error: PhotoError) -> FinenameError:
    return FinenameError(f"{path} changed during the run ({error}): run the command again.")
