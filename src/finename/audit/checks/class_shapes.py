"""Classes that may be one, and classes that may be two."""

import numpy as np

from finename.arrays import Floats, Ints
from finename.audit.audited import Audited, sample_of
from finename.audit.findings import Gallery, Section, Severity, Shown, Strip, Worry
from finename.methods.diagnostics import cohesion
from finename.plurals import counted

# Two classes may be one when they are this alike,
_ALIKE = 0.92
# or nearly so, while the model gives this much of the probability of one's photos to the other.
_NEARLY_ALIKE, _TORN = 0.75, 0.12
# A class whose photos are less like each other than this would seem to be like any other.
_LOOSE = 0.1
# A class may be two when halves of at least this many photos are as unlike as this,
_LEAST_HALF, _UNLIKE = 5, 0.68
# or when it is this much larger than the median, and the model this unsure of its photos.
_LARGE, _UNSURE = 1.5, 0.6
_MOST_PARTED = 150


def may_be_one(audited: Audited, looks: Floats) -> Section:
    places, classes = np.unique(audited.labels, return_inverse=True)
    likeness = np.nan_to_num(cohesion.likeness(looks, classes), nan=-1)
    np.fill_diagonal(likeness, -1)
    own = np.bincount(classes, cohesion.own_cosines(looks, classes)) / np.bincount(classes)
    likeness[own < _LOOSE] = likeness[:, own < _LOOSE] = -1
    apart = audited.opened.run.class_book().apart if audited.opened else set()
    found = []
    for first, second in {tuple(sorted(pair)) for pair in enumerate(likeness.argmax(axis=1))}:
        pair = places[[first, second]]
        if (alike := likeness[first, second]) < _NEARLY_ALIKE:
            continue
        torn = max(_given_to(audited, *pair), _given_to(audited, *pair[::-1]))
        is_settled = frozenset(audited.predictions.classes[place].id for place in pair) in apart
        if (alike >= _ALIKE or torn >= _TORN) and not is_settled:
            found.append((alike + torn, alike, torn, pair.tolist()))

    pairs = []
    strips: list[Strip] = []
    for _, alike, torn, pair in sorted(found, reverse=True):
        both = [audited.predictions.classes[place] for place in pair]
        names = [each.name for each in both]
        pairs.append({"ids": [each.id for each in both], "names": names, "likeness": alike})
        photos = [
            Shown(row, name)
            for place, name in zip(pair, names, strict=True)
            for row in _typical(looks, np.flatnonzero(audited.labels == place))
        ]
        doubt = f", and the model gives {torn:.0%} of one to the other" if torn >= 0.01 else ""
        strips.append(Strip(" and ".join(names), photos, f"Likeness {alike:.2f}{doubt}."))
    worries, text = [], "No two classes look like one."
    if strips:
        text = (
            "Either these are one kind, or they are look-alikes whose photos are easily mixed up."
        )
        worry = (
            f"{counted(len(pairs), 'pair')} of classes may be one, or be mixed up. Look first at"
        )
        worries.append(Worry(Severity.WARNING, f"{worry} {strips[0].title}."))
    blocks = (text, Gallery("", strips))
    return Section("may_be_one", "Classes that may be one", {"pairs": pairs}, worries, blocks)


def _given_to(audited: Audited, own: int, other: int) -> float:
    """The mean probability of the `other` class, over the photos of one's `own`."""
    ranked, probabilities = audited.predictions.ranked, audited.predictions.probabilities
    rows = np.flatnonzero(audited.predictions.labels == own)
    if probabilities is None or not len(rows):
        return 0.0
    return float(probabilities[rows][ranked[rows] == other].sum() / len(rows))


def _typical(looks: Floats, rows: Ints) -> list[int]:
    nearest: list[int] = rows[np.argsort(-looks[rows] @ looks[rows].mean(axis=0))[:2]].tolist()
    return nearest


def may_be_two(audited: Audited, looks: Floats) -> Section:
    places, sizes = np.unique(audited.labels, return_counts=True)
    probabilities, found = audited.predictions.probabilities, []
    for place, size in zip(
        places[sizes >= 2 * _LEAST_HALF], sizes[sizes >= 2 * _LEAST_HALF], strict=True
    ):
        rows = sample_of(np.flatnonzero(audited.labels == place), _MOST_PARTED)
        halves = cohesion.halves(looks[rows])
        smaller = min(halves.in_first.sum(), (~halves.in_first).sum())
        confidence = 1 if probabilities is None else probabilities[rows, 0].mean()
        reasons = []
        if size >= _LARGE * np.median(sizes) and confidence < _UNSURE:
            reasons.append(
                f"It is large, at {size:,} photos, with a confidence of {confidence:.0%}."
            )
        if smaller >= _LEAST_HALF and halves.likeness < _UNLIKE:
            reasons.append(f"Its halves have a likeness of only {halves.likeness:.2f}.")
        if reasons:
            ends = rows[np.argsort(halves.sides)[[0, 1, -2, -1]]].tolist()
            found.append((confidence + halves.likeness, place, halves.likeness, ends, reasons))

    classes, strips = [], []
    for _, place, likeness, ends, reasons in sorted(found):
        own = audited.predictions.classes[place]
        classes.append({"id": own.id, "name": own.name, "likeness": likeness})
        photos = [Shown(row, f"Half {1 + number // 2}") for number, row in enumerate(ends)]
        strips.append(Strip(own.name, photos, " ".join(reasons)))
    worries, text = [], "No class looks like two."
    if strips:
        text = "The halves may be two kinds, or only two sexes, ages, colours or settings of one."
        worry = f"{counted(len(classes), 'class', 'classes')} may hold two kinds. Look first at"
        worries.append(Worry(Severity.WARNING, f"{worry} {strips[0].title}."))
    blocks = (text, Gallery("", strips))
    return Section("may_be_two", "Classes that may be two", {"classes": classes}, worries, blocks)
