"""A prior for each name, since by chance alone some obscure name beats the right one.

The model-written files in `popularity/` list the names that are `## very common` and `## common`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from finename.naming.candidate import Candidate
from finename.naming.spelling import name_key

_FOLDER = Path(__file__).with_name("popularity")
_LOG_ODDS = {"## very common": 1.0, "## common": 0.5}
# A name that a dictionary of English has is one that the encoder has often seen.
_IN_DICTIONARY = 0.75


def weighted(entries: Iterable[Candidate], dictionary: Iterable[str]) -> Iterator[Candidate]:
    ranked, words = _read_ranks(), set(map(name_key, dictionary))
    for entry in entries:
        prior = ranked.get((entry.branch, entry.name), entry.prior)
        yield replace(entry, prior=prior + _IN_DICTIONARY * (name_key(entry.name) in words))


def _read_ranks() -> dict[tuple[str, str], float]:
    ranked = {}
    for file in _FOLDER.glob("*.txt"):
        branch = file.stem.removeprefix("familiar_").replace("_", " ")
        for line in file.read_text(encoding="utf-8").splitlines():
            if line in _LOG_ODDS:
                log_odds = _LOG_ODDS[line]
            elif line and not line.startswith("#"):
                ranked[branch, line] = log_odds
    return ranked
