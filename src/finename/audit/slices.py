"""Accuracy slice by slice, against a truth."""

from collections.abc import Sequence

import numpy as np

from finename.audit import plots, slicing
from finename.audit.audited import Audited, SliceColumn, Truth, sample_of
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
from finename.audit.slice_columns import photo_columns, truth_columns
from finename.audit.slicing import Slice
from finename.metrics.intervals import Estimate, share
from finename.metrics.weak_slices import expected_errors

_PLOTTED, _SHOWN, _WORRIES = 8, 4, 3
_SERIOUS_GAP = 0.2


def slices(audited: Audited, truth: Truth, more_columns: Sequence[SliceColumn] = ()) -> Section:
    columns = [*truth_columns(audited, truth), *photo_columns(audited, truth), *more_columns]
    cuts = [cut for column in columns if (cut := slicing.cut(column, truth.rows))]
    wrong = ~truth.right
    named = slicing.weak_by_column(cuts, wrong)
    unnamed = slicing.weak_by_two_columns(cuts, wrong)
    if audited.looks is not None:
        unnamed |= slicing.weak_by_looks(audited.looks[truth.rows], truth.labels, wrong)
    weak = [*named, *unnamed]
    parts = [each for cut in cuts for each in cut.parts]
    rates = {each: _accuracy(each, truth) for each in (*parts, *weak)}
    large = [each for each in parts if each.inside.sum() >= slicing.LEAST_PHOTOS]
    worst = min(large, key=lambda each: rates[each].value, default=None)

    def described(each: Slice) -> dict[str, object]:
        size = each.inside.sum()
        return {"column": each.column, "value": each.value, "photos": size, "accuracy": rates[each]}

    figures = {
        "worst_group": worst and described(worst),
        "weak": [described(each) | {"p": p_value} for each, p_value in named.items()],
        "unnamed": [described(each) | {"p": p_value} for each, p_value in unnamed.items()],
        "all": list(map(described, parts)),
    }
    verdict = f"It found {listed([each.title for each in weak], 6)}." if weak else "It found none."
    blocks: list[Block] = [
        f"The worst group of {slicing.LEAST_PHOTOS} or more is {worst.title}, whose "
        f"{worst.inside.sum():,} photos are {with_interval(rates[worst])} right."
        if worst
        else "No column divides the photos into groups that are large enough to compare.",
        "The search for weak slices tries each column, each two columns together, and groups of "
        "photos that depart from their classes in the same way. It allows for the number of slices "
        f"tried, and finds one by chance in at most {3 * slicing.ALPHA:.1%} of audits. {verdict}",
        Gallery("", [_strip(audited, truth, each) for each in weak[:_SHOWN]]),
    ]
    if plotted := _plotted(cuts, list(named), rates):
        rows = [
            (f"{each.title} ({each.inside.sum():,})", rates[each], each in named)
            for each in plotted
        ]
        caption = (
            "The worst and best of each column, with weak slices in orange. The grey line is all."
        )
        blocks.append(Plot(plots.slices(rows, float(truth.right.mean())), caption))
    table = [[each.title, f"{each.inside.sum():,}", with_interval(rates[each])] for each in parts]
    blocks.append(Table(["Slice", "Photos", "Right"], table, "Every slice"))
    if audited.photos and affordable(audited) < len(truth.rows):
        blocks.append(
            f"Brightness and sharpness were measured on {affordable(audited):,} random photos."
        )
    worries = [_worry(truth, each) for each in weak[:_WORRIES]]
    return Section("slices", "Slices", figures, worries, blocks)


def _accuracy(each: Slice, truth: Truth) -> Estimate:
    return share(int(truth.right[each.inside].sum()), int(each.inside.sum()))


def _plotted(
    cuts: Sequence[slicing.Cut], weak: Sequence[Slice], rates: dict[Slice, Estimate]
) -> list[Slice]:
    """The weak slices, and the worst and the best of each column."""
    plotted: list[Slice] = []
    for cut in cuts[: 2 * _PLOTTED]:
        own = [each for each in weak if each.column == cut.parts[0].column][:_WORRIES]
        large = [each for each in cut.parts if each.inside.sum() >= slicing.LEAST_PHOTOS]
        large.sort(key=lambda each: rates[each].value)
        plotted += {each.title: each for each in [*large[:1], *own, *large[-1:]]}.values()
    return plotted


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


def _strip(audited: Audited, truth: Truth, each: Slice) -> Strip:
    places = sample_of(np.flatnonzero(each.inside & ~truth.right), 8)
    photos = [
        Shown(row, f"{truth.photos[place].label}, taken for {audited.predictions.name_of(row)}")
        for place, row in zip(places, truth.rows[places].tolist(), strict=True)
    ]
    remark = f"{each.inside.sum():,} photos, {with_interval(_accuracy(each, truth))} right"
    return Strip(each.title, photos, remark)
