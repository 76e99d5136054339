"""What `discover` and `predict` give back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from finename.run.classes import PhotoClass

Status = Literal["ok", "unsure", "unknown", "failed"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Label:
    """One file's row in `labels.csv`. A failed file has only `file`, `status` and `note`."""

    file: str
    """Relative to the photo folder, and separated by "/"."""
    label: str | None = None
    class_id: int | None = None
    confidence: float | None = None
    """That the photo belongs to its class."""
    status: Status
    name_confidence: float | None = None
    """That the class has the right name."""
    scientific_name: str | None = None
    safe_name: str = ""
    """The label, or the coarser name that is very likely right where the label may not be."""
    runners_up: tuple[tuple[str, float], ...] = ()
    note: str = ""
    """Why the file failed, that it is truncated, or what speaks against its name."""
    machine_label: str | None = None
    """The same as `label`, unless a person has corrected that."""
    reviewed_by: tuple[str, ...] = ()
    changed_from: str | None = None
    """The label that it would have had, were it not for its burst or its context."""
    changed_by: str = ""
    """The burst, or the facts that changed it."""
    burst: int | None = None
    """The same number for the photos that share one label as a burst."""
    decisive_frames: tuple[str, ...] = ()
    """The files that decided a burst's label, or the times that decided a video's."""
    subjects: int | None = None
    """How many were found in this frame itself, whatever label its burst lends it."""


@dataclass(frozen=True, kw_only=True)
class Changes:
    """How a run differs from the run before it in the same folder."""

    new_photos: int
    missing_photos: int
    moved_photos: int
    """Photos that were there before, and are now in another class."""
    new_classes: tuple[int, ...]
    """Their ids."""


@dataclass(frozen=True, kw_only=True)
class Result:
    run: Path
    labels: Sequence[Label]
    """One for each file, in order of path."""
    classes: Sequence[PhotoClass]
    """The classes that have subjects, the largest first."""
    counts: Mapping[int, int]
    """The number of photos with each class as their label, by its id. Copies count once."""
    lmm_calls: int
    failed_calls: int
    """Calls that got no reply. Running again makes them again."""
    changes: Changes | None
    """None for the first run in a folder."""
    not_found: Sequence[str] = ()
    """The names on the checklist that no class has."""
