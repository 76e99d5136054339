"""What the reviewers of each subject agree on."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from finename.labelling.labels.judging import LEAST_CONFIDENCE
from finename.metrics.agreement import Votes, dawid_skene
from finename.run.answers import Answer, Shares


@dataclass(frozen=True, slots=True)
class Consensus:
    # The likeliest class first. Empty where no reviewer could tell.
    shares: Shares
    answers: Sequence[Answer]

    @property
    def reviewers(self) -> tuple[str, ...]:
        return tuple(answer.reviewer for answer in self.answers)

    @property
    def is_disputed(self) -> bool:
        """Whether no class is in every answer, and none leads by enough for an `ok` label."""
        if not self.shares or max(self.shares.values()) >= LEAST_CONFIDENCE:
            return False
        choices = [set(answer.shares) for answer in self.answers if answer.shares]
        return not set.intersection(*choices)


def consensus(answers: Iterable[Answer]) -> dict[str, Consensus]:
    """By digest. The classes of `answers` must have come through their merges.

    The machine has no say, and nor has a reviewer who could not tell.
    """
    by_photo = defaultdict(list)
    for answer in answers:
        by_photo[answer.digest].append(answer)
    # The latest first, so that it leads where answers weigh the same.
    shared = [each for said in by_photo.values() if len(said) > 1 for each in reversed(said)]
    weighed = _weighed(shared)
    return {
        digest: Consensus(_likeliest_first(weighed.get(digest) or _last_choice(said)), said)
        for digest, said in by_photo.items()
    }


def as_votes(answers: Sequence[Answer]) -> Votes:
    """Photos and reviewers are numbered in the order in which they first appear."""
    photos: dict[str, int] = {}
    reviewers: dict[str, int] = {}
    sizes = np.array([len(each.shares) for each in answers], dtype=int)
    photo_of = [photos.setdefault(each.digest, len(photos)) for each in answers]
    reviewer_of = [reviewers.setdefault(each.reviewer, len(reviewers)) for each in answers]
    return Votes(
        np.array(photo_of, dtype=int).repeat(sizes),
        np.array(reviewer_of, dtype=int).repeat(sizes),
        np.array([class_id for each in answers for class_id in each.shares], dtype=int),
        np.array([share for each in answers for share in each.shares.values()], dtype=float),
    )


def _weighed(answers: Sequence[Answer]) -> dict[str, dict[int, float]]:
    """The soft labels of the photos whose answers differ."""
    last = {each.digest: each.shares for each in answers if each.shares}
    weighed: dict[str, dict[int, float]] = {
        each.digest: {} for each in answers if each.shares and each.shares != last[each.digest]
    }
    if weighed:
        # Rounded, so that a tie is not settled by the last bits.
        probabilities = dawid_skene(as_votes(answers)).round(6).tolist()
        named = ((each.digest, class_id) for each in answers for class_id in each.shares)
        for (digest, class_id), probability in zip(named, probabilities, strict=True):
            if probability and digest in weighed:
                weighed[digest][class_id] = probability
    return weighed


def _last_choice(answers: Sequence[Answer]) -> Shares:
    for answer in reversed(answers):
        if answer.shares:
            return answer.shares
    return {}


def _likeliest_first(shares: Shares) -> Shares:
    return shares if len(shares) < 2 else dict(sorted(shares.items(), key=lambda each: -each[1]))
