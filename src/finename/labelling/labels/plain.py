"""The labels that name no kind: an empty frame, a person, a vehicle, "animal"."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from finename.arrays import Floats, Ints, Mask
from finename.labelling.fitters.class_ids import ClassIds
from finename.methods.discovery.plain import PlainGate, rival_priors
from finename.methods.verdicts import Verdicts
from finename.naming.candidate import PLAIN
from finename.naming.lexicon import Lexicon
from finename.run.classes import ANIMAL, EMPTY, PERSON, VEHICLE, PhotoClass
from finename.run.subjects import Subject
from finename.subjects.tracks import Tracks, are_passing_vehicles

# Below `ok`, for a label that nothing backs up.
DOUBTED = 0.5
_BACKED_UP = 0.75


def plain_classes(subjects: Sequence[Subject], ids: ClassIds) -> list[PhotoClass]:
    """Those that a classifier of `subjects` needs besides its kinds."""
    if all(each.outcome == "whole" for each in subjects):
        return []
    names = [EMPTY, PERSON, ANIMAL, *([VEHICLE] if are_passing_vehicles(subjects) else [])]
    return [
        PhotoClass(
            id=ids.id_for(name, (PLAIN,)),
            name=name,
            name_confidence=1.0,
            safe_name=name,
            source=PLAIN,
        )
        for name in names
    ]


def with_plain_labels(
    verdicts: Verdicts, tracks: Tracks, rows: Ints, classes: Sequence[PhotoClass]
) -> Verdicts:
    """`verdicts` are the classifier's on the subjects at `rows`, by place in `classes`."""
    place_of = {each.name: place for place, each in enumerate(classes) if each.source == PLAIN}
    scenes = {place for name, place in place_of.items() if name != PERSON}
    verdicts = verdicts[np.arange(len(rows))]
    for at, row in enumerate(rows.tolist()):
        if (subject := tracks.subjects[row]).outcome == "whole":
            continue
        category, name = tracks.categories[tracks.of_row[row]], None
        if subject.is_vacant:
            is_sure = subject.outcome == "empty"
            name, confidence = EMPTY, max(1 - subject.score, _BACKED_UP) if is_sure else DOUBTED
        elif category in (PERSON, VEHICLE) and category in place_of:
            name, confidence = category, subject.score
        elif verdicts.classes[at, 0] in scenes and subject.outcome != "missed":
            # A crop of a hidden animal is mostly leaves, and is a subject all the same.
            name, confidence = ANIMAL, DOUBTED
        if name:
            verdicts[np.array([at])] = Verdicts.sure_of(place_of[name], confidence)
        elif subject.outcome == "unlisted":
            verdicts.confidence[at] *= DOUBTED
        elif subject.box:
            verdicts.confidence[at] *= tracks.presence[tracks.of_row[row]]
    return verdicts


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
        return self.gate.clarity(frames, np.array(self.names) == PERSON)

    def look_empty(self, frames: Floats) -> Mask:
        leads = self.gate.leads(frames)
        look_empty: Mask = (leads.max(axis=1) > 0) & (
            leads.argmax(axis=1) == self.names.index(EMPTY)
        )
        return look_empty
