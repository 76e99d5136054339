"""A run's page: what was found, what is doubtful, and what to do next."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from finename.labelling.labels.current import CurrentLabels
from finename.labelling.labels.judging import LEAST_CONFIDENCE, is_name_doubted
from finename.labelling.opened import OpenRun
from finename.labelling.results import Label, Result
from finename.labelling.views.cautions import cautions
from finename.labelling.views.class_table import ClassRow, family_of, is_checked, photo_labels
from finename.labelling.views.contact_sheet import contact_sheet
from finename.labelling.views.events import Survey, folder_name, is_lent
from finename.naming.candidate import PLAIN
from finename.naming.checklist import ListedName
from finename.pages.rendering import write_page
from finename.run.classes import GIVEN, REVIEWER, PhotoClass

_MOST_FAILURES = 200
_MOST_STATIONS = 200
_MOST_DETECTED_CLASSES = 60

# A status, with who decided it or why it is not `ok`.
_Verdict = Literal["checked", "ok", "doubted name", "doubted class", "disputed", "unknown"]
_Naming = Literal["plain", "unnamed", "doubted", "person", "model"]


class _Detections(NamedTuple):
    """Of one class."""

    own: PhotoClass
    total: int
    ok: int
    by_station: Counter[str]
    by_hour: Counter[int]


def write_index_page(
    path: Path,
    opened: OpenRun,
    current: CurrentLabels,
    result: Result,
    rows: Sequence[ClassRow],
    not_found: Sequence[ListedName],
    survey: Survey,
    thumbnails: Mapping[str, bytes],
) -> None:
    """`thumbnails` holds those that are made already, by content."""
    folder, labels, detections = opened.photos.folder, photo_labels(current), _detections(survey)
    present = current.is_present.nonzero()[0].tolist()
    is_searched = any(each.outcome != "whole" for each in current.subjects)
    has_bursts = any(each.burst for each in current.weighing.influences.values())
    failures = [label for label in result.labels if label.status == "failed"]

    def verdict(label: Label) -> _Verdict:
        return _verdict(label, current.classes[label.class_id or 0])

    write_page(
        path,
        "index.html",
        title=folder_name(folder),
        cautions=cautions(opened.settings, result.classes),
        regions=opened.first_classifier.regions,
        has_checklist=bool(opened.settings.names),
        files=len(result.labels),
        photos=len(labels),
        checked=sum(map(is_checked, labels)),
        verdict=verdict,
        verdicts=Counter(map(verdict, labels)),
        naming=_naming,
        namings=Counter(map(_naming, result.classes)),
        least_confidence=LEAST_CONFIDENCE,
        # An empty frame is no finding, however many there are.
        rows=sorted(rows, key=lambda row: row.own.source == PLAIN),
        not_found=[(each, family_of(each.scientific_name)) for each in not_found],
        is_searched=is_searched,
        with_subjects=len({current.subjects[row].photo.digest for row in present}),
        lent=Counter(current.class_ids[is_lent(current)].tolist()),
        sheet=contact_sheet(path.parent, folder, current, result.classes, thumbnails),
        survey=survey if is_searched or has_bursts else None,
        detections=detections[:_MOST_DETECTED_CLASSES],
        detected_classes=len(detections),
        maybe_twice=sum(
            bool(mates) and event.label.status != "ok"
            for event, mates in zip(survey.events, survey.burst_mates, strict=True)
        ),
        stations=sorted(survey.stations, key=_in_counting_order)[:_MOST_STATIONS],
        failed=len(failures),
        failures=failures[:_MOST_FAILURES],
    )


def _verdict(label: Label, own: PhotoClass) -> _Verdict:
    if label.status == "ok":
        return "checked" if label.reviewed_by else "ok"
    if label.status == "unknown":
        return "unknown"
    if (label.confidence or 0) >= LEAST_CONFIDENCE and is_name_doubted(own):
        return "doubted name"
    return "disputed" if label.reviewed_by else "doubted class"


def _naming(own: PhotoClass) -> _Naming:
    if own.source == PLAIN:
        return "plain"
    if own.is_unnamed:
        return "unnamed"
    if is_name_doubted(own):
        return "doubted"
    return "person" if own.source in (REVIEWER, GIVEN) else "model"


def _detections(survey: Survey) -> list[_Detections]:
    """The commonest class first."""
    by_class = defaultdict(list)
    for event in survey.events:
        by_class[event.own.id].append(event)
    detections = (
        _Detections(
            events[0].own,
            len(events),
            sum(each.label.status == "ok" for each in events),
            Counter(each.station for each in events),
            Counter(each.start.hour for each in events),
        )
        for events in by_class.values()
    )
    return sorted(detections, key=lambda each: (-each.total, each.own.name))


def _in_counting_order(station: str) -> str:
    """So that "camera 2" comes before "camera 10"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), station.casefold())
