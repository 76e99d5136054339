"""Accuracy slice by slice, against a truth, and the slices that are weaker than chance allows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np
from sklearn.cluster import KMeans

from finename.arrays import Floats, Ints, Mask, unit
from finename.audit import plots
from finename.audit.audited import Audited, SliceColumn, Truth, sample_of
from finename.audit.checks.names import mistake
from finename.audit.findings import (
    Block,
    Gallery,
    Plot,
    Section,
    Severity,
    Shown,
    Strip,
    Table,
    Worry,
    listed,
    percent,
    with_interval,
)
from finename.audit.pixel_sample import affordable
from finename.methods.partition import membership, renumbered
from finename.metrics.intervals import Estimate, share
from finename.metrics.significance import expected_errors, holm, weakness, weakness_within_classes

_PLOTTED, _WORRIES = 16, 3
_SERIOUS_GAP = 0.2

# The chance that a search reports any slice where there is none.
_ALPHA = 0.005
_LEAST_PHOTOS = 10
# A slice must also be this much worse than the rest, or it would not matter.
_LEAST_GAP = 0.05
_TAILS = (0.02, 0.05, 0.1, 0.2, 0.4)
_MOST_VALUES, _MOST_PAIRED = 500, 150
_LOOKS_SAMPLE, _LOOKS_AXES, _CLUSTERS, _LEAST_CLASSES = 10_000, 12, (4, 8, 16), 5


@dataclass(frozen=True, eq=False)
class Slice:
    """Its masks have a place for each scored photo."""

    column: str
    value: str
    inside: Mask
    # The photos that it is held against: itself, and the others whose value is known.
    among: Mask

    @property
    def title(self) -> str:
        return f"{self.column}: {self.value}"


@dataclass(frozen=True)
class Cut:
    """The slices of one column."""

    # They share no photo: one for each value, or for each fifth of the numbers.
    parts: list[Slice]
    # The lowest and the highest numbers, each at several depths.
    tails: tuple[Sequence[Slice], ...] = ()


@dataclass(frozen=True)
class Search:
    """What the slices of some columns show of one way of being right."""

    truth: Truth
    cuts: list[Cut]
    # The weak slices, with their p-values: those of one column, and the others.
    named: dict[Slice, float]
    unnamed: dict[Slice, float]

    @classmethod
    def of(cls, audited: Audited, truth: Truth, columns: Sequence[SliceColumn]) -> Self:
        cuts, wrong = [cut for c in columns if (cut := cut_by(c, truth.rows))], ~truth.right
        unnamed = weak_by_two_columns(cuts, wrong)
        if audited.looks is not None:
            unnamed |= weak_by_looks(audited.looks[truth.rows], truth.labels, wrong)
        return cls(truth, cuts, weak_by_column(cuts, wrong), unnamed)

    @property
    def weak(self) -> list[Slice]:
        return [*self.named, *self.unnamed]

    @property
    def parts(self) -> list[Slice]:
        return [each for cut in self.cuts for each in cut.parts]

    @cached_property
    def rates(self) -> dict[Slice, Estimate]:
        right = {each: self.truth.right[each.inside] for each in (*self.parts, *self.weak)}
        return {each: share(int(own.sum()), len(own)) for each, own in right.items()}

    def worst_first(self, slices: Sequence[Slice]) -> list[Slice]:
        large = [each for each in slices if each.inside.sum() >= _LEAST_PHOTOS]
        return sorted(large, key=lambda each: self.rates[each].value)

    @property
    def figures(self) -> dict[str, object]:
        def described(each: Slice) -> dict[str, object]:
            size, rate = each.inside.sum(), self.rates[each]
            return {"column": each.column, "value": each.value, "photos": size, "accuracy": rate}

        return {
            "worst_group": next(map(described, self.worst_first(self.parts)), None),
            "weak": [described(each) | {"p": p} for each, p in self.named.items()],
            "unnamed": [described(each) | {"p": p} for each, p in self.unnamed.items()],
            "all": list(map(described, self.parts)),
        }


def slices_by_name(audited: Audited, search: Search) -> Section:
    truth, weak, rates = search.truth, search.weak, search.rates
    verdict = f"It found {listed([each.title for each in weak], 6)}." if weak else "It found none."
    blocks: list[Block] = [
        _worst(search, "right"),
        "The search for weak slices tries each column, each two columns together, and groups of "
        "photos that depart from their classes in the same way. It allows for the number of slices "
        f"tried, and finds one by chance in at most {3 * _ALPHA:.1%} of audits. {verdict}",
        Gallery("", [_strip(audited, search, each) for each in weak]),
    ]
    if plotted := _plotted(search):
        rows = [(f"{s.title} ({s.inside.sum():,})", rates[s], s in search.named) for s in plotted]
        caption = (
            "The worst and best of each column, with weak slices in orange. The grey line is all."
        )
        blocks.append(Plot(plots.slices(rows, float(truth.right.mean())), caption))
    blocks.append(_table(search, "Right"))
    if audited.photos and affordable(audited) < len(truth.rows):
        blocks.append(
            f"Brightness and sharpness were measured on {affordable(audited):,} random photos."
        )
    worries = [_worry(truth, each) for each in weak[:_WORRIES]]
    return Section("slices_by_name", "Where they are wrong", search.figures, worries, blocks)


def slices_by_grouping(search: Search) -> Section:
    blocks = (_worst(search, "grouped rightly"), _table(search, "Grouped rightly"))
    return Section("slices", "The grouping, slice by slice", search.figures, blocks=blocks)


def _worst(search: Search, right: str) -> str:
    """Of all that the page shows, which includes the weak slices."""
    if not (ranked := search.worst_first([*search.parts, *search.weak])):
        return "No column divides the photos into groups that are large enough to compare."
    worst = ranked[0]
    return (
        f'The worst group of {_LEAST_PHOTOS} or more is "{worst.title}", whose '
        f"{worst.inside.sum():,} photos are {with_interval(search.rates[worst])} {right}."
    )


def _strip(audited: Audited, search: Search, each: Slice) -> Strip:
    truth = search.truth
    places = np.flatnonzero(each.inside & ~truth.right).tolist()
    photos = [Shown(truth.rows[place], mistake(audited, truth, place)) for place in places]
    remark = f"{each.inside.sum():,} photos, {with_interval(search.rates[each])} right"
    return Strip(each.title, photos, remark)


def _plotted(search: Search) -> list[Slice]:
    """The weak slices, and the worst and the best of each column."""
    plotted: list[Slice] = []
    for cut in search.cuts[:_PLOTTED]:
        own = [each for each in search.named if each.column == cut.parts[0].column][:_WORRIES]
        ranked = search.worst_first(cut.parts)
        plotted += {each.title: each for each in [*ranked[:1], *own, *ranked[-1:]]}.values()
    return plotted


def _table(search: Search, heading: str) -> Table:
    rows = [[s.title, f"{s.inside.sum():,}", with_interval(search.rates[s])] for s in search.parts]
    return Table(["Slice", "Photos", heading], rows, "Every slice")


def _worry(truth: Truth, each: Slice) -> Worry:
    inside, rest = truth.right[each.inside].mean(), truth.right[each.among & ~each.inside].mean()
    size = f"{each.inside.sum():,}"
    which = (
        f"{size} photos of a like look"
        if each.column == "looks"
        else f'The {size} photos with "{each.title}"'
    )
    text = f"{which} do badly: {percent(inside)} are right, against {percent(rest)} of the rest."
    from_classes = 1 - expected_errors(~truth.right, truth.labels)[each.inside].mean()
    if truth.right[each.among].mean() - from_classes > 0.8 * (
        truth.right[each.among].mean() - inside
    ):
        return Worry(Severity.WARNING, f"{text} They are mostly of classes that do badly.")
    return Worry(Severity.SERIOUS if rest - inside > _SERIOUS_GAP else Severity.WARNING, text)


def cut_by(column: SliceColumn, rows: Ints) -> Cut | None:
    """None where it divides nothing, or is nearly as fine as the photos, as an id is."""
    name, values = column.name, np.asarray(column.values)[rows]
    known = np.isfinite(values) if values.dtype.kind == "f" else values != ""
    distinct = np.unique(values[known])
    if len(distinct) < 2:
        return None
    if values.dtype.kind != "f":
        if len(distinct) > min(_MOST_VALUES, known.sum() / 2):
            return None
        return Cut([Slice(name, str(value), values == value, known) for value in distinct])

    def between(low: float, high: float) -> Slice:
        inside = (values >= low) & (values <= high)
        ends = dict.fromkeys(
            f"{end:.3g}" if abs(end) < 1000 else f"{end:.0f}" for end in (low, high)
        )
        return Slice(name, " to ".join(ends), inside, known)

    def quantiles(shares: Sequence[float] | Floats) -> list[float]:
        return sorted(set(np.quantile(values[known], shares, method="nearest").tolist()))

    ends = np.searchsorted(distinct, quantiles([0.2, 0.4, 0.6, 0.8]), side="right")
    parts = [between(part[0], part[-1]) for part in np.split(distinct, ends) if len(part)]
    lowest = [between(distinct[0], end) for end in quantiles(_TAILS)]
    highest = [between(end, distinct[-1]) for end in quantiles(1 - np.array(_TAILS))]
    return Cut(parts, (lowest, highest))


def weak_by_column(cuts: Sequence[Cut], wrong: Mask) -> dict[Slice, float]:
    """With p-values that allow for every slice tried. Of overlapping ones, only the clearest."""
    tried = [each for c in cuts for group in (c.parts, *c.tails) for each in group]
    tried = [each for each in tried if each.inside.sum() >= _LEAST_PHOTOS]
    adjusted = holm([_p_value(each.inside, each.among, wrong) for each in tried])
    return _clearest(tried, adjusted, wrong, within_columns=True)


def weak_by_two_columns(cuts: Sequence[Cut], wrong: Mask) -> dict[Slice, float]:
    """Where two slices meet, and the photos do worse than those of either."""
    parts = sorted((each for c in cuts for each in c.parts), key=lambda each: -each.inside.sum())
    parts = parts[:_MOST_PAIRED]
    if not parts:
        return {}
    inside = np.array([each.inside for each in parts], dtype=np.float32)
    sizes, errors = (inside @ inside.T).astype(int), ((inside * wrong) @ inside.T).astype(int)
    against_row = weakness(errors, sizes, errors.diagonal()[:, None], sizes.diagonal()[:, None])
    pairs = [p for p in combinations(range(len(parts)), 2) if sizes[p] >= _LEAST_PHOTOS]
    adjusted = holm([max(against_row[pair], against_row.T[pair]) for pair in pairs])
    found = {
        Slice(
            f"{a.column} and {b.column}",
            f"{a.value} and {b.value}",
            a.inside & b.inside,
            a.among & b.among,
        ): p
        for (first, second), p in zip(pairs, adjusted, strict=True)
        if p <= _ALPHA
        for a, b in [(parts[first], parts[second])]
    }
    return _clearest(list(found), list(found.values()), wrong)


def weak_by_looks(looks: Floats, classes: Ints, wrong: Mask) -> dict[Slice, float]:
    """Photos of many classes that depart from their own class in the same way, and fail.

    The groups are made without a look at which photos are wrong.
    """
    classes = renumbered(classes)
    rows = sample_of(np.flatnonzero(np.bincount(classes)[classes] > 2), _LOOKS_SAMPLE)
    if len(rows) < _LEAST_PHOTOS * max(_CLUSTERS) or not wrong[rows].any():
        return {}
    means = membership(classes).T @ looks / np.bincount(classes)[:, np.newaxis]
    departures = looks[rows] - means[classes[rows]]
    axes = np.linalg.eigh(departures.T @ departures).eigenvectors[:, -_LOOKS_AXES:]
    among = np.isin(np.arange(len(wrong)), rows)
    slices: list[Slice] = []
    for count in _CLUSTERS:
        groups = KMeans(count, n_init=1, random_state=0).fit_predict(unit(departures @ axes))
        for group in np.unique(groups):
            inside = np.isin(np.arange(len(wrong)), rows[groups == group])
            slices.append(Slice("looks", f"group {len(slices) + 1}", inside, among))
    masks = np.array([each.inside[rows] for each in slices])
    p_values = weakness_within_classes(wrong[rows], classes[rows], masks)
    # Mistakes in a few classes are confused pairs, which have their own section.
    is_broad = [len(np.unique(classes[each.inside & wrong])) >= _LEAST_CLASSES for each in slices]
    return _clearest(slices, np.where(is_broad, p_values, 1).tolist(), wrong)


def _p_value(inside: Mask, among: Mask, wrong: Mask) -> float:
    counts = map(np.count_nonzero, (inside & wrong, inside, among & wrong, among))
    return float(weakness(*map(np.array, counts)))


def _clearest(
    slices: Sequence[Slice], p_values: Sequence[float], wrong: Mask, *, within_columns: bool = False
) -> dict[Slice, float]:
    kept: dict[Slice, float] = {}
    for p_value, each in sorted(zip(p_values, slices, strict=True), key=lambda pair: pair[0]):
        if p_value > _ALPHA:
            break
        earlier = [other for other in kept if not within_columns or other.column == each.column]
        gap = wrong[each.inside].mean() - wrong[each.among & ~each.inside].mean()
        if gap >= _LEAST_GAP and not any(_overlap(each, other) for other in earlier):
            kept[each] = p_value
    return kept


def _overlap(one: Slice, other: Slice) -> bool:
    """Whether most of the smaller lies in the larger."""
    return bool(2 * (one.inside & other.inside).sum() > min(one.inside.sum(), other.inside.sum()))
