"""What a dataset gives for judging a model's trustworthiness, in five dimensions.

High is explicit annotation with a protocol, Medium is partial or by proxy, and Low is none.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from finename.audit.audited import Audited
from finename.audit.checks.class_sizes import RARE
from finename.audit.findings import Section, Table, listed
from finename.datasets.cells import MISSING
from finename.datasets.labelled import LabelledSet
from finename.plurals import counted

HIGH, MEDIUM, LOW, NOT_KNOWN = "High", "Medium", "Low", "not known"
_TITLES = {
    "bias_and_fairness": "Bias and fairness",
    "long_tail": "Long tail",
    "annotation_quality": "Annotation quality",
    "ambiguity": "Ambiguity",
    "explainability": "Explainability signal",
}
_NEARLY_ALL = 0.9
_LONG_TAIL, _UNEVEN = 10, 3
_SUBGROUP = (
    r"sex|gender|age|race|ethnicity|skin|fitzpatrick|subgroup|group|country|region|continent"
)
_ANNOTATOR = (
    r"(annotator|labell?er|rater|expert|reviewer)s?|(identified|labell?ed|verified) by|dx type"
)
_DISAGREEMENT = (
    r"(dis)?agreement|votes?|ambiguous|(un)?certainty"
    r"|(second|alt\w*) label|(label|annotator|rater) ?\d"
)


class Rating(NamedTuple):
    rating: str
    evidence: str


def trust_card(audited: Audited) -> Section:
    ratings = dict.fromkeys(_TITLES, Rating(NOT_KNOWN, "There is no truth to read it from."))
    if audited.truth:
        labelled = audited.truth.labelled
        ratings = {
            "bias_and_fairness": _fairness(audited, labelled),
            "long_tail": _long_tail(labelled),
            "annotation_quality": _annotation(labelled),
            "ambiguity": _ambiguity(labelled),
            "explainability": _explainability(labelled),
        }
    rows = [[_TITLES[key], *rating] for key, rating in ratings.items()]
    text = (
        "A rating says how well the dataset lets you study that side of a model, not how good the "
        "labels are. High is explicit annotation with a protocol, Medium is partial or by proxy, "
        "and Low is none."
    )
    blocks = (text, Table(["Dimension", "Rating", "Evidence"], rows)) if audited.truth else ()
    return Section("trust_card", "The dataset's trust card", ratings, blocks=blocks)


def _fairness(audited: Audited, labelled: LabelledSet) -> Rating:
    if subgroups := _columns(labelled, _SUBGROUP):
        filled, has_splits = max(subgroups.values()), len(labelled.splits) > 1
        evidence = (
            f"Subgroup columns ({listed(list(subgroups))}) cover up to {filled:.0%} of the photos, "
            f"and there are {'' if has_splits else 'no '}splits."
        )
        return Rating(HIGH if filled >= _NEARLY_ALL and has_splits else MEDIUM, evidence)
    cells = defaultdict(list)
    for photo in labelled.photos:
        for heading, cell in photo.columns.items():
            cells[heading].append(cell)
    proxies = [heading for heading, own in cells.items() if _divides(own, len(labelled.photos))]
    records = audited.photos.records if audited.photos else []
    if _divides([record.camera or "" for record in records], len(records)):
        proxies.append("the camera")
    if proxies:
        return Rating(MEDIUM, f"No subgroup is recorded, but {listed(proxies)} may stand in.")
    return Rating(LOW, "Nothing divides the photos into subgroups.")


def _divides(cells: Sequence[str], photos: int) -> bool:
    """Whether most photos have a value, and not all the same one, nor each its own."""
    known = [cell for cell in cells if cell not in MISSING]
    return 2 * len(known) > photos and 1 < len(set(known)) <= len(known) / 2


def _long_tail(labelled: LabelledSet) -> Rating:
    sizes = Counter(photo.label for photo in labelled.photos)
    largest, smallest = max(sizes.values()), min(sizes.values())
    evidence = f"Classes have from {smallest:,} to {counted(largest, 'photo')}."
    if smallest == largest:
        evidence = f"Every class has {counted(largest, 'photo')}."
    elif rare := sum(size < RARE for size in sizes.values()):
        evidence += f" {counted(rare, 'class has', 'classes have')} fewer than {RARE}."
    if largest < _UNEVEN * smallest:
        return Rating(LOW, f"{evidence} There is no tail to study.")
    in_splits = Counter(label for label, _ in {(p.label, p.split) for p in labelled.photos})
    is_tested = sum(count > 1 for count in in_splits.values()) >= _NEARLY_ALL * len(sizes)
    evidence += f" {'Nearly all are' if is_tested else 'Not all are'} in two splits or more."
    return Rating(HIGH if largest >= _LONG_TAIL * smallest and is_tested else MEDIUM, evidence)


def _annotation(labelled: LabelledSet) -> Rating:
    if said := labelled.annotators:
        is_expert = "expert" in said.lower() and "citizen" not in said.lower()
        return Rating(HIGH if is_expert else MEDIUM, said)
    if columns := _columns(labelled, _ANNOTATOR):
        evidence = (
            f"Who labelled each photo is recorded ({listed(list(columns))}), but not how well."
        )
        return Rating(MEDIUM, evidence)
    return Rating(NOT_KNOWN, "The files do not say who labelled the photos.")


def _ambiguity(labelled: LabelledSet) -> Rating:
    if not (columns := _columns(labelled, _DISAGREEMENT)):
        return Rating(LOW, "Each photo has one label, and no disagreement is recorded.")
    filled = max(columns.values())
    evidence = f"Disagreement is recorded ({listed(list(columns))}) for {filled:.0%} of the photos."
    return Rating(HIGH if filled >= _NEARLY_ALL else MEDIUM, evidence)


def _explainability(labelled: LabelledSet) -> Rating:
    photos = labelled.photos
    counts = {
        "parts": sum(bool(photo.parts) for photo in photos),
        "boxes": sum(bool(photo.box) for photo in photos),
        "attributes": sum(bool(photo.attributes) for photo in photos),
        "a hierarchy": sum(photo.label in labelled.lineages for photo in photos),
    }
    shares = {signal: count / len(photos) for signal, count in counts.items() if count}
    if not shares:
        return Rating(LOW, "There are no parts, boxes, attributes or hierarchy.")
    evidence = listed([f"{signal} for {share:.0%}" for signal, share in shares.items()], 4)
    # A hierarchy says nothing of what to see in the photo.
    is_explicit = any(s >= _NEARLY_ALL for signal, s in shares.items() if signal != "a hierarchy")
    return Rating(HIGH if is_explicit else MEDIUM, f"It has {evidence} of the photos.")


def _columns(labelled: LabelledSet, words: str) -> dict[str, float]:
    """The share that is filled of each column that has one of `words` in its heading."""
    filled = Counter(
        heading
        for photo in labelled.photos
        for heading, cell in photo.columns.items()
        if cell not in MISSING
    )
    return {
        heading: count / len(labelled.photos)
        for heading, count in filled.items()
        if re.search(rf"\b({words})\b", re.sub(r"[\W_]+", " ", heading), re.IGNORECASE)
    }
