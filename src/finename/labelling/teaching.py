"""Refits a run's classifier to its answers, and writes the views again."""

import numpy as np
from scipy.sparse import csr_array

from finename.errors import FinenameError
from finename.labelling.context.together import keep_bursts_together
from finename.labelling.opened import OpenRun
from finename.labelling.results import Changes, Result
from finename.labelling.standing import Standing
from finename.labelling.views import Views
from finename.methods.teaching import teach
from finename.run.refits import Refit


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
            _write_views(current)  # People's labels hold, though nothing was learnt from them.
            raise
        return _write_views(current)


def learn_from_answers(opened: OpenRun) -> None:
    """Always from the fit's own classifier, so that an answer which is undone leaves no trace."""
    last_action = opened.run.answers.last_action()
    refit = refitted(opened, opened.standing())._replace(last_action=last_action)
    if opened.run.fits.latest_id() == opened.fit_id:
        opened.run.refits.publish(refit)
    opened.refit = refit


def refitted(opened: OpenRun, standing: Standing) -> Refit:
    first_ids = np.array([each.id for each in opened.first_classifier.classes])
    merged = standing.classes.resolve_all(first_ids)
    said = [
        (row, class_id, share)
        for row, agreed in standing.reviewed.items()
        for class_id, share in agreed.shares.items()
    ]
    rows, said_ids, shares = np.array(said).reshape(-1, 3).T
    ids = np.union1d(merged, said_ids.astype(int))
    vectors = opened.photos.vectors
    answers = csr_array(
        (shares, (rows.astype(int), np.searchsorted(ids, said_ids))), shape=(len(vectors), len(ids))
    )
    place_of = np.zeros(first_ids.max() + 1, dtype=int)
    place_of[first_ids] = np.arange(len(first_ids))
    first = opened.first_verdicts.renumbered(place_of)

    lesson, verdicts = teach(vectors, first, np.searchsorted(ids, merged), answers)
    verdicts = verdicts.renumbered(ids)
    answered = np.flatnonzero(standing.is_reviewed)
    verdicts[answered] = first[answered].renumbered(merged)
    keep_bursts_together(opened, standing, verdicts)
    return Refit(opened.fit_id, 0, opened.fingerprint, ids, lesson.arrays(), verdicts)


def result_of(opened: OpenRun, changes: Changes | None = None) -> Result:
    standing, latest = opened.standing(), opened.run.fits.latest()
    return Result(
        run=opened.run.folder,
        labels=opened.labels(standing),
        classes=[standing.classes[class_id] for class_id in standing.counts],
        counts=standing.counts,
        lmm_calls=latest.lmm_calls if latest else 0,
        failed_calls=latest.failed_calls if latest else 0,
        changes=changes,
    )


def _write_views(opened: OpenRun) -> Result:
    result, photos = result_of(opened), opened.photos
    views = Views(opened.run, photos.folder, photos.files, result, opened.settings)
    views.write({}, opened.progress)
    return result
