"""How many labels are right, against a truth."""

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
    counted,
    listed,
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
_TITLES = {
    "cacc": "In the right class (cACC)",
    "top1": "Has the right name (top-1)",
    "top5": "Right name among the best five (top-5)",
    "mean_per_class": "Right name, mean per class",
    "sacc": "Name near in meaning (sACC)",
    "sacc_with_aliases": "The same, with full marks for an alias",
}
_MATCHING = (
    "Each of the model's classes is first matched with at most one true class, so that as many "
    "photos as possible are right (the Hungarian match). cACC, and every later section, count a "
    "photo as right when its class is matched with its true one, whatever the names. Top-1, top-5 "
    "and the mean per class ask for the true name or an alias of it. Letter case, spacing and "
    "plurals make no difference."
)


def accuracy(audited: Audited, whole: Truth, is_given: Mask | None) -> Section:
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

    by_name = f", and {percent(top1.value)} have the right name."
    if not truth.labelled.has_names and not top1.value:
        by_name = ". The true labels are codes, so no name can be checked."
    headline = (
        f"Of {counted(len(true), 'scored photo')}, {with_interval(cacc)} are in the "
        f"right class{by_name}"
    )
    worries = [Worry(Severity.NOTE, headline), *_worries(truth, is_named[:, 0], bands, is_given)]

    rows = [[_TITLES[key], "n/a" if v is None else percent(v)] for key, v in scores.items()]
    band_rows = [[name, f"{g.photos:,}", with_interval(g.accuracy)] for name, g in bands.items()]
    class_rows = [
        [truth.names[own], partner_of.get(own, "(none)"), f"{size:,}", with_interval(rate)]
        for own, size, rate in by_class
    ]
    blocks: list[Block] = [
        Table(["Measure", "Score"], rows),
        _MATCHING,
        *no_meaning,
        *_how_counted(audited, whole, is_given),
        Plot(plots.by_class([g.accuracy.value for g in by_class]), "Each true class, worst first."),
        Table(["True classes, by size", "Photos", "Right"], band_rows)
        if len(bands) > 1
        else "The scored classes are of about one size, so there is no head and no tail.",
        Table(["True class", "Matched with", "Photos", "Right"], class_rows, "Class by class"),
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
    return Section("accuracy", "Accuracy", figures, worries, blocks, columns)


def _worries(
    truth: Truth, is_named: Mask, bands: dict[str, Group], is_given: Mask | None
) -> list[Worry]:
    worries = []
    if is_given is not None and is_given[truth.rows].all():
        flattery = "The model learnt from these very labels, so the figures flatter it."
        worries.append(Worry(Severity.SERIOUS, f"{flattery} Audit it with other photos' labels."))
    sizes = np.bincount(truth.labels)
    if len(failing := np.setdiff1d(truth.labels, truth.labels[truth.right])):
        failing = failing[np.argsort(-sizes[failing], kind="stable")]
        severity = Severity.SERIOUS if sizes[failing[0]] >= _LEAST_TO_MATCH else Severity.WARNING
        text = f"Every photo is wrong in {counted(len(failing), 'true class', 'true classes')}"
        worries.append(Worry(severity, f"{text}: {listed([truth.names[k] for k in failing])}."))
    unnamed = truth.right & ~is_named
    if (unproven := unnamed & (sizes[truth.labels] < _LEAST_TO_MATCH)).mean() > 0.05:
        text = (
            f"cACC may be up to {100 * unproven.mean():.0f} points too high. A true class with "
            f"under {_LEAST_TO_MATCH} scored photos is matched with whichever class they were put "
            "in, right or not. Label more photos of each."
        )
        worries.append(Worry(Severity.SERIOUS, text))
    elif truth.labelled.has_names and unnamed.mean() > 0.1:
        text = (
            f"{percent(unnamed.mean())} of the photos are in the right "
            "class under a name that the truth does not use. Check those names, or add aliases."
        )
        worries.append(Worry(Severity.WARNING, text))
    head, tail = bands.get("head"), bands.get("tail")
    if head and tail and head.photos >= 2 * tail.photos and tail.accuracy.high < head.accuracy.low:
        text = (
            f"Rare classes do worse: {percent(tail.accuracy.value)} right in the rarest third, and "
            f"{percent(head.accuracy.value)} in the commonest."
        )
        worries.append(Worry(Severity.WARNING, text))
    return worries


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


def _how_counted(audited: Audited, whole: Truth, is_given: Mask | None) -> list[str]:
    truth = whole.scored
    sentences = []
    if len(truth.rows) < len(audited.files):
        sentences.append(f"{len(truth.rows):,} of the {len(audited.files):,} photos are scored.")
    if is_given is not None and (given := int(is_given[whole.rows[~whole.is_scored]].sum())):
        sentences.append(f"The {given:,} whose labels the model was given are not.")
    if corrected := int((audited.labels != audited.predictions.labels)[truth.rows].sum()):
        sentences.append(
            f"People have corrected {counted(corrected, 'scored photo')}. Each counts with the "
            "label that the machine first gave it, so labels.csv is better than these figures."
        )
    return [" ".join(sentences)] if sentences else []
