"""An encoder's view of photos and names. Mining and answering share it, and so agree exactly."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from finename.arrays import Floats
from finename.embedding.embedder import Embedder
from finename.models.encoders.vector_cache import embed_sentences
from finename.models.engine import Engine
from finename.photos.loader import photo_from_bytes
from finename.progress import Progress
from finename.threads import in_threads

# Names with one vector must tie, whatever the order in which their products were summed.
_DECIMALS = 10


class ZeroShot:
    """Compares photos with `names`, which are sorted so that every tie falls the same way."""

    def __init__(self, model: str, names: Iterable[str], device: str, progress: Progress) -> None:
        # A score should be the model's own, with no approximation of ours in it.
        engine = Engine(progress, device=device, exact=True)
        self.checkpoint = engine.checkpoint(model)
        self._columns = {name: at for at, name in enumerate(sorted(set(names)))}
        sentences = [sentence(name) for name in self._columns]
        texts = embed_sentences(engine.text_encoder(self.checkpoint), sentences, progress)
        self._texts = texts.astype(np.float64)
        self._encoder = engine.encoder(self.checkpoint)
        self._embedder = Embedder([self._encoder])
        self.batch_size = self._encoder.batch_size

    def cosines(self, jpegs: Sequence[bytes]) -> Floats:
        """(photos, names). Only photos that were never seen before reach the model."""
        keys = [vector_key(jpeg) for jpeg in jpegs]
        by_key = dict(zip(keys, jpegs, strict=True))
        unseen = [key for key in by_key if not self._embedder.has(key)]
        for start in range(0, len(unseen), self.batch_size):
            batch = unseen[start : start + self.batch_size]
            prepared = in_threads(self._prepare, map(by_key.__getitem__, batch), ahead=len(batch))
            self._embedder.embed(0, dict(zip(batch, prepared, strict=True)))
        return np.round(self._embedder.vectors(keys) @ self._texts.T, _DECIMALS)

    def choose(self, jpegs: Sequence[bytes], options: Sequence[Mapping[str, str]]) -> list[str]:
        """For each photo, the letter of the nearest of its options."""
        return [
            min((-cosines[self._columns[name]], name, letter) for letter, name in offered.items())[
                2
            ]
            for cosines, offered in zip(self.cosines(jpegs), options, strict=True)
        ]

    def close(self) -> None:
        self._embedder.close()

    def _prepare(self, jpeg: bytes) -> object:
        return self._encoder.prepare(photo_from_bytes(jpeg, ".jpg").pixels())


def sentence(name: str) -> str:
    return f"a photo of a {name}."


def vector_key(jpeg: bytes) -> str:
    return f"{hashlib.sha256(jpeg).hexdigest()}/file"
