"""The one way from subjects to labels: classifier, bursts, context, answers.

`discover`, `learn`, `predict`, an opened run and an explanation all call `label`. A run stores what
the slow steps gave, and hands that back in, so that an answer shows at once.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from finename.arrays import Ints
from finename.context.bursts import bursts_of
from finename.context.photo_table import PhotoTable, facts_of
from finename.labelling.labels.consensus import Consensus, consensus
from finename.labelling.labels.current import CurrentLabels
from finename.labelling.labels.judging import judge, label_in_chunks
from finename.labelling.labels.plain import DOUBTED, with_plain_labels
from finename.labelling.labels.weighing import Weighing, lend, weigh
from finename.methods.context.facts import Facts
from finename.methods.context.prior import Prior
from finename.methods.context.sequences import pool
from finename.methods.verdicts import Verdicts
from finename.naming.candidate import PLAIN
from finename.progress import Progress
from finename.run.classes import EMPTY
from finename.run.classifier import Classifier
from finename.run.files import FileRecord
from finename.run.fits import StoredLabel
from finename.run.refits import Taught
from finename.run.saved import Corrections
from finename.run.subjects import Subject
from finename.subjects.tracks import Tracks, VectorsOf

# An answer is about one frame, and a burst now and then holds two subjects.
_CARRIED = 0.95
_CHUNK = 4096


@dataclass(frozen=True)
class Context:
    """What may sway a label besides the subject's pixels."""

    # Or a way to fit one on these subjects.
    prior: Prior | Callable[[Verdicts, Facts], Prior] = field(default_factory=Prior)
    joins_bursts: bool = False
    # The rows of the user's table, and the files that those may name.
    entries: PhotoTable = field(default_factory=PhotoTable)
    files: Sequence[FileRecord] = ()


class Done(NamedTuple):
    """What is known already of each step."""

    # By digest, of the subjects that the classifier was fitted on.
    by_looks: Mapping[str, StoredLabel] = {}
    weighing: Weighing | None = None
    # With all that the answers have taught.
    machine: Verdicts | None = None


def label(
    subjects: Sequence[Subject],
    vectors: VectorsOf,
    classifier: Classifier,
    context: Context,
    corrections: Corrections,
    done: Done,
) -> CurrentLabels:
    weighing = done.weighing
    if weighing is None:
        tracks = Tracks.of(subjects, vectors, joins_bursts=context.joins_bursts)
        weighing = weigh(
            classifier,
            tracks,
            _by_looks(classifier, tracks, done.by_looks),
            facts_of([each.photo for each in subjects], context.files, context.entries),
            context.prior,
            joins_bursts=context.joins_bursts,
            are_counted=all(each.digest in done.by_looks for each in subjects),
        )
    book, machine = corrections.book, done.machine or weighing.verdicts
    reviewed = _reviewed(subjects, corrections)
    current = CurrentLabels(subjects, book, weighing, book.merged(machine), reviewed)
    if corrections.taught and not done.machine:
        machine = _taught(current, vectors, classifier, corrections.taught)
        return CurrentLabels(subjects, book, weighing, book.merged(machine), reviewed)
    return current


def _by_looks(
    classifier: Classifier, tracks: Tracks, known: Mapping[str, StoredLabel]
) -> list[StoredLabel]:
    """Each subject's label from its pixels alone, or from those of its whole track."""
    subjects = tracks.subjects
    labels = {each.digest: known[each.digest] for each in subjects if each.digest in known}
    if new := [row for row, each in enumerate(subjects) if each.digest not in known]:
        wanted, places = np.unique(tracks.of_row[new], return_inverse=True)
        verdicts = label_in_chunks(classifier.model, tracks, wanted, Progress())[places]
        verdicts = with_plain_labels(verdicts, tracks, np.array(new), classifier.classes)
        digests = (subjects[row].digest for row in new)
        labels.update(zip(digests, judge(verdicts, classifier.classes), strict=True))
    return [labels[each.digest] for each in subjects]


def _reviewed(subjects: Sequence[Subject], corrections: Corrections) -> dict[int, Consensus]:
    resolved = corrections.book.resolve_shares
    agreed = consensus(each._replace(shares=resolved(each.shares)) for each in corrections.answers)
    if not agreed:
        return {}
    return {row: agreed[each.digest] for row, each in enumerate(subjects) if each.digest in agreed}


def _taught(
    untaught: CurrentLabels, vectors: VectorsOf, classifier: Classifier, taught: Taught
) -> Verdicts:
    """What the answers teach of the other subjects. An answered one keeps the machine's word."""
    subjects, verdicts = untaught.subjects, untaught.machine[np.arange(len(untaught.subjects))]
    first = classifier.in_own_order(untaught.weighing.verdicts)
    # A frame with nothing in it looks like every other frame of its camera, and learns nothing.
    is_open = ~untaught.is_reviewed & ~untaught.is_vacant
    rows = np.flatnonzero(is_open & (first.classes[:, 0] < len(taught.lesson.becomes)))
    for start in range(0, len(rows), _CHUNK):
        some = rows[start : start + _CHUNK]
        looks = vectors([subjects[row].content for row in some])
        verdicts[some] = taught.lesson.label(looks, first[some]).renumbered(taught.class_ids)
    _keep_together(untaught, verdicts)
    _doubt_unproven_empties(untaught, verdicts)
    return verdicts


def _doubt_unproven_empties(current: CurrentLabels, verdicts: Verdicts) -> None:
    """Looking like empty frames proves nothing, nor is a search that missed a burst's subject."""
    is_proven = np.array([each.outcome == "empty" for each in current.subjects])
    is_seen = current.is_present & current.is_reviewed
    if is_proven.any() and is_seen.any():
        for burst in bursts_of([each.photo for each in current.subjects]):
            is_proven[burst] &= ~is_seen[burst].any()
    ids = [each.id for each in current.classes.described.values() if each.name == EMPTY]
    rows = np.isin(verdicts.classes[:, 0], ids) & ~is_proven & ~current.is_reviewed
    verdicts.confidence[rows] = np.minimum(verdicts.confidence[rows], DOUBTED)


def _keep_together(current: CurrentLabels, verdicts: Verdicts) -> None:
    """A lesson moves subjects one by one, so each track is given one verdict again.

    Its unreviewed rows take the class that people gave to its other frames, and otherwise the
    verdict of its decisive frames. Where people gave its frames different kinds, each stays.
    """
    subjects, influences = current.subjects, current.weighing.influences
    members = defaultdict(list)
    for row, each in enumerate(subjects):
        if (influence := influences.get(each.digest)) and influence.track is not None:
            members[influence.track].append(row)
    for own in members.values():
        rows, decisive = np.array(own), influences[subjects[own[0]].digest].decisive
        is_open = ~current.is_reviewed[rows]
        shown = rows[~current.is_deleted[rows] & ~current.is_vacant[rows]]
        deciding = shown[[subjects[row].digest in decisive for row in shown]]
        answered = _speaking_for_the_track(current, rows[~is_open], deciding)
        if len(set(current.class_ids[answered].tolist())) > 1:
            continue
        if not len(shown) and not len(answered):  # Every box was deleted.
            for row in rows[is_open]:
                by_looks = influences[subjects[row].digest].by_looks
                verdicts[np.array([row])] = Verdicts.sure_of(by_looks.class_id, by_looks.confidence)
            continue
        source = current.verdicts[answered] if len(answered) else verdicts[_any_of(deciding, shown)]
        verdict = pool(source, np.zeros(len(source.unknown))).verdict
        if len(answered):
            # A confirmed track is no less sure than it was.
            agrees = verdicts.classes[rows, 0] == verdict.classes[0, 0]
            verdict.confidence[:] *= max([_CARRIED, *verdicts.confidence[rows[agrees], 0]])
        verdicts[rows[is_open]] = verdict
        lend(verdicts, rows[is_open & current.is_vacant[rows]])


def _speaking_for_the_track(current: CurrentLabels, answered: Ints, deciding: Ints) -> Ints:
    """That one vague frame is empty says nothing against the frames that show the subject."""

    def speaks(row: int) -> bool:
        if current.verdicts.unknown[row]:
            return False
        if not current.subjects[row].is_whole:
            return not current.is_nothing[row]
        return row in deciding or current.classes[current.class_ids[row]].source != PLAIN

    return answered[list(map(speaks, answered))]


def _any_of(preferred: Ints, others: Ints) -> Ints:
    return preferred if len(preferred) else others
