"""Sorts a sample of photos into classes, from the names at hand."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from finename.arrays import Floats, Ints, Mask, unit
from finename.context.region import Locality
from finename.labelling.default import testimony
from finename.methods.discovery import discover, regrouped_where_list_fails
from finename.methods.evidence import Evidence
from finename.methods.name_choice import choose_names, name_logits
from finename.methods.partition import FREE, Partition, Pins
from finename.methods.shares import by_name
from finename.methods.tuning import Tuning
from finename.naming.candidate import CHECKLIST, Candidate
from finename.naming.vocabulary import Vocabulary
from finename.run.classes import PhotoClass


@dataclass(frozen=True)
class Kept:
    """The classes of an earlier fit that this one must keep."""

    classes: Sequence[PhotoClass]
    # (classes, width): the vector of each one's name.
    texts: Floats
    # (photos,): the place in `classes` that a photo must stay in, or FREE.
    places: Ints

    @classmethod
    def nothing(cls, photos: int) -> "Kept":
        return cls([], np.zeros((0, 0)), np.full(photos, FREE))


@dataclass(frozen=True)
class Sorted:
    # The names that `evidence` and `partition` count by.
    candidates: Sequence[Candidate]
    evidence: Evidence
    partition: Partition
    # (classes,): each class's place among the kept ones, or FREE for a new class.
    kept: Ints
    # (classes, names)
    name_logits: Floats
    # (classes,): true where the name is of a species from another part of the world.
    are_far: Mask

    def named_without(self, strangers: Mask, tuning: Tuning) -> "Sorted":
        """A name is not doubted for the photos that only took it for want of a better one."""
        classes = self.partition.classes
        rows = np.flatnonzero(~strangers | ~np.isin(classes, classes[~strangers]))
        pooled = self.evidence.of_photos(rows).pooled(classes[rows])
        return replace(self, name_logits=name_logits(pooled, tuning))


@dataclass(frozen=True)
class Sorter:
    photos: Floats
    sharpness: Floats
    kept: Kept
    # With None, no class takes a name from outside the checklist.
    least_fit: float | None
    tuning: Tuning
    locality: Locality

    def with_kept_names(self, vocabulary: Vocabulary) -> Vocabulary:
        """Adds the kept classes' names that are not there, such as those that an LMM gave."""
        present = set(map(_identity, vocabulary.candidates if self.kept.classes else ()))
        absent = [i for i, each in enumerate(self.kept.classes) if _identity(each) not in present]
        classes = [self.kept.classes[place] for place in absent]
        candidates = [
            # An unnamed class's name is a label for its photos, and must draw no others.
            Candidate(
                c.name, c.scientific_name, c.aliases, c.lineage, c.source, -3.0 * c.is_unnamed
            )
            for c in classes
        ]
        return vocabulary.plus(candidates, unit(self.kept.texts[absent]))

    def off_list(self, vocabulary: Vocabulary) -> Mask:
        """The photos that, given a free choice, form a class under a name that the list lacks.

        Together they show a look-alike of a listed kind, where each alone would pass for it.
        """
        found = replace(self, kept=Kept.nothing(len(self.photos))).sort(vocabulary, {})
        sources = np.array([found.candidates[name].source for name in found.partition.names])
        is_unlisted: Mask = (sources != CHECKLIST) & ~found.partition.unnamed
        return is_unlisted[found.partition.classes]

    def sort(self, vocabulary: Vocabulary, said: testimony.Said) -> Sorted:
        """`vocabulary` must have come through `with_kept_names`."""
        if said:
            vocabulary = testimony.favouring(vocabulary, said)
        odds = testimony.on_photos(said, (len(self.photos), len(vocabulary)))
        # The first of two namesakes stands, which is the checklist's.
        position = {_identity(c): i for i, c in reversed(list(enumerate(vocabulary.candidates)))}
        kept = np.array([position[_identity(each)] for each in self.kept.classes], dtype=int)
        is_closed = self.least_fit is None
        listed = np.flatnonzero(
            [is_closed and c.source == CHECKLIST for c in vocabulary.candidates]
        )
        evidence = Evidence(self.photos, vocabulary.names, odds, self.sharpness)
        if self.locality.regions:
            evidence = evidence.favouring(self.locality.log_odds(vocabulary.candidates))
        # The names that a closed list allows come first, and so have the same places among all.
        allowed = np.union1d(listed, kept) if is_closed else listed
        others = np.concatenate([by_name(evidence).indices, kept, odds.indices])
        near = np.concatenate([allowed, np.setdiff1d(others, allowed)])
        evidence, places = evidence.of_names(near), np.zeros(len(vocabulary), dtype=int)
        places[near] = np.arange(len(near))
        unnamed = np.array([each.is_unnamed for each in self.kept.classes], dtype=bool)
        pins = Pins(self.kept.places, places[kept], unnamed)

        choices = evidence.of_names(places[allowed]) if is_closed else evidence
        found = discover(choices, pins, self.tuning, self.least_fit)
        if len(listed) > 1:
            found = regrouped_where_list_fails(evidence, found, pins, self.tuning)
        if said:
            said = {photo: places[list(names)].tolist() for photo, names in said.items()}
            choices = evidence = testimony.for_classes(said, evidence, found, self.least_fit)
        found = choose_names(choices, found, pins, self.least_fit, self.tuning)
        candidates = [vocabulary.candidates[name] for name in near]
        pooled = evidence.pooled(found.classes)
        logits = name_logits(pooled, self.tuning)
        # Unnamed classes share their headings, so "milk" is no worse for fitting many of them.
        logits[found.unnamed] = pooled.logits()[found.unnamed]
        are_far = self.locality.are_far([candidates[name] for name in found.names])
        return Sorted(candidates, evidence, found, pins.known(found.classes), logits, are_far)


def _identity(kind: Candidate | PhotoClass) -> tuple[str, tuple[str, ...]]:
    """Without the rest of the lineage, which an earlier lexicon may have worded otherwise."""
    return kind.name, kind.lineage[:1]
