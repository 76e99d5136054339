"""A table of Darwin Core occurrences, one for each class in each photo."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple
from uuid import NAMESPACE_URL, uuid5

import numpy as np

from finename.context import coordinates, dates
from finename.datasets.labelled import left_out, with_example
from finename.errors import FinenameError
from finename.export.keywords import Wording
from finename.export.selection import Item, Selection, burst_groups
from finename.export.taxa import RANKS, is_person, sure_taxon
from finename.labelling.views.events import most_in_a_frame, surest
from finename.naming.candidate import PLAIN
from finename.run.classes import VEHICLE
from finename.tables.writer import write_csv

_SPAN = re.compile(r"(\d{4}(?:-\d\d){0,2}) ?/ ?(\d{4}(?:-\d\d){0,2})")


class _Occurrence(NamedTuple):
    # Its surest subject.
    item: Item
    name: str
    individuals: int | None


def write(selection: Selection, output: Path) -> list[Item]:
    options, wording = selection.options, Wording(selection)
    date = None if options.date is None else _given_date(options.date.strip())
    place = None if options.place is None else _given_place(options.place)
    photos, occurrences, others = selection.opened.photos, list[_Occurrence](), list[Item]()
    for photo in selection.once_each():
        occurrences += (own := _occurrences(selection, photo))
        others += [] if own else [photo]
    if not (items := [each.item for each in occurrences]):
        raise FinenameError("No photo shows a known subject, so there is no occurrence to export.")
    _, firsts, places = np.unique(burst_groups(photos), return_index=True, return_inverse=True)
    events = [photos.records[row].digest or "" for row in firsts[places].tolist()]

    def terms(each: _Occurrence) -> dict[str, object]:
        item = each.item
        return {
            **_record(each, events[item.row], date),
            **_identification(item, wording),
            **_place(item, place, is_wanted=options.coordinates),
            "individualCount": each.individuals,
            **_classification(item),
            "recordedBy": options.recorded_by,
        }

    rows = (list(terms(each).values()) for each in occurrences)
    write_csv(output, list(terms(occurrences[0])), rows, path_columns=["associatedMedia"])
    selection.note(left_out("photos of no known subject", [each.record.path for each in others]))
    for term, lacking in (
        (
            "eventDate, which --date gives",
            [] if date else [i for i in items if not i.record.taken_at],
        ),
        (
            "scientificName, which a review gives",
            [i for i in items if not sure_taxon(i.own, i.label)],
        ),
    ):
        event = f"GBIF requires {term} to the photos that lack it"
        selection.note(with_example(event, [each.record.path for each in lacking]))
    return items


def _given_date(typed: str) -> str:
    """A day, month or year, or the span between two."""
    span = _SPAN.fullmatch(typed)
    try:
        ends = [dates.iso_time(each, None) for each in (span.groups() if span else [typed])]
    except ValueError as error:
        raise FinenameError(f"In --date, {error}.") from error
    if ends[0][: len(ends[-1])] > ends[-1]:
        raise FinenameError(f'In --date, "{typed}" ends before it starts.')
    return "/".join(ends)


def _given_place(typed: str) -> tuple[float, float] | None:
    try:
        return coordinates.point(*coordinates.halves(typed))
    except ValueError as error:
        raise FinenameError(f"In --place, {error}.") from error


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


def _record(occurrence: _Occurrence, event: str, date: str | None) -> dict[str, object]:
    record = occurrence.item.record
    return {
        "occurrenceID": _identifier(occurrence.name),
        "basisOfRecord": "MachineObservation",
        "occurrenceStatus": "present",
        "eventID": _identifier(f"burst/{event}"),
        "eventDate": record.taken_at or date,
        "type": "MovingImage" if record.frames else "StillImage",
        "associatedMedia": record.path,
    }


def _identification(item: Item, wording: Wording) -> dict[str, object]:
    label, is_sure = item.label, item.label.status == "ok"
    remarks = f"Confidence {label.confidence:.2f}" + ("" if is_sure else ", unsure")
    taxon, name = sure_taxon(item.own, label), "".join(wording.path(item)[-1:])
    return {
        "scientificName": taxon.name if taxon else None,
        "kingdom": "".join(taxon.classification[:1]) if taxon else None,
        "vernacularName": None if taxon and name == taxon.name else name,
        "verbatimIdentification": label.label,
        "identifiedBy": " | ".join(label.reviewed_by) or "finename",
        "identificationVerificationStatus": (
            "verified" if label.reviewed_by and is_sure else "unverified"
        ),
        "identificationRemarks": remarks,
    }


def _classification(item: Item) -> dict[str, object]:
    taxon = sure_taxon(item.own, item.label)
    known = dict(zip(RANKS, taxon.classification if taxon else (), strict=False))
    return {"taxonRank": taxon.rank if taxon else None} | {r: known.get(r) for r in RANKS[1:]}


def _place(item: Item, given: tuple[float, float] | None, *, is_wanted: bool) -> dict[str, object]:
    """The `given` place never stands in for one that is withheld, which may be far from it."""
    own, terms = item.record.place, dict[str, object]()
    place = (own if is_wanted else None) if own else given
    if not is_wanted:
        terms["informationWithheld"] = "coordinates withheld" if own else None
    if is_wanted or given:
        terms["decimalLatitude"] = f"{place[0]:.6f}" if place else None
        terms["decimalLongitude"] = f"{place[1]:.6f}" if place else None
        terms["geodeticDatum"] = "WGS84" if place else None
    if given:
        terms["georeferenceRemarks"] = None if own else "one place given for all photos without any"
    return terms


def _identifier(name: str) -> str:
    """The same in every export, wherever the photo is and whatever its label."""
    return uuid5(NAMESPACE_URL, f"urn:finename:{name}").urn
