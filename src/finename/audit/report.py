"""Writes an audit's sections as `audit.json`, `audit.csv` and `audit.html`."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from finename.audit.audited import Audited
from finename.audit.findings import Gallery, Section, Severity, Shown, Worry
from finename.audit.pixel_sample import measured
from finename.pages.rendering import write_page
from finename.pages.thumbnails import SIDE, data_url
from finename.tables.atomic import replacing
from finename.tables.writer import write_csv

PAGE, FIGURES, PHOTOS = "audit.html", "audit.json", "audit.csv"
# The figures of these stand at the top level of the JSON, and their notes open the page.
_TOP_LEVEL = ("accuracy", "calibration")
_HEADLINES = ("accuracy", "spot_check")
# No other backtick marks code: people type one for the okina in a name such as `I`iwi.
_CODE = re.compile(r"`((?:finename |audit\.|--)[^`]*)`")


@dataclass(frozen=True)
class Report:
    folder: Path
    sections: Sequence[Section]
    # On what was left out of the input.
    notes: Sequence[str]

    @cached_property
    def worries(self) -> list[tuple[Section, Worry]]:
        """The headline figures, and then the gravest first."""

        def rank(found: tuple[Section, Worry]) -> tuple[bool, int]:
            section, worry = found
            return not (
                section.key in _HEADLINES and worry.severity == Severity.NOTE
            ), -worry.severity

        return sorted(((s, worry) for s in self.sections for worry in s.worries), key=rank)


def write_report(report: Report, audited: Audited, title: str) -> None:
    counts = {"photos": len(audited.files), "classes": len(np.unique(audited.labels))}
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

    rows = np.unique([each.row for each in _shown(report) if not each.picture]).astype(int)
    pictures = measured(audited, rows, data_url, SIDE, "Making the page") if audited.photos else {}
    values = {"worries": worries, "pictures": pictures, "files": audited.files, **counts}
    page = report.folder / PAGE
    write_page(page, "audit.html", title=title, report=report, at_code=_CODE.split, **values)
    try:
        _write_photos(report, audited)
    except PermissionError:
        audited.progress.note(f"{report.folder / PHOTOS} is open elsewhere, and stays as it was.")


def _write_photos(report: Report, audited: Audited) -> None:
    columns = {name: cells for each in report.sections for name, cells in each.columns.items()}
    rows = (
        [file, audited.predictions.name_of(row), *(cells.get(row) for cells in columns.values())]
        for file, row in sorted(audited.row_of.items())
    )
    header = ["file", "machine_label", *columns]
    write_csv(report.folder / PHOTOS, header, rows, path_columns=["file"])


def _shown(report: Report) -> Iterator[Shown]:
    for block in (block for section in report.sections for block in section.blocks):
        if isinstance(block, Gallery):
            for strip in block.strips:
                yield from strip.photos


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
