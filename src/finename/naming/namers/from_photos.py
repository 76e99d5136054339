"""The namers that can be asked about a photo: an LMM, and a recording of one."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from finename.arrays import Floats
from finename.models.lmms.caller import Caller
from finename.naming.namers.asking import NamingLmm
from finename.naming.namers.namer import Album, Namer
from finename.naming.parsing import Naming, Profile
from finename.naming.vocabulary import Vocabulary
from finename.progress import Progress

PROFILE_PHOTOS = 3


class _BesideAList:
    def __init__(self, listing: Namer, album: Album) -> None:
        self.is_closed = listing.is_closed
        self._listing = listing
        self._album = album

    @property
    def listed(self) -> Vocabulary | None:
        return self._listing.listed

    def offer(self, photos: Floats) -> Vocabulary:
        return self._listing.offer(photos)


class LmmNamer(_BesideAList):
    def __init__(
        self,
        listing: Namer,
        album: Album,
        naming_lmm: NamingLmm,
        caller: Caller,
        progress: Progress,
    ) -> None:
        super().__init__(listing, album)
        self._naming_lmm = naming_lmm
        self._caller = caller
        self._progress = progress
        self._profiles: dict[tuple[int, ...], Profile] = {}
        self._worth_asking_again: set[int] = set()

    @property
    def calls(self) -> int:
        return self._caller.used

    @property
    def failed_calls(self) -> int:
        return len(self._worth_asking_again)

    @property
    def calls_left(self) -> int:
        return self._caller.remaining

    def can_name(self, photo: int) -> bool:
        return True

    def name(self, photos: Sequence[int], examples: Sequence[int]) -> Mapping[int, Naming]:
        shown = tuple(examples[:PROFILE_PHOTOS])
        # A last call is better spent on a name than on a profile.
        wants_profile = shown not in self._profiles and self.calls_left > 1
        photos = photos[: self.calls_left - wants_profile]
        if not photos:
            return {}
        some = "1 photo" if len(photos) == 1 else f"{len(photos):,} photos, one call each"
        self._progress.note(f"Asking the model about {some}.")
        if wants_profile:
            self._profiles[shown] = self._naming_lmm.profile(list(map(self._album.jpeg, shown)))
        namings, failures = {}, []
        outcomes = self._naming_lmm.name(
            self._profiles.get(shown, Profile()), map(self._album.jpeg, photos)
        )
        with self._progress.task("Asking for names", len(photos)) as advance:
            for position, outcome in outcomes:
                photo = photos[position]
                self._worth_asking_again.discard(photo)
                if isinstance(outcome, Naming):
                    namings[photo] = outcome
                else:
                    failures.append(outcome)
                    if outcome.is_passing:
                        self._worth_asking_again.add(photo)
                advance(1)
        if failures:
            self._progress.note(f"{len(failures):,} of those calls failed. {failures[0]}")
        return namings


class RecordingNamer(_BesideAList):
    failed_calls = 0

    def __init__(
        self, listing: Namer, album: Album, recording: Mapping[Path, Naming], max_calls: int
    ) -> None:
        super().__init__(listing, album)
        self._recording = recording
        self._max_calls = max_calls
        self.calls = 0

    @property
    def calls_left(self) -> int:
        return self._max_calls - self.calls

    def can_name(self, photo: int) -> bool:
        return self._recorded(photo) is not None

    def name(self, photos: Sequence[int], examples: Sequence[int]) -> Mapping[int, Naming]:
        read = {photo: self._recorded(photo) for photo in photos[: self.calls_left]}
        self.calls += len(read)
        return {photo: naming for photo, naming in read.items() if naming}

    def _recorded(self, photo: int) -> Naming | None:
        paths = self._album.paths(photo)
        return next((self._recording[path] for path in paths if path in self._recording), None)
