"""Weighs the labels that pixels gave by their sequences, and then by their context."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from finename.arrays import Ints
from finename.labelling.context.dates import MONTHS
from finename.labelling.context.grounds import BURST
from finename.labelling.context.sequences import Joined, Sequences
from finename.labelling.judging import judge
from finename.labelling.standing import as_verdicts
from finename.methods.facts import MONTH, Facts
from finename.methods.prior import RANGES, Prior
from finename.methods.verdicts import Verdicts
from finename.run.fits import StoredLabel
from finename.run.weighings import Influence


@dataclass(frozen=True)
class Weighing:
    """By digest, of the photos that anything has influenced. The rest stay exactly as they were."""

    labels: dict[str, StoredLabel]
    influences: dict[str, Influence]
    prior: Prior


def weigh(
    sequences: Sequences,
    by_looks: Mapping[str, StoredLabel],
    facts: Facts,
    prior: Prior | Callable[[Verdicts, Facts], Prior],
    *,
    joins_bursts: bool,
) -> Weighing:
    """`facts` has a row for each of the photos. `prior` may be a way to fit one on them."""
    digests = [photo.digest or "" for photo in sequences.photos]
    alone = as_verdicts([by_looks[digest] for digest in digests])
    videos, bursts = sequences.videos(), sequences.bursts(alone) if joins_bursts else []
    pooled, leaders = _pooled(alone, videos, bursts)

    # A burst is one sighting: it counts once in the prior, and is left out of its own as a whole.
    sightings, sighting_of = np.unique(leaders, return_inverse=True)
    before, known = pooled[sightings], facts[sightings]
    fitted = prior(before, known) if callable(prior) else prior
    weighed, changed_by = fitted.weigh(before, known, fitted=callable(prior))
    final = weighed[sighting_of]

    of_sequences = {
        int(video.rows[0]): (None, tuple[str | int, ...](video.decisive)) for video in videos
    } | {
        row: (number, tuple(digests[frame] for frame in burst.decisive))
        for number, burst in enumerate(bursts, start=1)
        for row in burst.rows.tolist()
    }

    def influence(row: int) -> Influence:
        own, was, by = by_looks[digests[row]], None, ""
        burst, decisive = of_sequences.get(row, (None, ()))
        if names := changed_by.get(int(sighting_of[row])):
            was, by = int(pooled.classes[row, 0]), _in_words(names, facts, leaders[row])
        elif burst and final.classes[row, 0] != own.class_id:
            was, by = own.class_id, BURST
        return Influence(own, was, by, burst, decisive)

    differs = (final.confidence != alone.confidence) | (final.classes != alone.classes)
    rows = np.union1d(np.flatnonzero(differs.any(axis=1)), list(of_sequences)).astype(int)
    judged = judge(final[rows], {each.id: each for each in sequences.classifier.classes})
    return Weighing(
        {digests[row]: label for row, label in zip(rows, judged, strict=True)},
        {digests[row]: influence(row) for row in rows.tolist()},
        fitted,
    )


def _pooled(
    alone: Verdicts, videos: Sequence[Joined], bursts: Sequence[Joined]
) -> tuple[Verdicts, Ints]:
    """Each photo's verdict as that of its sequence, and the row that stands for its burst."""
    leaders = np.arange(len(alone.unknown))
    pooled = alone[leaders]
    for joined in (*videos, *bursts):
        pooled[joined.rows] = joined.verdict
    for burst in bursts:
        leaders[burst.rows] = burst.decisive[0]
    return pooled, leaders


def _in_words(names: Sequence[str], facts: Facts, row: int) -> str:
    """A place is never spelt out, since labels are passed on more freely than photos."""

    def worded(name: str) -> str:
        if name in facts.words:
            return f"the {name} ({facts.words[name][row]})"
        if name == MONTH:
            return f"the month ({MONTHS[facts.month[row] - 1]})"
        return name if name == RANGES else f"the {name}"

    return " and ".join(map(worded, names))
