"""Refits a run's classifier to its answers, and writes the views again."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from finename.arrays import Ints
from finename.embedding.run_photos import RunPhotos
from finename.errors import FinenameError
from finename.labelling.fitters.learned import MOST_LABELLED_A_CLASS, familiar_names
from finename.labelling.labels.current import CurrentLabels
from finename.labelling.labels.judging import trust_in_name
from finename.labelling.opened import OpenRun
from finename.labelling.results import Result
from finename.labelling.views.writing import write_views
from finename.methods.learning.adapter import Labelled
from finename.methods.learning.teaching import Classes, Lesson, Relabeller, teach
from finename.methods.verdicts import Verdicts
from finename.naming.candidate import PLAIN
from finename.run.answers import Shares
from finename.run.classes import ANIMAL, PhotoClass
from finename.run.examples import ANSWERED_A_CLASS, Examples, first_of_each
from finename.run.refits import Refit, Taught

_MOST_OTHERS_A_CLASS = 500


def is_behind(opened: OpenRun) -> bool:
    """Whether there are corrections that the classifier has not been taught."""
    answers = opened.run.answers
    if opened.refit:
        return answers.last_correction(opened.refit.last_action) > opened.refit.last_action
    # Only a fit by `learn` knows the given labels already.
    is_new = not opened.settings.given and answers.in_force(drawn="given")
    return bool(answers.last_correction() or is_new or len(opened.first_classifier.inherited))


def catch_up(opened: OpenRun) -> Result:
    """Refit if that is due, and bring the run's views up to date."""
    # A `discover` may have run meanwhile, and have missed the last answers.
    with opened.run.fitting(opened.progress), opened.afresh() as current:
        try:
            if is_behind(current):
                refit_to_answers(current)
        except FinenameError:
            write_views(current)  # People's labels hold, though they have taught nothing.
            raise
        return write_views(current)


def refit_to_answers(opened: OpenRun) -> None:
    """Always from the fit's own classifier, so that an answer which is undone leaves no trace."""
    last_action = opened.run.answers.last_action()
    taught = _taught(opened, opened.current_labels())
    machine = opened.current_labels(taught).machine
    refit = Refit(opened.fit_id, last_action, opened.fingerprint, taught, machine)
    if opened.run.fits.latest_id() == opened.fit_id:
        opened.run.refits.publish(refit)
    opened.refit = refit


def _taught(opened: OpenRun, current: CurrentLabels) -> Taught:
    classifier, book = opened.first_classifier, current.classes
    merged = book.resolve_all(np.array([each.id for each in classifier.classes]))
    old = replace(classifier.inherited, class_ids=book.resolve_all(classifier.inherited.class_ids))
    # What is said of a frame with nothing in it would spread to every crop of that ground.
    is_shown = ~current.is_vacant & ~current.is_deleted
    said = {r: each.shares for r, each in current.reviewed.items() if each.shares and is_shown[r]}
    every = [*said.values(), *({class_id: 1.0} for class_id in old.class_ids.tolist())]
    ids = np.union1d(merged, np.array([id_ for each in every for id_ in each], dtype=int))
    becomes, rows = np.searchsorted(ids, merged), np.array(list(said), dtype=int)
    if not every:
        return Taught(ids, Lesson(becomes))

    first = classifier.in_own_order(opened.weighing.verdicts).renumbered(becomes)
    own = Examples(current.class_ids[rows], opened.photos.vectors[rows])
    of_old = [classifier.model.label(old.vectors).renumbered(becomes)] if len(old) else []
    were = Verdicts.joined([first[rows], *of_old])
    answers = _Answers(Examples.joined([own, old]), _matrix(every, ids), were)
    others = np.flatnonzero(is_shown & ~current.is_reviewed)
    others = others[first_of_each(first.classes[others, 0], _MOST_OTHERS_A_CLASS)]
    classes = [book[class_id] for class_id in ids.tolist()]
    relabeller = _relabeller(answers, opened.photos, others, first[others], classes)
    return Taught(
        ids, Lesson(becomes, relabeller), own[first_of_each(own.class_ids, ANSWERED_A_CLASS)]
    )


class _Answers(NamedTuple):
    """Each has a row for each answer."""

    examples: Examples
    shares: csr_array
    # What the machine had said.
    first: Verdicts


def _relabeller(
    answers: _Answers, photos: RunPhotos, others: Ints, first: Verdicts, classes: list[PhotoClass]
) -> Relabeller | None:
    """`first` holds the machine's verdicts on the unanswered rows `others`."""
    agrees = answers.shares[np.arange(len(answers.examples)), answers.first.classes[:, 0]] > 0
    if agrees.all():
        return None
    order = np.argsort(agrees, kind="stable")
    taken = order[first_of_each(answers.examples.class_ids[order], MOST_LABELLED_A_CLASS)]
    ids = np.array([each.id for each in classes])
    examples, sample = answers.examples[taken], photos.vectors[others]
    means = Examples.joined([examples, Examples(ids[first.classes[:, 0]], sample)]).means()
    labelled = Labelled(
        examples.vectors,
        np.cumsum(photos.embedder.widths(photos.subjects[0].content))[:-1],
        answers.shares[taken],
        photos.lexicon.stored_texts([(each.name, each.lineage[:1]) for each in classes]),
        familiar_names(means, photos.lexicon),
    )
    trust = np.array(list(map(trust_in_name, classes)))
    is_plain = np.array([c.is_nothing or (c.source == PLAIN and c.name != ANIMAL) for c in classes])
    return teach(labelled, answers.first[taken], sample, first, Classes(trust, is_plain))


def _matrix(answers: Sequence[Shares], ids: Ints) -> csr_array:
    """(answers, classes)"""
    entries = [(row, *pair) for row, each in enumerate(answers) for pair in each.items()]
    rows, said_ids, shares = zip(*entries, strict=True)
    at, shape = (rows, np.searchsorted(ids, said_ids)), (len(answers), len(ids))
    return csr_array((shares, at), shape=shape, dtype=np.float32)
