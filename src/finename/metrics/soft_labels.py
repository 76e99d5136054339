"""Dawid and Skene's soft labels, for many classes and few answers.

A photo's class is one that somebody named, so only the cells of a reviewer's confusion matrix
that bear on a photo are ever counted. Each row is smoothed towards the reviewer's accuracy.
"""

import numpy as np
from scipy.sparse import csr_array

from finename.arrays import Floats, Ints
from finename.metrics.agreement import Votes, numbered, support

# What a reviewer's accuracy is taken to be, and how many answers that guess is worth.
_FIRST_ACCURACY, _ACCURACY_WEIGHT = 0.8, 5
# How many answers that accuracy is worth in each row of their confusion matrix.
_ROW_WEIGHT = 10
# Mistakes fall on a few look-alikes, however many classes there are.
_MOST_LOOK_ALIKES = 10
_MOST_ROUNDS, _TOLERANCE = 20, 1e-3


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
    candidate_of = numbered(votes.photos, votes.classes)
    firsts = np.unique(candidate_of, return_index=True)[1]
    photos, classes = votes.photos[firsts], votes.classes[firsts]
    by_photo = csr_array((np.ones(len(photos)), (photos, np.arange(len(photos)))))
    entries, candidates = by_photo[votes.photos].tocoo().coords
    reviewers, true, said = votes.reviewers[entries], classes[candidates], votes.classes[entries]
    rows, cells = numbered(reviewers, true), numbered(reviewers, true, said)
    # The cases of one answer and one candidate are the several classes of an "A or B".
    alternatives = numbered(candidates, reviewers)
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


def _normalised(weights: Floats | Ints, groups: Ints) -> Floats:
    return weights / np.bincount(groups, weights)[groups]
