"""Which questions are most worth a person's time."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from finename.arrays import Floats, Ints
from finename.labelling.standing import Standing
from finename.methods import asking
from finename.methods.likeness import Likeness
from finename.naming.candidate import PLAIN

# A question about a class takes about as long as this many about photos.
CLASS_QUESTION_COST = 3
# What a photo in the right class under the wrong name counts for, beside one in the wrong class.
_MISNAMED = 0.08
_PATIENCE = 2
_LEAST_WORTH = 0.001
# A larger class is judged on a sample.
_MOST_A_CLASS = 60
_MOST_CLASSES = 150
# Of all classes together, to compare them by.
_MOST_COMPARED = 12_000
_LEAST_LEAD = -0.1


@dataclass(frozen=True)
class Question:
    """Which class a `photo` has, whether two classes are the `same`, or a class's `name`."""

    kind: Literal["photo", "same", "name"]
    # The photo's row, the two class ids, or the one class id.
    about: tuple[int, ...]


def next_questions(
    standing: Standing, vectors: Floats, count: int, skipped: Collection[Question] = ()
) -> list[Question]:
    """The best first. They are about different classes, so that no answer spoils the next."""
    likeness, members = Likeness.of(vectors, len(standing.counts)), _members(standing)
    # Whoever skips most photos is better asked about classes.
    skips = [question.about[0] for question in skipped if question.kind == "photo"]
    willing = 1 - len(skips) / (len(skips) + len(standing.reviewed) + _PATIENCE)
    about_photos = _about_photos(standing, vectors, likeness, members, skips)
    worths = [
        *((willing * worth, question) for worth, question in about_photos),
        *_about_pairs(standing, vectors, likeness, members),
        *_about_names(standing),
    ]
    chosen, busy, skipped = list[Question](), set[int](), set(skipped)
    for worth, question in sorted(worths, key=lambda pair: -pair[0]):
        if len(chosen) == count or worth < _LEAST_WORTH:
            break
        about = question.about
        classes = [int(standing.class_ids[about[0]])] if question.kind == "photo" else about
        if question not in skipped and busy.isdisjoint(classes):
            chosen.append(question)
            busy.update(classes)
    return chosen


def look_alikes(standing: Standing, vectors: Floats, rows: Ints, most: int) -> Ints:
    """Unreviewed photos that may need the fix that `rows` have just had, the likeliest first."""
    likeness, old = Likeness.of(vectors, len(standing.counts)), standing.machine.classes[rows, 0]
    found: list[Ints] = [np.zeros(0, dtype=int)]
    leads: list[Floats] = [np.zeros(0)]
    for class_id in np.unique(old[old != standing.class_ids[rows]]):
        others = np.flatnonzero((standing.class_ids == class_id) & ~standing.is_reviewed)
        fixed = likeness.looks(vectors[rows[old == class_id]])
        lead = asking.follow_fix(likeness.looks(vectors[others]), fixed)
        found.append(others[lead > _LEAST_LEAD])
        leads.append(lead[lead > _LEAST_LEAD])
    return np.concatenate(found)[np.argsort(-np.concatenate(leads), kind="stable")][:most]


def _members(standing: Standing) -> dict[int, Ints]:
    """Rows follow content, so a class's first photos are a fair sample of it."""
    order = np.argsort(standing.class_ids, kind="stable")
    ids, starts = np.unique(standing.class_ids[order], return_index=True)
    return dict(zip(ids.tolist(), np.split(order, starts[1:]), strict=True))


def _about_photos(
    standing: Standing,
    vectors: Floats,
    likeness: Likeness,
    members: dict[int, Ints],
    skips: list[int],
) -> Iterator[tuple[float, Question]]:
    """The best of each class."""
    confidence, reviewed = standing.verdicts.confidence[:, 0], standing.is_reviewed
    doubt = (1 - confidence) * ~reviewed
    most_classes = _MOST_CLASSES + len(skips)
    for rows in sorted(members.values(), key=lambda rows: -doubt[rows].sum())[:most_classes]:
        answered, others = rows[reviewed[rows]], rows[~reviewed[rows]]
        least_sure = others[np.argsort(-doubt[others], kind="stable")[: _MOST_A_CLASS // 2]]
        sample = np.unique([*answered[:_MOST_A_CLASS], *others[:_MOST_A_CLASS], *least_sure])
        looks = likeness.looks(vectors[sample])
        worths = asking.worth_of_photos(looks, confidence[sample], reviewed[sample])
        worths[np.isin(sample, skips)] = 0
        yield (
            worths.max() * len(rows) / len(sample),
            Question("photo", (int(sample[worths.argmax()]),)),
        )


def _about_pairs(
    standing: Standing, vectors: Floats, likeness: Likeness, members: dict[int, Ints]
) -> Iterator[tuple[float, Question]]:
    ids = [each for each in members if standing.classes[each].source != PLAIN]
    if len(ids) < 2:
        return
    size = np.clip(_MOST_COMPARED // len(ids), 3, _MOST_A_CLASS // 2)
    samples = [members[each][:size] for each in ids]
    sums = np.stack([likeness.looks(vectors[rows]).sum(axis=0) for rows in samples])
    nearest, chances = asking.chance_of_one_kind(sums, np.array(list(map(len, samples))))
    for own, other, chance in zip(ids, (ids[place] for place in nearest), chances, strict=True):
        pair = tuple(sorted((own, other)))
        # Whoever has put photos in both has told them apart.
        both_reviewed = all(standing.is_reviewed[members[each]].any() for each in pair)
        if frozenset(pair) not in standing.classes.apart and not both_reviewed:
            moved = min(standing.counts[own], standing.counts[other])
            yield chance * moved / CLASS_QUESTION_COST, Question("same", pair)


def _about_names(standing: Standing) -> Iterator[tuple[float, Question]]:
    accepted = set(standing.class_ids[standing.is_reviewed].tolist())
    for class_id, size in standing.counts.items():
        own = standing.classes[class_id]
        if own.name_confidence is not None and (own.is_unnamed or class_id not in accepted):
            misnamed = (1 - own.name_confidence) * size * _MISNAMED
            yield misnamed / CLASS_QUESTION_COST, Question("name", (class_id,))
