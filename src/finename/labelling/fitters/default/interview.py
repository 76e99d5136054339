"""Chooses the photos that an LMM sees: one for each class, and more only where it is in doubt."""

from collections.abc import Iterator, Mapping

import numpy as np

from finename.arrays import Floats, Ints, Mask, unit
from finename.labelling.fitters.default.sorting import Sorted, Sorter
from finename.methods.partition import FREE
from finename.naming.lexicon import Lexicon
from finename.naming.namers.namer import Namer
from finename.naming.namers.resolving import Resolver
from finename.naming.parsing import Naming
from finename.naming.vocabulary import Vocabulary

_ROUNDS = 5
_MOST_A_CLASS = 3
# Second opinions: this many, and one more for every two classes.
_SPARE_QUESTIONS = 6


class Interview:
    """`rows` are the sample's places among all photos, by which `namer` and `namings` count."""

    def __init__(
        self, sorter: Sorter, namer: Namer, rows: Ints, usable: Mask, namings: Mapping[int, Naming]
    ) -> None:
        self._sorter = sorter
        self._namer = namer
        self._rows = rows
        self._askable = usable & np.array([namer.can_name(row) for row in rows.tolist()])
        self._said = {i: namings[row] for i, row in enumerate(rows.tolist()) if row in namings}
        self._asked = np.isin(np.arange(len(rows)), list(self._said))
        self._examples: list[list[int]] = []

    @property
    def namings(self) -> dict[int, Naming]:
        return {int(self._rows[photo]): naming for photo, naming in self._said.items()}

    def run(self, current: Sorted, vocabulary: Vocabulary, lexicon: Lexicon) -> Sorted:
        """`current` is what `vocabulary` gives before anything is said."""
        if not self._said and not self._askable.any():
            return current
        resolver = Resolver(vocabulary, lexicon)

        def reconsidered() -> Sorted:
            said, names = {}, current.partition.names[current.partition.classes]
            for photo, naming in sorted(self._said.items()):
                lineage = current.candidates[names[photo]].lineage[:2]
                said[photo] = resolver.resolve(naming, self._sorter.photos[photo], lineage)
            return self._sorter.sort(resolver.vocabulary, said)

        if self._said:
            current = reconsidered()
        for _ in range(_ROUNDS):
            if not self._ask(list(self._questions(current)), current):
                break
            current = reconsidered()
        return current

    def _questions(self, current: Sorted) -> Iterator[int]:
        """Photos to ask about, most needed first."""
        classes, sizes = current.partition.classes, np.bincount(current.partition.classes)
        asked = np.bincount(classes, self._asked)
        has_more = np.bincount(classes, self._askable & ~self._asked) > 0
        is_open = has_more & (current.kept == FREE) & (asked < _MOST_A_CLASS)
        largest_first = [each for each in np.argsort(-sizes, kind="stable") if is_open[each]]
        first = [each for each in largest_first if not asked[each]]
        # A reply is confirmed when its class went on to take that name.
        confirmed = current.inputs.said[np.arange(len(classes)), current.partition.names[classes]]
        is_settled = np.bincount(classes, confirmed > 0) > 0
        again = [each for each in largest_first if asked[each] and not is_settled[each]]
        questions = [np.flatnonzero(classes == each) for each in first + again]
        # A class may hide a second kind, whose photos then prefer some other name.
        dissents = current.inputs.best_names() != current.partition.names[classes]
        dissents &= self._askable & ~self._asked & (is_open & is_settled)[classes]
        dissenters = np.bincount(classes, dissents)
        for each in np.argsort(-dissenters, kind="stable")[: np.count_nonzero(dissenters)]:
            questions.append(np.flatnonzero(dissents & (classes == each)))
        allowed = len(sizes) * 3 // 2 + _SPARE_QUESTIONS - self._asked.sum()
        yield from map(self._most_typical, questions[: max(allowed, len(first))])

    def _most_typical(self, members: Ints) -> int:
        photos: Floats = self._sorter.photos[members]
        typicality = photos @ unit(photos.mean(axis=0))
        # A second opinion on a frame of the same burst would be no second opinion.
        if (seen := self._asked[members]).any():
            typicality -= 0.3 * (photos @ unit(photos[seen]).T).max(axis=1)
        typicality[seen | ~self._askable[members]] = -np.inf
        return int(members[typicality.argmax()])

    def _ask(self, photos: list[int], current: Sorted) -> bool:
        """Each domain's photos go to an expert of their own. False when nothing new was said."""
        expert_of, known_before = (
            current.partition.experts[current.partition.classes],
            len(self._said),
        )
        for expert in dict.fromkeys(expert_of[photos].tolist()):
            own = [photo for photo in photos if expert_of[photo] == expert]
            # The same examples as in an earlier round bring the same profile without a call.
            examples = next(
                (shown for shown in self._examples if expert_of[shown[0]] == expert), own
            )
            if examples is own:
                self._examples.append(own)
            namings = self._namer.name(self._rows[own].tolist(), self._rows[examples].tolist())
            self._asked[own] = True
            self._said |= {i: namings[row] for i in own if (row := int(self._rows[i])) in namings}
        return len(self._said) > known_before
