"""A Camera Trap Data Package: deployments, media and observations, and their description."""

import json
import mimetypes
import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from finename.context.bursts import clock_time
from finename.datasets.labelled import left_out, with_example
from finename.errors import FinenameError
from finename.export.formats.deployments import (
    COLUMNS,
    Deployment,
    local_time,
    read_deployments,
    stations_in_words,
)
from finename.export.options import CaptureMethod, Options, SamplingDesign
from finename.export.selection import Item, Selection, is_private
from finename.export.taxa import kind_of, kingdom, name_chance, scientific_name
from finename.labelling.opened import OpenRun
from finename.labelling.views.events import Event, Shot, events_of, folder_name
from finename.run.files import FileRecord
from finename.tables.atomic import replacing
from finename.tables.writer import write_csv

_STANDARD = "https://raw.githubusercontent.com/tdwg/camtrap-dp/1.0.2"
_PACKAGE = "datapackage.json"
_BOX = ("bboxX", "bboxY", "bboxWidth", "bboxHeight")
_TABLES = {
    "deployments": COLUMNS,
    "media": (
        *("mediaID", "deploymentID", "captureMethod", "timestamp", "filePath", "filePublic"),
        *("fileName", "fileMediatype", "exifData", "favorite", "mediaComments"),
    ),
    "observations": (
        *("observationID", "deploymentID", "mediaID", "eventID", "eventStart", "eventEnd"),
        *("observationLevel", "observationType", "cameraSetupType", "scientificName", "count"),
        *("lifeStage", "sex", "behavior", "individualID", "individualPositionRadius"),
        *("individualPositionAngle", "individualSpeed", *_BOX, "classificationMethod"),
        *("classifiedBy", "classificationTimestamp", "classificationProbability"),
        *("observationTags", "observationComments"),
    ),
}
_TYPES = {"animal": "animal", "person": "human", "vehicle": "vehicle", "other": "unknown"}
_ID_LENGTH = 16

_Cells = dict[str, object]


def checked_files(opened: OpenRun, output: Path, options: Options) -> list[Path]:
    """Asks at once for all that the standard requires and nobody gave."""
    if not (timed := [file for file in opened.photos.files if file.digest and clock_time(file)]):
        raise FinenameError(
            "Camtrap DP requires the time of each photo, and none of these has one."
        )
    root = folder_name(opened.photos.folder)
    table = "a table of station, latitude, longitude, start, end and time zone"
    wanted = {
        f"--deployments FILE ({table}, for {stations_in_words(timed, root)})": (
            options.deployments
        ),
        "--project TITLE": (options.project or "").strip(),
        "--contributor NAME": any(map(str.strip, options.contributors)),
        f"--sampling-design {'|'.join(SamplingDesign)}": options.sampling_design,
        f"--capture-method {'|'.join(CaptureMethod)}": options.capture_methods,
        "--marked-animals or --no-marked-animals": options.marked_animals is not None,
    }
    if lacking := [option for option, given in wanted.items() if not given]:
        raise FinenameError(
            f"Camtrap DP requires what photos cannot tell: add {', '.join(lacking)}."
        )
    files = [output / _PACKAGE, *(output / f"{name}.csv" for name in _TABLES)]
    if options.deployments and options.deployments.resolve() in map(Path.resolve, files):
        raise FinenameError(
            f"The export would replace {options.deployments}: give --output another folder."
        )
    return files


def write(selection: Selection, output: Path) -> list[Item]:
    opened, photos = selection.opened, selection.once_each()
    if not (timed := [item.record for item in photos if clock_time(item.record)]):
        raise FinenameError(
            "Camtrap DP requires times, and no photo that passes the filters has one."
        )
    root = folder_name(opened.photos.folder)
    deployments = read_deployments(selection.options.deployments or Path(), timed, root)
    shots = {
        photo.digest or "": Shot(each.id, local_time(photo, zone).replace(tzinfo=zone), photo.path)
        for each, zone in ((each, each.start.tzinfo) for each in deployments)
        for photo in each.photos
    }
    placed = [(item, shots[d]) for item in photos if (d := item.record.digest or "") in shots]
    placed.sort(key=lambda each: each[1])
    events = events_of(selection.current, shots, opened.settings.event_gap)
    observations = list(_observations(selection, placed, events))
    private = is_private(opened, selection.current)
    tables: dict[str, Iterable[Mapping[str, object]]] = {
        "deployments": (each.cells for each in deployments),
        "media": (_medium(selection, item, shot, private[item.row]) for item, shot in placed),
        "observations": observations,
    }
    for name, columns in _TABLES.items():
        rows = ([cells.get(column) for column in columns] for cells in tables[name])
        write_csv(output / f"{name}.csv", columns, rows)
    with replacing(output / _PACKAGE) as temporary:
        package = _package(selection.options, deployments, observations)
        temporary.write_text(json.dumps(package, indent=2) + "\n", encoding="utf-8")

    others = [item.record for item in photos if item.record.digest not in shots]
    timeless = [each.path for each in others if not clock_time(each)]
    selection.note(left_out("photos that have no time", timeless))
    outside = [each.path for each in others if clock_time(each)]
    selection.note(left_out("photos from outside their station's deployments", outside))
    in_utc = [shot.file for item, shot in placed if (item.record.taken_at or "").endswith("Z")]
    selection.note(with_example("Moved times in UTC to their station's zone", in_utc))
    dotted = [shot.file for _, shot in placed if ".." in shot.file]
    selection.note(with_example('Wrote ".%2E" for "..", which no filePath may hold', dotted))
    return [each for item, _ in placed for each in selection.subjects_in(item) or [item]]


def _medium(selection: Selection, item: Item, shot: Shot, is_withheld: bool) -> _Cells:
    location, path = selection.opened.photos.folder.location, item.record.path
    is_online = location.startswith(("http://", "https://"))
    address = f"{location}/{quote(path)}" if is_online else f"media/{path}"
    methods = set(selection.options.capture_methods)
    return {
        "mediaID": _media_id(item),
        "deploymentID": shot.station,
        "captureMethod": methods.pop() if len(methods) == 1 else None,
        "timestamp": shot.time.isoformat(),
        "filePath": address.replace("..", ".%2E"),
        "filePublic": "false" if is_withheld else "true",
        "fileName": posixpath.basename(path),
        "fileMediatype": _media_type(item.record),
    }


def _media_id(item: Item) -> str:
    return (item.record.digest or "")[:_ID_LENGTH]


def _media_type(record: FileRecord) -> str:
    family = "video" if record.frames else "image"
    known = mimetypes.guess_type(f"a{(suffix := posixpath.splitext(record.path)[1].lower())}")[0]
    return known if known and known.startswith(family) else f"{family}/x-{suffix[1:]}"


def _observations(
    selection: Selection, placed: Sequence[tuple[Item, Shot]], events: Sequence[Event]
) -> Iterator[_Cells]:
    """One for each detection, and then one for each subject, or for a photo that has none."""
    subjects, event_ids = selection.current.subjects, dict[int, str]()
    items = {each.row: each for photo, _ in placed for each in selection.subjects_in(photo)}
    for event in events:
        name = f"event-{subjects[event.rows[0]].digest[:_ID_LENGTH]}"
        event_ids |= dict.fromkeys(event.rows, name)
        yield _identification(selection, items[event.row]) | {
            "observationID": name,
            "deploymentID": event.station,
            "eventID": name,
            "eventStart": event.start.isoformat(),
            "eventEnd": event.end.isoformat(),
            "observationLevel": "event",
            "count": event.individuals,
        }
    for photo, shot in placed:
        for item in selection.subjects_in(photo) or [photo]:
            subject, is_seen = selection.subject(item), selection.is_seen[item.row]
            box = subject.box if is_seen else None
            time = shot.time + timedelta(seconds=(subject.photo.frame or 0) // 1000 if box else 0)
            yield (_identification if is_seen else _absence)(selection, item) | {
                "observationID": f"media-{subject.digest[:_ID_LENGTH]}",
                "deploymentID": shot.station,
                "mediaID": _media_id(item),
                "eventID": event_ids.get(item.row),
                "eventStart": time.isoformat(),
                "eventEnd": time.isoformat(),
                "observationLevel": "media",
                **({"count": 1, **dict(zip(_BOX, box, strict=True))} if box else {}),
            }


def _identification(selection: Selection, item: Item) -> _Cells:
    label, kind = item.label, kind_of(selection.subject(item), item.own, item.label)
    if label.status == "unknown":
        return _credit(selection, item) | {"observationType": "unknown"}
    taxon = {
        "animal": kingdom(item.own) in (None, "Animalia") and scientific_name(item.own, label),
        "person": "Homo sapiens",
    }
    name = item.own.name.replace("|", "\N{BROKEN BAR}")
    return _credit(selection, item) | {
        "observationType": _TYPES[kind],
        "scientificName": taxon.get(kind) or None,
        "classificationProbability": name_chance(item.own, label, label.confidence or 0),
        "observationTags": f"label:{name} | status:{label.status}",
    }


def _absence(selection: Selection, item: Item) -> _Cells:
    """Of a photo in which no subject is seen. It is blank only where that is sure."""
    label = item.label
    if selection.subject(item).outcome == "unlisted" and not label.reviewed_by:
        return {"observationType": "unclassified"}
    if selection.is_in_doubt(item):
        comment = "No subject was found, but it may not be empty"
        doubt = {"observationType": "unknown", "observationComments": comment}
        return _credit(selection, item) | doubt
    blank = {"observationType": "blank", "classificationProbability": label.confidence}
    return _credit(selection, item) | blank


def _credit(selection: Selection, item: Item) -> _Cells:
    if not (agreed := selection.current.reviewed.get(item.row)):
        return {"classificationMethod": "machine", "classifiedBy": "finename"}
    latest = max(datetime.fromisoformat(answer.made_at) for answer in agreed.answers)
    return {
        "classificationMethod": "human",
        "classifiedBy": " | ".join(agreed.reviewers),
        "classificationTimestamp": latest.isoformat(timespec="seconds"),
    }


def _package(
    options: Options, deployments: Sequence[Deployment], observations: Sequence[_Cells]
) -> _Cells:
    points = sorted({(round(each.longitude, 7), round(each.latitude, 7)) for each in deployments})
    easts, norths = zip(*points, strict=True)
    taxa = sorted({str(name) for each in observations if (name := each.get("scientificName"))})
    return {
        "profile": f"{_STANDARD}/camtrap-dp-profile.json",
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "contributors": [{"title": name.strip()} for name in options.contributors if name.strip()],
        "sources": [{"title": "finename", "version": version("finename")}],
        "project": {
            "title": options.project,
            "samplingDesign": options.sampling_design,
            "captureMethod": sorted(set(options.capture_methods)),
            "individualAnimals": options.marked_animals,
            "observationLevel": ["media", "event"],
        },
        "spatial": {
            "type": "MultiPoint",
            "bbox": [min(easts), min(norths), max(easts), max(norths)],
            "coordinates": points,
        },
        "temporal": {
            "start": min(each.start.date() for each in deployments).isoformat(),
            "end": max(each.end.date() for each in deployments).isoformat(),
        },
        "taxonomic": [{"scientificName": name} for name in taxa],
        "resources": [
            {
                "name": name,
                "path": f"{name}.csv",
                "profile": "tabular-data-resource",
                "format": "csv",
                "mediatype": "text/csv",
                "encoding": "utf-8",
                "schema": f"{_STANDARD}/{name}-table-schema.json",
            }
            for name in _TABLES
        ],
    }
