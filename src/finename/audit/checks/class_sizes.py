"""How the photos are spread over the classes."""

import numpy as np

from finename.audit import plots
from finename.audit.audited import Audited
from finename.audit.findings import (
    Block,
    Gallery,
    Plot,
    Section,
    Severity,
    Shown,
    Strip,
    Worry,
    listed,
)
from finename.plurals import counted

# A class of fewer photos is rare.
RARE = 5
_SKEWED = 10


def class_sizes(audited: Audited) -> Section:
    rows = audited.main_rows
    places, starts, sizes = np.unique(audited.labels[rows], return_index=True, return_counts=True)
    order = np.argsort(-sizes, kind="stable")
    classes = [audited.predictions.classes[place] for place in places[order]]
    sizes, firsts = sizes[order], rows[starts[order]]
    half = int(np.searchsorted(sizes.cumsum(), sizes.sum() / 2)) + 1
    rare = np.flatnonzero(sizes < RARE)[::-1]
    summary = (
        f"Classes have from {sizes[-1]:,} to {counted(sizes[0], 'photo')}, and the median is "
        f"{np.median(sizes):,g}. Half of the photos are in {half:,} of the {len(sizes):,}."
    )

    worries = []
    if len(rare):
        text = (
            f"{counted(len(rare), 'class has', 'classes have')} fewer than {RARE} photos "
            f"({listed([classes[place].name for place in rare])}). Each may be a rare kind, "
            "or only strays from another."
        )
        worries.append(Worry(Severity.NOTE, text))
    if sizes[0] >= _SKEWED * np.median(sizes):
        text = (
            f'The tail is long: "{classes[0].name}" has {sizes[0]:,} photos, and the median class '
            f"{np.median(sizes):,g}. One accuracy figure says little of the small classes."
        )
        worries.append(Worry(Severity.WARNING, text))
    if unnamed := [size for each, size in zip(classes, sizes, strict=True) if each.is_unnamed]:
        text = (
            f"No name fits {counted(len(unnamed), 'class', 'classes')} ({sum(unnamed):,} photos)."
        )
        worries.append(Worry(Severity.WARNING, f"{text} Give names in `finename review`."))

    smallest = [Shown(firsts[place], f"{classes[place].name} ({sizes[place]})") for place in rare]
    blocks: list[Block] = [
        Plot(plots.class_sizes(sizes.tolist()), summary),
        Gallery(f"The classes of fewer than {RARE} photos", [Strip("", smallest)]),
    ]
    figures = {
        "imbalance": sizes[0] / sizes[-1],
        "rare": len(rare),
        "classes": [
            {"id": each.id, "name": each.name, "photos": size}
            for each, size in zip(classes, sizes, strict=True)
        ],
    }
    return Section("class_sizes", "Class sizes", figures, worries, blocks)
