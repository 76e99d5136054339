"""The photos of a finished run, by row: their records, pixels and vectors."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from PIL import Image

from finename.arrays import Floats
from finename.errors import FinenameError
from finename.labelling.embedding import Embedder
from finename.labelling.intake import take_in
from finename.labelling.reading import pixels_of
from finename.labelling.spaces import encoders_of
from finename.models.engine import Engine
from finename.models.vector_cache import as_stored
from finename.photos.folder import Folder
from finename.progress import Progress
from finename.run.classifier import FeatureSpace
from finename.run.files import FileRecord, one_per_photo

_CHUNK = 4096


class RunPhotos:
    """No model is loaded, and no file read, until something needs it."""

    def __init__(
        self,
        folder: Folder,
        files: Sequence[FileRecord],
        spaces: Sequence[FeatureSpace],
        engine: Engine,
        progress: Progress,
    ) -> None:
        self.folder = folder
        self.files = files
        """Every file, with copies and failures, in order of path."""
        self.records = one_per_photo(files)
        """One file for each photo. A photo's row is its place here."""
        self.digests = [record.digest or "" for record in self.records]
        self.engine = engine
        self._spaces = spaces
        self._progress = progress

    def __len__(self) -> int:
        return len(self.records)

    @cached_property
    def row_of(self) -> dict[str, int]:
        """By digest."""
        return {digest: row for row, digest in enumerate(self.digests)}

    def pixels(self, row: int, min_side: int | None = None) -> Image.Image:
        """Raises `PhotoError` where the file has gone or is damaged."""
        return pixels_of(self.folder, self.records[row], min_side)

    @cached_property
    def embedder(self) -> Embedder:
        return Embedder(encoders_of(self._spaces, self.engine))

    @cached_property
    def vectors(self) -> Floats:
        """(photos, width): a unit vector from each encoder, side by side."""
        self._embed_again()
        contents = [record.content for record in self.records]
        vectors = np.empty((len(self), self.embedder.vectors(contents[:1]).shape[1]), np.float32)
        for start in range(0, len(self), _CHUNK):
            chunk = slice(start, start + _CHUNK)
            vectors[chunk] = self.embedder.vectors(contents[chunk])
        return vectors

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

    def _embed_again(self) -> None:
        """For a cache that was cleared, or a run from another machine."""
        if not (missing := self.embedder.missing([record.content for record in self.records])):
            return
        lost = {r.path: r.content for r in self.records if r.content in missing}
        if (root := self.folder.local_path) and not root.is_dir():
            raise FinenameError(
                f"The cache lacks the vectors of the photos, which are no longer in {root}: say "
                "where they are with --photos."
            )
        files = [file for file in self.folder.scan() if file.path in lost]
        read = self.embedder.read
        take_in(self.folder, files, {}, read, lambda batch: None, self._progress)
        if gone := [path for path, content in lost.items() if not self.embedder.has(content)]:
            raise FinenameError(
                f"{gone[0]} has changed or is no longer in {self.folder.location}: run discover "
                "again to bring the run up to date."
            )
