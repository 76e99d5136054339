"""How far a run's reviewers agree, and where they do not."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from finename.labelling.labels.consensus import as_votes
from finename.labelling.labels.current import CurrentLabels
from finename.metrics.agreement import krippendorff_alpha, support


@dataclass(frozen=True)
class Reviewer:
    name: str
    answers: int
    # The photos for which both they and someone else chose a class.
    shared: int
    # How often, on those, another reviewer said the same. None where there are none.
    agreement: float | None


@dataclass(frozen=True)
class Agreement:
    # Those with the most answers first.
    reviewers: list[Reviewer]
    # The photos for which two or more reviewers chose a class.
    shared: int
    # Krippendorff's, on those. None where there are none, or all their answers are the same.
    alpha: float | None
    # The rows of the disputed photos, the most evenly split first.
    disputed: list[int]


def agreement(current: CurrentLabels) -> Agreement:
    reviewed = current.reviewed
    answers = [answer for agreed in reviewed.values() for answer in agreed.answers]
    counts = Counter(answer.reviewer for answer in answers)
    votes = as_votes(answers)
    paired = votes.where(votes.voices > 1)
    shared = np.rint(np.bincount(paired.reviewers, paired.shares, len(counts))).astype(int)
    agreed = np.bincount(paired.reviewers, support(paired), len(counts))
    reviewers = [
        Reviewer(name, counts[name], photos, same / photos if photos else None)
        for name, photos, same in zip(counts, shared.tolist(), agreed.tolist(), strict=True)
    ]
    disputed = [row for row, each in reviewed.items() if each.is_disputed]
    return Agreement(
        reviewers=sorted(reviewers, key=lambda each: (-each.answers, each.name)),
        shared=len(np.unique(paired.photos)),
        alpha=krippendorff_alpha(votes),
        disputed=sorted(disputed, key=lambda row: (max(reviewed[row].shares.values()), row)),
    )
