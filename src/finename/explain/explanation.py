"""An explanation as plain data. The names of these fields are the keys of its JSON.

Boxes are left, top, right and bottom, as shares of the upright photo's width and height.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from finename.models.encoders.tracing import Box

Mark = Literal["supported", "contradicted", "not visible"]


@dataclass(frozen=True)
class RunPhoto:
    """Another photo of the run."""

    file: str
    photo_id: str
    class_id: int
    label: str
    is_reviewed: bool


@dataclass(frozen=True)
class Neighbour:
    photo: RunPhoto
    likeness: float


@dataclass(frozen=True)
class Exemplar:
    photo: RunPhoto
    matches: Sequence[Box]
    """One for each of the explanation's regions."""
    likeness: Sequence[float]
    """The cosine of each match with its region."""


@dataclass(frozen=True)
class Contender:
    class_id: int
    name: str
    confidence: float | None
    """None for a class that is not among the photo's runners-up."""
    other_photos: int
    """How many stand for the class, and owe nothing to this photo or its burst."""
    exemplars: Sequence[Exemplar]


@dataclass(frozen=True)
class Leads:
    """The label's logit less the other class's, by the pixels alone."""

    whole_photo: float
    without_boxes: float
    """With the boxes of the explanation's `regions` blurred, and nothing else."""
    boxes_only: float
    without_regions: float
    """With the hottest fifth of `heat` blurred. No page draws that, so none cites it."""
    regions_only: float
    usual: float | None
    """The median lead of other photos of the two classes, each for its own. None if unclear."""
    measured_by: Literal["classifier", "likeness"]


@dataclass(frozen=True)
class MarkedTrait:
    """One whose words separate the classes. Its `mark` is the encoder's guess, and no fact."""

    trait: str
    class_id: int
    mark: Mark
    box: Box | None
    auc: float
    p_value: float


@dataclass(frozen=True)
class RejectedTrait:
    trait: str
    class_id: int | None
    why: str


@dataclass(frozen=True)
class Traits:
    """None is `tested` unless the user asks."""

    source: str
    tested: int
    separating: Sequence[MarkedTrait]
    rejected: Sequence[RejectedTrait]
    """Of those from a table or an LMM."""


@dataclass(frozen=True, kw_only=True)
class Explanation:
    file: str
    photo_id: str
    in_run: bool
    status: str
    label: Contender
    against: Contender
    notes: Sequence[str]
    """Sentences on all that bears on the label besides this picture."""
    reviewed_by: Sequence[str]
    changed_from: str | None
    changed_by: str
    decisive_frames: Sequence[str]
    decisive_photos: Sequence[RunPhoto]
    """Those of `decisive_frames` that are photos of a burst."""
    leads: Leads | None
    """None where there is nothing to compare the photo with. It then has no regions or heat."""
    regions: Sequence[Box]
    """Around the peaks of `heat`, the highest first."""
    traits: Traits | None
    """None where a class has too few photos to test any."""
    nearest: Sequence[Neighbour]
    heat: Sequence[Sequence[float]]
    """Rows of cells over the whole photo, from 0 to 1: how far each speaks for the label."""

    def as_json(self) -> dict[str, Any]:
        """Of lists, dictionaries, text and rounded numbers."""
        return {key: _plain(value) for key, value in asdict(self).items()}


def _plain(value: object) -> object:
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return round(value, 4) if isinstance(value, float) else value
