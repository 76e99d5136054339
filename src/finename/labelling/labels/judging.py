"""From a classifier to labels with a status, for any number of photos."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import takewhile

import numpy as np

from finename.arrays import Ints, Mask
from finename.labelling.fitters.fit import Photos
from finename.methods.verdicts import RUNNERS_UP, Model, Verdicts
from finename.progress import Progress
from finename.run.classes import ANIMAL, PhotoClass
from finename.run.fits import StoredLabel

# A photo is `ok` with at least this confidence, in a class whose name is not doubted.
LEAST_CONFIDENCE = 0.7
# Classes stored up to format 2 state no doubt, and go by this alone.
_LEAST_NAME_CONFIDENCE = 0.5
_LEAST_RUNNER_UP = 0.005
# A runner-up with less is too unlikely to make the safe name any coarser.
_SERIOUS_RUNNER_UP = 0.1
_CHUNK = 4096


def label_in_chunks(model: Model, photos: Photos, rows: Ints, progress: Progress) -> Verdicts:
    parts = []
    with progress.task("Labelling photos", len(rows)) as advance:
        for start in range(0, len(rows), _CHUNK):
            chunk = rows[start : start + _CHUNK]
            parts.append(model.label(photos.vectors(chunk), photos.is_crop[chunk]))
            advance(len(chunk))
    return Verdicts.joined(parts)


def judge(
    verdicts: Verdicts,
    classes: Sequence[PhotoClass] | Mapping[int, PhotoClass],
    reviewed: Mask | None = None,
) -> Iterator[StoredLabel]:
    """Decides each status. Whoever `reviewed` a photo has accepted its class's name for it."""

    @cache
    def shared_name(*places: int) -> str:
        levels = zip(*(_safe_path(classes[place]) for place in places), strict=False)
        shared = list(takewhile(lambda names: len(set(names)) == 1, levels))
        return shared[-1][0] if shared else ""

    for row in range(len(verdicts.unknown)):
        places, confidences = verdicts.classes[row].tolist(), verdicts.confidence[row].tolist()
        (place, confidence), *others = zip(places, confidences, strict=True)
        own, status = classes[place], "ok"
        safe_name = own.safe_name
        if verdicts.unknown[row]:
            status, safe_name = "unknown", ""
        elif confidence < LEAST_CONFIDENCE:
            status = "unsure"
            safe_name = shared_name(
                place, *(p for p, share in others if share >= _SERIOUS_RUNNER_UP)
            )
            if safe_name == own.name:
                safe_name = own.lineage[-1] if own.lineage else ""
        elif reviewed is not None and reviewed[row] and not own.is_unnamed:
            safe_name = own.name
        elif is_name_doubted(own):
            status = "unsure"
        least = _LEAST_RUNNER_UP if status == "ok" else 0
        runners_up = [(classes[p].id, round(c, 4)) for p, c in others if p >= 0 and c >= least]
        yield StoredLabel(own.id, round(confidence, 4), status, safe_name, runners_up)


def is_name_doubted(own: PhotoClass) -> bool:
    is_low = own.name_confidence is not None and own.name_confidence < _LEAST_NAME_CONFIDENCE
    return is_low or bool(own.doubt)


def trust_in_name(own: PhotoClass) -> float:
    """That it is right. A method that gives no figure is taken at its word."""
    if own.is_unnamed or own.name == ANIMAL:
        return 0.0
    return 1.0 if own.name_confidence is None else own.name_confidence


def as_verdicts(labels: Sequence[StoredLabel]) -> Verdicts:
    """With classes by id."""
    padding = [(-1, 0.0)] * RUNNERS_UP
    ranked = np.array(
        [
            [(each.class_id, each.confidence), *(each.runners_up + padding)[:RUNNERS_UP]]
            for each in labels
        ]
    )
    unknown = np.array([each.status == "unknown" for each in labels])
    return Verdicts(ranked[..., 0].astype(np.int32), ranked[..., 1].astype(np.float32), unknown)


def _safe_path(each: PhotoClass) -> list[str]:
    path = [*each.lineage, each.name]
    return path[: path.index(each.safe_name) + 1] if each.safe_name in path else []
