"""How the labels stand up to noise, blur and other everyday damage."""

from itertools import product

import numpy as np

from finename.audit.audited import sample_of
from finename.audit.findings import (
    Gallery,
    Section,
    Severity,
    Shown,
    Strip,
    Table,
    Worry,
    with_interval,
)
from finename.audit.protocols.relabelling import Relabeller
from finename.metrics.intervals import mean_share, share
from finename.metrics.paired import difference
from finename.photos.corruptions import CORRUPTIONS, SEVERITIES, corrupted

SAMPLE = 100
_WORRYING_LOSS = 0.05


def corruptions_section(relabeller: Relabeller, sample: int = SAMPLE) -> Section:
    rows, cases = sample_of(relabeller.scored_rows, sample), list(product(CORRUPTIONS, SEVERITIES))
    results, shown = [], list[Shown]()
    with relabeller.audited.progress.task("Corrupting photos", len(rows)) as advance:
        for row, picture in relabeller.pictures(rows):
            pictures = [picture, *(corrupted(picture, *case) for case in cases)]
            labels = relabeller.relabel(pictures)
            results.append(labels == relabeller.wanted[row])
            if results[-1][0] and not shown:
                shown = [
                    relabeller.shown(row, each, f"Severity {severity}", label)
                    for (_, severity), each, label in zip(
                        cases, pictures[1:], labels[1:], strict=True
                    )
                ]
            advance(1)
    clean, *others = np.transpose(results)
    right, count, measure = dict(zip(cases, others, strict=True)), len(clean), relabeller.measure
    scores = {case: share(int(each.sum()), count) for case, each in right.items()}
    unaltered, overall = share(int(clean.sum()), count), mean_share(np.mean(others, axis=0))
    losses = {name: difference(clean, right[name, SEVERITIES[0]]) for name in CORRUPTIONS}
    steps = len(SEVERITIES)
    strips = [Strip(name, shown[n * steps :][:steps]) for n, name in enumerate(CORRUPTIONS)]
    return Section(
        "corruptions",
        "Corruptions",
        {"photos": count, "measure": measure, "unaltered": unaltered, "mean": overall}
        | {name: {str(level): scores[name, level] for level in SEVERITIES} for name in CORRUPTIONS},
        [
            Worry(
                Severity.WARNING,
                f"Even the mildest {name} corruption costs {with_interval(loss)} of the photos "
                "their label.",
            )
            for name, loss in losses.items()
            if loss.low > _WORRYING_LOSS
        ],
        [
            f"A seeded sample of {count:,} photos was damaged as in ImageNet-C, at a short side of "
            f"{relabeller.side} pixels, and labelled again by the run's classifier. "
            f"{measure.capitalize()}: {with_interval(unaltered)} unaltered, and "
            f"{with_interval(overall)} over the whole table.",
            Table(
                ("Corruption", *(f"Severity {level}" for level in SEVERITIES)),
                [(n, *(with_interval(scores[n, s]) for s in SEVERITIES)) for n in CORRUPTIONS],
            ),
            *([Gallery("One photo under each", strips)] if shown else []),
        ],
    )
