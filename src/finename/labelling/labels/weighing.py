"""Weighs the labels that pixels gave by their bursts, and then by their context."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from finename.arrays import Ints
from finename.context.bursts import ALONE
from finename.context.dates import MONTHS
from finename.labelling.labels.judging import as_verdicts, judge
from finename.labelling.labels.plain import DOUBTED
from finename.labelling.labels.sequences import Joined, Sequences
from finename.methods.context.facts import MONTH, Facts
from finename.methods.context.prior import RANGES, Prior
from finename.methods.context.sequences import MOST_DECISIVE
from finename.methods.verdicts import Verdicts
from finename.run.classifier import Classifier
from finename.run.fits import StoredLabel
from finename.run.weighings import Influence
from finename.subjects.tracks import Tracks

# In `changed_by`, where it was the other frames that changed a label.
_BURST = "the burst"


@dataclass(frozen=True)
class Weighing:
    # A row for each subject, with classes by id.
    verdicts: Verdicts
    # By digest, of the subjects that anything has influenced.
    influences: Mapping[str, Influence]
    # These are for storing it, so a stored one has neither.
    labels: Sequence[StoredLabel] = ()
    prior: Prior = field(default_factory=Prior)


def weigh(
    classifier: Classifier,
    tracks: Tracks,
    by_looks: Sequence[StoredLabel],
    facts: Facts,
    prior: Prior | Callable[[Verdicts, Facts], Prior],
    *,
    joins_bursts: bool,
    are_counted: bool,
) -> Weighing:
    """`by_looks` and `facts` have a row for each subject. `prior` may be a way to fit one on them.

    `are_counted` if the prior was fitted on these very subjects, which must not count twice.
    """
    subjects, alone = tracks.subjects, as_verdicts(by_looks)
    sequences = Sequences(classifier, subjects, tracks.vectors_of)
    bursts = sequences.bursts(alone) if joins_bursts else []
    joined = [*sequences.videos(), *bursts, *_followed(tracks, alone, len(bursts) + 1)]
    leaders = np.arange(len(subjects))
    pooled = alone[leaders]
    for each in joined:
        pooled[each.rows], leaders[each.rows] = each.verdict, each.lead

    # A track is one sighting: it counts once in the prior, and is left out of its own as a whole.
    sightings, sighting_of = np.unique(leaders, return_inverse=True)
    before, known = pooled[sightings], facts[sightings]
    fitted = prior(before, known) if callable(prior) else prior
    weighed, changed_by = fitted.weigh(before, known, fitted=are_counted)
    final = weighed[sighting_of]
    lend(final, np.flatnonzero(tracks.lenders != ALONE))
    in_sequences = {
        row: (n, each) for n, each in enumerate(joined, 1) for row in each.rows.tolist()
    }

    def influence(row: int) -> Influence:
        own, was, by = by_looks[row], None, ""
        track, sequence = in_sequences.get(row, (None, None))
        if names := changed_by.get(int(sighting_of[row])):
            was, by = int(pooled.classes[row, 0]), _in_words(names, facts, leaders[row])
        elif sequence and sequence.burst and final.classes[row, 0] != own.class_id:
            was, by = own.class_id, _BURST
        if sequence is None:
            return Influence(own, was, by)
        return Influence(own, was, by, sequence.burst, sequence.decisive, track)

    differs = (final.confidence != alone.confidence) | (final.classes != alone.classes)
    rows = np.union1d(np.flatnonzero(differs.any(axis=1)), list(in_sequences)).astype(int)
    labels = list(by_looks)
    judged = judge(final[rows], {each.id: each for each in classifier.classes})
    for row, label in zip(rows, judged, strict=True):
        labels[row] = label
    influences = {subjects[row].digest: influence(row) for row in rows.tolist()}
    return Weighing(as_verdicts(labels), influences, labels, fitted)


def lend(verdicts: Verdicts, rows: Ints) -> None:
    """The vacant frames at `rows` have their burst's label, and may well be empty."""
    verdicts.confidence[rows] *= DOUBTED


def _followed(tracks: Tracks, alone: Verdicts, first_burst: int) -> Iterator[Joined]:
    """The tracks of bursts and videos, each with the vacant frames that it lends its label to."""
    borrowers = defaultdict(list)
    for row in np.flatnonzero(tracks.lenders != ALONE).tolist():
        borrowers[int(tracks.lenders[row])].append(row)
    for track, lead in enumerate(tracks.leads.tolist()):
        subject, burst = tracks.subjects[lead], int(tracks.bursts[lead])
        if subject.box is None or (burst == ALONE and subject.photo.frame is None):
            continue
        members = tracks.members(track)
        best = [tracks.subjects[row] for row in members[:MOST_DECISIVE]]
        yield Joined(
            np.array([*members, *borrowers[track]]),
            alone[lead : lead + 1],
            lead,
            tuple((each.photo.frame or 0) if burst == ALONE else each.digest for each in best),
            None if burst == ALONE else first_burst + burst,
        )


def _in_words(names: Sequence[str], facts: Facts, row: int) -> str:
    """A place is never spelt out, since labels are passed on more freely than photos."""

    def worded(name: str) -> str:
        if name in facts.words:
            return f"the {name} ({facts.words[name][row]})"
        if name == MONTH:
            return f"the month ({MONTHS[facts.month[row] - 1]})"
        return name if name == RANGES else f"the {name}"

    return " and ".join(map(worded, names))
