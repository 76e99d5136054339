"""How far reviewers agree. An answer is a share for each class: "A or B" is a half for each.

Soft labels are Dawid and Skene's, for many classes and few answers. A photo's class is one that
somebody named, so only the cells of a reviewer's confusion matrix that bear on a photo are ever
counted. Each row is smoothed towards the reviewer's accuracy.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from finename.arrays import Floats, Ints, Mask

# What a reviewer's accuracy is taken to be, and how many answers that guess is worth.
_FIRST_ACCURACY, _ACCURACY_WEIGHT = 0.8, 5
# How many answers that accuracy is worth in each row of their confusion matrix.
_ROW_WEIGHT = 10
# Mistakes fall on a few look-alikes, however many classes there are.
_MOST_LOOK_ALIKES = 10
_MOST_ROUNDS, _TOLERANCE = 20, 1e-3


class Votes(NamedTuple):
    """An entry for each class of each answer. A reviewer answers a photo at most once.

    Photos and reviewers are numbered from 0, and the shares of one answer sum to 1.
    """

    photos: Ints
    reviewers: Ints
    classes: Ints
    shares: Floats

    @property
    def voices(self) -> Floats:
        """For each entry, the number of answers that its photo has."""
        return np.rint(np.bincount(self.photos, self.shares))[self.photos]

    def where(self, kept: Mask) -> "Votes":
        return Votes(self.photos[kept], self.reviewers[kept], self.classes[kept], self.shares[kept])


def support(votes: Votes) -> Floats:
    """For each entry, how much of it the photo's other answers share, on average.

    Summed over an answer, it is 1 where all say the same, and 0.5 for "A" against "A or B".
    """
    shared = _overlaps(_numbered(votes.photos, votes.classes), votes.shares)
    return shared / np.maximum(votes.voices - 1, 1)


def krippendorff_alpha(votes: Votes) -> float | None:
    """1 for full agreement, and 0 for that of chance. None where the answers cannot tell.

    The distance between two answers is what they do not share, so nominal for plain ones.
    """
    paired = votes.where(votes.voices > 1)
    if not (count := round(paired.shares.sum())):
        return None
    observed = 1 - support(paired).sum() / count
    expected = 1 - _overlaps(paired.classes, paired.shares).sum() / (count * (count - 1))
    return float(1 - observed / expected) if expected > 1e-9 else None


def dawid_skene(votes: Votes) -> Floats:
    """For each entry, the probability that its photo has its class.

    No class is likelier than another beforehand, so that rarity is not held against an answer.
    """
    probabilities = votes.shares.astype(float)
    if (shared := votes.voices > 1).any():
        probabilities[shared] = _fitted(votes.where(shared))
    return probabilities


def _fitted(votes: Votes) -> Floats:
    # A candidate is a photo with a class named for it. A case is an entry, were a candidate true.
    candidate_of = _numbered(votes.photos, votes.classes)
    firsts = np.unique(candidate_of, return_index=True)[1]
    photos, classes = votes.photos[firsts], votes.classes[firsts]
    by_photo = csr_array((np.ones(len(photos)), (photos, np.arange(len(photos)))))
    entries, candidates = by_photo[votes.photos].tocoo().coords
    reviewers, true, said = votes.reviewers[entries], classes[candidates], votes.classes[entries]
    rows, cells = _numbered(reviewers, true), _numbered(reviewers, true, said)
    # The cases of one answer and one candidate are the several classes of an "A or B".
    alternatives = _numbered(candidates, reviewers)
    candidate_of_alternatives = candidates[np.unique(alternatives, return_index=True)[1]]

    # Two answers that differ cannot say who erred, so both reviewers bear the blame.
    is_pair = votes.voices == 2
    hits_in_pairs = np.bincount(votes.reviewers, support(votes) * is_pair)
    answered = np.bincount(votes.reviewers, votes.shares)
    look_alikes = np.clip(len(np.unique(classes)) - 1, 1, _MOST_LOOK_ALIKES)

    probabilities = _normalised(np.bincount(candidate_of, votes.shares), photos)
    meant = votes.shares[entries]
    for _ in range(_MOST_ROUNDS):
        weights = probabilities[candidates] * ~is_pair[entries]
        counts = weights * meant
        hits = hits_in_pairs + np.bincount(reviewers, counts * (true == said))
        accuracy = (hits + _FIRST_ACCURACY * _ACCURACY_WEIGHT) / (answered + _ACCURACY_WEIGHT)
        accuracy = np.maximum(accuracy, 1 / (look_alikes + 1))[reviewers]
        expected = np.where(true == said, accuracy, (1 - accuracy) / look_alikes)
        # The photo itself is left out, or each answer would be evidence for itself.
        in_cell = np.bincount(cells, counts)[cells] - counts
        in_row = np.bincount(rows, counts)[rows] - weights
        confusion = (in_cell + _ROW_WEIGHT * expected) / (in_row + _ROW_WEIGHT)

        likelihoods = confusion * votes.shares[entries]
        of_answers = np.bincount(alternatives, likelihoods)
        meant = likelihoods / of_answers[alternatives]
        scores = np.bincount(candidate_of_alternatives, np.log(of_answers))
        best = np.full(photos[-1] + 1, -np.inf)
        np.maximum.at(best, photos, scores)
        before, probabilities = probabilities, _normalised(np.exp(scores - best[photos]), photos)
        if np.abs(probabilities - before).max() < _TOLERANCE:
            break
    return probabilities[candidate_of]


def _numbered(*keys: Ints) -> Ints:
    """Numbers from 0, in order, and equal where all the keys are."""
    flat = np.ravel_multi_index(keys, [int(key.max(initial=0)) + 1 for key in keys])
    return np.unique(flat, return_inverse=True)[1]


def _overlaps(groups: Ints, shares: Floats) -> Floats:
    """For each share, the sum of its minimum with each other share of its group."""
    order = np.lexsort((shares, groups))
    groups, rising = groups[order], shares[order]
    before = np.cumsum(rising) - rising
    smaller = before - before[np.searchsorted(groups, groups)]
    larger = np.searchsorted(groups, groups, side="right") - np.arange(len(groups)) - 1
    overlaps = np.empty(len(groups))
    overlaps[order] = smaller + rising * larger
    return overlaps


def _normalised(weights: Floats | Ints, groups: Ints) -> Floats:
    return weights / np.bincount(groups, weights)[groups]
