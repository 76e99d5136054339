"""Every answer in force as a CSV file, each beside the soft label of its subject."""

from collections.abc import Iterator
from pathlib import Path

from finename.curation.typed_answers import CANNOT_TELL
from finename.export.destination import remembering
from finename.labelling.labels.current import CurrentLabels
from finename.labelling.opened import OpenRun
from finename.photos.boxes import Box
from finename.run.answers import Answer
from finename.tables.writer import write_csv

_HEADER = ("file", "label", "reviewer", "drawn", "made_at", "soft_label", "disputed")
_PLACE = (*Box._fields, "frame")


def write_answers(opened: OpenRun, current: CurrentLabels, output: Path) -> None:
    """Another run can import the file."""
    has_boxes = any(each.box for each in current.subjects)
    header = (*_HEADER, *_PLACE) if has_boxes else _HEADER
    rows = (row[: len(header)] for row in _rows(opened, current))
    with remembering(opened, [output]):
        write_csv(output, header, rows, path_columns=["file"])


def in_words(current: CurrentLabels, answer: Answer) -> str:
    return " | ".join(current.classes[each].name for each in answer.shares) or CANNOT_TELL


def _rows(opened: OpenRun, current: CurrentLabels) -> Iterator[tuple[object, ...]]:
    records, book = opened.photos.records, current.classes
    for row in sorted(current.reviewed, key=lambda row: records[row].path):
        agreed = current.reviewed[row]
        soft = "; ".join(
            f"{book[each].name} ({share:.3f})" for each, share in agreed.shares.items()
        )
        disputed = "yes" if agreed.is_disputed else "no"
        box = current.subjects[row].box
        place = (*box, records[row].frame) if box else (None,) * len(_PLACE)
        for answer in agreed.answers:
            said = (in_words(current, answer), answer.reviewer, answer.drawn, answer.made_at)
            yield records[row].path, *said, soft, disputed, *place
