"""What a finder is, and the one search that is made of all that the finders say of a photo."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, Protocol

from finename.photos.boxes import Box
from finename.progress import Progress
from finename.run.files import FileRecord
from finename.run.subjects import DRAWN, Boxed, Outcome, Search, digest_of_box

# A box that overlaps an answered one by this much is the same subject.
_SAME_SUBJECT = 0.3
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


def search(
    photos: Sequence[FileRecord], finders: Sequence[Finder], unsettled: Outcome, progress: Progress
) -> dict[str, Search]:
    """By digest. Each finder sees only the frames that those before it could not settle.

    `unsettled` is the outcome for a photo in which none of them finds anything, or settles it.
    """
    frames = [frame for photo in photos for frame in _frames_of(photo)]
    findings = {frame.content: (Finding(chance=0), "") for frame in frames}
    for finder in finders:
        if not (open_ := [each for each in frames if not findings[each.content][0].is_settled]):
            break
        with progress.task(f"Finding subjects ({finder.name})", len(open_)) as advance:
            for frame, finding in finder.find(open_):
                earlier, by = findings[frame.content]
                if finding.found or finding.is_settled or not by:
                    findings[frame.content] = finding, finder.name
                else:
                    chance = (earlier.chance + finding.chance) / 2
                    findings[frame.content] = earlier._replace(chance=chance), by
                advance(1)
    by_photo = defaultdict(list)
    for frame in frames:
        by_photo[frame.digest or ""].append((frame, *findings[frame.content]))
    return {digest: _joined(own, unsettled) for digest, own in by_photo.items()}


def keeping_answers(
    photo: str, old: Search, new: Search, answered: Collection[str], said_empty: Collection[str]
) -> Search:
    """An answer follows the new box that overlaps its subject, or else keeps its own box.

    `answered` and `said_empty` hold digests.
    """
    boxes = sorted(new.boxes, key=lambda each: -each.box.area)
    if not old.boxes and photo in answered and boxes:
        if photo in said_empty:
            return new._replace(outcome="unjudged", boxes=())
        boxes[0] = boxes[0]._replace(digest=photo)
    kept = []
    for own in (each for each in old.boxes if each.digest in answered):
        overlaps = [own.box.overlap(each.box) * (each.frame == own.frame) for each in boxes]
        if max(overlaps, default=0) >= _SAME_SUBJECT:
            match = boxes.pop(overlaps.index(max(overlaps)))
            own = own if own.found_by == DRAWN else match._replace(digest=own.digest)
        kept.append(own)
    return new._replace(boxes=tuple({each.digest: each for each in (*boxes, *kept)}.values()))


def _frames_of(photo: FileRecord) -> Iterator[FileRecord]:
    yield from (
        (photo._replace(frame=time) for time in photo.frame_times) if photo.frames else [photo]
    )


def _joined(frames: Sequence[tuple[FileRecord, Finding, str]], unsettled: Outcome) -> Search:
    boxes: Mapping[str, Boxed] = {
        (digest := digest_of_box(frame, box)): Boxed(
            digest, frame.frame, box, by, round(float(score), 4), category
        )
        for frame, finding, by in frames
        for box, score, category in finding.found
    }
    outcome: Outcome = "empty" if all(each.is_settled for _, each, _ in frames) else unsettled
    chance = round(float(max(each.chance for _, each, _ in frames)), 4)
    return Search("", "boxes" if boxes else outcome, chance, tuple(boxes.values()))
