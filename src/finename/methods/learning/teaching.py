"""The lesson that answers teach: the adapter of `learn`, with the fit's classes as its prior.

The answers first say where each class's photos may really belong, and how far it is in question.
An adapter, fitted to the answers and to the photos as that prior has them, then judges by looks and
words, as far as a photo's class is in question. Answers that all agree with the machine change
nothing. Answers that cover the folder leave the prior little to say.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.special import expit, softmax

from finename.arrays import Floats, Ints, Mask, blocks
from finename.methods.learning.adapter import Adapter, Belief, Labelled, fit_adapter
from finename.methods.learning.format2_lesson import Format2Lesson
from finename.methods.learning.likeness import Likeness
from finename.methods.partition import membership
from finename.methods.verdicts import Model, Verdicts

# How many answers it weighs that a class is as it was found: at least, and more by a sure name.
_LEAST_HABIT, _NAME_HABIT = 0.27, 1.8
# The same, for any answered class, once answers cover the folder and have all been corrections.
_COVERED_WEIGHT = 40
# The share of photos in answered classes at which the answers half cover the folder.
_HALF_COVERED, _COVER_MARGIN = 0.62, 0.05
# The log odds that a class whose name nobody gave is a piece of an answered kind. Fitted to
# true answers on five sets, on the features in `_prior`.
_PIECE_WEIGHTS = np.array([-3.2, 6.1, -4.1, 3.5, 2.6, -2.6])
# In logits: the lead that another class needs, until it has lost several photos.
_LOYALTY = 2.0
_AKIN, _AKIN_MARGIN = 0.7, 0.08
_LEAST_PRIOR = 0.002
_LEAST_OPENNESS = 0.02
_FAR_BEHIND = 10


class Classes(NamedTuple):
    """Each has a row for each class."""

    # That its name is right.
    trust: Floats
    # Such as "person" and "not a subject". Their photos share no looks, so one says little of
    # another, and no answered kind takes them in for want of an answer.
    is_plain: Mask


@dataclass(frozen=True)
class Prior:
    """Where a photo may belong, given its first verdict. Most arrays have a row for each class."""

    # (pairs, 2) and (pairs,): the share of one class's photos that belong in another, or in itself.
    pairs: Ints
    shares: Floats
    # The rest, which may belong in any answered class.
    stray_shares: Floats
    is_answered: Mask
    # How many of its photos answers have taken away.
    losses: Ints
    # How far a class is in question, and how far the answers speak for all of its photos.
    openness: Floats
    cover: Floats
    # (1,): what the prior counts for beside the adapter, where a class is wholly in question.
    weight: Floats

    def of(self, first: Verdicts) -> Floats:
        """(photos, classes). A row adds up to no more than the first verdict's."""
        count = len(self.cover)
        said = first.sparse(count)
        leads = csr_array((self.shares, tuple(self.pairs.T)), shape=(count, count))
        anywhere = self.is_answered / self.is_answered.sum()
        shares: Floats = (said @ leads).toarray() + np.outer(said @ self.stray_shares, anywhere)
        return shares

    def openness_of(self, first: Verdicts) -> Floats:
        """In a class that has lost a photo, any unknown one may be another such."""
        own = first.classes[:, 0]
        return np.maximum(self.openness[own], (self.losses[own] > 0) & first.unknown)

    def logits(self, first: Verdicts, scores: Floats, sharpness: Floats | float = 1) -> Floats:
        shares, openness = self.of(first), self.openness_of(first)[:, np.newaxis]
        unsaid = np.maximum(1 - shares.sum(axis=1, keepdims=True), 0) / len(self.cover)
        is_left = np.where(self.is_answered, 1, 1 - self.cover)
        logs = np.log(shares + (_LEAST_PRIOR + unsaid) * is_left + 1e-9)
        judged = sharpness * (scores + self.weight * logs)
        logits: Floats = openness * judged + (1 - openness) * logs
        return logits


@dataclass(frozen=True)
class Flattery:
    """What each photo that helped to shape a class gains there by its likeness to itself."""

    # (photos,), in order. And (photos, 2): the classes that it shaped most, and the gains.
    keys: Ints
    shaped: Ints
    gains: Floats

    @classmethod
    def of(cls, photos: Floats, gains: Floats) -> Self:
        order = np.argsort(_keys(photos))
        shaped = np.argsort(-gains[order], axis=1)[:, :2]
        return cls(_keys(photos)[order], shaped, np.take_along_axis(gains[order], shaped, axis=1))

    def removed_from(self, scores: Floats, photos: Floats) -> Floats:
        rows = np.flatnonzero(np.isin(keys := _keys(photos), self.keys))
        places = np.searchsorted(self.keys, keys[rows])
        scores[rows[:, np.newaxis], self.shaped[places]] -= self.gains[places]
        return scores


def _keys(photos: Floats) -> Ints:
    """The first 64 bits of a vector are enough to know it again."""
    return np.ascontiguousarray(photos[:, :4], dtype=np.float16).view(np.int64).ravel()


class Relabeller(NamedTuple):
    """Judges again the photos whose class the answers have put in question."""

    prior: Prior
    adapter: Adapter
    flattery: Flattery

    def judge(self, photos: Floats, first: Verdicts) -> Verdicts:
        """A photo stays, or goes to an answered class: no answer speaks for any other."""
        prior, adapter, own = self.prior, self.adapter, first.classes[:, 0]
        scores = self.flattery.removed_from(adapter.scores(photos), photos)
        is_own = own[:, np.newaxis] == np.arange(len(prior.cover))
        loyalty = _LOYALTY * (1 - prior.cover) / np.maximum(prior.losses, 1)
        logits = prior.logits(first, scores) + is_own * loyalty
        chosen = np.where(is_own | prior.is_answered, logits, -np.inf).argmax(axis=1)

        believed = softmax(prior.logits(first, scores, adapter.sharpness), axis=1)
        openness, said = prior.openness_of(first), np.minimum(first.confidence.sum(axis=1), 1)
        is_of_a_class = openness * adapter.familiarity(scores) + (1 - openness) * said
        confidence = believed[np.arange(len(own)), chosen] * is_of_a_class
        is_unopposed = (chosen == own) & (prior.losses[own] == 0)
        confidence = np.maximum(confidence, is_unopposed * first.confidence[:, 0])
        is_placed = prior.is_answered[chosen] & (confidence >= 0.5)
        return Verdicts.ranked(logits, chosen, confidence, first.unknown & ~is_placed)


@dataclass(frozen=True)
class Lesson:
    """Classes here are the classifier's after merges, and then those that people added."""

    # (the classifier's classes,): the class that each has become.
    becomes: Ints
    # None where no answer has corrected the machine.
    relabeller: Relabeller | None = None

    def label(self, photos: Floats, first: Verdicts) -> Verdicts:
        """`first` holds the classifier's own verdicts on `photos`."""
        verdicts = first.renumbered(self.becomes)
        if relabeller := self.relabeller:
            rows = np.flatnonzero(relabeller.prior.openness_of(verdicts) >= _LEAST_OPENNESS)
            for block in blocks(len(rows), max(relabeller.adapter.prototypes.shape)):
                some = rows[block]
                verdicts[some] = relabeller.judge(photos[some], verdicts[some])
        return verdicts

    def arrays(self) -> dict[str, Any]:
        own = {"becomes": self.becomes}
        if relabeller := self.relabeller:
            own |= vars(relabeller.prior) | relabeller.adapter.arrays() | vars(relabeller.flattery)
        return {f"lesson.{name}": array for name, array in own.items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self | Format2Lesson:
        own = {k.removeprefix("lesson."): v for k, v in arrays.items() if k.startswith("lesson.")}
        if "anchors" in own:
            return Format2Lesson.from_arrays(arrays)
        if "pairs" not in own:
            return cls(own["becomes"])
        prior = Prior(*(own[field.name] for field in fields(Prior)))
        flattery = Flattery(*(own[field.name] for field in fields(Flattery)))
        return cls(own["becomes"], Relabeller(prior, Adapter.from_arrays(own), flattery))


def _prior(
    answers: Labelled, answered: Verdicts, places: Ints, kinship: Floats, classes: Classes
) -> Prior:
    """`places` are the classes of the photos that have no answer."""
    count, were = len(classes.trust), answered.classes[:, 0]
    # An answer on a photo that its class was sure of says most about the rest of that class.
    say = (answered.confidence[:, 0] + 0.1) ** 3
    said = membership(were, count).T @ (
        diags_array(say) @ answers.shares @ diags_array(np.where(classes.is_plain, 0.2, 1))
    )
    agreement = answers.shares[np.arange(len(were)), were]
    given, kept = answers.shares.argmax(axis=1), said.diagonal()
    is_answered = answers.shares.sum(axis=0) > 0
    is_touched = is_answered | np.isin(np.arange(count), were[~answered.unknown])

    sizes = np.bincount(np.concatenate([places, were]), minlength=count) * ~classes.is_plain
    # A stray in a class whose name is sure does not show that its kind has been answered.
    reach = np.where(is_answered, 1, is_touched * (1 - classes.trust * agreement.mean() ** 2))
    kinds = max((is_answered & ~classes.is_plain).sum(), 1)
    covered = sizes @ reach / max(sizes.sum(), 1) * (1 - 1 / kinds**2)
    cover = expit((covered - _HALF_COVERED) / _COVER_MARGIN) * -np.expm1(-2 * (1 - agreement).sum())
    cover = np.full(count, cover * (cover >= _LEAST_OPENNESS)) * ~classes.is_plain
    if cover.any():
        rate = len(were) / max(sizes[is_touched].sum(), 1)
        lost = np.bincount(were, answered.confidence[:, 0], count)
        features = [covered, classes.trust, kinship, np.log1p(lost), np.log1p(rate * sizes)]
        odds = _PIECE_WEIGHTS @ np.broadcast_arrays(1, *features)
        cover *= np.where(is_answered, 1, expit(2 * odds))

    habit = _LEAST_HABIT + _NAME_HABIT * np.where(kept > 0, 1, classes.trust) ** 2
    habit *= np.where(is_answered, 1, 1 - cover) + 1e-6
    strays = _COVERED_WEIGHT * (1.05 - agreement.mean()) * cover
    totals = said.sum(axis=1) + habit
    leads = (diags_array(1 / (totals + strays)) @ (said + diags_array(habit))).tocoo()
    losses = np.bincount(were[(agreement == 0) & ~classes.is_plain[given]], minlength=count)
    # One stray is chance, and several are a second kind, however many photos were confirmed.
    is_mixed = 1 - 1 / np.maximum(losses, 1)
    return Prior(
        pairs=np.column_stack([leads.row, leads.col]),
        shares=leads.data,
        stray_shares=strays / (totals + strays),
        is_answered=is_answered,
        losses=losses,
        openness=np.minimum(np.max([2 * (1 - (kept + habit) / totals), is_mixed, cover], 0), 1),
        cover=cover,
        weight=np.array([0.1 + 0.8 * agreement.mean()]),
    )


class Kinship(NamedTuple):
    """Likeness to the answers, which is about 1 between photos of one kind."""

    # (photos, classes): of each photo to the answers that name each class.
    of_photos: Floats
    # (classes,): of each class to the answered kind that is nearest to it.
    of_classes: Floats

    @classmethod
    def of(cls, answers: Labelled, others: Floats, places: Ints) -> Self:
        count = answers.shares.shape[1]
        sizes, members = np.bincount(places, minlength=count), membership(places, count)
        likeness = Likeness.of(np.vstack([others, answers.photos]), max(len(set(places)), 1))
        looks = likeness.looks(others)
        pairs = np.square(members.T @ looks).sum(axis=1) - sizes
        within = pairs / np.maximum(sizes * (sizes - 1), 1)
        usual = max(np.median(within[sizes > 1]), 0.05) if (sizes > 1).any() else 1.0
        sizes = np.maximum(sizes, 1)
        # A small class says little of its own spread.
        within = np.maximum(((sizes - 1) * within + 2 * usual) / (sizes + 1), 0.05)
        kinds = answers.shares.T @ likeness.looks(answers.photos)
        cosines = looks @ kinds.T / np.maximum(answers.shares.sum(axis=0), 1e-6)
        nearest = (members.T @ cosines).max(axis=1) / sizes
        return cls(cosines / usual, np.minimum(nearest / np.sqrt(within * usual), 1.2))


def teach(
    answers: Labelled, answered: Verdicts, others: Floats, first: Verdicts, classes: Classes
) -> Relabeller:
    """`answered` and `first` are the machine's verdicts on the answers' photos, and on `others`.

    Those are a sample of the photos that have no answer.
    """
    own = first.classes[:, 0]
    kinship = Kinship.of(answers, others, own)
    prior = _prior(answers, answered, own, kinship.of_classes, classes)
    # Answers on one kind say nothing of another that shares its class, and looks unlike them.
    is_unlike = expit((_AKIN - kinship.of_photos) / _AKIN_MARGIN) * (1 - prior.cover[own, None])
    before = prior.of(first)
    shares = before * (1.001 - is_unlike * prior.is_answered)
    shares[np.arange(len(own)), own] += (before - shares).sum(axis=1) * ~prior.is_answered[own]
    shares *= before.sum(axis=1, keepdims=True) / np.maximum(shares.sum(axis=1)[:, None], 1e-9)
    belief = Belief(shares**3, lambda scores: softmax(prior.logits(first, scores), axis=1))
    adapter, scores = fit_adapter(answers, others, belief)
    return Relabeller(prior, adapter, Flattery.of(others, adapter.scores(others) - scores))


@dataclass(frozen=True)
class TaughtClassifier(Model):
    kind: ClassVar = "taught"
    first: Model
    lesson: Lesson | Format2Lesson
    # Of the lesson.
    class_count: int

    def label(self, photos: Floats, is_crop: Mask | bool = False) -> Verdicts:
        return self.lesson.label(photos, self.first.label(photos, is_crop))

    def scores(self, photos: Floats) -> Floats:
        """The logs of the probabilities. The unlikely classes keep the classifier's own order."""
        own = self.first.scores(photos)
        scores = np.full((self.class_count, len(photos)), -np.inf, dtype=np.float32)
        becomes = self.lesson.becomes[: own.shape[1]]
        np.maximum.at(scores, becomes, (own - own.max(axis=1)[:, np.newaxis]).T)
        likely = np.log(np.maximum(self.label(photos).dense(self.class_count), 1e-30))
        both: Floats = np.logaddexp(likely, scores.T - _FAR_BEHIND)
        return both

    def arrays(self) -> dict[str, Any]:
        return {**self.first.arrays(), **self.lesson.arrays()}

    def untaught(self) -> Model:
        return self.first

    def clarity(self, frames: Floats, is_subject: Mask) -> Floats | None:
        return self.first.clarity(frames, is_subject[self.lesson.becomes])

    def without_photo(self, photo: Floats, place: int) -> Self:
        return replace(self, first=self.first.without_photo(photo, place))
