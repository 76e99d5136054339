"""A table of Darwin Core occurrences, one for each photo."""

from pathlib import Path
from uuid import NAMESPACE_URL, uuid5

import numpy as np

from finename.datasets.notes import left_out, with_example
from finename.errors import FinenameError
from finename.export.selection import Item, Selection
from finename.export.split import burst_groups
from finename.export.taxa import kingdom, scientific_name
from finename.naming.candidate import PLAIN
from finename.tables.writer import write_csv


def write(selection: Selection, output: Path) -> list[Item]:
    photos, items, others = selection.opened.photos, list[Item](), list[Item]()
    for item in selection.once_each():
        (others if item.label.status == "unknown" or item.own.source == PLAIN else items).append(
            item
        )
    if not items:
        raise FinenameError("No photo shows a known subject, so there is no occurrence to export.")
    _, firsts, places = np.unique(burst_groups(photos), return_index=True, return_inverse=True)
    events = [photos.digests[row] for row in firsts[places].tolist()]

    def terms(item: Item) -> dict[str, object]:
        place = _place(item, selection.options.coordinates)
        return _occurrence(item, events[item.row]) | _identification(item) | place

    rows = (list(terms(item).values()) for item in items)
    write_csv(output, list(terms(items[0])), rows, path_columns=["associatedMedia"])
    selection.note(left_out("photos of no known subject", [each.record.path for each in others]))
    for term, lacking in (
        ("eventDate", [each for each in items if not each.record.taken_at]),
        ("scientificName", [each for each in items if not scientific_name(each.own, each.label)]),
    ):
        event = f"GBIF requires {term}, which you must fill in for some photos"
        selection.note(with_example(event, [each.record.path for each in lacking]))
    return items


def _occurrence(item: Item, event: str) -> dict[str, object]:
    record = item.record
    return {
        "occurrenceID": _identifier(f"photo/{record.digest}"),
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
