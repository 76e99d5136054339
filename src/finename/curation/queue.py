"""Which questions are most worth a person's time."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from math import sqrt
from typing import Literal, NamedTuple

import numpy as np

from finename.arrays import Floats, Ints, Mask
from finename.labelling.labels.current import CurrentLabels
from finename.labelling.labels.judging import trust_in_name
from finename.methods.learning import asking
from finename.methods.learning.likeness import Likeness
from finename.naming.candidate import PLAIN
from finename.run.subjects import Subject

# Comparing two classes takes about as long as this many questions about photos.
_PAIR_COST = 3
# Only the photos that a class is sure of would follow it to a new name.
_PURITY_POWER = 4
# What a subject counts for when it does not give its photo's label.
_BESIDE_THE_MAIN = 0.1
_PATIENCE = 2
_LEAST_WORTH = 0.001
# A larger class is judged on a sample.
_MOST_A_CLASS = 60
_MOST_CLASSES = 150
# Of all classes together, to compare them by.
_MOST_COMPARED = 12_000
# Going on is worth it while this share of the next answers would change a label.
_LEAST_YIELD, _NEXT_ANSWERS = 0.2, 10


@dataclass(frozen=True)
class Question:
    """The class of a subject (`photo`), whether two classes are the `same`, or a class's `name`."""

    kind: Literal["photo", "same", "name"]
    # The subject's row, the two class ids, or the one class id.
    about: tuple[int, ...]


class Outlook(NamedTuple):
    # Subjects that have an answer, and those of the others that are expected to have a wrong name.
    answered: int
    expected_wrong: float
    is_worth_going_on: bool


def outlook(current: CurrentLabels) -> Outlook:
    is_open = shows_a_subject(current) & ~current.is_reviewed
    wrong = 1 - _chance_of_right_name(current)[is_open]
    worst = np.sort(wrong)[-_NEXT_ANSWERS:]
    answered = int((current.is_reviewed & ~current.is_given).sum())
    is_worth = bool(len(worst) and worst.mean() >= _LEAST_YIELD)
    return Outlook(answered, float(wrong.sum()), is_worth)


def next_questions(
    current: CurrentLabels,
    vectors: Floats,
    count: int,
    skipped: Collection[Question] = (),
    taken: Collection[Question] = (),
) -> list[Question]:
    """The best first. They are about different classes, so that no answer spoils the next."""
    if not (shown := shows_a_subject(current)).any():
        return []
    likeness, members = likeness_in(current, vectors), _members(current, shown)
    # Whoever skips most photos is better asked about classes.
    skips = [question.about[0] for question in skipped if question.kind == "photo"]
    willing = 1 - len(skips) / (len(skips) + len(current.reviewed) + _PATIENCE)
    # Those that someone else has been given are left out too, but show no unwillingness.
    skips += [question.about[0] for question in taken if question.kind == "photo"]
    askable = _members(current, shown & _speaks_for_its_track(current, skips))
    about_photos = _about_photos(current, vectors, likeness, askable, skips)
    worths = [
        *((willing * worth, question) for worth, question in about_photos),
        *_about_pairs(current, vectors, likeness, members),
        *_about_names(current, members),
    ]
    chosen, busy, skipped = list[Question](), set[int](), {*skipped, *taken}
    for worth, question in sorted(worths, key=lambda pair: -pair[0]):
        if len(chosen) == count or worth < _LEAST_WORTH:
            break
        about = question.about
        classes = [int(current.class_ids[about[0]])] if question.kind == "photo" else about
        if question not in skipped and busy.isdisjoint(classes):
            chosen.append(question)
            busy.update(classes)
    return chosen


def track_of(current: CurrentLabels, row: int) -> int | None:
    """Of a box that was followed through a burst or a video. Tracks count from 1."""
    subject = current.subjects[row]
    influence = current.weighing.influences.get(subject.digest)
    return influence.track if influence and subject.box else None


def clarity_of(subject: Subject) -> float:
    """Ranks the boxes of a track by how well they show their subject."""
    return subject.score * sqrt(subject.box.area) if subject.box else 0.0


def shows_a_subject(current: CurrentLabels) -> Mask:
    return ~current.is_vacant & ~current.is_deleted


def likeness_in(current: CurrentLabels, vectors: Floats) -> Likeness:
    if not current.is_vacant.any():
        return Likeness.of(vectors, len(current.counts))
    rows = np.flatnonzero(~current.is_vacant)
    return Likeness.of(vectors[rows[:: 1 + len(rows) // _MOST_COMPARED]], len(current.counts))


def _trust_in_names(current: CurrentLabels) -> dict[int, float]:
    """That each class has the right name. Whoever gave a photo to a class has accepted its name."""
    accepted = set(current.class_ids[current.is_reviewed & ~current.verdicts.unknown].tolist())
    classes = [current.classes[each] for each in current.counts]
    return {
        c.id: 1.0 if c.id in accepted and not c.is_unnamed else trust_in_name(c) for c in classes
    }


def _chance_of_right_name(current: CurrentLabels) -> Floats:
    trust = _trust_in_names(current)
    ids, places = np.unique(current.class_ids, return_inverse=True)
    is_named = np.array([trust[each] for each in ids.tolist()])[places]
    chances: Floats = current.verdicts.confidence[:, 0] * is_named
    return chances


def _stakes(current: CurrentLabels) -> Floats:
    """For each subject, the labels that go with its own: those of its track's photos, above all."""
    own = np.full(len(current.subjects), _BESIDE_THE_MAIN)
    own[[rows[0] for rows in current.rows_by_photo.values()]] = 1
    influences = current.weighing.influences
    found = (influences.get(each.digest) for each in current.subjects)
    tracks = np.array([(each and each.track) or 0 for each in found])
    return np.where(tracks > 0, np.bincount(tracks, own)[tracks], own)


def _speaks_for_its_track(current: CurrentLabels, skips: Collection[int]) -> Mask:
    """A track is asked about once, by its clearest box, since the refit carries the answer on."""
    tracks, subjects = defaultdict(list), current.subjects
    for row, subject in enumerate(subjects):
        if track := track_of(current, row):
            tracks[track].append((clarity_of(subject), row))
    speaks, settled = np.ones(len(subjects), dtype=bool), {*current.reviewed, *skips}
    for boxes in tracks.values():
        rows = [row for _, row in boxes]
        speaks[rows] = current.is_reviewed[rows]
        if settled.isdisjoint(rows):
            speaks[max(boxes)[1]] = True
    return speaks


def _members(current: CurrentLabels, among: Mask) -> dict[int, Ints]:
    """Rows follow content, so a class's first subjects are a fair sample of it."""
    order = np.argsort(current.class_ids, kind="stable")
    order = order[among[order]]
    ids, starts = np.unique(current.class_ids[order], return_index=True)
    return dict(zip(ids.tolist(), np.split(order, starts)[1:], strict=True))


def _about_photos(
    current: CurrentLabels,
    vectors: Floats,
    likeness: Likeness,
    members: dict[int, Ints],
    skips: list[int],
) -> Iterator[tuple[float, Question]]:
    """The best of each class."""
    confidence, reviewed = _chance_of_right_name(current), current.is_reviewed
    stakes = _stakes(current)
    doubt = (1 - confidence) * ~reviewed
    most_classes = _MOST_CLASSES + len(skips)
    for rows in sorted(members.values(), key=lambda rows: -doubt[rows].sum())[:most_classes]:
        answered, others = rows[reviewed[rows]], rows[~reviewed[rows]]
        least_sure = others[np.argsort(-doubt[others], kind="stable")[: _MOST_A_CLASS // 2]]
        sample = np.unique([*answered[:_MOST_A_CLASS], *others[:_MOST_A_CLASS], *least_sure])
        looks = likeness.looks(vectors[sample])
        worths = asking.worth_of_photos(looks, confidence[sample], reviewed[sample])
        worths *= stakes[sample] * ~np.isin(sample, skips)
        yield (
            worths.max() * len(rows) / len(sample),
            Question("photo", (int(sample[worths.argmax()]),)),
        )


def _about_pairs(
    current: CurrentLabels, vectors: Floats, likeness: Likeness, members: dict[int, Ints]
) -> Iterator[tuple[float, Question]]:
    ids = [each for each in members if current.classes[each].source != PLAIN]
    if len(ids) < 2:
        return
    size = np.clip(_MOST_COMPARED // len(ids), 3, _MOST_A_CLASS // 2)
    samples = [members[each][:size] for each in ids]
    sums = np.stack([likeness.looks(vectors[rows]).sum(axis=0) for rows in samples])
    nearest, chances = asking.chance_of_one_kind(sums, np.array(list(map(len, samples))))
    for own, other, chance in zip(ids, (ids[place] for place in nearest), chances, strict=True):
        pair = tuple(sorted((own, other)))
        # Whoever has put photos in both has told them apart.
        both_reviewed = all(current.is_reviewed[members[each]].any() for each in pair)
        if frozenset(pair) not in current.classes.apart and not both_reviewed:
            moved = min(current.counts[own], current.counts[other])
            yield chance * moved / _PAIR_COST, Question("same", pair)


def _about_names(
    current: CurrentLabels, members: dict[int, Ints]
) -> Iterator[tuple[float, Question]]:
    """A new name mends the photos that belong together, and no others."""
    trust, confidence = _trust_in_names(current), current.verdicts.confidence[:, 0]
    for class_id, rows in members.items():
        together = float((confidence[rows] ** _PURITY_POWER).sum())
        yield (1 - trust[class_id]) * together, Question("name", (class_id,))
