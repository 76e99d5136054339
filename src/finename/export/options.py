"""What a user can ask of an export. The command line reads this, so it imports little."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from finename.errors import FinenameError


class Format(StrEnum):
    CSV = "csv"
    XLSX = "xlsx"
    FOLDERS = "folders"
    XMP = "xmp"
    TAGGED = "tagged"
    DARWIN_CORE = "darwin-core"
    PARQUET = "parquet"
    LABEL_STUDIO = "label-studio"
    MEGADETECTOR = "megadetector"
    COCO = "coco"
    CAMTRAP_DP = "camtrap-dp"


class Files(StrEnum):
    """What stands for a photo in a class folder."""

    COPY = "copy"
    LINK = "link"
    JPEG = "jpeg"
    CROP = "crop"


class Sidecars(StrEnum):
    """The sidecar of `a.NEF` has the full name `a.NEF.xmp`, and the short name `a.xmp`."""

    FULL = "full"
    SHORT = "short"
    BOTH = "both"


class Status(StrEnum):
    """Of the files that have a label."""

    OK = "ok"
    UNSURE = "unsure"
    UNKNOWN = "unknown"


class SamplingDesign(StrEnum):
    """As Camtrap DP spells them, like the capture methods."""

    SIMPLE_RANDOM = "simpleRandom"
    SYSTEMATIC_RANDOM = "systematicRandom"
    CLUSTERED_RANDOM = "clusteredRandom"
    EXPERIMENTAL = "experimental"
    TARGETED = "targeted"
    OPPORTUNISTIC = "opportunistic"


class CaptureMethod(StrEnum):
    ACTIVITY_DETECTION = "activityDetection"
    TIME_LAPSE = "timeLapse"


_SPLIT_FORMATS = (Format.CSV, Format.XLSX, Format.FOLDERS, Format.PARQUET)
WITH_BOXES = (Format.MEGADETECTOR, Format.COCO, Format.CAMTRAP_DP)
WITH_KEYWORDS = (Format.XMP, Format.TAGGED)
MATCHES = 50
_MOST_SEED = 2**32 - 1


@dataclass(frozen=True, kw_only=True)
class Options:
    format: Format
    min_confidence: float = 0
    reviewed_only: bool = False
    without_people: bool = False
    statuses: tuple[Status, ...] = ()
    # Classes or groups, of which a subject must be in one.
    within: tuple[str, ...] = ()
    # The `top` photos that match these words or this photo best.
    search: str | None = None
    like: str | None = None
    top: int | None = None
    # So many shots of each class, to export alone or to mark with a keyword.
    best: int | None = None
    mark_best: int | None = None
    test_share: float | None = None
    seed: int | None = None
    files: Files | None = None
    sidecars: Sidecars | None = None
    coordinates: bool = False
    # As typed, for the photos that have none.
    date: str | None = None
    place: str | None = None
    recorded_by: str | None = None
    overwrite: bool = False
    # What Camtrap DP requires, and no photo can tell.
    deployments: Path | None = None
    project: str | None = None
    contributors: tuple[str, ...] = ()
    sampling_design: SamplingDesign | None = None
    capture_methods: tuple[CaptureMethod, ...] = ()
    marked_animals: bool | None = None

    @property
    def is_search(self) -> bool:
        return self.search is not None or self.like is not None

    @property
    def is_filtered(self) -> bool:
        by_trust = self.min_confidence or self.reviewed_only or self.statuses
        return bool(by_trust or self.without_people or self.within or self.is_search or self.best)

    def __post_init__(self) -> None:
        for flag, count in (
            ("--top", self.top),
            ("--best", self.best),
            ("--mark-best", self.mark_best),
        ):
            if count is not None and count < 1:
                raise FinenameError(f"{flag} takes a number from 1, not {count}.")
        if self.top and not self.is_search:
            raise FinenameError("--top is that of a search, so it needs --search or --like.")
        if not 0 <= self.min_confidence <= 1:
            raise FinenameError(f"--min-confidence goes from 0 to 1, not {self.min_confidence:g}.")
        if self.test_share is not None and not 0 < self.test_share < 1:
            raise FinenameError(f"--test-share lies between 0 and 1, not at {self.test_share:g}.")
        if self.seed is not None and self.test_share is None:
            raise FinenameError("--seed is that of a split, so it needs --test-share.")
        if not 0 <= (self.seed or 0) <= _MOST_SEED:
            raise FinenameError(f"--seed goes from 0 to {_MOST_SEED}.")
        if self.without_people and self.format == Format.XMP:
            raise FinenameError("Sidecars withhold no photo, so xmp takes no --without-people.")
        for flag, given, formats in (
            ("--test-share", self.test_share, _SPLIT_FORMATS),
            ("--files", self.files, [Format.FOLDERS]),
            ("--sidecars", self.sidecars, [Format.XMP]),
            ("--coordinates", self.coordinates, [Format.DARWIN_CORE]),
            ("--date", self.date is not None, [Format.DARWIN_CORE]),
            ("--place", self.place is not None, [Format.DARWIN_CORE]),
            ("--recorded-by", self.recorded_by, [Format.DARWIN_CORE]),
            ("--mark-best", self.mark_best, WITH_KEYWORDS),
            ("--deployments", self.deployments, [Format.CAMTRAP_DP]),
            ("--project", self.project, [Format.CAMTRAP_DP]),
            ("--contributor", self.contributors, [Format.CAMTRAP_DP]),
            ("--sampling-design", self.sampling_design, [Format.CAMTRAP_DP]),
            ("--capture-method", self.capture_methods, [Format.CAMTRAP_DP]),
            ("--marked-animals", self.marked_animals is not None, [Format.CAMTRAP_DP]),
        ):
            if given and self.format not in formats:
                raise FinenameError(f"{flag} goes only with --format {' or '.join(formats)}.")
