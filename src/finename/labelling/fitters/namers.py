"""Makes the namer that the settings ask for."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from finename.embedding.run_photos import RunPhotos
from finename.errors import FinenameError
from finename.labelling.settings import Settings
from finename.models.engine import Engine
from finename.models.lmms.caller import Caller
from finename.models.lmms.lmm import Lmm
from finename.models.lmms.local import LocalLmm
from finename.naming.checklist import read_checklist
from finename.naming.lexicon import Lexicon
from finename.naming.namers.asking import NamingLmm
from finename.naming.namers.from_lists import ChecklistNamer, LexiconNamer
from finename.naming.namers.from_photos import LmmNamer, RecordingNamer
from finename.naming.namers.namer import Namer
from finename.naming.namers.recording import read_recording
from finename.photos.folder import Folder
from finename.photos.scan import FoundFile
from finename.progress import Progress
from finename.run.folder import Run

# A folder of more files takes long enough to embed that a broken endpoint should show up first.
PROBE_ABOVE_FILES = 200


class Sources:
    """Reads the user's lists at once, so that a bad one is refused before any long work."""

    def __init__(
        self, settings: Settings, engine: Engine, concurrency: int, progress: Progress
    ) -> None:
        self._settings = settings
        self.engine = engine
        self._progress = progress
        self.checklist = read_checklist(Path(settings.names)) if settings.names else []
        self.recording = read_recording(Path(settings.replies)) if settings.replies else {}
        self._lmm = make_lmm(settings, engine, concurrency)
        self._caller: Caller | None = None

    def connect(
        self, run: Run, folder: Folder, files: Sequence[FoundFile], *, carries_on: bool
    ) -> None:
        """Refuse, before the photos are read, whatever could not name them.

        A run that `carries_on` from a fit with the same settings has passed those checks before.
        """
        if self._lmm:
            self._caller = Caller(self._lmm, run.replies, self._settings.max_calls)
            self._announce_calls(len(files))
            self._probe_before_long_work(self._caller, run, files)
        if carries_on:
            return
        if self.recording:
            self._check_recording(folder.local_path, files)
        self.engine.check_reads_names(self._settings.encoder)
        if isinstance(self._lmm, LocalLmm) and self._settings.max_calls:
            self._lmm.check()

    def _announce_calls(self, file_count: int) -> None:
        settings = self._settings
        where = f"at {settings.lmm_url}, which is sent those photos" if settings.lmm_url else "here"
        most = most_calls(settings, file_count)
        self._progress.note(f"Up to {most:,} calls will go to {settings.lmm} {where}.")

    def _probe_before_long_work(self, caller: Caller, run: Run, files: Sequence[FoundFile]) -> None:
        settings, latest = self._settings, run.fits.latest()
        if not settings.lmm_url or len(files) <= PROBE_ABOVE_FILES or settings.max_calls <= 2:
            return
        # By size, since files that were only copied or renamed are not embedded again.
        unseen = Counter(file.size for file in files)
        if latest is None or Settings(**latest.settings).encoder == settings.encoder:
            unseen -= Counter(record.size for record in run.files.present())
        # A stored probe still takes one of the budget, so that a resumed run asks the same.
        caller.probe(afresh=unseen.total() > PROBE_ABOVE_FILES)

    def _check_recording(self, root: Path | None, files: Sequence[FoundFile]) -> None:
        if root is None:
            raise FinenameError("--replies needs the photos in a folder on this machine.")
        if not any((root / file.path).resolve() in self.recording for file in files):
            raise self._recording_of_other_photos()

    def _recording_of_other_photos(self) -> FinenameError:
        return FinenameError(
            f"The recording {self._settings.replies} names none of these photos: each `file` in "
            "it must be a path from the recording's own folder."
        )

    def namer(self, photos: RunPhotos, lexicon: Lexicon) -> Namer:
        settings, progress = self._settings, self._progress
        listing: Namer = LexiconNamer(lexicon, settings.about, progress)
        if self.checklist:
            is_alone = not (self._caller or self.recording)
            listing = ChecklistNamer(self.checklist, lexicon, is_closed=is_alone)
        if self._caller:
            listed = [each.name for each in self.checklist]
            naming_lmm = NamingLmm(
                self._caller,
                progress,
                style=settings.prompt,
                about=settings.about,
                checklist=listed,
            )
            return LmmNamer(listing, photos, naming_lmm, self._caller, progress)
        if not self.recording:
            return listing
        namer = RecordingNamer(listing, photos, self.recording, settings.max_calls)
        if not any(map(namer.can_name, range(len(photos)))):
            raise self._recording_of_other_photos()
        return namer


def most_calls(settings: Settings, file_count: int) -> int:
    """A call for each photo, and room for the probe and a profile for each domain."""
    profiles = 1 if settings.method == "findr" else 1 + file_count // 12
    return min(settings.max_calls, file_count + profiles + 1)


def make_lmm(settings: Settings, engine: Engine, concurrency: int) -> Lmm | None:
    """The SDK is slow to import, so only a run that needs it does."""
    if settings.lmm and settings.lmm_url is not None:
        from finename.models.lmms.endpoint import Endpoint

        return Endpoint(
            settings.lmm,
            settings.lmm_url,
            concurrency=concurrency,
            temperature=settings.temperature,
            note=engine.progress.note,
        )
    if settings.lmm:
        return LocalLmm(settings.lmm, engine.device, engine.checkpoint, engine.way_back)
    return None
