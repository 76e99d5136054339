"""Refits a run's classifier to its answers, and writes the views again."""

import numpy as np
from scipy.sparse import csr_array

from finename.errors import FinenameError
from finename.labelling.opened import OpenRun
from finename.labelling.results import Result
from finename.labelling.standing import Standing
from finename.labelling.views import write_views
from finename.methods.teaching import teach
from finename.run.refits import Refit, Taught


def is_behind(opened: OpenRun) -> bool:
    """Whether there are corrections that the classifier has not learnt from."""
    answers = opened.run.answers
    if opened.refit:
        return answers.last_correction(opened.refit.last_action) > opened.refit.last_action
    # Only a fit by `learn` knows the given labels already.
    is_new = not opened.settings.given and answers.in_force(drawn="given")
    return bool(answers.last_correction() or is_new)


def catch_up(opened: OpenRun) -> Result:
    """Refit if that is due, and bring the run's views up to date."""
    # A `discover` may have run meanwhile, and have missed the last answers.
    with opened.run.fitting(opened.progress), opened.afresh() as current:
        try:
            if is_behind(current):
                learn_from_answers(current)
        except FinenameError:
            write_views(current)  # People's labels hold, though nothing was learnt from them.
            raise
        return write_views(current)


def learn_from_answers(opened: OpenRun) -> None:
    """Always from the fit's own classifier, so that an answer which is undone leaves no trace."""
    last_action = opened.run.answers.last_action()
    taught = _taught(opened, opened.standing())
    machine = opened.standing(taught).machine
    refit = Refit(opened.fit_id, last_action, opened.fingerprint, taught, machine)
    if opened.run.fits.latest_id() == opened.fit_id:
        opened.run.refits.publish(refit)
    opened.refit = refit


def _taught(opened: OpenRun, standing: Standing) -> Taught:
    classifier, vectors = opened.first_classifier, opened.photos.vectors
    merged = standing.classes.resolve_all(np.array([each.id for each in classifier.classes]))
    # What is said of a frame with nothing in it would spread to every crop of that ground.
    says_nothing = standing.is_vacant | standing.is_deleted
    said = [
        (row, class_id, share * (not says_nothing[row]))
        for row, agreed in standing.reviewed.items()
        for class_id, share in agreed.shares.items()
    ]
    rows, said_ids, shares = np.array(said).reshape(-1, 3).T
    ids = np.union1d(merged, said_ids.astype(int))
    answers = csr_array(
        (shares, (rows.astype(int), np.searchsorted(ids, said_ids))), shape=(len(vectors), len(ids))
    )
    answers.eliminate_zeros()
    first = classifier.in_own_order(opened.weighing.verdicts)
    return Taught(ids, teach(vectors, first, np.searchsorted(ids, merged), answers))
