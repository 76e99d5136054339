"""What a fit is made of, by position. Positions follow content, and never names."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np
from PIL import Image, ImageOps

from finename.arrays import Floats, Ints, Mask
from finename.embedding.embedder import Embedder
from finename.embedding.reading import pixels_of
from finename.errors import FinenameError
from finename.photos.folder import Folder
from finename.photos.jpeg import encode_jpeg
from finename.photos.loader import PhotoError
from finename.progress import Progress
from finename.run.files import FileRecord, one_per_photo
from finename.run.subjects import first_rows, subjects_of
from finename.subjects.tracks import Tracks, shows_a_kind
from finename.threads import in_threads

_UPLOAD_SIDE = 1024

# Less than this often cuts away the very detail that tells two kinds apart.
LEAST_AREA = 0.5


class Photos(Protocol):
    """All that the default method needs of a collection."""

    def __len__(self) -> int: ...

    @property
    def whole(self) -> Mask:
        """False for what never stands for a class, such as a truncated or an empty frame."""

    @property
    def is_crop(self) -> Mask: ...

    def vectors(self, rows: Ints) -> Floats: ...


class Collection:
    """A position is a track: one subject, or the crops of one individual in a burst."""

    def __init__(
        self,
        folder: Folder,
        files: Sequence[FileRecord],
        embedder: Embedder,
        tracks: Tracks | None = None,
    ) -> None:
        """Without `tracks`, each photo is taken whole."""
        if tracks is None:
            whole = subjects_of(one_per_photo(files), {})
            tracks = Tracks.of(whole, embedder.vectors, joins_bursts=False)
        self.tracks = tracks
        self.leads = [tracks.subjects[row] for row in tracks.leads.tolist()]
        """The subject that shows each best."""
        self.records = [each.photo for each in self.leads]
        self._folder = folder
        self._files = files
        self._embedder = embedder

    def __len__(self) -> int:
        return len(self.records)

    @cached_property
    def whole(self) -> Mask:
        return shows_a_kind(self.tracks)

    @property
    def is_crop(self) -> Mask:
        return self.tracks.is_crop

    def vectors(self, rows: Ints) -> Floats:
        return self.tracks.vectors(rows)

    def jpeg(self, photo: int) -> bytes:
        lead = self.leads[photo]
        try:
            return encode_jpeg(pixels_of(self._folder, lead, _UPLOAD_SIDE), _UPLOAD_SIDE)
        except PhotoError as error:
            raise _changed_midway(lead.photo.path, error) from error

    def main_subjects(self) -> dict[str, int]:
        """For every file that could be read, the place of its largest subject among them all."""
        rows = first_rows(self.tracks.subjects)
        return {file.path: rows[file.digest] for file in self._files if file.digest}

    def paths(self, photo: int) -> list[Path]:
        root = self._folder.local_path
        paths = self._paths_by_digest[self.records[photo].digest]
        return [(root / path).resolve() for path in paths] if root else []

    def mean_views(self, rows: Ints, views: int, seed: int, progress: Progress) -> Floats:
        """Each photo's mean vector over `views` random crops and flips, under the first encoder."""
        embedder, encoder = self._embedder, self._embedder.encoders[0]

        def keys(row: int) -> list[str]:
            return [f"{self.leads[row].content}/view {seed}.{view}" for view in range(views)]

        def prepare(row: int) -> dict[str, object]:
            record = self.records[row]
            try:
                # Twice the usual size, so that a crop still fills the encoder's input.
                side = encoder.min_side and 2 * encoder.min_side
                pixels = pixels_of(self._folder, self.leads[row], side)
            except PhotoError as error:
                raise _changed_midway(record.path, error) from error
            entropy = [seed, int(record.content[:15], 16)]
            crops = (_augmented_view(pixels, [*entropy, view]) for view in range(views))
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


def _augmented_view(image: Image.Image, seed: list[int]) -> Image.Image:
    random = np.random.default_rng(seed)
    area, stretch = random.uniform(LEAST_AREA, 1), np.exp(random.uniform(-0.29, 0.29))
    shares = np.minimum(np.sqrt([area * stretch, area / stretch]), 1)
    size = np.maximum(np.round(shares * image.size), 1).astype(int)
    left, top = random.integers(0, np.subtract(image.size, size), endpoint=True).tolist()
    view = image.crop((left, top, left + int(size[0]), top + int(size[1])))
    return ImageOps.mirror(view) if random.random() < 0.5 else view
