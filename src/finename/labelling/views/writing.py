"""The files that show a run. Each is written again from its database."""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from types import MappingProxyType

from finename.errors import FinenameError
from finename.labelling.labels.current import CurrentLabels
from finename.labelling.opened import OpenRun
from finename.labelling.results import Changes, Result, Rows
from finename.labelling.views.class_table import ClassRow, class_rows, write_classes
from finename.labelling.views.events import Survey, folder_name, write_events
from finename.labelling.views.index_page import write_index_page
from finename.labelling.views.label_table import write_labels, write_subjects
from finename.naming.checklist import ListedName, read_checklist
from finename.naming.namers.recording import write_recording
from finename.run import folder as names
from finename.run.class_book import class_key
from finename.run.classes import PhotoClass
from finename.run.folder import Run
from finename.run.saved import SavedClassifier
from finename.tables.atomic import replacing


def write_views(
    opened: OpenRun,
    changes: Changes | None = None,
    thumbnails: Mapping[str, bytes] = MappingProxyType({}),
) -> Result:
    """`thumbnails` holds those that are made already, by content."""
    # First, since it reads every label again, and a large run has no room for both at once.
    _write(opened, names.CLASSIFIER, partial(_write_classifier, opened.run))
    current, latest = opened.current_labels(), opened.run.fits.latest()
    rows = class_rows(current)
    classes = [row.own for row in rows]
    not_found = _not_found(opened.settings.names, classes)
    result = Result(
        run=opened.run.folder,
        labels=Rows(current.labels(opened.photos.files)),
        classes=classes,
        counts={row.own.id: row.photos for row in rows},
        lmm_calls=latest.lmm_calls if latest else 0,
        failed_calls=latest.failed_calls if latest else 0,
        changes=changes,
        not_found=tuple(each.name for each in not_found),
    )
    root = folder_name(opened.photos.folder)
    survey = Survey.of(current, opened.photos.files, opened.settings.event_gap, root)
    _Views(opened, current, result, rows, not_found, survey).write(thumbnails)
    return result


def _write(opened: OpenRun, name: str, write: Callable[[Path], None]) -> None:
    try:
        write(opened.run.folder / name)
    except PermissionError:
        opened.progress.note(
            f"{opened.run.folder / name} is open in another program or read-only, so it is "
            "out of date: close it, and run the command again."
        )


def _write_classifier(run: Run, path: Path) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(SavedClassifier.of(run).to_bytes())


def _not_found(checklist: str | None, classes: Sequence[PhotoClass]) -> list[ListedName]:
    """A run still opens when its checklist has gone, and then lists nothing."""
    try:
        listed = read_checklist(Path(checklist)) if checklist else []
    except FinenameError:
        return []
    found = {
        class_key(name) for each in classes for name in (each.name, each.scientific_name) if name
    }
    return [
        each
        for each in listed
        if found.isdisjoint(map(class_key, (each.name, each.scientific_name or each.name)))
    ]


@dataclass(frozen=True)
class _Views:
    opened: OpenRun
    current: CurrentLabels
    result: Result
    rows: Sequence[ClassRow]
    not_found: Sequence[ListedName]
    survey: Survey

    def write(self, thumbnails: Mapping[str, bytes]) -> None:
        photos = self.opened.photos
        writers: dict[str, Callable[[Path], None]] = {
            names.LABELS: lambda path: write_labels(path, self.result.labels),
            names.SUBJECTS: lambda path: write_subjects(path, self.current, photos.files),
            names.EVENTS: lambda path: write_events(path, self.survey),
            names.CLASSES: lambda path: write_classes(path, self.rows),
            names.SUMMARY: self._write_summary,
            names.RECORDING: self._write_recording,
            names.PAGE: lambda path: write_index_page(
                path,
                self.opened,
                self.current,
                self.result,
                self.rows,
                self.not_found,
                self.survey,
                thumbnails,
            ),
        }
        for name, write in writers.items():
            _write(self.opened, name, write)

    def _write_summary(self, path: Path) -> None:
        result = self.result
        statuses = Counter(label.status for label in result.labels)
        summary = {
            "photos": sum(result.counts.values()),
            "subjects": sum(row.subjects for row in self.rows),
            "events": len(self.survey.events),
            "photos_left_out_of_events": self.survey.timeless_photos,
            "files": len(result.labels),
            **{status: statuses[status] for status in ("ok", "unsure", "unknown", "failed")},
            "classes": len(result.classes),
            "unnamed_classes": sum(each.is_unnamed for each in result.classes),
            "not_found": result.not_found,
            "lmm_calls": result.lmm_calls,
            "failed_calls": result.failed_calls,
            "changes": asdict(result.changes) if result.changes else None,
            "photo_folder": self.opened.photos.folder.location,
            "settings": asdict(self.opened.settings),
        }
        with replacing(path) as temporary:
            temporary.write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")

    def _write_recording(self, path: Path) -> None:
        root, namings = self.opened.photos.folder.local_path, self.opened.run.fits.namings()
        # A replay of the run's own recording reads only part of it, and must not cut it down.
        if root and namings and str(path.resolve()) != self.opened.settings.replies:
            # A recording has one reply a file, so that of its largest subject stands.
            named = [each for each in reversed(self.current.subjects) if each.digest in namings]
            by_file = {root / each.photo.path: namings[each.digest] for each in named}
            write_recording(path, dict(reversed(by_file.items())))
