"""Tells a run's photos in a new place from other photos."""

from collections.abc import Collection, Sequence
from random import Random

from finename.photos.folder import Folder
from finename.photos.loader import PhotoError
from finename.photos.scan import FoundFile
from finename.run.files import FileRecord

_MOST_OPENED = 16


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
