"""The machine's scores against a truth, and above all how well it keeps each kind together."""

import numpy as np
from scipy.stats import rankdata

from finename.arrays import Mask
from finename.audit import plots
from finename.audit.audited import Audited, Truth
from finename.audit.findings import (
    Block,
    Plot,
    Section,
    Severity,
    Table,
    Worry,
    percent,
    with_interval,
)
from finename.audit.truth import name_cosines
from finename.errors import FinenameError
from finename.metrics.accuracy import (
    Group,
    group_accuracies,
    mean_per_class_accuracy,
    top_k_accuracy,
)
from finename.metrics.intervals import share

_BANDS = ("head", "middle", "tail")
# With fewer photos of a class, the match is mostly free to fit whatever the model said.
_LEAST_TO_MATCH = 3
_GROUPED = "Grouped rightly"
_TITLES = {
    "cacc": "Grouped rightly (cACC)",
    "top1": "Has the right name (top-1)",
    "top5": "Right name among the best five (top-5)",
    "mean_per_class": "Right name, mean per class",
    "sacc": "Name near in meaning (sACC)",
    "sacc_with_aliases": "The same, with full marks for an alias",
}
_MATCHING = (
    "These are the machine's scores, before people's corrections. Each of its classes is matched "
    "with at most one true class, so that the most photos are grouped rightly (the Hungarian "
    "match). Only cACC goes by that match: the other scores go by the names."
)


def accuracy(audited: Audited, whole: Truth) -> Section:
    truth = whole.scored
    ranked, true = audited.predictions.ranked[truth.rows, :5], truth.labels
    is_named = truth.same_names[ranked, true[:, np.newaxis]] & (ranked >= 0)
    named = np.where(is_named, true[:, np.newaxis], -1)
    top1, cacc = (share(int(hits.sum()), len(true)) for hits in (is_named[:, 0], truth.right))
    meaning, no_meaning = _meaning(audited, truth, is_named[:, 0])
    has_five = ranked.shape[1] >= min(5, len(audited.predictions.classes))
    scores = {
        "cacc": cacc.value,
        "top1": top1.value,
        "top5": top_k_accuracy(named, true, 5) if has_five else None,
        "mean_per_class": mean_per_class_accuracy(named[:, 0], true),
        **meaning,
    }
    bands = _bands(whole)
    by_class = group_accuracies(truth.right, true)
    partner_of = {own: audited.predictions.names[found] for found, own in enumerate(truth.partners)}
    classes = [
        {"name": truth.names[own], "photos": size, "accuracy": rate, "match": partner_of.get(own)}
        for own, size, rate in by_class
    ]

    worries = _worries(audited, truth, is_named[:, 0], bands)
    if truth.has_names:
        headline = f"Names aside, the machine groups {with_interval(cacc)} of the photos rightly."
        worries.append(Worry(Severity.NOTE, headline, is_headline=True))

    rows = [[_TITLES[key], "n/a" if v is None else percent(v)] for key, v in scores.items()]
    band_rows = [[name, f"{g.photos:,}", with_interval(g.accuracy)] for name, g in bands.items()]
    named_share = np.bincount(true, is_named[:, 0]) / np.maximum(np.bincount(true), 1)
    class_rows = [
        [
            *(truth.names[own], partner_of.get(own, "(none)"), f"{size:,}", with_interval(rate)),
            percent(named_share[own]) if truth.has_names else "n/a",
        ]
        for own, size, rate in by_class
    ]
    shares = [group.accuracy.value for group in by_class]
    headings = ["True class", "Matched with", "Photos", _GROUPED, "Named rightly"]
    blocks: list[Block] = [
        _MATCHING,
        Table(["Measure", "Score"], rows),
        *no_meaning,
        Plot(plots.by_class(shares, _GROUPED), "Each true class, the worst first."),
        Table(["True classes, by size", "Photos", _GROUPED], band_rows if len(bands) > 1 else []),
        Table(headings, class_rows, "Class by class"),
    ]
    figures = {
        "scored": len(true),
        **scores,
        **{band: bands[band].accuracy.value if band in bands else None for band in _BANDS},
        "true_classes": classes,
    }
    columns = {
        "true_label": dict(zip(whole.rows, (p.label for p in whole.photos), strict=True)),
        "right": dict(zip(truth.rows, truth.right.astype(int), strict=True)),
    }
    return Section("accuracy", "The machine's scores", figures, worries, blocks, columns)


def _meaning(
    audited: Audited, truth: Truth, is_named: Mask
) -> tuple[dict[str, float | None], list[str]]:
    """sACC and its twin, or else why they are absent."""
    absent: dict[str, float | None] = {"sacc": None, "sacc_with_aliases": None}
    if not truth.labelled.has_names:
        return absent, ["There is no sACC, since the true labels are codes and not names."]
    found = [audited.predictions.name_of(row) for row in truth.rows]
    try:
        cosines = name_cosines(found, [photo.label for photo in truth.photos], audited.progress)
    except FinenameError as error:
        audited.progress.note(reason := f"There is no sACC. {error}")
        return absent, [reason]
    with_aliases = np.where(is_named, 1, cosines)
    return {"sacc": float(cosines.mean()), "sacc_with_aliases": float(with_aliases.mean())}, []


def _bands(whole: Truth) -> dict[str, Group]:
    """The thirds of the true classes by size. Classes of one size stay together."""
    thirds = (3 * (rankdata(-np.bincount(whole.labels)) - 0.5) // len(whole.names)).astype(int)
    groups = group_accuracies(whole.scored.right, thirds[whole.scored.labels])
    return {_BANDS[group.name]: group for group in sorted(groups)}


def _worries(
    audited: Audited, truth: Truth, is_named: Mask, bands: dict[str, Group]
) -> list[Worry]:
    worries = []
    if audited.is_given is not None and audited.is_given[truth.rows].all():
        flattery = "The model learnt from these very labels, so the figures flatter it."
        worries.append(Worry(Severity.SERIOUS, f"{flattery} Audit it with other photos' labels."))
    sizes = np.bincount(truth.labels)
    unnamed = truth.right & ~is_named
    if (unproven := unnamed & (sizes[truth.labels] < _LEAST_TO_MATCH)).mean() > 0.05:
        text = (
            f"cACC may be up to {100 * unproven.mean():.0f} points too high. A true class with "
            f"under {_LEAST_TO_MATCH} scored photos is matched with whichever class they were put "
            "in, right or not. Label more photos of each."
        )
        worries.append(Worry(Severity.SERIOUS, text))
    head, tail = bands.get("head"), bands.get("tail")
    if head and tail and head.photos >= 2 * tail.photos and tail.accuracy.high < head.accuracy.low:
        text = (
            f"Rare classes are grouped worse: {percent(tail.accuracy.value)} rightly in the rarest "
            f"third, and {percent(head.accuracy.value)} in the commonest."
        )
        worries.append(Worry(Severity.WARNING, text))
    return worries
