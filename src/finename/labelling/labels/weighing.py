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


@dataclass(frozen=True)
class ContextNotes:
    """The fields are those of `Label` with the same names."""

    changed_from: str | None = None
    changed_by: str = ""
    burst: int | None = None
    decisive_frames: tuple[str, ...] = ()

    @property
    def sentences(self) -> list[str]:
        """For a page. There are none where the label rests on the photo alone."""
        said, frames = [], ", ".join(self.decisive_frames)
        if self.burst is not None:
            said.append(f"Its label was decided in burst {self.burst}, by {frames}.")
        elif frames:
            said.append(f"The video's label was decided at {frames}.")
        if self.changed_from is not None:
            said.append(f"It would be {self.changed_from}, but for {self.changed_by}.")
        return said


def context_notes_of(
    influences: Mapping[str, Influence], paths: Mapping[str, str], name_of: Callable[[int], str]
) -> dict[str, ContextNotes]:
    """All go by the subject's digest."""

    def frames(each: Influence) -> tuple[str, ...]:
        present = (frame for frame in each.decisive if isinstance(frame, int) or frame in paths)
        return tuple(dict.fromkeys(_clock(f) if isinstance(f, int) else paths[f] for f in present))

    return {
        digest: ContextNotes(
            None if each.changed_from is None else name_of(each.changed_from),
            each.changed_by,
            each.burst,
            frames(each),
        )
        for digest, each in influences.items()
        if each.changed_by or each.decisive
    }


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


def _clock(milliseconds: int) -> str:
    """As 1m02.5s, since a spreadsheet would take 1:02.5 for a time of day."""
    minutes, tenths = divmod(round(milliseconds / 100), 600)
    return f"{minutes}m{tenths / 10:04.1f}s"
