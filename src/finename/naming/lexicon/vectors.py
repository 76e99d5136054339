"""The lexicon's vectors under the default encoder, at about 450 bytes a name.

They are stored along their principal axes in equal steps. Most axes then need only a few levels,
which deflate packs tightly, and the error in a logit stays near 0.05.
"""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np

from finename.arrays import Floats, unit

FILE = Path(__file__).with_name("vectors.npz")
_STEP = 0.002


def fingerprint(sentences: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(sentences).encode()).hexdigest()


def read_fingerprint() -> str:
    """Of the sentences that the stored vectors were made from."""
    with np.load(FILE) as stored:
        return str(stored["fingerprint"])


@cache
def read_vectors() -> Floats:
    with np.load(FILE) as stored:
        axes = stored["axes"].astype(np.float32) * stored["steps"][:, np.newaxis]
        return unit(stored["levels"].T.astype(np.float32) @ axes + stored["mean"])


def write_vectors(vectors: Floats, sentences_fingerprint: str) -> None:
    mean = vectors.mean(axis=0)
    axes = np.linalg.eigh(np.cov(vectors, rowvar=False)).eigenvectors.T.astype(np.float16)
    coordinates = axes.astype(np.float32) @ (vectors - mean).T
    steps = np.maximum(np.abs(coordinates).max(axis=1) / 127, _STEP)
    levels = np.round(coordinates / steps[:, np.newaxis]).astype(np.int8)
    np.savez_compressed(
        FILE, levels=levels, steps=steps, axes=axes, mean=mean, fingerprint=sentences_fingerprint
    )
