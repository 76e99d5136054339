"""The user's two tables of context. Each is read once, and not at all by an unchanged run."""

from collections.abc import Sequence
from pathlib import Path

from finename.labelling.context.photo_table import Entry, read_photo_table
from finename.labelling.context.range_table import Listed, read_range_table
from finename.labelling.settings import Settings
from finename.photos.folder import Folder
from finename.photos.scan import FoundFile
from finename.progress import Progress


class Tables:
    def __init__(self, folder: Folder, files: Sequence[FoundFile], progress: Progress) -> None:
        self.progress = progress
        self._root, self._files = folder.local_path, files
        self._entries: dict[str | None, dict[str, Entry]] = {None: {}}
        self._listed: dict[str | None, list[Listed]] = {None: []}

    def check(self, settings: Settings) -> None:
        """Refuse a bad table before the long work."""
        self.entries(settings)
        self.listed(settings)

    def entries(self, settings: Settings) -> dict[str, Entry]:
        """Those of `--context`, by file."""
        if (table := settings.context) and table not in self._entries:
            paths = [file.path for file in self._files]
            self._entries[table], notes = read_photo_table(Path(table), self._root, paths)
            for note in notes:
                self.progress.note(note)
        return self._entries[table]

    def listed(self, settings: Settings) -> list[Listed]:
        """The rows of `--ranges`."""
        if (table := settings.ranges) and table not in self._listed:
            self._listed[table] = read_range_table(Path(table))
        return self._listed[table]
