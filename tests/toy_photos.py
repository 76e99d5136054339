"""Vectors with known classes, shaped like the encoders' own."""

import numpy as np
from scipy.sparse import csr_array

from finename.arrays import unit
from finename.methods.discovery.inputs import Names, PhotosAndNames, sharpness
from finename.methods.partition import FREE, Pins

TEXT_WIDTH, SECOND_WIDTH = 96, 48


def toy_evidence(sizes, *, seed=0, synonyms=1, strays=20, noise=0.45, general=False):
    """Photos of `len(sizes)` kinds, and their true classes. Name n * synonyms + s is kind n's."""
    random = np.random.default_rng(seed)
    truth = np.repeat(np.arange(len(sizes)), sizes)

    def directions(*shape):
        return unit(random.standard_normal(shape))

    kinds, halves = [], []
    for width in (TEXT_WIDTH, SECOND_WIDTH):
        kinds.append(unit(directions(width) + directions(len(sizes) + strays, width)))
        halves.append(unit(kinds[-1][truth] + noise * directions(len(truth), width)))
    texts = np.repeat(kinds[0], synonyms, axis=0)
    texts = 24 * unit(texts + 0.15 * directions(*texts.shape))
    zeros = np.zeros(len(texts), dtype=int)
    names = Names(
        *(texts.astype(np.float32), zeros.astype(np.float32), zeros, zeros),
        *(zeros > 0, zeros < general, np.arange(len(texts))),
    )
    said = csr_array((len(truth), len(texts)), dtype=np.float32)
    photos = np.hstack(halves).astype(np.float32)
    return PhotosAndNames(photos, names, said, sharpness(photos, names.texts)), truth


def no_pins(evidence):
    return Pins(np.full(len(evidence), FREE), np.zeros(0, dtype=int), np.zeros(0, dtype=bool))
