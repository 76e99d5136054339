"""The namers that have a list, and see no photo: the lexicon, and the user's checklist."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from finename.arrays import Floats
from finename.naming.candidate import Candidate
from finename.naming.checklist import ListedName
from finename.naming.describing import listed_candidate
from finename.naming.lexicon import Lexicon
from finename.naming.parsing import Naming
from finename.naming.spelling import name_key
from finename.naming.vocabulary import Vocabulary
from finename.progress import Progress

# Log odds against a name of the lexicon that the user's checklist does not have.
_OFF_LIST = -2.0
# A branch's unlisted names together weigh at most as this many listed ones. Among thousands of wild
# plants, some would otherwise outweigh the right name by chance.
_MOST_OFF_LIST = 40

# For each heading that the hint names. It settles a near tie, and cannot overrule the photo.
_LOG_ODDS = 3.0
_LONGEST_HEADING = 3


class _NamesNoPhoto:
    calls = 0
    failed_calls = 0
    calls_left = 0

    def can_name(self, photo: int) -> bool:
        return False

    def name(self, photos: Sequence[int], examples: Sequence[int]) -> Mapping[int, Naming]:
        return {}


class LexiconNamer(_NamesNoPhoto):
    is_closed = False
    listed = None

    def __init__(self, lexicon: Lexicon, about: str | None, progress: Progress) -> None:
        self._lexicon = lexicon
        self._about = about
        self._progress = progress

    def offer(self, photos: Floats) -> Vocabulary:
        vocabulary = self._lexicon.for_photos(photos)
        if not self._about:
            return vocabulary
        odds = hinted_odds(vocabulary.candidates, self._about)
        if not odds.any():
            self._progress.note(
                "The hint names no group in the lexicon (such as weeds, gulls or cattle), "
                "so it favours none."
            )
        return vocabulary.with_priors(np.array([c.prior for c in vocabulary.candidates]) + odds)


def hinted_odds(candidates: Sequence[Candidate], about: str) -> Floats:
    """Log odds for each name whose branch, lineage or group the hint mentions, as "gulls"."""
    words = re.findall(r"[\w'-]+", about)
    phrases = {
        name_key(" ".join(words[start : start + length]))
        for start in range(len(words))
        for length in range(1, _LONGEST_HEADING + 1)
    }

    @cache
    def key(heading: str) -> str:
        """Whoever says "coffee leaves" means the coffee plant."""
        is_crop = heading.endswith(" plant") and name_key(heading) not in phrases
        return name_key(heading.removesuffix(" plant") if is_crop else heading)

    @cache
    def mentions(*headings: str) -> int:
        return len(phrases.intersection(map(key, headings)))

    return np.array([_LOG_ODDS * mentions(c.branch, *c.lineage, *c.groups) for c in candidates])


class ChecklistNamer(_NamesNoPhoto):
    """Keeps the user's spelling, and takes lineages and other names from the lexicon.

    The lexicon's other names are offered behind the list, to show which kinds are not on it.
    """

    def __init__(self, listed: Sequence[ListedName], lexicon: Lexicon, *, is_closed: bool) -> None:
        self.is_closed = is_closed
        self._listed = listed
        self._lexicon = lexicon

    def offer(self, photos: Floats) -> Vocabulary:
        lexicon = self._lexicon
        kinds = lexicon.kinds_at_hand if self.is_closed else lexicon.for_photos(photos)
        others = _off_list(kinds, self.listed)
        return self.listed.plus(others.candidates, others.vectors)

    @cached_property
    def listed(self) -> Vocabulary:
        matches = [self._matches(listed) for listed in self._listed]
        # A Boxer in a list of dogs is a dog, and a kiwi in a list of fruit is no bird.
        usual = Counter(match.lineage[0] for found in matches for match in found[:1])
        entries = [max(found, key=lambda e: usual[e.lineage[0]], default=None) for found in matches]
        shown = list(map(listed_candidate, self._listed, entries))
        # The encoder knows English best, so a name found only by its Latin is read out in English.
        spoken = [
            replace(candidate, name=entry.name)
            if entry and (not self._lexicon.find(candidate.name) or _is_latin(candidate))
            else candidate
            for candidate, entry in zip(shown, entries, strict=True)
        ]
        return replace(self._lexicon.embed(spoken), candidates=shown)

    def _matches(self, listed: ListedName) -> list[Candidate]:
        return self._lexicon.find(listed.name) or self._lexicon.find(listed.scientific_name or "")


def _is_latin(candidate: Candidate) -> bool:
    return candidate.name.casefold() == (candidate.scientific_name or "").casefold()


def _off_list(names: Vocabulary, listed: Vocabulary) -> Vocabulary:
    """Those of `names` that the checklist does not have, marked down."""
    known = {(name.casefold(), c.lineage) for c in listed.candidates for name in c.spellings}
    headings = {name for name, _ in known}

    def is_off_list(kind: Candidate) -> bool:
        # A tabby is on a list that says "cat".
        is_under_one = not headings.isdisjoint(kind.everyday_groups)
        return not is_under_one and (kind.name.casefold(), kind.lineage) not in known

    others = names[np.flatnonzero(list(map(is_off_list, names.candidates)))]
    priors = np.array([min(c.prior, 0) + _OFF_LIST for c in others.candidates])
    branches = np.unique([c.branch for c in others.candidates], return_inverse=True)[1]
    excess = np.bincount(branches, np.exp(priors)) / _MOST_OFF_LIST
    return others.with_priors(priors - np.log(np.maximum(excess, 1))[branches])
