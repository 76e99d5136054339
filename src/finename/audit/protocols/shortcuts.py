"""Finds the classes whose labels follow the background."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PIL import Image

from finename.arrays import Floats, Ints, Mask
from finename.audit.audited import sample_of
from finename.audit.findings import (
    Block,
    Gallery,
    Section,
    Severity,
    Shown,
    Strip,
    Table,
    Worry,
    listed,
    with_interval,
)
from finename.audit.protocols.backgrounds import Parted
from finename.audit.protocols.relabelling import Relabeller
from finename.metrics.intervals import share
from finename.metrics.shortcuts import LEAST_PULL, Pull, background_pull
from finename.metrics.significance import difference, holm
from finename.models.encoders.patches import PatchEncoder
from finename.naming.candidate import PLAIN
from finename.pages.thumbnails import data_url

SAMPLE = 400
_CHANCE = 0.05
_HEADINGS = (
    *("Class", "Rival", "Photos", "Kept on its own backgrounds", "Kept on the rival's"),
    *("Pull", "Follows the background"),
)

_LEAST_OF_A_CLASS, _USUAL_OF_A_CLASS = 5, 12
_CLASSES_AT_HAND = 40
_EXAMPLES = 2


def shortcuts_section(relabeller: Relabeller, sample: int = SAMPLE) -> Section:
    members = _checkable_classes(relabeller)
    swaps = sorted(
        _swap_backgrounds(relabeller, members, sample), key=lambda each: -each.pull.share.value
    )
    if not swaps:
        reason = f"it needs two classes of at least {_LEAST_OF_A_CLASS} photos each"
        return Section(
            "shortcuts",
            "Shortcuts",
            {"photos": 0, "classes": []},
            [Worry(Severity.NOTE, f"The shortcut check was not made: {reason}.")],
            [f"Not checked: {reason}."],
        )
    p_values = holm([swap.pull.p_value for swap in swaps])
    flagged = [swap for swap, p in zip(swaps, p_values, strict=True) if p < _CHANCE]
    rows = np.concatenate([swap.rows for swap in swaps])
    same, swapped = np.hstack([swap.labels for swap in swaps]) == relabeller.wanted[rows]
    on_same, on_rivals = share(int(same.sum()), len(rows)), share(int(swapped.sum()), len(rows))
    gap = difference(same, swapped)
    blocks: list[Block] = [
        f"In a seeded sample of {len(rows):,} photos, from {len(swaps):,} of the "
        f"{len(members):,} classes with at least {_LEAST_OF_A_CLASS} (the largest first), each "
        "subject was put on another background of its own class and on one of its closest rival. "
        f"{relabeller.measure.capitalize()}: {with_interval(on_same)} on the first and "
        f"{with_interval(on_rivals)} on the second, a gap of {with_interval(gap)}.",
        "The pull is the share of the classifier's distance between the two classes that the "
        f"background alone covers. A class is flagged where it is surely over {LEAST_PULL:.0%}, "
        "and the two classes' backgrounds differ in the same way from photo to photo.",
        Table(_HEADINGS, [_row(relabeller, swap, swap in flagged) for swap in swaps]),
    ]
    if flagged:
        strips = [_strip(relabeller, swap) for swap in flagged]
        blocks.append(Gallery("Classes that follow the background", strips))
    return Section(
        "shortcuts",
        "Shortcuts",
        {"photos": len(rows), "measure": relabeller.measure}
        | {"same_class": on_same, "rival": on_rivals, "gap": gap}
        | {"classes": [_figures(relabeller, s, p) for s, p in zip(swaps, p_values, strict=True)]},
        [_worry(relabeller, flagged)] if flagged else [],
        blocks,
    )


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


def _checkable_classes(relabeller: Relabeller) -> dict[int, Ints]:
    """The rows of each class that has subjects and enough photos, the largest class first."""
    predictions = relabeller.audited.predictions
    sizes = np.bincount(predictions.labels)
    return {
        predictions.classes[place].id: np.flatnonzero(predictions.labels == place)
        for place in np.argsort(-sizes, kind="stable")
        if sizes[place] >= _LEAST_OF_A_CLASS and predictions.classes[place].source != PLAIN
    }


def _swap_backgrounds(
    relabeller: Relabeller, members: Mapping[int, Ints], sample: int
) -> list[Swap]:
    """For as many of `members`, in order, as `sample` photos allow."""
    if len(members) < 2:
        return []
    most = max(min(_USUAL_OF_A_CLASS, sample // 2), sample // len(members), _LEAST_OF_A_CLASS)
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
            if min(len(own), len(rivals)) >= _LEAST_OF_A_CLASS:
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


def _figures(relabeller: Relabeller, swap: Swap, p_value: float) -> dict[str, object]:
    same, swapped = (share(int(each.sum()), len(each)) for each in swap.kept)
    return {
        "class_id": swap.class_id,
        "name": relabeller.names[swap.class_id],
        "rival_id": swap.rival,
        "photos": len(swap.rows),
        "same_class": same,
        "rival": swapped,
        "pull": swap.pull.share,
        "p_value": p_value,
        "flagged": p_value < _CHANCE,
        "examples": [relabeller.audited.files[swap.rows[place]] for place in swap.examples],
    }


def _row(relabeller: Relabeller, swap: Swap, is_flagged: bool) -> list[str]:
    names = [relabeller.names[swap.class_id], relabeller.names[swap.rival]]
    counts = map(str, [len(swap.rows), *swap.kept.sum(axis=1)])
    return [*names, *counts, with_interval(swap.pull.share), "yes" if is_flagged else ""]


def _strip(relabeller: Relabeller, swap: Swap) -> Strip:
    shown, names = [], relabeller.names
    for place, pictures in swap.examples.items():
        row = int(swap.rows[place])
        shown.append(Shown(row, "As it is"))
        for title, picture, label in zip(
            ("Own background", "Rival's"), pictures, swap.labels[:, place].tolist(), strict=True
        ):
            caption = f"{title}: {names[label]}"
            shown.append(Shown(row, caption, label != swap.class_id, data_url(picture)))
    remark = f"against {names[swap.rival]}, with a pull of {with_interval(swap.pull.share)}"
    return Strip(names[swap.class_id], shown, remark)


def _worry(relabeller: Relabeller, flagged: Sequence[Swap]) -> Worry:
    names = [relabeller.names[swap.class_id] for swap in flagged]
    worst, (same, swapped) = flagged[0], np.hstack([swap.kept for swap in flagged])
    return Worry(
        Severity.SERIOUS if difference(same, swapped).low > 0 else Severity.WARNING,
        f"The labels of {listed(names)} follow the background. It makes up "
        f"{with_interval(worst.pull.share)} of what tells {names[0]} from "
        f"{relabeller.names[worst.rival]}, and a rival's backgrounds changed "
        f"{(same & ~swapped).sum():,} of {len(same):,} such labels.",
    )
