"""A table of Darwin Core occurrences, one for each class in each photo."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple
from uuid import NAMESPACE_URL, uuid5

import numpy as np

from finename.datasets.labelled import left_out, with_example
from finename.errors import FinenameError
from finename.export.selection import Item, Selection, burst_groups
from finename.export.taxa import is_person, kingdom, scientific_name
from finename.labelling.views.events import most_in_a_frame, surest
from finename.naming.candidate import PLAIN
from finename.run.classes import VEHICLE
from finename.tables.writer import write_csv


class _Occurrence(NamedTuple):
    # Its surest subject.
    item: Item
    name: str
    individuals: int | None


def write(selection: Selection, output: Path) -> list[Item]:
    photos, occurrences, others = selection.opened.photos, list[_Occurrence](), list[Item]()
    for photo in selection.once_each():
        occurrences += (own := _occurrences(selection, photo))
        others += [] if own else [photo]
    if not (items := [each.item for each in occurrences]):
        raise FinenameError("No photo shows a known subject, so there is no occurrence to export.")
    _, firsts, places = np.unique(burst_groups(photos), return_index=True, return_inverse=True)
    events = [photos.records[row].digest or "" for row in firsts[places].tolist()]

    def terms(each: _Occurrence) -> dict[str, object]:
        item, count = each.item, {"individualCount": each.individuals}
        place = _place(item, selection.options.coordinates)
        return _record(each, events[item.row]) | _identification(item) | place | count

    rows = (list(terms(each).values()) for each in occurrences)
    write_csv(output, list(terms(occurrences[0])), rows, path_columns=["associatedMedia"])
    selection.note(left_out("photos of no known subject", [each.record.path for each in others]))
    for term, lacking in (
        ("eventDate", [each for each in items if not each.record.taken_at]),
        ("scientificName", [each for each in items if not scientific_name(each.own, each.label)]),
    ):
        event = f"GBIF requires {term}, which you must fill in for some photos"
        selection.note(with_example(event, [each.record.path for each in lacking]))
    return items


def _occurrences(selection: Selection, photo: Item) -> list[_Occurrence]:
    by_class = defaultdict[int, dict[int, Item]](dict)
    for item in selection.subjects_in(photo):
        is_plain = item.own.source == PLAIN or item.own.name.casefold() == VEHICLE
        if not (item.label.status == "unknown" or is_plain or is_person(item.own)):
            by_class[item.own.id][item.row] = item
    current = selection.current
    # Each goes by its largest subject, which for a whole frame has the photo's digest.
    return [
        _Occurrence(
            items[surest(current, items)],
            f"photo/{current.subjects[min(items)].digest}",
            most_in_a_frame(current, items),
        )
        for items in by_class.values()
    ]


def _record(occurrence: _Occurrence, event: str) -> dict[str, object]:
    record = occurrence.item.record
    return {
        "occurrenceID": _identifier(occurrence.name),
        "basisOfRecord": "MachineObservation",
        "occurrenceStatus": "present",
        "eventID": _identifier(f"burst/{event}"),
        "eventDate": record.taken_at,
        "type": "MovingImage" if record.frames else "StillImage",
        "associatedMedia": record.path,
    }


def _identification(item: Item) -> dict[str, object]:
    label, is_sure = item.label, item.label.status == "ok"
    remarks = f"Confidence {label.confidence:.2f}" + ("" if is_sure else ", unsure")
    return {
        "scientificName": scientific_name(item.own, label),
        "kingdom": kingdom(item.own),
        "vernacularName": label.label if is_sure and not item.own.is_unnamed else label.safe_name,
        "verbatimIdentification": label.label,
        "identifiedBy": " | ".join(label.reviewed_by) or "finename",
        "identificationVerificationStatus": (
            "verified" if label.reviewed_by and is_sure else "unverified"
        ),
        "identificationRemarks": remarks,
    }


def _place(item: Item, wanted: bool) -> dict[str, object]:
    latitude, longitude = item.record.latitude, item.record.longitude
    is_known = latitude is not None and longitude is not None
    if not wanted:
        return {"informationWithheld": "coordinates withheld" if is_known else None}
    return {
        "decimalLatitude": f"{latitude:.6f}" if is_known else None,
        "decimalLongitude": f"{longitude:.6f}" if is_known else None,
        "geodeticDatum": "WGS84" if is_known else None,
    }


def _identifier(name: str) -> str:
    """The same in every export, wherever the photo is and whatever its label."""
    return uuid5(NAMESPACE_URL, f"urn:finename:{name}").urn
