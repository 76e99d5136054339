"""How many labels have the wrong name, and which. Labels count as they stand in `labels.csv`."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np

from finename.arrays import Mask
from finename.audit.audited import CHECKED, Audited, Truth
from finename.audit.findings import (
    Block,
    Gallery,
    Section,
    Severity,
    Shown,
    Strip,
    Table,
    Worry,
    count_of,
    listed,
    percent,
    with_interval,
)
from finename.audit.truth import names_in_columns
from finename.metrics.intervals import share
from finename.naming.spelling import name_key
from finename.plurals import counted

_STATUSES = {
    "ok": "ok: the machine is sure",
    "unsure": "unsure: it doubts the class or its name",
    "unknown": "unknown: no class fits",
    CHECKED: "A person's answer",
}
_DOUBTED = ("unsure", "unknown")
# With fewer photos of a class, nothing is said of it as a whole.
_LEAST_OF_A_CLASS = 3
# An `ok` label that is wrong more often than this is not to be relied on.
_MOST_WRONG_OF_OK = 0.1


def statuses(audited: Audited) -> Section:
    """With no truth, the machine's own doubts are all that there is to go by."""
    assert audited.statuses is not None
    assert audited.confidence is not None
    rows, confidence = audited.main_rows, audited.confidence
    counts = {status: int((audited.statuses[rows] == status).sum()) for status in _STATUSES}
    doubted = rows[np.isin(audited.statuses[rows], _DOUBTED)]
    kinds = [counted(counts[s], f"is {s}", f"are {s}") for s in _DOUBTED if counts[s]]
    headline = (
        f"Of {counted(len(rows), 'label')}, {listed(kinds)}. Look for wrong ones there first, in "
        "`finename review`."
        if len(doubted)
        else f"None of the {counted(len(rows), 'label')} is unsure, which does not make them right."
    )
    by_class = defaultdict(list)
    for row in doubted[np.argsort(confidence[doubted], kind="stable")].tolist():
        by_class[audited.labels[row]].append(Shown(row, _how_sure(audited, row)))
    sizes = np.bincount(audited.labels[rows])
    strips = [
        Strip(audited.predictions.names[own], shown, f"{count_of(len(shown), sizes[own])} photos")
        for own, shown in sorted(by_class.items(), key=lambda item: -len(item[1]))
    ]
    table = [[_STATUSES[s], f"{n:,}", percent(n / len(rows))] for s, n in counts.items() if n]
    blocks: list[Block] = [
        Table(["Status", "Photos", "Share"], table),
        "A photo's percentage is the machine's confidence in its class. Where that is high and "
        "the photo is still unsure, it is the name of the whole class that is in doubt.",
        Gallery("Every unsure or unknown label, the least sure first", strips),
    ]
    worries = [Worry(Severity.NOTE, headline, is_headline=True)]
    return Section("statuses", "What the machine doubts", counts, worries, blocks)


def how_many_wrong(audited: Audited, truth: Truth) -> Section:
    """`truth` is `by_name`, here and below."""
    wrong, scored = int((~truth.right).sum()), len(truth.rows)
    fault = "have the wrong name" if truth.has_names else "are in the wrong class"
    headline = f"{count_of(wrong, scored)} labels {fault}: {with_interval(share(wrong, scored))}."
    if not truth.has_names:
        headline += " The true labels are codes, so no name can be checked."
    worries = [Worry(Severity.NOTE, headline, is_headline=True)]
    by_status = _by_status(audited, truth)
    worries += _status_worries(by_status)
    if near := int(is_near(audited, truth).sum()):
        text = f"Of the wrong labels, {near:,} may only be broader or narrower than the true name."
        worries.append(Worry(Severity.NOTE, text, is_headline=True))
    table = [
        [_STATUSES[status], f"{photos:,}", f"{own:,}", with_interval(share(photos - own, photos))]
        for status, (photos, own) in by_status.items()
    ]
    table.append(["All", f"{scored:,}", f"{wrong:,}", with_interval(share(scored - wrong, scored))])
    figures = {
        "checked_by": "name" if truth.has_names else "class",
        "wrong": wrong,
        "broader_or_narrower": near,
        "accuracy": share(scored - wrong, scored),
        "by_status": by_status,
    }
    blocks = (Table(["Status", "Photos", "Wrong", "Right"], table), _how_counted(audited, truth))
    is_right = dict(zip(truth.rows, truth.right.astype(int), strict=True))
    columns = {"name_right": is_right} if truth.has_names else {}
    return Section("names", "How many are wrong", figures, worries, blocks, columns)


def is_near(audited: Audited, truth: Truth) -> Mask:
    """The wrong labels whose kind is in the true group, or whose name ends as a true name does.

    Such are "great tinamou" for "bird", and "redwood" for "coast redwood".
    """

    @cache
    def is_near_pair(label: int, true: int) -> bool:
        own, true_name = audited.predictions.classes[label], truth.names[true]
        genus = (own.scientific_name or "").partition(" ")[0]
        said, meant = own.name.casefold(), [true_name, *truth.aliases[true_name]]
        return name_key(true_name) in map(name_key, (*own.lineage, genus)) or any(
            each.endswith(f" {said}") or said.endswith(f" {each}")
            for each in map(str.casefold, meant)
        )

    pairs = zip(audited.labels[truth.rows].tolist(), truth.labels.tolist(), strict=True)
    near: Mask = ~truth.right & np.array([truth.has_names and is_near_pair(*p) for p in pairs])
    return near


class _Count(NamedTuple):
    photos: int
    wrong: int


def _by_status(audited: Audited, truth: Truth) -> dict[str, _Count]:
    if audited.statuses is None:
        return {}
    own = {status: truth.right[audited.statuses[truth.rows] == status] for status in _STATUSES}
    return {s: _Count(len(right), int((~right).sum())) for s, right in own.items() if len(right)}


def _status_worries(by_status: dict[str, _Count]) -> list[Worry]:
    parts = [
        f"{each.wrong:,} of the {each.photos:,} that {which} ({each.wrong / each.photos:.0%})"
        for status, each in by_status.items()
        for which in ["a person checked" if status == CHECKED else f"are {status}"]
    ]
    worries = []
    if len(parts) > 1:
        text = f"By status, that is {listed(parts, 4)}."
        worries.append(Worry(Severity.NOTE, text, is_headline=True))
    if (ok := by_status.get("ok")) and share(ok.wrong, ok.photos).low > _MOST_WRONG_OF_OK:
        text = f"Do not rely on the status ok here: {ok.wrong / ok.photos:.0%} of those are wrong."
        worries.append(Worry(Severity.SERIOUS, text))
    return worries


def _how_counted(audited: Audited, truth: Truth) -> str:
    sentences = [
        "A label is right if it has the true name, an alias of it or its scientific name. Letter "
        "case, spacing and plurals make no difference."
        if truth.has_names
        else "Each class stands for the true code that it is matched with, one to one."
    ]
    if len(truth.rows) < len(audited.main_rows):
        sentences.append(f"{count_of(len(truth.rows), len(audited.main_rows))} photos are scored.")
    if (given := audited.is_given) is not None and given.any() and not given[truth.rows].any():
        sentences.append("Those whose labels the model was given are left out.")
    if len(audited.row_of) > len(audited.main_rows):
        sentences.append("Copies of a photo count once.")
    if audited.opened and any(each.burst for each in audited.opened.weighing.influences.values()):
        sentences.append("The frames of a burst err together, so the intervals are too narrow.")
    machine = audited.predictions.labels[truth.rows]
    if (changed := int((machine != audited.labels[truth.rows]).sum())) and truth.has_names:
        wrong = (~truth.same_names[machine, truth.labels]).sum()
        sentences.append(
            f"People have changed {counted(changed, 'label')}. With the machine's in their place, "
            f"{wrong:,} would be wrong."
        )
    return " ".join(sentences)


def which_are_wrong(audited: Audited, truth: Truth) -> Section:
    names, labels = audited.predictions.names, audited.labels[truth.rows]
    places = np.flatnonzero(~truth.right)
    if audited.confidence is not None:
        places = places[np.argsort(-audited.confidence[truth.rows[places]], kind="stable")]
    by_pair = defaultdict(list)
    for place in places.tolist():
        by_pair[labels[place], truth.labels[place]].append(place)

    sizes, near = np.bincount(labels), is_near(audited, truth)
    pairs, misnamed, table, strips, renamed = [], [], [], [], 0
    for (label, true), own in sorted(by_pair.items(), key=lambda item: -len(item[1])):
        name, true_name = names[label], truth.names[true]
        pairs.append(pair := {"label": name, "true": true_name, "photos": len(own)})
        remark = f"{count_of(len(own), sizes[label])} photos with this label"
        is_most = len(own) >= _LEAST_OF_A_CLASS and 2 * len(own) > sizes[label]
        if near[own[0]]:
            remark += ". It may only be broader or narrower: if so, make it an alias in the truth."
        elif is_most and truth.has_names:
            misnamed.append(pair | {"id": audited.predictions.classes[label].id})
            renamed += len(own)
            table.append([name, true_name, count_of(len(own), sizes[label])])
        # The truth may speak Latin where the labels do not.
        if others := [n for n in names_in_columns(truth.photos[own[0]]) if n != true_name]:
            true_name += f" ({others[0]})"
        shown = [Shown(row, _how_sure(audited, row)) for row in truth.rows[own].tolist()]
        strips.append(Strip(f"Labelled {name}, but truly {true_name}", shown, remark))

    worries = _never_right(truth, near)
    if misnamed:
        text = (
            f"{counted(len(misnamed), 'class has', 'classes have')} the wrong name, or none: "
            f"that makes {renamed:,} of the wrong labels. The "
            f'largest, "{table[0][0]}", is mostly {table[0][1]}.'
        )
        advice = " Rename or merge them in `finename review`." if audited.opened else ""
        worries.insert(0, Worry(Severity.SERIOUS, text + advice))
    blocks: list[Block] = [
        "Each wrong label is listed here, the commonest mistake first, and has a row in "
        "`audit.csv`. A percentage is the confidence of the label."
        if pairs
        else "No scored label is wrong.",
        Table(["The class called", "Is mostly", "Photos"], table, "Classes with the wrong name"),
        Gallery("Every wrong label", strips),
    ]
    figures = {"pairs": pairs, "misnamed_classes": misnamed}
    return Section("wrong_names", "Which are wrong", figures, worries, blocks)


def _never_right(truth: Truth, near: Mask) -> list[Worry]:
    failing = np.setdiff1d(truth.labels, truth.labels[truth.right | near])
    if not len(failing):
        return []
    sizes = np.bincount(truth.labels)
    failing = failing[np.argsort(-sizes[failing], kind="stable")]
    severity = Severity.SERIOUS if sizes[failing[0]] >= _LEAST_OF_A_CLASS else Severity.WARNING
    text = f"Every photo is wrong in {counted(len(failing), 'true class', 'true classes')}"
    return [Worry(severity, f"{text}: {listed([truth.names[own] for own in failing])}.")]


def _how_sure(audited: Audited, row: int) -> str:
    """As in "ok, 97%"."""
    status = None if audited.statuses is None else audited.statuses[row]
    if status == CHECKED:
        return "a person's answer"
    confidence = None if audited.confidence is None else f"{audited.confidence[row]:.0%}"
    return ", ".join(filter(None, (status, confidence)))


def mistake(audited: Audited, truth: Truth, place: int) -> str:
    return f"Labelled {audited.name_of(truth.rows[place])}, but truly {truth.photos[place].label}"
