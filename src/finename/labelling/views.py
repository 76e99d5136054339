"""The files that show a run. Each is written again from its database."""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from finename.labelling.contact_sheet import write_contact_sheet
from finename.labelling.label_table import write_labels
from finename.labelling.results import Result
from finename.labelling.settings import Settings
from finename.naming.recording import write_recording
from finename.photos.folder import Folder
from finename.progress import Progress
from finename.run import folder as names
from finename.run.files import FileRecord, one_per_photo
from finename.run.folder import Run
from finename.tables.atomic import replacing
from finename.tables.writer import write_csv


@dataclass(frozen=True)
class Views:
    run: Run
    folder: Folder
    records: Sequence[FileRecord]
    result: Result
    settings: Settings

    def write(self, thumbnails: Mapping[str, bytes], progress: Progress) -> None:
        writers: dict[str, Callable[[Path], None]] = {
            names.LABELS: lambda path: write_labels(path, self.result.labels),
            names.CLASSES: self._write_classes,
            names.SUMMARY: self._write_summary,
            names.CLASSIFIER: self._write_classifier,
            names.RECORDING: self._write_recording,
            names.PAGE: lambda path: write_contact_sheet(
                path, self.folder, self.records, self.result, thumbnails
            ),
        }
        for name, write in writers.items():
            try:
                write(self.run.folder / name)
            except PermissionError:
                progress.note(
                    f"{self.run.folder / name} is open in another program or read-only, so it is "
                    "out of date: close it, and run the command again."
                )

    def _write_classes(self, path: Path) -> None:
        header = ["class_id", "name", "photos", "name_confidence", "scientific_name", "aliases"]
        rows = (
            (
                *(each.id, each.name, self.result.counts[each.id], each.name_confidence),
                *(each.scientific_name, "; ".join(each.aliases), " > ".join(each.lineage)),
                *(each.safe_name, each.source),
            )
            for each in self.result.classes
        )
        write_csv(path, [*header, "lineage", "safe_name", "source"], rows)

    def _write_summary(self, path: Path) -> None:
        result = self.result
        statuses = Counter(label.status for label in result.labels)
        summary = {
            "photos": sum(result.counts.values()),
            "files": len(result.labels),
            **{status: statuses[status] for status in ("ok", "unsure", "unknown", "failed")},
            "classes": len(result.classes),
            "unnamed_classes": sum(each.is_unnamed for each in result.classes),
            "lmm_calls": result.lmm_calls,
            "failed_calls": result.failed_calls,
            "changes": asdict(result.changes) if result.changes else None,
            "photo_folder": self.folder.location,
            "settings": asdict(self.settings),
        }
        with replacing(path) as temporary:
            temporary.write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")

    def _write_classifier(self, path: Path) -> None:
        stored = self.run.fits.classifier() or b""
        if self.run.answers.last_action():
            from finename.run.classifier import classifier_of  # Slow to import.

            stored = classifier_of(self.run).to_bytes()
        with replacing(path) as temporary:
            temporary.write_bytes(stored)

    def _write_recording(self, path: Path) -> None:
        root, namings = self.folder.local_path, self.run.fits.namings()
        # A replay of the run's own recording reads only part of it, and must not cut it down.
        if root and namings and str(path.resolve()) != self.settings.replies:
            named = [record for record in one_per_photo(self.records) if record.digest in namings]
            write_recording(path, {root / r.path: namings[r.digest or ""] for r in named})
