"""Scores a class's subjects on its own backgrounds, and on those of its rival."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PIL import Image

from finename.arrays import Floats, Ints, Mask
from finename.audit.audited import sample_of
from finename.audit.protocols.relabelling import Relabeller
from finename.evidence.backgrounds import Parted
from finename.metrics.shortcuts import Pull, background_pull
from finename.models.patches import PatchEncoder
from finename.naming.candidate import PLAIN

LEAST_OF_A_CLASS, _USUAL_OF_A_CLASS = 5, 12
_CLASSES_AT_HAND = 40
_EXAMPLES = 2


@dataclass(frozen=True, eq=False)
class Swap:
    """Classes go by id. Arrays have a column for each of `rows`."""

    class_id: int
    rival: int
    rows: Ints
    # (2, photos): the labels on a background of the photo's own class, and on one of the rival's.
    labels: Ints
    pull: Pull
    # The photos that the swap moved most, with their two pictures, by place in `rows`.
    examples: Mapping[int, tuple[Image.Image, Image.Image]]

    @property
    def kept(self) -> Mask:
        kept: Mask = self.labels == self.class_id
        return kept


def checkable_classes(relabeller: Relabeller) -> dict[int, Ints]:
    """The rows of each class that has subjects and enough photos, the largest class first."""
    predictions = relabeller.audited.predictions
    sizes = np.bincount(predictions.labels)
    return {
        predictions.classes[place].id: np.flatnonzero(predictions.labels == place)
        for place in np.argsort(-sizes, kind="stable")
        if sizes[place] >= LEAST_OF_A_CLASS and predictions.classes[place].source != PLAIN
    }


def swap_backgrounds(
    relabeller: Relabeller, members: Mapping[int, Ints], sample: int
) -> list[Swap]:
    """For as many of `members`, in order, as `sample` photos allow."""
    if len(members) < 2:
        return []
    most = max(min(_USUAL_OF_A_CLASS, sample // 2), sample // len(members), LEAST_OF_A_CLASS)
    drawn = {class_id: sample_of(rows, most) for class_id, rows in members.items()}
    totals = np.cumsum([len(rows) for rows in drawn.values()])
    checked = list(drawn)[: max(int((totals <= sample).sum()), 1)]
    patches, swaps = PatchEncoder(relabeller.opened.photos.engine), []

    @lru_cache(_CLASSES_AT_HAND)
    def parted(class_id: int) -> dict[int, Parted]:
        return {row: Parted.of(each, patches) for row, each in relabeller.pictures(drawn[class_id])}

    with relabeller.audited.progress.task("Swapping backgrounds", len(checked)) as advance:
        for class_id in checked:
            rival = _rival_of(relabeller, class_id, drawn[class_id], np.array(list(drawn)))
            own, rivals = parted(class_id), parted(rival)
            if min(len(own), len(rivals)) >= LEAST_OF_A_CLASS:
                swaps.append(_swap(relabeller, (class_id, rival), own, rivals))
            advance(1)
    return swaps


def _rival_of(relabeller: Relabeller, class_id: int, rows: Ints, candidates: Ints) -> int:
    """The one of `candidates` that comes closest on these photos of the class."""
    vectors, columns = relabeller.opened.photos.vectors[rows], relabeller.columns
    others = np.isin(columns, candidates) & (columns != class_id)
    # Scores of -inf are all alike, and must not hide the others.
    scores = np.maximum(relabeller.model.scores(vectors)[:, others], -1e4)
    return int(columns[others][scores.mean(axis=0).argmax()])


def _swap(
    relabeller: Relabeller,
    pair: tuple[int, int],
    own: Mapping[int, Parted],
    rivals: Mapping[int, Parted],
) -> Swap:
    """`own` and `rivals` are photos of the two classes of `pair`, by row.

    No background is used twice, so the smaller of the two sets the number of subjects.
    """
    photos, rows = relabeller.opened.photos, list(own)[: len(rivals)]
    subjects = [own[row] for row in rows]
    same = list(map(Parted.on_background_of, subjects, [*subjects[1:], subjects[0]]))
    swapped = list(map(Parted.on_background_of, subjects, rivals.values()))
    altered = [photos.embed(same), photos.embed(swapped)]
    untouched = [photos.vectors[list(own)], photos.vectors[list(rivals)]]
    on_same, on_rivals, usual, of_rivals = _leads(relabeller, pair, [*altered, *untouched])
    lost, gap = on_same - on_rivals, float(usual.mean() - of_rivals.mean())
    labels = np.array([relabeller.label(vectors) for vectors in altered])
    is_turned = (labels[0] == pair[0]) & (labels[1] != pair[0])
    telling = np.lexsort((-lost, ~is_turned))[:_EXAMPLES].tolist()
    return Swap(
        *pair,
        rows=np.array(rows),
        labels=labels,
        pull=background_pull(lost, gap, altered[0] - altered[1]),
        examples={place: (same[place], swapped[place]) for place in telling},
    )


def _leads(relabeller: Relabeller, pair: tuple[int, int], groups: list[Floats]) -> list[Floats]:
    """For each group of vectors, the logits by which the first class leads the second."""
    scores = relabeller.model.scores(np.vstack(groups))
    first, second = (scores[:, relabeller.columns == each].max(axis=1) for each in pair)
    with np.errstate(invalid="ignore"):
        leads = first - second
    # A class that is out of the question is as far behind as any other has been seen to be.
    most = np.abs(leads[np.isfinite(leads)]).max(initial=1)
    leads = np.nan_to_num(leads, nan=0, posinf=most, neginf=-most)
    return np.split(leads, np.cumsum([len(group) for group in groups[:-1]]))
