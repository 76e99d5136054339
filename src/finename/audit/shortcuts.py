"""Finds the classes whose labels follow the background."""

from collections.abc import Sequence

import numpy as np

from finename.audit.background_swap import (
    LEAST_OF_A_CLASS,
    Swap,
    checkable_classes,
    swap_backgrounds,
)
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
from finename.audit.protocols.relabelling import Relabeller
from finename.metrics.intervals import share
from finename.metrics.paired import difference, holm
from finename.metrics.shortcuts import LEAST_PULL
from finename.pages.thumbnails import data_url

SAMPLE = 400
_CHANCE = 0.05
_HEADINGS = (
    *("Class", "Rival", "Photos", "Kept on its own backgrounds", "Kept on the rival's"),
    *("Pull", "Follows the background"),
)


def shortcuts_section(relabeller: Relabeller, sample: int = SAMPLE) -> Section:
    members = checkable_classes(relabeller)
    swaps = sorted(
        swap_backgrounds(relabeller, members, sample), key=lambda each: -each.pull.share.value
    )
    if not swaps:
        reason = f"it needs two classes of at least {LEAST_OF_A_CLASS} photos each"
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
        f"{len(members):,} classes with at least {LEAST_OF_A_CLASS} (the largest first), each "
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
