"""What the rest of the program needs from any way of finding subjects."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, Protocol

from finename.photos.boxes import Box
from finename.run.files import FileRecord

# Above a flock or a shoal that could be told apart. Each box costs as much as a photo.
MOST_BOXES = 300

Category = Literal["animal", "person", "vehicle"]


class Found(NamedTuple):
    box: Box
    # From 0 to 1: that a subject is there.
    score: float
    # None where the finder cannot tell, as motion cannot.
    category: Category | None = None


class Finding(NamedTuple):
    """What one finder makes of one frame."""

    found: tuple[Found, ...] = ()
    # Whether no other finder need look. With nothing found, the frame is then empty.
    is_settled: bool = False
    # From 0 to 1: that the frame holds a subject, whether or not one was found.
    chance: float = 0.5


class Finder(Protocol):
    @property
    def name(self) -> str:
        """Stored with each subject that it finds."""

    def find(self, frames: Sequence[FileRecord]) -> Iterator[tuple[FileRecord, Finding]]:
        """Each of `frames` once, in any order. A video comes as a record for each sampled frame.

        A frame that cannot be read or judged gets an empty `Finding()`, and raises nothing.
        """
