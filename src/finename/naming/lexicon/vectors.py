"""The lexicon's vectors under the default encoder, at a byte a number.

They are stored about their mean in equal steps, which keeps the error in a logit near 0.05. The
file is not compressed, so that it is quick to read. In a wheel it takes about 530 bytes a name.
"""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np

from finename.arrays import Floats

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
        vectors: Floats = stored["levels"] * stored["steps"]
        vectors += stored["mean"]
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, np.newaxis]
    return vectors


def write_vectors(vectors: Floats, sentences_fingerprint: str) -> None:
    mean = vectors.mean(axis=0)
    steps = np.maximum(np.abs(vectors - mean).max(axis=0) / 127, _STEP)
    levels = np.round((vectors - mean) / steps).astype(np.int8)
    np.savez(FILE, levels=levels, steps=steps, mean=mean, fingerprint=sentences_fingerprint)
