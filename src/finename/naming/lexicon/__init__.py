"""The built-in names, for users who bring no model and no list."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from itertools import groupby
from typing import Self

import numpy as np

from finename.arrays import Floats, Ints
from finename.models import defaults
from finename.models.encoders.encoder import TextEncoder
from finename.models.encoders.vector_cache import for_siglip
from finename.models.engine import Engine
from finename.models.hub import Checkpoint
from finename.naming.candidate import PLAIN, Candidate
from finename.naming.lexicon.entries import read_entries
from finename.naming.lexicon.index import StoredIndex
from finename.naming.lexicon.vectors import read_vectors
from finename.naming.sentences import embed_names, sentence
from finename.naming.vocabulary import Vocabulary
from finename.progress import Progress

_PROBES_A_BRANCH = 16
# A branch is embedded when this share of the photos is nearest to one of its probes.
_LEAST_SHARE = 0.03


@cache
def lexicon_index() -> StoredIndex:
    return StoredIndex()


class Lexicon:
    """The lexicon as one checkpoint sees it. `text_encoder` is called only if it is needed."""

    def __init__(
        self, checkpoint: Checkpoint, text_encoder: Callable[[], TextEncoder], progress: Progress
    ) -> None:
        self._is_shipped = checkpoint.revision == defaults.REVISIONS[defaults.ENCODER]
        self._text_encoder = text_encoder
        self._progress = progress

    @classmethod
    def of(cls, checkpoint: Checkpoint, engine: Engine, progress: Progress) -> Self:
        return cls(checkpoint, cache(lambda: engine.text_encoder(checkpoint)), progress)

    @cached_property
    def entries(self) -> list[Candidate]:
        return read_entries()

    @cached_property
    def kind_count(self) -> int:
        return sum(entry.branch != PLAIN for entry in self.entries)

    def find(self, name: str) -> list[Candidate]:
        """Every kind that goes by `name`, those whose usual name it is first."""
        found = (self.entries[position] for position in lexicon_index().find(name))
        return [entry for entry in found if entry.branch != PLAIN]

    @cached_property
    def logit_scale(self) -> float:
        return defaults.LOGIT_SCALE if self._is_shipped else self._text_encoder().logit_scale

    @property
    def least_fit(self) -> float:
        """The logit under which a name does not describe a photo, where that is known."""
        return defaults.LEAST_FIT if self._is_shipped else -np.inf

    @property
    def plain(self) -> Vocabulary:
        """Sentences for photos that show no kind at all. Each one's lineage is its class."""
        return self._at_hand[0]

    @property
    def kinds_at_hand(self) -> Vocabulary:
        """Every kind where vectors are shipped, and otherwise a few probes from each branch."""
        return self._at_hand[1]

    @cached_property
    def _at_hand(self) -> tuple[Vocabulary, Vocabulary]:
        return _shipped() if self._is_shipped else _plain_and_kinds(self._probes())

    def _probes(self) -> Vocabulary:
        probes = []
        for branch, members in groupby(self.entries, key=lambda entry: entry.branch):
            ranked = sorted(members, key=lambda entry: -entry.prior)
            popular = ranked[: max(8 * _PROBES_A_BRANCH, len(ranked) // 8)]
            probes += ranked if branch == PLAIN else popular[:: len(popular) // _PROBES_A_BRANCH]
        return self.embed(probes)

    def for_photos(self, photos: Floats) -> Vocabulary:
        """The names that might apply to `photos`, whose first columns are this checkpoint's."""
        kinds = self.kinds_at_hand
        if self._is_shipped:
            return kinds
        nearest: Ints = (photos[:, : kinds.vectors.shape[1]] @ kinds.vectors.T).argmax(axis=1)
        branches, votes = np.unique(
            [kinds.candidates[i].branch for i in nearest], return_counts=True
        )
        chosen = branches[votes >= min(_LEAST_SHARE * len(photos), votes.max())].tolist()
        self._progress.note(f"These photos call for the names of {', '.join(chosen)}.")
        return self.embed([entry for entry in self.entries if entry.branch in chosen])

    def stored_texts(self, names: Sequence[tuple[str, tuple[str, ...]]]) -> Floats:
        """For each name and domain, its vector times the logit scale, or zeros if none is stored.

        This loads no model, so a reviewer who types a new name waits for none.
        """
        texts = np.zeros((len(names), self.plain.vectors.shape[1]), dtype=np.float32)
        for row, (name, domain) in enumerate(names if self._is_shipped else ()):
            found = [p for p in lexicon_index().find(name) if self.entries[p].lineage[:1] == domain]
            if found:
                texts[row] = self.logit_scale * read_vectors()[found[0]]
        return texts

    def embed(self, candidates: list[Candidate]) -> Vocabulary:
        """Any names. Only those whose sentences have no stored vector need the model."""
        stored = list(map(self._stored_vector, candidates))
        new = [each for each, vector in zip(candidates, stored, strict=True) if vector is None]
        made = iter(embed_names(self._text_encoder(), new, self._progress) if new else ())
        vectors = [next(made) if vector is None else vector for vector in stored]
        joined = np.stack(vectors) if vectors else np.zeros((0, 0), dtype=np.float32)
        return Vocabulary(candidates, joined, self.logit_scale)

    def _stored_vector(self, candidate: Candidate) -> Floats | None:
        said = for_siglip(sentence(candidate))
        for position in lexicon_index().find(candidate.name) if self._is_shipped else ():
            if for_siglip(sentence(self.entries[position])) == said:
                vector: Floats = read_vectors()[position]
                return vector
        return None


@cache
def _shipped() -> tuple[Vocabulary, Vocabulary]:
    """Shared, since a program that opens many runs should work out their arrays once."""
    return _plain_and_kinds(Vocabulary(read_entries(), read_vectors(), defaults.LOGIT_SCALE))


def _plain_and_kinds(both: Vocabulary) -> tuple[Vocabulary, Vocabulary]:
    # The plain sentences come first, so that both parts are views of the one large array.
    plain = sum(each.branch == PLAIN for each in both.candidates)
    return (
        Vocabulary(both.candidates[:plain], both.vectors[:plain], both.logit_scale),
        Vocabulary(both.candidates[plain:], both.vectors[plain:], both.logit_scale),
    )
