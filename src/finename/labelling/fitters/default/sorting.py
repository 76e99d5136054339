"""Sorts a sample of photos into classes, from the names at hand."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, lil_array

from finename.arrays import Floats, Ints, Mask, unit
from finename.context.region import Locality
from finename.methods.discovery.finding import discover, regrouped_where_list_fails
from finename.methods.discovery.inputs import PhotosAndNames
from finename.methods.discovery.name_choice import choose_names, name_logits
from finename.methods.discovery.shares import by_name
from finename.methods.discovery.tuning import Tuning
from finename.methods.partition import FREE, Partition, Pins, membership
from finename.naming.candidate import CHECKLIST, SAID, Candidate
from finename.naming.vocabulary import Vocabulary
from finename.run.classes import PhotoClass

# By the photo's place in the sample: the positions of the names said of it, best first.
_Said = Mapping[int, Sequence[int]]

# Log odds for a said name: on its photo, and as the name of that photo's class.
_ON_PHOTO, _FOR_CLASS = 2.0, 1.0
_NEIGHBOURS = 5
# The priors that a said name and its neighbours have at the least.
_SAID_PRIOR, _NEIGHBOUR_PRIOR = 0.5, -2.0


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
    # The names that `inputs` and `partition` count by.
    candidates: Sequence[Candidate]
    inputs: PhotosAndNames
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
        pooled = self.inputs.of_photos(rows).pooled(classes[rows])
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

    def sort(self, vocabulary: Vocabulary, said: _Said) -> Sorted:
        """`vocabulary` must have come through `with_kept_names`."""
        if said:
            vocabulary = _favouring(vocabulary, said)
        odds = _on_photos(said, (len(self.photos), len(vocabulary)))
        # The first of two namesakes stands, which is the checklist's.
        position = {_identity(c): i for i, c in reversed(list(enumerate(vocabulary.candidates)))}
        kept = np.array([position[_identity(each)] for each in self.kept.classes], dtype=int)
        is_closed = self.least_fit is None
        listed = np.flatnonzero(
            [is_closed and c.source == CHECKLIST for c in vocabulary.candidates]
        )
        inputs = PhotosAndNames(self.photos, vocabulary.names, odds, self.sharpness)
        if self.locality.regions:
            inputs = inputs.favouring(self.locality.log_odds(vocabulary.candidates))
        # The names that a closed list allows come first, and so have the same places among all.
        allowed = np.union1d(listed, kept) if is_closed else listed
        others = np.concatenate([by_name(inputs).indices, kept, odds.indices])
        near = np.concatenate([allowed, np.setdiff1d(others, allowed)])
        inputs, places = inputs.of_names(near), np.zeros(len(vocabulary), dtype=int)
        places[near] = np.arange(len(near))
        unnamed = np.array([each.is_unnamed for each in self.kept.classes], dtype=bool)
        pins = Pins(self.kept.places, places[kept], unnamed)

        choices = inputs.of_names(places[allowed]) if is_closed else inputs
        found = discover(choices, pins, self.tuning, self.least_fit)
        if len(listed) > 1:
            found = regrouped_where_list_fails(inputs, found, pins, self.tuning)
        if said:
            said = {photo: places[list(names)].tolist() for photo, names in said.items()}
            choices = inputs = _for_classes(said, inputs, found, self.least_fit)
        found = choose_names(choices, found, pins, self.least_fit, self.tuning)
        candidates = [vocabulary.candidates[name] for name in near]
        pooled = inputs.pooled(found.classes)
        logits = name_logits(pooled, self.tuning)
        # Unnamed classes share their headings, so "milk" is no worse for fitting many of them.
        logits[found.unnamed] = pooled.logits()[found.unnamed]
        are_far = self.locality.are_far([candidates[name] for name in found.names])
        return Sorted(candidates, inputs, found, pins.known(found.classes), logits, are_far)


def _identity(kind: Candidate | PhotoClass) -> tuple[str, tuple[str, ...]]:
    """Without the rest of the lineage, which an earlier lexicon may have worded otherwise."""
    return kind.name, kind.lineage[:1]


def _on_photos(said: _Said, shape: tuple[int, int]) -> csr_array:
    odds = lil_array(shape, dtype=np.float32)
    for photo, names in said.items():
        for rank, name in enumerate(names):
            odds[photo, name] = _ON_PHOTO / (1 + rank)
    return csr_array(odds)


def _for_classes(
    said: _Said, inputs: PhotosAndNames, found: Partition, least_fit: float | None
) -> PhotosAndNames:
    """The inputs for choosing names, in which a reply speaks for its photo's whole class.

    A reply has no such say in forming the classes, where one wrong reply would merge two kinds.
    """
    votes: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for photo, names in said.items():
        for rank, name in enumerate(names):
            votes[int(found.classes[photo])][name] += 1 if rank else 2
    pooled, offered = inputs.pooled(found.classes), inputs.names
    odds = lil_array((len(pooled), len(offered)), dtype=np.float32)
    for each, counts in votes.items():
        fits = offered.texts @ pooled.photos[each, : pooled.text_width]
        best = max((fits + offered.priors).max(), (least_fit or -np.inf) + 1)
        for name, half_votes in counts.items():
            # The encoder does not know every name. So where it has none of its own for a class, or
            # two replies agree, its doubts are set aside.
            overrules = half_votes >= (2 if found.unnamed[each] else 4)
            doubt = max(best - fits[name] - offered.priors[name], 0)
            odds[each, name] = _FOR_CLASS * half_votes / 2 + overrules * doubt
    return replace(inputs, said=csr_array(membership(found.classes) @ csr_array(odds)))


def _favouring(vocabulary: Vocabulary, said: _Said) -> Vocabulary:
    """A wrong reply is often a near miss, so a said name's neighbours are no longer rare either."""
    names = sorted({name for names in said.values() for name in names})
    priors = np.array([candidate.prior for candidate in vocabulary.candidates])
    likeness = vocabulary.vectors[names] @ vocabulary.vectors.T
    count = min(_NEIGHBOURS, len(vocabulary) - 1)
    near = np.argpartition(-likeness, count, axis=1)[:, : count + 1].ravel()
    priors[near] = np.maximum(priors[near], _NEIGHBOUR_PRIOR)
    is_offered = np.array([vocabulary.candidates[name].source != SAID for name in names], bool)
    priors[names] = np.maximum(priors[names], _SAID_PRIOR * is_offered)
    return vocabulary.with_priors(priors)
