"""The files that show a run. Each is written again from its database."""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from types import MappingProxyType

from finename.errors import FinenameError
from finename.labelling.labels.current import CurrentLabels
from finename.labelling.opened import OpenRun
from finename.labelling.results import Changes, Result
from finename.labelling.views.cautions import cautions
from finename.labelling.views.contact_sheet import folder_name, write_contact_sheet
from finename.labelling.views.events import Survey, write_events
from finename.labelling.views.label_table import write_labels, write_subjects
from finename.naming.checklist import read_checklist
from finename.naming.namers.recording import write_recording
from finename.run import folder as names
from finename.run.class_book import class_key
from finename.run.classes import PhotoClass
from finename.run.saved import SavedClassifier
from finename.tables.atomic import replacing
from finename.tables.writer import write_csv


def write_views(
    opened: OpenRun,
    changes: Changes | None = None,
    thumbnails: Mapping[str, bytes] = MappingProxyType({}),
) -> Result:
    """`thumbnails` holds those that are made already, by content."""
    current, latest = opened.current_labels(), opened.run.fits.latest()
    photos = Counter(int(current.class_ids[rows[0]]) for rows in current.rows_by_photo.values())
    subjects = Counter[int](current.class_ids[current.is_present].tolist())
    largest_first = sorted({*photos, *subjects}, key=lambda each: (-photos[each], each))
    classes = [current.classes[class_id] for class_id in largest_first]
    result = Result(
        run=opened.run.folder,
        labels=current.labels(opened.photos.files),
        classes=classes,
        counts={class_id: photos[class_id] for class_id in largest_first},
        lmm_calls=latest.lmm_calls if latest else 0,
        failed_calls=latest.failed_calls if latest else 0,
        changes=changes,
        not_found=_not_found(opened.settings.names, classes),
    )
    root = folder_name(opened.photos.folder)
    survey = Survey.of(current, opened.photos.files, opened.settings.event_gap, root)
    _Views(opened, current, result, subjects, survey).write(thumbnails)
    return result


def _not_found(checklist: str | None, classes: Sequence[PhotoClass]) -> tuple[str, ...]:
    """A run still opens when its checklist has gone, and then lists nothing."""
    try:
        listed = read_checklist(Path(checklist)) if checklist else []
    except FinenameError:
        return ()
    found = {
        class_key(name) for each in classes for name in (each.name, each.scientific_name) if name
    }
    return tuple(
        each.name
        for each in listed
        if found.isdisjoint(map(class_key, (each.name, each.scientific_name or each.name)))
    )


@dataclass(frozen=True)
class _Views:
    opened: OpenRun
    current: CurrentLabels
    result: Result
    # How many each class has, by its id.
    subjects: Counter[int]
    survey: Survey

    def write(self, thumbnails: Mapping[str, bytes]) -> None:
        folder, photos = self.opened.run.folder, self.opened.photos
        writers: dict[str, Callable[[Path], None]] = {
            names.LABELS: lambda path: write_labels(path, self.result.labels),
            names.SUBJECTS: lambda path: write_subjects(path, self.current, photos.files),
            names.EVENTS: lambda path: write_events(path, self.survey),
            names.CLASSES: self._write_classes,
            names.SUMMARY: self._write_summary,
            names.CLASSIFIER: self._write_classifier,
            names.RECORDING: self._write_recording,
            names.PAGE: lambda path: write_contact_sheet(
                path,
                photos.folder,
                self.current,
                self.result,
                self.subjects,
                self.survey,
                thumbnails,
                cautions(self.opened.settings, self.result.classes),
                self.opened.first_classifier.regions,
            ),
        }
        for name, write in writers.items():
            try:
                write(folder / name)
            except PermissionError:
                self.opened.progress.note(
                    f"{folder / name} is open in another program or read-only, so it is "
                    "out of date: close it, and run the command again."
                )

    def _write_classes(self, path: Path) -> None:
        header = ["class_id", "name", "photos", "name_confidence", "scientific_name", "aliases"]
        rows = (
            (
                *(each.id, each.name, self.result.counts[each.id], each.name_confidence),
                *(each.scientific_name, "; ".join(each.aliases), " > ".join(each.lineage)),
                *(each.safe_name, each.source, self.subjects[each.id], each.doubt),
            )
            for each in self.result.classes
        )
        write_csv(path, [*header, "lineage", "safe_name", "source", "subjects", "doubt"], rows)

    def _write_summary(self, path: Path) -> None:
        result = self.result
        statuses = Counter(label.status for label in result.labels)
        summary = {
            "photos": sum(result.counts.values()),
            "subjects": self.subjects.total(),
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

    def _write_classifier(self, path: Path) -> None:
        with replacing(path) as temporary:
            temporary.write_bytes(SavedClassifier.of(self.opened.run).to_bytes())

    def _write_recording(self, path: Path) -> None:
        root, namings = self.opened.photos.folder.local_path, self.opened.run.fits.namings()
        # A replay of the run's own recording reads only part of it, and must not cut it down.
        if root and namings and str(path.resolve()) != self.opened.settings.replies:
            # A recording has one reply a file, so that of its largest subject stands.
            named = [each for each in reversed(self.current.subjects) if each.digest in namings]
            by_file = {root / each.photo.path: namings[each.digest] for each in named}
            write_recording(path, dict(reversed(by_file.items())))
