"""People's labels that the photos themselves speak against."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from finename.arrays import Floats, Ints, Mask
from finename.audit.audited import CHECKED, Audited
from finename.audit.findings import (
    Block,
    Gallery,
    Section,
    Severity,
    Shown,
    Strip,
    Worry,
    count_of,
)
from finename.methods.diagnostics import cohesion
from finename.methods.diagnostics.suspects import LEAST_CHANCE, suspicion

_KEY, _TITLE = "wrong_labels", "Suspect labels"
_PRINTED = 10
# Where fewer photos look most like their own class, a short list is no good news.
_LEAST_FITTING = 0.8
_HOW = (
    "Each photo is compared with classes that were built without it. It is listed if the estimated "
    f"chance of a wrong label is {LEAST_CHANCE:.0%} or more, so some are only hard photos, and a "
    "wrong label that the encoders cannot see is missed. The suspect is framed, beside two clear "
    "photos of the suggested class and one of its own. `audit.csv` has the same list."
)


def wrong_labels(audited: Audited, way_to_review: Sequence[str]) -> Section | None:
    """Of the truth. With none, of a table's labels, or of those that `learn` was given."""
    if (looks := audited.looks) is None or (labels := _labels_of(audited)) is None:
        return None
    rows, classes, names = labels.rows, labels.classes, labels.names
    found = suspicion(looks[rows], classes)
    if np.isnan(found.chance).all():
        too_few = "To find wrong labels there must be two classes, one with two photos or more."
        return Section(_KEY, _TITLE, {"suspects": []}, blocks=[too_few])
    places = found.suspects[labels.is_open[found.suspects]].tolist()
    _, margins = cohesion.rivals(cohesion.sharpened(looks[rows], classes), classes)
    clearest = _clearest(classes, margins)

    def examples(own: int, count: int, but: int) -> list[Shown]:
        return [Shown(rows[each], names[own]) for each in clearest[own] if each != but][:count]

    suspects, strips, lines = [], [], []
    for place in places:
        own, other, chance = classes[place], found.suggested[place], found.chance[place]
        file, label, suggested = labels.files[place], names[own], names[other]
        suspects.append({"file": file, "label": label, "looks_like": suggested, "chance": chance})
        photos = [Shown(rows[place], f"Labelled {label}", is_marked=True, file=file)]
        photos += [*examples(other, 2, place), *examples(own, 1, place)]
        odds = f"{min(chance, 0.99):.0%}"
        title = f"Labelled {label}, but looks like {suggested}"
        strips.append(Strip(title, photos, f"Estimated chance that the label is wrong: {odds}"))
        lines.append(f"  {file}: {label} -> {suggested} ({odds})")

    whose = "true labels" if audited.truth else "labels"
    verdict = f"{count_of(len(places), int(labels.is_open.sum()))} {whose} look wrong."
    is_weak = (fitting := found.fits[np.isfinite(found.chance)].mean()) < _LEAST_FITTING
    if is_weak:
        verdict += (
            f" There may be many more: only {fitting:.0%} of the photos look most like their own "
            "class, so either looks say little of these classes, or many labels are wrong."
        )
    commands = " and then ".join(f"`{command}`" for command in way_to_review)
    review = f"To correct them, run {commands}, and open Suspects."
    worries: list[Worry] = []
    if not audited.truth:
        worries.append(Worry(Severity.NOTE, verdict, is_headline=True))
    elif places or is_weak:
        worries.append(Worry(Severity.WARNING, verdict))
    blocks: list[Block] = [f"{verdict} {_HOW}"]
    if places:
        blocks += (review, Gallery("", strips))
    if alone := int(np.isnan(found.chance).sum()):
        blocks.append(f"The only photo of a class cannot be judged, which leaves out {alone:,}.")
    columns = {
        "label_doubt": _known(rows, margins),
        "wrong_chance": _known(rows, found.chance),
        "suggested_label": {rows[place]: names[found.suggested[place]] for place in places},
    }
    printed = []
    if places and not audited.truth:
        printed = [f"The likeliest {min(len(places), _PRINTED)}:", *lines[:_PRINTED], review]
    figures = {"suspects": suspects, "fitting": fitting}
    return Section(_KEY, _TITLE, figures, worries, blocks, columns, printed)


class _Labels(NamedTuple):
    """All but `names` have a place for each of `rows`."""

    rows: Ints
    files: Sequence[str]
    classes: Ints
    names: Sequence[str]
    # False where a reviewer has settled the label, which then only shapes its class.
    is_open: Mask


def _labels_of(audited: Audited) -> _Labels | None:
    if truth := audited.truth:
        files = [photo.file for photo in truth.photos]
        return _Labels(truth.rows, files, truth.labels, truth.names, np.ones(len(files), bool))
    rows, is_open = audited.main_rows, np.ones(len(audited.files), dtype=bool)
    if audited.statuses is not None and audited.is_given is not None:
        rows, is_open = np.flatnonzero(audited.statuses == CHECKED), audited.is_given
    if not is_open[rows].any():
        return None
    places, classes = np.unique(audited.labels[rows], return_inverse=True)
    names = [audited.predictions.names[place] for place in places]
    return _Labels(rows, [audited.files[row] for row in rows], classes, names, is_open[rows])


def _clearest(classes: Ints, margins: Floats) -> list[list[int]]:
    """For each class, the two photos that are farthest from any other."""
    by_class = np.split(np.lexsort([margins, classes]), np.bincount(classes).cumsum()[:-1])
    return [own[:2].tolist() for own in by_class]


def _known(rows: Ints, values: Floats) -> dict[int, object]:
    is_known = np.isfinite(values)
    return dict(zip(rows[is_known], values[is_known].round(4), strict=True))
