"""A box file as a finder."""

import posixpath
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from finename.datasets.labelled import left_out, with_example
from finename.errors import FinenameError
from finename.photos.boxes import Box
from finename.photos.formats import RAW_EXTENSIONS, VIDEO_EXTENSIONS
from finename.run.files import FileRecord
from finename.subjects.box_files.entries import Entry, Listing
from finename.subjects.box_files.json_formats import is_json, read_json
from finename.subjects.box_files.matching import match_files
from finename.subjects.box_files.table import read_box_table
from finename.subjects.search import MOST_BOXES, Finding, Found
from finename.tables.text import TableError, read_lines


class BoxFile:
    """It settles each photo that the file has a result for, and leaves the rest to others."""

    name = "boxes"

    def __init__(self, entries: Mapping[str, Entry], threshold: float, notes: list[str]) -> None:
        self._entries, self._threshold, self.notes = entries, threshold, notes

    def lists(self, path: str) -> bool:
        """Whether it gives boxes for the file, or says that it is empty. A failure does neither."""
        return path in self._entries

    def find(self, frames: Sequence[FileRecord]) -> Iterator[tuple[FileRecord, Finding]]:
        for record in frames:
            entry = self._entries.get(record.path)
            yield record, self._finding(entry, record) if entry else Finding()

    def _finding(self, entry: Entry, record: FileRecord) -> Finding:
        times = _times_that_count(entry, record)
        kept = [_kept(entry.frames[time], self._threshold) for time in times]
        found: list[Found] = []
        # An animal that is in several of the listed frames is still one animal.
        for category in dict.fromkeys(each.category for boxes in kept for each in boxes):
            by_frame = [[each for each in boxes if each.category == category] for boxes in kept]
            fullest = max(by_frame, key=len)
            found += fullest
        found.sort(key=lambda each: -each.score)
        if _is_as_stored(entry, record):
            found = [each._replace(box=_upright(each.box, record.orientation)) for each in found]
        chance = max((each.score for time in times for each in entry.frames[time]), default=0.0)
        return Finding(tuple(found[:MOST_BOXES]), is_settled=True, chance=chance)


def read_boxes(
    path: Path, root: Path | None, files: Sequence[str], threshold: float | None = None
) -> BoxFile:
    """Read MegaDetector's or SpeciesNet's JSON, COCO or a table, going by its content.

    Args:
        path: The box file.
        root: The photo folder, or None where that is not on this machine.
        files: The paths of the photos, relative to their folder.
        threshold: The least confidence of a box. The default is the one that suits the file.

    Raises:
        FinenameError: For a file that is malformed, too large, in wrong units or for other photos.
    """
    if threshold is not None and not 0 <= threshold <= 1:
        raise FinenameError(f"The threshold for boxes must be from 0 to 1, and is {threshold:g}.")
    listing = _read_listing(path)
    listed = list(dict.fromkeys(entry.path for entry in listing.entries))
    file_of, notes = match_files(path, listed, root, files)
    least = (listing.threshold or 0) if threshold is None else threshold
    entries = _by_file(listing.entries, file_of, files)
    settled = {file: entry for file, entry in entries.items() if _is_settled(path, entry, least)}

    if listing.threshold is not None or threshold is not None:
        notes.append(f"Used the boxes of {path.name} with a confidence of {least:g} or more.")
    lacking = [file for file in files if file not in entries]
    doubted = [
        f"{f} ({e.doubt or 'a box of no size'})" for f, e in entries.items() if f not in settled
    ]
    for event, examples in (("lacks", lacking), ("has no result for", doubted)):
        photos = f"{len(examples):,} of the {len(files):,} photos"
        notes += with_example(f"{path.name} {event} {photos}, which does not mean empty", examples)
    strays = [each for each in listed if each not in file_of]
    notes += left_out(f"the entries of {path.name} that are of no photo here", strays)
    return BoxFile(settled, least, [*notes, *listing.notes])


def _read_listing(path: Path) -> Listing:
    text = "".join(read_lines(path))
    if not text.strip():
        raise TableError(path, None, "it is empty")
    listing = read_json(path, text) if is_json(text) else read_box_table(path)
    if not listing.entries:
        raise TableError(path, None, "it lists no photos")
    return listing


def _by_file(
    entries: Sequence[Entry], file_of: Mapping[str, str], files: Sequence[str]
) -> dict[str, Entry]:
    by_file: dict[str, Entry] = {}
    for entry in (entry for entry in entries if entry.path in file_of):
        first = by_file.setdefault(file_of[entry.path], entry)
        if first is not entry:  # Batches that were joined may list a photo twice.
            first.doubt = first.doubt or entry.doubt
            for time, found in entry.frames.items():
                first.frames[time] += found
    # No detector reads a RAW file, which shows the same as the JPEG beside it.
    by_stem = {_stem(f): e for f, e in by_file.items() if _extension(f) not in VIDEO_EXTENSIONS}
    for file in files:
        if _extension(file) in RAW_EXTENSIONS and _stem(file) in by_stem:
            by_file.setdefault(file, by_stem[_stem(file)])
    return by_file


def _stem(file: str) -> str:
    return posixpath.splitext(file)[0]


def _extension(file: str) -> str:
    return posixpath.splitext(file)[1].lower()


def _is_settled(path: Path, entry: Entry, threshold: float) -> bool:
    most = max((len(_kept(found, threshold)) for found in entry.frames.values()), default=0)
    if most > MOST_BOXES:
        cause = f'"{entry.path}" has {most:,} boxes, and the limit is {MOST_BOXES} a frame'
        raise TableError(path, None, f"{cause}; raise --box-threshold, or remove some")
    has_a_point = any(e.score >= threshold for found in entry.frames.values() for e in found)
    return most > 0 or not (entry.doubt or has_a_point)


def _kept(found: Sequence[Found], threshold: float) -> list[Found]:
    """A box that is listed twice counts once."""
    best = {each.box: each for each in sorted(found, key=lambda each: each.score)}
    return [each for each in best.values() if each.score >= threshold and each.box.area]


def _times_that_count(entry: Entry, record: FileRecord) -> list[int]:
    """The listed frame nearest to this one, then each to which this is the nearest sampled one."""
    listed, sampled, now = sorted(entry.frames), record.frame_times or [0], record.frame or 0
    if not listed:
        return []
    own = [time for time in listed if _nearest(sampled, time) == now]
    return sorted({_nearest(listed, now), *own}, key=lambda time: (abs(time - now), time))


def _nearest(times: Sequence[int], time: int) -> int:
    after = bisect_left(times, time)
    return min(times[max(after - 1, 0) : after + 1], key=lambda each: abs(each - time))


def _is_as_stored(entry: Entry, record: FileRecord) -> bool:
    """Some labelling tools ignore EXIF's quarter turn, and the size that they give shows it."""
    if entry.size is None or record.orientation < 5:
        return False
    return (entry.size[0] - entry.size[1]) * (record.width - record.height) < 0


def _upright(box: Box, orientation: int) -> Box:
    top, left, bottom, right = box.edges
    if orientation in (6, 7):
        left, right = 1 - right, 1 - left
    if orientation in (7, 8):
        top, bottom = 1 - bottom, 1 - top
    return Box.between(left, top, right, bottom)
