"""Steers the lexicon by what the user says the photos are of."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from finename.arrays import Floats
from finename.naming.candidate import Candidate
from finename.naming.spelling import name_key

# For each heading that the hint names. It settles a near tie, and cannot overrule the photo.
_LOG_ODDS = 3.0
_LONGEST_HEADING = 3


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
