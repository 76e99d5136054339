"""The subjects of a run: the boxes in each photo, or else its whole frame."""

import hashlib
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from finename.photos.boxes import Box
from finename.run.answers import NOT_UNDONE
from finename.run.files import FileRecord

# What came of looking for a photo's subjects:
#   whole     nobody looked
#   boxes     some were found
#   empty     none was found, and other frames or a box file back that up
#   unjudged  a fixed camera shows none, but nothing backs that up
#   missed    the detector found none, so the whole frame stands for whatever it missed
#   unlisted  the box file lacks the photo
Outcome = Literal["whole", "boxes", "empty", "unjudged", "missed", "unlisted"]
# In `found_by`, for a box that a person drew.
DRAWN = "reviewer"


class Boxed(NamedTuple):
    """A box as it is stored. It keeps its digest, and so its answers, if a search moves it."""

    digest: str
    # Of a video, in milliseconds.
    frame: int | None
    box: Box
    found_by: str
    score: float
    category: str | None


class Search(NamedTuple):
    """Of one photo."""

    # A digest of the settings that it was made with.
    inputs: str = ""
    outcome: Outcome = "whole"
    # That the photo holds a subject.
    chance: float = 1.0
    boxes: tuple[Boxed, ...] = ()


class Subject(NamedTuple):
    """What gets a vector, a class and an answer. The whole frame has its photo's digest."""

    digest: str
    # A video is at the frame that has the box.
    photo: FileRecord
    outcome: Outcome = "whole"
    box: Box | None = None
    found_by: str = ""
    # That a subject is there.
    score: float = 1.0
    category: str | None = None

    @property
    def is_vacant(self) -> bool:
        """A frame in which nothing was found. It is kept so that it can be shown and answered."""
        return self.outcome in ("empty", "unjudged")

    @property
    def is_whole(self) -> bool:
        """Whether the classifier is to judge the whole frame."""
        return self.box is None and not self.is_vacant

    @property
    def content(self) -> str:
        """The key of its vectors."""
        return content_of(self.photo, self.box)

    @property
    def contents(self) -> list[str]:
        """The same, with those of a whole video's other sampled frames."""
        return self.photo.contents if self.is_whole else [self.content]


def content_of(photo: FileRecord, box: Box | None) -> str:
    return photo.content if box is None else f"{photo.content}/crop {' '.join(map(str, box))}"


def digest_of_box(photo: FileRecord, box: Box) -> str:
    return hashlib.sha256(content_of(photo, box).encode()).hexdigest()


def subjects_of(photos: Iterable[FileRecord], searches: Mapping[str, Search]) -> list[Subject]:
    """Photo by photo, and the largest box of each first. `searches` are by the photo's digest."""
    subjects, unsearched = [], Search()
    for photo in photos:
        search = searches.get(digest := photo.digest or "", unsearched)
        if not search.boxes:
            subjects.append(Subject(digest, photo, search.outcome, score=search.chance))
        for each in sorted(search.boxes, key=lambda each: (-each.box.area, each.digest)):
            shown = photo._replace(frame=each.frame)
            subjects.append(Subject(each.digest, shown, "boxes", *each[2:]))
    return subjects


def first_rows(subjects: Sequence[Subject]) -> dict[str, int]:
    """By the photo's digest, the place of its largest subject."""
    return {subjects[row].photo.digest or "": row for row in reversed(range(len(subjects)))}


def fingerprint(subjects: Iterable[Subject], *, joins_bursts: bool = True) -> str:
    """Equal for the same subjects in the same order, whatever their files are called."""

    def described(each: Subject) -> str:
        if each.outcome == "whole":
            return f"{each.digest}/{each.photo.orientation}"
        # Boxes are fitted as tracks, which follow the times.
        time = joins_bursts and each.photo.taken_at
        return f"{each.digest}/{each.photo.orientation}/{each.outcome}/{each.box}/{time}"

    return hashlib.sha256(" ".join(map(described, subjects)).encode()).hexdigest()


class Searches:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def all(self) -> dict[str, Search]:
        """By the photo's digest, with the boxes that people have drawn and not undone."""
        boxes = defaultdict(list)
        for photo, digest, frame, x, y, width, height, *rest in self._connection.execute(
            "SELECT photo, digest, frame, x, y, width, height, found_by, score, category "
            f"FROM boxes WHERE drawn_in IS NULL OR drawn_in IN ({_IN_FORCE})"
        ).fetchall():
            boxes[photo].append(Boxed(digest, frame, Box(x, y, width, height), *rest))
        rows = self._connection.execute("SELECT photo, inputs, outcome, chance FROM searches")
        searches = {row[0]: Search(*row[1:]) for row in rows.fetchall()}
        return searches | {
            photo: searches.get(photo, Search())._replace(boxes=tuple(own))
            for photo, own in boxes.items()
        }

    def drawings(self) -> tuple[int, int]:
        """Changes whenever a box is drawn or undone. It is quick enough to poll."""
        query = f"SELECT count(*), total(drawn_in) FROM boxes WHERE drawn_in IN ({_IN_FORCE})"
        count, total = self._connection.execute(query).fetchone()
        return count, int(total)

    def drawn_on(self) -> set[str]:
        """The digests of the photos on which a box was ever drawn."""
        query = "SELECT photo FROM boxes WHERE drawn_in IS NOT NULL"
        return {row[0] for row in self._connection.execute(query).fetchall()}

    def save(self, searches: Mapping[str, Search]) -> None:
        with self._connection:
            self.replace(searches)

    def replace(self, searches: Mapping[str, Search]) -> None:
        """Within a transaction: that of the fit which labels the new boxes. Drawn boxes stay."""
        self._connection.executemany(
            "DELETE FROM boxes WHERE photo = ? AND drawn_in IS NULL", [(p,) for p in searches]
        )
        self._connection.executemany(
            "REPLACE INTO searches VALUES (?, ?, ?, ?)",
            ((photo, *search[:3]) for photo, search in searches.items()),
        )
        for photo, search in searches.items():
            self._add(photo, [each for each in search.boxes if each.found_by != DRAWN], None)

    def add_drawn(self, photo: str, boxed: Boxed, action: int) -> None:
        """Within the transaction of the answer that comes with it."""
        self._add(photo, [boxed], action)

    def _add(self, photo: str, boxes: Sequence[Boxed], drawn_in: int | None) -> None:
        for digest, frame, box, *rest in boxes:
            self._connection.execute(
                "INSERT OR IGNORE INTO subjects (digest) VALUES (?)", (digest,)
            )
            self._connection.execute(
                "REPLACE INTO boxes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (digest, photo, frame, *box, *rest, drawn_in),
            )


_IN_FORCE = f"SELECT id FROM actions WHERE {NOT_UNDONE}"
