"""Joins the files of one shot into one photo, as a folder is read."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from finename.photos.folder import Folder
from finename.photos.metadata import Metadata
from finename.photos.scan import FoundFile
from finename.photos.twin_names import file_name
from finename.photos.twins import Glance, glance_at, twin_among
from finename.run.files import FileRecord
from finename.threads import in_threads


def join_twins(
    folder: Folder,
    files: Sequence[FoundFile],
    records: Mapping[str, FileRecord],
    before: Mapping[str, FileRecord],
) -> tuple[list[FileRecord], list[FoundFile], list[FoundFile]]:
    """The records of the twins among `files`, the files to read now, and those that must wait.

    What was a photo `before` is never made a twin, since its label and answers would go.
    """
    names = {path: file_name(path) for path in {*records, *(file.path for file in files)}}
    due, leads = {file.path for file in files}, defaultdict(list)
    for path, record in sorted(records.items(), key=lambda each: names[each[0]]):
        if _is_photo(record) and not record.frames and path not in due:
            leads[names[path].shot].append(record)

    def twin(file: FoundFile) -> FileRecord | None:
        others, old = leads[names[file.path].shot], before.get(file.path)
        if old and old.describes(file):
            for each in others:
                if (each.path, each.digest) == (old.twin_of, old.digest):
                    return old
        if not (glance := glance_at(folder, file)):
            return None
        lead = twin_among(folder, glance, [_glance(each) for each in others])
        return _as_twin(file, glance, records[lead]) if lead else None

    held = [file for file in files if _is_photo(before.get(file.path))]
    busy = {names[file.path].shot for file in held}
    new = sorted(
        (f for f in files if not _is_photo(before.get(f.path))), key=lambda f: names[f.path]
    )
    asked = [f for f in new if (shot := names[f.path].shot) not in busy and leads[shot]]
    twins = {each.path: each for each in in_threads(twin, asked, ahead=8) if each}
    now, waiting = held, list[FoundFile]()
    for file in new:
        if file.path not in twins:
            (waiting if names[file.path].shot in busy else now).append(file)
            busy.add(names[file.path].shot)
    return list(twins.values()), sorted(now, key=lambda file: file.path), waiting


def _is_photo(record: FileRecord | None) -> bool:
    return bool(record and record.digest and not record.twin_of)


def _glance(record: FileRecord) -> Glance:
    own = record.as_read()
    return Glance(
        file_name(own.path), Metadata(taken_at=own.taken_at, camera=own.camera, serial=own.serial)
    )


def _as_twin(file: FoundFile, glance: Glance, lead: FileRecord) -> FileRecord:
    """Its time and place are its own, since an export beside it may have lost them."""
    return lead.as_read()._replace(
        path=file.path,
        size=file.size,
        mtime_ns=file.mtime_ns,
        twin_of=lead.path,
        taken_at=glance.metadata.taken_at,
        latitude=glance.metadata.latitude,
        longitude=glance.metadata.longitude,
    )
