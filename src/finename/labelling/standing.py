"""A run's labels as they stand: the machine's, with people's on top."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from finename.arrays import Ints, Mask
from finename.labelling.consensus import Consensus
from finename.methods.verdicts import RUNNERS_UP, Verdicts
from finename.run.class_book import ClassBook
from finename.run.fits import StoredLabel


@dataclass(frozen=True)
class Standing:
    """Arrays have a row for each photo. Classes go by id, and have come through their merges."""

    classes: ClassBook
    # A reviewed photo keeps here what the machine said before it learnt from any answer.
    machine: Verdicts
    # By row.
    reviewed: Mapping[int, Consensus]

    @cached_property
    def verdicts(self) -> Verdicts:
        """A person's label outranks the machine's. Where they could not tell, it is unknown."""
        verdicts = self.machine[np.arange(len(self.machine.unknown))]
        for row, agreed in self.reviewed.items():
            verdicts.unknown[row] = not agreed.shares
            if ranked := list(agreed.shares.items())[: 1 + RUNNERS_UP]:
                padded = ranked + [(-1, 0.0)] * (1 + RUNNERS_UP - len(ranked))
                verdicts.classes[row], verdicts.confidence[row] = zip(*padded, strict=True)
        return verdicts

    @property
    def class_ids(self) -> Ints:
        return self.verdicts.classes[:, 0]

    @cached_property
    def is_reviewed(self) -> Mask:
        return np.isin(np.arange(len(self.machine.unknown)), list(self.reviewed))

    @cached_property
    def is_given(self) -> Mask:
        """Where `learn` was given the photo's label."""
        given = [r for r, c in self.reviewed.items() if any(a.drawn == "given" for a in c.answers)]
        return np.isin(np.arange(len(self.machine.unknown)), given)

    @cached_property
    def counts(self) -> dict[int, int]:
        """The photos of each class that has any, the largest first."""
        ids, counts = np.unique(self.class_ids, return_counts=True)
        order = np.argsort(-counts, kind="stable")
        return dict(zip(ids[order].tolist(), counts[order].tolist(), strict=True))


def as_verdicts(labels: Sequence[StoredLabel]) -> Verdicts:
    """With classes by id."""
    padding = [(-1, 0.0)] * RUNNERS_UP
    ranked = np.array(
        [
            [(each.class_id, each.confidence), *(each.runners_up + padding)[:RUNNERS_UP]]
            for each in labels
        ]
    )
    unknown = np.array([each.status == "unknown" for each in labels])
    return Verdicts(ranked[..., 0].astype(np.int32), ranked[..., 1].astype(np.float32), unknown)
