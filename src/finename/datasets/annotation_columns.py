"""Find the boxes, parts, attributes and groups among a table's columns.

They are extras, so none of them is ever a reason to refuse a table.
"""

import re
from collections.abc import Mapping, Sequence

from finename.datasets.cells import MISSING, entries, heading_key, number
from finename.datasets.labelled import Box, LabelledPhoto
from finename.datasets.lineages import HIERARCHY_HEADINGS

_CORNERS = [
    ("xmin", "ymin", "xmax", "ymax"),
    ("x1", "y1", "x2", "y2"),
    ("left", "top", "right", "bottom"),
]
_CORNER_AND_SIZE = [("x", "y", "width", "height"), ("x", "y", "w", "h")]
_GROUPS = ("lesionid", "lesion", "observationid", "observation", "groupid", "group")
_LARGEST_MEAN_GROUP = 50
_PART_X = re.compile(r"(.+?)[\s_.-]+x", re.IGNORECASE)


class AnnotationColumns:
    """Which heading holds what, in rows that all have the same headings."""

    def __init__(self, rows: Sequence[Mapping[str, str]]) -> None:
        headings = {heading_key(heading): heading for heading in rows[0]}
        corners = _box_headings(headings, _CORNERS)
        self._box = corners or _box_headings(headings, _CORNER_AND_SIZE)
        self._box_has_size = not corners
        self._parts = _part_headings({k: h for k, h in headings.items() if h not in self._box})
        self._attributes = headings.get("attributes")
        self._group = _group_heading(headings, rows)
        taken = {*self._box, *sum(self._parts.values(), ()), self._attributes}
        self._others = [
            heading
            for heading in rows[0]
            if heading not in taken and heading_key(heading) not in HIERARCHY_HEADINGS
        ]

    def photo(
        self, file: str, label: str, split: str | None, row: Mapping[str, str]
    ) -> LabelledPhoto:
        group = row[self._group] if self._group else ""
        return LabelledPhoto(
            file,
            label,
            split,
            {heading: row[heading] for heading in self._others},
            box=self._read_box(row),
            parts=self._read_parts(row),
            attributes=entries(row[self._attributes]) if self._attributes else (),
            group=None if group in MISSING else group,
        )

    def has_bad_box(self, photo: LabelledPhoto, row: Mapping[str, str]) -> bool:
        return photo.box is None and any(row[heading] not in MISSING for heading in self._box)

    def _read_box(self, row: Mapping[str, str]) -> Box | None:
        values = [value for heading in self._box if (value := number(row[heading])) is not None]
        # Numbers that are all this small are fractions of a size that the table does not give.
        if len(values) != len(Box._fields) or max(values) <= 1:
            return None
        box = Box.from_size(*values) if self._box_has_size else Box(*values)
        return box if box.left < box.right and box.top < box.bottom else None

    def _read_parts(self, row: Mapping[str, str]) -> dict[str, tuple[float, float]]:
        points = {name: (number(row[x]), number(row[y])) for name, (x, y) in self._parts.items()}
        # Tools write a hidden part as 0, 0 or as -1, -1.
        return {
            name: (x, y)
            for name, (x, y) in points.items()
            if x is not None and y is not None and min(x, y) >= 0 and max(x, y) > 1
        }


def _box_headings(headings: Mapping[str, str], forms: Sequence[Sequence[str]]) -> list[str]:
    """The first four headings of one form with one prefix, such as "head_xmin" to "head_ymax"."""
    for form in forms:
        for prefix in (key.removesuffix(form[0]) for key in headings if key.endswith(form[0])):
            if all(prefix + ending in headings for ending in form):
                return [headings[prefix + ending] for ending in form]
    return []


def _part_headings(headings: Mapping[str, str]) -> dict[str, tuple[str, str]]:
    names = {match[1]: h for h in headings.values() if (match := _PART_X.fullmatch(h))}
    return {
        name.replace("_", " ").lower(): (x, y)
        for name, x in names.items()
        if (y := headings.get(heading_key(name) + "y"))
    }


def _group_heading(headings: Mapping[str, str], rows: Sequence[Mapping[str, str]]) -> str | None:
    key = next((key for key in _GROUPS if key in headings), None)
    if key != "group":
        return key and headings[key]
    # A few large groups, such as "adult" and "young", are slices, and are meant to span splits.
    cells = [cell for row in rows if (cell := row[headings[key]]) not in MISSING]
    return headings[key] if len(cells) <= _LARGEST_MEAN_GROUP * len(set(cells)) else None
