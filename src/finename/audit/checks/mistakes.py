"""Which true classes the machine mixes up, and how far the mistakes stray."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from finename.arrays import Ints
from finename.audit.audited import Audited, Truth
from finename.audit.findings import Block, Section, Table, count_of
from finename.metrics.accuracy import ancestor_heights, hierarchical_distance, mistake_severity

_IN_JSON = 50


def mistakes(audited: Audited, truth: Truth) -> Section:
    found, names = audited.predictions.labels[truth.rows], audited.predictions.names
    wrong = ~truth.right
    counts = Counter(zip(truth.labels[wrong].tolist(), found[wrong].tolist(), strict=True))
    sizes = np.bincount(truth.labels)
    pairs, rows = [], []
    for true, given in sorted(counts, key=lambda pair: (-counts[pair], pair)):
        name, count = truth.names[true], counts[true, given]
        partner = truth.names[truth.partners[given]] if truth.partners[given] >= 0 else None
        pairs.append({"true": name, "label": names[given], "match": partner, "photos": count})
        how_many = count_of(count, sizes[true])
        rows.append([name, partner or "(a surplus class)", how_many, names[given]])
    distances, explanation = _distances(audited, truth)
    headings = ["True class", "Grouped with", "Photos", "In the class called"]
    blocks: list[Block] = [
        explanation if counts else "No photo is grouped wrongly.",
        Table(headings, rows, "Every confused pair"),
    ]
    figures = {"confused_pairs": pairs[:_IN_JSON], **distances}
    return Section("mistakes", "Kinds that are mixed up", figures, blocks=blocks)


def _distances(audited: Audited, truth: Truth) -> tuple[dict[str, object], str]:
    classes, ranked = audited.predictions.classes, audited.predictions.ranked[truth.rows, :5]
    lineages: list[Sequence[str]] = [truth.labelled.lineages.get(name, ()) for name in truth.names]
    source = "the truth's hierarchy"
    if not any(lineages):
        source = "the hierarchy of the run's own names, since the truth has none"
        lineages = [
            classes[_commonest(ranked[truth.labels == true, 0])].lineage
            for true in range(len(truth.names))
        ]
    if not any(lineages):
        absent = dict.fromkeys(("severity", "distance_at_1", "distance_at_5"))
        return absent, "Give the truth a hierarchy column, to learn how far the mistakes stray."
    # A class with no partner stands beside the true class that most of its photos have.
    place_of = truth.partners.copy()
    for surplus in np.flatnonzero(place_of < 0):
        own = truth.labels[ranked[:, 0] == surplus]
        place_of[surplus] = len(lineages)
        lineages.append(lineages[_commonest(own)] if len(own) else ())
    placed, k = place_of[ranked], int((ranked >= 0).sum(axis=1).min())
    severity = mistake_severity(placed[:, 0], truth.labels, lineages)
    at_1, at_5 = (hierarchical_distance(placed, truth.labels, lineages, n) for n in (1, 5))
    heights = ancestor_heights(placed[:, 0], truth.labels, lineages)
    sentence = (
        f"In {source}, a mistake is on average {severity:.2f} levels from a group that holds both "
        f"classes, out of at most {max(map(len, lineages)) + 1}. Of {(heights > 0).sum():,} "
        f"mistakes, {(heights == 1).sum():,} stay within one level. Over all photos the distance "
        f"is {at_1:.2f} for the label" + (f", and {at_5:.2f} for the best five." if k == 5 else ".")
    )
    figures: dict[str, object] = {
        "severity": severity,
        "distance_at_1": at_1,
        "distance_at_5": at_5 if k == 5 else None,
    }
    return figures, sentence


def _commonest(classes: Ints) -> int:
    return int(np.bincount(classes, minlength=1).argmax())
