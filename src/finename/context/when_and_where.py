"""The one time and place of each photo, from all that its files, their sidecars and the user say.

Everything else reads them from the records that come out of here. The user's table outranks a
sidecar, and a sidecar the camera. Each may give a time, a place or both, for any file of the photo.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta

from finename.context.photo_table import Entry, PhotoTable
from finename.context.stations import station_of
from finename.photos.folder import Folder
from finename.photos.scan import FoundFile
from finename.photos.sidecars import Sidecar, read_sidecars
from finename.photos.times import in_zone_of, may_be_one_moment
from finename.run.files import FileRecord
from finename.threads import in_threads

_DAY, _MINUTE, _SECOND = map(len, ("2024-05-31", "2024-05-31T14:30", "2024-05-31T14:30:00"))
# A camera trap stamps a clip when it ends, within this of the still that began it.
_ONE_TRIGGER = timedelta(minutes=2)
# A traveller may be in another zone by then.
_ONE_OUTING = timedelta(hours=12)


def resolved(
    records: Sequence[FileRecord], folder: Folder, files: Sequence[FoundFile], table: PhotoTable
) -> list[FileRecord]:
    """`records` with the time and place of their photos, whatever was resolved for them before."""
    own = [record.as_read() for record in records]
    stills = _Stills(own)
    described = [file for file in files if file.sidecars]
    read = in_threads(lambda file: read_sidecars(folder, file), described, ahead=32)
    sidecars = dict(zip((file.path for file in described), read, strict=True))
    entries, by_photo = table.entries_of(own), defaultdict(list)
    for record in sorted(own, key=lambda each: (bool(each.twin_of), each.path)):
        if record.digest:
            by_photo[record.digest].append(record)
    known = {}
    for digest, copies in by_photo.items():
        beside = [each for copy in copies for each in sidecars.get(copy.path, ())]
        entry = entries.get(digest, Entry())
        known[digest] = _time(copies, beside, entry, stills), _place(copies, beside, entry)
    return [record.corrected(*known[record.digest]) if record.digest else record for record in own]


def _place(
    files: Sequence[FileRecord], sidecars: Sequence[Sidecar], entry: Entry
) -> tuple[float, float] | None:
    own = [file.place for file in files if file.place]

    def is_own(place: tuple[float, float]) -> bool:
        return any(abs(place[0] - north) + abs(place[1] - east) < 1e-5 for north, east in own)

    # Editors copy the camera's values into every sidecar, and those must not hide a correction.
    moved = [each.place for each in sidecars if each.place and not is_own(each.place)]
    return next(filter(None, (entry.place, *moved, *own, entry.station_place)), None)


def _time(
    files: Sequence[FileRecord], sidecars: Sequence[Sidecar], entry: Entry, stills: "_Stills"
) -> str | None:
    timed = next((file for file in files if file.taken_at), files[0])
    own = timed.taken_at or _first(each.made_at for each in sidecars)
    said = [_amended(own, each.taken_at) for each in sidecars if each.taken_at]
    # A sidecar that has the camera's time may still add its zone.
    corrections = (each for each in said if not own or each[:_SECOND] != own[:_SECOND])
    if time := _first(corrections):
        time = stills.in_local_time(time, timed)
    elif time := _first(each for each in said if each != own) or own:
        time = _shifted(stills.in_local_time(time, timed), entry.clock_offset)
    return _amended(time, entry.taken_at, is_typed=True) if entry.taken_at else time


def _amended(old: str | None, new: str, *, is_typed: bool = False) -> str:
    """`new`, with what it leaves out taken from `old`, so that a burst keeps its order and pace."""
    if not old:
        return new
    to_the_minute = len(new) > _MINUTE and new[_MINUTE] != ":"
    if old.startswith(new[:_MINUTE] if to_the_minute else new):
        return old
    if len(new) < _DAY or len(old) < _MINUTE:
        return new
    if len(new) == _DAY and old.endswith("Z"):  # The day in UTC need not be the day at the camera.
        apart = datetime.fromisoformat(old) - datetime.fromisoformat(f"{new}T12:00Z")
        return old if abs(apart) < timedelta(days=1) else new
    if len(new) in (_DAY, _MINUTE):
        return new + old[len(new) : _SECOND if old[_MINUTE:].startswith(":") else _MINUTE]
    if is_typed:
        return new
    # Google Photos keeps only UTC, which it works out from the camera's time and a guess at a zone.
    if new.endswith("Z") and may_be_one_moment(old, new):
        return old
    return new if old.endswith("Z") else in_zone_of(new, datetime.fromisoformat(old).tzinfo)


def _shifted(time: str, offset: timedelta | None) -> str:
    if not offset or len(time) < _MINUTE:
        return time
    shifted = (datetime.fromisoformat(time) + offset).isoformat(timespec="seconds")
    return shifted.replace("+00:00", "Z") if time.endswith("Z") else shifted


def _first(times: Iterable[str | None]) -> str | None:
    return next(filter(None, times), None)


class _Stills:
    """The times of the stills, which tell what a time in UTC beside them was at the camera."""

    def __init__(self, records: Sequence[FileRecord]) -> None:
        self._clocks, self._moments = defaultdict(list), defaultdict(list)
        for record in records:
            if record.taken_at and not record.frames and not record.taken_at.endswith("Z"):
                time, folder = datetime.fromisoformat(record.taken_at), _folder_of(record)
                self._clocks[folder].append(time.replace(tzinfo=None))
                if time.tzinfo:
                    self._moments[folder].append(time)
        for times in (*self._clocks.values(), *self._moments.values()):
            times.sort()

    def in_local_time(self, time: str, file: FileRecord) -> str:
        if not time.endswith("Z"):
            return time
        moment, folder = datetime.fromisoformat(time), _folder_of(file)
        if near := _nearest(self._moments, folder, moment, _ONE_OUTING):
            return in_zone_of(time, near.tzinfo)
        # A camera that knows no zone writes its own clock where MP4 asks for UTC.
        clock = moment.replace(tzinfo=None)
        is_own = bool(file.frames) and time == file.taken_at
        return time[:-1] if is_own and _nearest(self._clocks, folder, clock, _ONE_TRIGGER) else time


def _folder_of(file: FileRecord) -> str:
    """A video has no serial number."""
    return station_of(file._replace(serial=None))


def _nearest(
    by_folder: Mapping[str, Sequence[datetime]], folder: str, time: datetime, within: timedelta
) -> datetime | None:
    times = by_folder.get(folder, ())
    after = bisect_left(times, time)
    near = [each for each in times[max(after - 1, 0) : after + 1] if abs(each - time) <= within]
    return min(near, key=lambda each: abs(each - time), default=None)
