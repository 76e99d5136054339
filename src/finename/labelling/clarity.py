"""How well whole frames fit the lexicon's plain sentences, against the name of any kind."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from finename.arrays import Floats, Mask
from finename.labelling.plain_labels import DOUBTED
from finename.methods.plain import PlainGate, rival_priors
from finename.methods.sequences import clarity_by_gate
from finename.naming.lexicon import Lexicon
from finename.run.classes import EMPTY, PERSON


@dataclass(frozen=True)
class PlainSentences:
    gate: PlainGate
    # Of the gate's classes.
    names: list[str]

    @classmethod
    def of(cls, lexicon: Lexicon, sample: Floats) -> Self:
        plain = lexicon.plain
        names, classes = np.unique([c.lineage[0] for c in plain.candidates], return_inverse=True)
        gate = PlainGate.fit(sample, plain.names.texts, classes, lexicon.kinds_at_hand.names)
        # A sentence matches the style of a frame, and cannot show that nothing is in it.
        ceilings = np.where(names == EMPTY, DOUBTED, 1)
        return cls(replace(gate, ceilings=ceilings, of_crops=names == PERSON), names.tolist())

    @classmethod
    def against_every_kind(cls, lexicon: Lexicon) -> Self:
        """For a few frames, which take less time to judge than rivals take to choose."""
        plain, kinds = lexicon.plain, lexicon.kinds_at_hand.names
        names, classes = np.unique([c.lineage[0] for c in plain.candidates], return_inverse=True)
        gate = PlainGate(plain.names.texts, classes, kinds.texts, rival_priors(kinds))
        return cls(gate, names.tolist())

    def clarity(self, frames: Floats) -> Floats:
        """The logits by which a kind or a person fits each better than emptiness or scenery."""
        return clarity_by_gate(self.gate, frames, np.array(self.names) == PERSON)

    def look_empty(self, frames: Floats) -> Mask:
        leads = self.gate.leads(frames)
        look_empty: Mask = (leads.max(axis=1) > 0) & (
            leads.argmax(axis=1) == self.names.index(EMPTY)
        )
        return look_empty
