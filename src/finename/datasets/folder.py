"""Some photos of a labelled set, as a folder that says nothing of their labels."""

from collections.abc import Iterable
from pathlib import Path

from finename.datasets.labelled import LabelledPhoto
from finename.photos.cropping import cropped
from finename.photos.folder import LocalFolder
from finename.photos.loader import Photo
from finename.photos.scan import FoundFile, arranged


class ChosenPhotos(LocalFolder):
    """A `Folder` that holds only `photos`, each cut to its `crop`."""

    def __init__(self, root: Path, photos: Iterable[LabelledPhoto]) -> None:
        super().__init__(root)
        self._crops = {photo.file: photo.crop for photo in photos}

    def scan(self) -> list[FoundFile]:
        statuses = {file: (self.local_path / file).stat() for file in self._crops}
        return arranged(FoundFile(file, s.st_size, s.st_mtime_ns) for file, s in statuses.items())

    def open(self, path: str) -> Photo:
        photo, crop = super().open(path), self._crops.get(path)
        return cropped(photo, crop) if crop else photo
