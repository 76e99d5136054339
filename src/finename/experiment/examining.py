"""Reads a set's photos once, and then labels them with any method's classifier."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from finename.arrays import Floats, Ints
from finename.datasets.folder import ChosenPhotos
from finename.datasets.labelled import LabelledPhoto, left_out
from finename.embedding.embedder import Embedder
from finename.embedding.intake import check_readable, take_in
from finename.labelling.labels.judging import label_in_chunks
from finename.methods.verdicts import Model
from finename.models.encoders.encoder import Encoder
from finename.progress import Progress
from finename.run.subjects import first_rows
from finename.subjects.tracks import Tracks


class Examiner:
    """`photos` are those that could be read. Their vectors stay in the cache."""

    def __init__(
        self,
        root: Path,
        photos: Sequence[LabelledPhoto],
        encoders: Sequence[Encoder],
        progress: Progress,
    ) -> None:
        folder = ChosenPhotos(root, photos)
        self._encoders, self._progress = encoders, progress
        with closing(Embedder(encoders)) as embedder:
            files = folder.scan()
            read = take_in(folder, files, {}, embedder.read, lambda batch: None, progress)
        check_readable(list(read.values()), folder)
        self.photos = [photo for photo in photos if read[photo.file].digest]
        self._records = [read[photo.file] for photo in self.photos]
        failures = [f"{each.path} ({each.failure})" for each in read.values() if not each.digest]
        self.notes = left_out("photos that cannot be read", failures)

    def vectors(self) -> Floats:
        """Of the distinct photos, under the first encoder."""
        with self._tracks(1) as tracks:
            return tracks.vectors(np.arange(len(tracks)))

    def classified(self, model: Model, encoder_count: int = 1) -> Ints:
        """The place of each of `photos` among the classes of a model of the first encoders."""
        with self._tracks(encoder_count) as tracks:
            row_of = first_rows(tracks.subjects)
            rows = np.array([row_of[record.digest or ""] for record in self._records])
            return label_in_chunks(model, tracks, rows, self._progress).classes[:, 0]

    @contextmanager
    def _tracks(self, encoder_count: int) -> Iterator[Tracks]:
        with closing(Embedder(self._encoders[:encoder_count])) as embedder:
            yield Tracks.of_whole_photos(self._records, embedder.vectors)
