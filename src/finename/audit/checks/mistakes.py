"""Which classes are taken for which, and how far the mistakes stray."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from finename.arrays import Ints
from finename.audit.audited import Audited, Truth
from finename.audit.findings import (
    Block,
    Gallery,
    Section,
    Severity,
    Shown,
    Strip,
    Table,
    Worry,
    counted,
)
from finename.metrics.accuracy import ancestor_heights, hierarchical_distance, mistake_severity

_LISTED, _SHOWN = 50, 6
_LEAST_WORRYING = 3


def mistakes(audited: Audited, truth: Truth) -> Section:
    found, names = audited.predictions.labels[truth.rows], audited.predictions.names
    wrong = ~truth.right
    counts = Counter(zip(truth.labels[wrong].tolist(), found[wrong].tolist(), strict=True))
    sizes = np.bincount(truth.labels)
    commonest = sorted(counts, key=lambda pair: (-counts[pair], pair))[:_LISTED]
    pairs, rows = [], []
    strips: list[Strip] = []
    for true, given in commonest:
        name, count = truth.names[true], counts[true, given]
        partner = truth.names[truth.partners[given]] if truth.partners[given] >= 0 else None
        pairs.append({"true": name, "label": names[given], "match": partner, "photos": count})
        rows.append([name, names[given], partner or "(none)", f"{count:,} of {sizes[true]:,}"])
        if len(strips) < _SHOWN:
            taken = truth.rows[(truth.labels == true) & (found == given)][:3]
            real = truth.rows[truth.right & (found == given)][:1]
            photos = [Shown(row, name, is_marked=True) for row in taken.tolist()]
            photos += [Shown(row, partner or "") for row in real.tolist()]
            strips.append(Strip(f"{name} → {names[given]}", photos, counted(count, "photo")))

    worries = []
    if commonest and counts[commonest[0]] >= _LEAST_WORRYING:
        name, other, _, how_many = rows[0]
        text = f'The commonest mistake puts {how_many} photos of {name} in the class "{other}".'
        worries.append(Worry(Severity.WARNING if wrong.mean() > 0.05 else Severity.NOTE, text))
    distances, explanation = _distances(audited, truth)
    blocks: list[Block] = [
        Gallery("True classes, and the classes that their photos (framed) were put in", strips),
        Table(["True class", "Put in", "Which is matched with", "Photos"], rows, "Confused pairs"),
        explanation if counts else "There are no mistakes.",
    ]
    return Section("mistakes", "Mistakes", {"confused_pairs": pairs, **distances}, worries, blocks)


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
    figures = {
        "severity": severity,
        "distance_at_1": at_1,
        "distance_at_5": at_5 if k == 5 else None,
    }
    return {**figures}, sentence


def _commonest(classes: Ints) -> int:
    return int(np.bincount(classes, minlength=1).argmax())
