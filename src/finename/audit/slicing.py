"""Cuts the scored photos into slices, and finds those that are weaker than chance allows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from sklearn.cluster import KMeans

from finename.arrays import Floats, Ints, Mask, unit
from finename.audit.audited import SliceColumn, sample_of
from finename.methods.evidence import membership, renumbered
from finename.metrics.paired import holm
from finename.metrics.weak_slices import weakness, weakness_within_classes

# The chance that a search reports any slice where there is none.
ALPHA = 0.005
LEAST_PHOTOS = 10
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


def cut(column: SliceColumn, rows: Ints) -> Cut | None:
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
    tried = [each for each in tried if each.inside.sum() >= LEAST_PHOTOS]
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
    pairs = [p for p in combinations(range(len(parts)), 2) if sizes[p] >= LEAST_PHOTOS]
    adjusted = holm([max(against_row[pair], against_row.T[pair]) for pair in pairs])
    found = {
        Slice(
            f"{a.column} and {b.column}",
            f"{a.value} and {b.value}",
            a.inside & b.inside,
            a.among & b.among,
        ): p
        for (first, second), p in zip(pairs, adjusted, strict=True)
        if p <= ALPHA
        for a, b in [(parts[first], parts[second])]
    }
    return _clearest(list(found), list(found.values()), wrong)


def weak_by_looks(looks: Floats, classes: Ints, wrong: Mask) -> dict[Slice, float]:
    """Photos of many classes that depart from their own class in the same way, and fail.

    The groups are made without a look at which photos are wrong.
    """
    classes = renumbered(classes)
    rows = sample_of(np.flatnonzero(np.bincount(classes)[classes] > 2), _LOOKS_SAMPLE)
    if len(rows) < LEAST_PHOTOS * max(_CLUSTERS) or not wrong[rows].any():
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
        if p_value > ALPHA:
            break
        earlier = [other for other in kept if not within_columns or other.column == each.column]
        gap = wrong[each.inside].mean() - wrong[each.among & ~each.inside].mean()
        if gap >= _LEAST_GAP and not any(_overlap(each, other) for other in earlier):
            kept[each] = p_value
    return kept


def _overlap(one: Slice, other: Slice) -> bool:
    """Whether most of the smaller lies in the larger."""
    return bool(2 * (one.inside & other.inside).sum() > min(one.inside.sum(), other.inside.sum()))
