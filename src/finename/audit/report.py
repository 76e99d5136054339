"""Writes an audit's sections as `audit.json`, `audit.csv` and `audit.html`."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from heapq import nsmallest
from pathlib import Path
from typing import Any

import numpy as np

from finename.audit.audited import Audited
from finename.audit.findings import Block, Gallery, Part, Section, Worry
from finename.audit.pixel_sample import measured
from finename.pages.rendering import write_page
from finename.pages.thumbnails import SIDE, data_url
from finename.tables.atomic import replacing
from finename.tables.writer import write_csv

PAGE, FIGURES, PHOTOS = "audit.html", "audit.json", "audit.csv"
# The figures of these stand at the top level of the JSON.
_TOP_LEVEL = ("accuracy", "calibration")
# Of a gallery, and of each strip in it. The others are folded.
_OPEN_STRIPS, _OPEN_PHOTOS = 6, 8
# Past these, a gallery lists its photos by name alone, so that the page stays small enough to send.
_MOST_PICTURES = 300
# No other backtick marks code: people type one for the okina in a name such as `I`iwi.
_CODE = re.compile(r"`((?:finename |audit\.|--)[^`]*)`")


@dataclass(frozen=True)
class Report:
    folder: Path
    parts: Sequence[Part]
    # On what was left out of the input.
    notes: Sequence[str]

    @cached_property
    def sections(self) -> list[Section]:
        return [section for part in self.parts for section in part.sections]

    @cached_property
    def worries(self) -> list[tuple[Section, Worry]]:
        """The headlines, and then the gravest first."""
        found = ((section, worry) for section in self.sections for worry in section.worries)
        return sorted(found, key=lambda pair: (not pair[1].is_headline, -pair[1].severity))


def write_report(report: Report, audited: Audited, title: str) -> None:
    rows = audited.main_rows
    counts = {"photos": len(rows), "classes": len(np.unique(audited.labels[rows]))}
    _write_figures(report, counts)
    write_page(
        report.folder / PAGE,
        "audit.html",
        title=title,
        report=report,
        parts=_with_pictures(report, audited),
        files=audited.files,
        at_code=_CODE.split,
        open_strips=_OPEN_STRIPS,
        open_photos=_OPEN_PHOTOS,
        **counts,
    )
    try:
        _write_photos(report, audited)
    except PermissionError:
        audited.progress.note(f"{report.folder / PHOTOS} is open elsewhere, and stays as it was.")


def _write_figures(report: Report, counts: Mapping[str, int]) -> None:
    worries = [
        {"severity": worry.severity.name.lower(), "section": section.key, "text": worry.text}
        for section, worry in report.worries
    ]
    figures: dict[str, object] = {**counts, "worries": worries, "notes": report.notes}
    for section in report.sections:
        own = section.figures
        figures.update(own if section.key in _TOP_LEVEL else {section.key: own or None})
    with replacing(report.folder / FIGURES) as temporary:
        temporary.write_text(json.dumps(_plain(figures), indent=2) + "\n", encoding="utf-8")


def _plain(value: Any) -> object:  # noqa: ANN401
    """In JSON's own types."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _with_pictures(report: Report, audited: Audited) -> list[Part]:
    """The sections that have something to show, with the pictures of their galleries filled in."""
    galleries = [b for each in report.sections for b in each.blocks if isinstance(b, Gallery)]
    rows = np.unique([row for each in galleries for row in _to_picture(each).values()]).astype(int)
    pictures = measured(audited, rows, data_url, SIDE, "Making the page") if audited.photos else {}

    def filled(block: Block) -> Block:
        if not isinstance(block, Gallery):
            return block
        photos = [list(strip.photos) for strip in block.strips]
        for (strip, place), row in _to_picture(block).items():
            photos[strip][place] = photos[strip][place]._replace(picture=pictures.get(row))
        pairs = zip(block.strips, photos, strict=True)
        return Gallery(block.title, [strip._replace(photos=own) for strip, own in pairs if own])

    def shown(sections: Sequence[Section]) -> list[Section]:
        return [replace(s, blocks=list(map(filled, s.blocks))) for s in sections if s.blocks]

    return [p._replace(sections=own) for p in report.parts if (own := shown(p.sections))]


def _to_picture(gallery: Gallery) -> dict[tuple[int, int], int]:
    """The rows, by strip and place in it. Those that are not folded come first."""
    rows = {
        (strip, place): photo.row
        for strip, each in enumerate(gallery.strips)
        for place, photo in enumerate(each.photos)
        if not photo.picture
    }
    first = nsmallest(_MOST_PICTURES, rows, key=lambda at: (at[1] >= _OPEN_PHOTOS, at))
    return {at: rows[at] for at in first}


def _write_photos(report: Report, audited: Audited) -> None:
    columns = {name: cells for each in report.sections for name, cells in each.columns.items()}
    columns["label"] = {row: audited.name_of(row) for row in audited.main_rows.tolist()}
    rows = (
        [file, audited.predictions.name_of(row), *(cells.get(row) for cells in columns.values())]
        for file, row in sorted(audited.row_of.items())
    )
    header = ["file", "machine_label", *columns]
    write_csv(report.folder / PHOTOS, header, rows, path_columns=["file"])
