"""Makes the namer that the settings ask for."""

from pathlib import Path

from finename.errors import FinenameError
from finename.labelling.collection import Collection
from finename.labelling.settings import Settings
from finename.models.caller import Caller, ReplyStore
from finename.models.engine import Engine
from finename.models.lmm import Lmm
from finename.naming.checklist import read_checklist
from finename.naming.expert import Expert
from finename.naming.lexicon import Lexicon
from finename.naming.list_namers import ChecklistNamer, LexiconNamer
from finename.naming.namer import Namer
from finename.naming.photo_namers import LmmNamer, RecordingNamer
from finename.naming.recording import read_recording
from finename.progress import Progress

# A folder of more files takes long enough to embed that a broken endpoint should show up first.
PROBE_ABOVE_FILES = 200


class Sources:
    """Reads the user's lists at once, so that a bad one is refused before any long work."""

    def __init__(
        self, settings: Settings, engine: Engine, concurrency: int, progress: Progress
    ) -> None:
        self._settings = settings
        self._progress = progress
        self.checklist = read_checklist(Path(settings.names)) if settings.names else []
        self.recording = read_recording(Path(settings.replies)) if settings.replies else {}
        self._lmm = _make_lmm(settings, engine, concurrency)
        self._caller: Caller | None = None

    def connect(self, store: ReplyStore, file_count: int) -> None:
        """Say how many calls may be spent, and see that an endpoint works before a long run."""
        if self._lmm is None:
            return
        settings = self._settings
        self._caller = Caller(self._lmm, store, settings.max_calls)
        where = f"at {settings.lmm_url}, which is sent those photos" if settings.lmm_url else "here"
        most = most_calls(settings, file_count)
        self._progress.note(f"Up to {most:,} calls will go to {settings.lmm} {where}.")
        if settings.lmm_url and file_count > PROBE_ABOVE_FILES and settings.max_calls > 2:
            self._caller.probe(afresh=False)

    def namer(self, photos: Collection, lexicon: Lexicon) -> Namer:
        settings, progress = self._settings, self._progress
        listing: Namer = LexiconNamer(lexicon, settings.about, progress)
        if self.checklist:
            is_alone = not (self._caller or self.recording)
            listing = ChecklistNamer(self.checklist, lexicon, is_closed=is_alone)
        if self._caller:
            listed = [each.name for each in self.checklist]
            expert = Expert(
                self._caller,
                progress,
                style=settings.prompt,
                about=settings.about,
                checklist=listed,
            )
            return LmmNamer(listing, photos, expert, self._caller, progress)
        if not self.recording:
            return listing
        namer = RecordingNamer(listing, photos, self.recording, settings.max_calls)
        if not any(map(namer.can_name, range(len(photos)))):
            raise FinenameError(
                f"The recording {settings.replies} names none of these photos: each `file` in it "
                "must be a path from the recording's own folder."
            )
        return namer


def most_calls(settings: Settings, file_count: int) -> int:
    """A call for each photo, and room for the probe and a profile for each domain."""
    profiles = 1 if settings.method == "findr" else 1 + file_count // 12
    return min(settings.max_calls, file_count + profiles + 1)


def _make_lmm(settings: Settings, engine: Engine, concurrency: int) -> Lmm | None:
    """The SDK and transformers are slow to import, so only a run that needs one does."""
    if settings.lmm and settings.lmm_url is not None:
        from finename.models.endpoint import Endpoint

        return Endpoint(
            settings.lmm,
            settings.lmm_url,
            concurrency=concurrency,
            temperature=settings.temperature,
        )
    if settings.lmm:
        from finename.models.local_lmm import LocalLmm

        return LocalLmm(settings.lmm, engine.device)
    return None
