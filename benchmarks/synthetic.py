"""Any number of photo vectors in many classes, which overlap as the dog breeds do.

The 120 breeds are laid down again and again, each time with the coordinates of every vector, names
included, shuffled in a new way. So each copy has the dogs' own overlap between classes, and between
photos and names. A photo is its class's mean plus a mix of two real photos' departures from theirs.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.fitting import lexicon
from benchmarks.photo_sets import embedder, load
from finename.arrays import Floats, Ints, Mask, unit
from finename.labelling.fitters.class_ids import ClassIds
from finename.labelling.fitters.default.method import DefaultFitter
from finename.labelling.fitters.fit import Fit
from finename.labelling.fitters.sampling import SAMPLE_PHOTOS
from finename.naming.namers.from_lists import LexiconNamer
from finename.naming.vocabulary import Vocabulary
from finename.progress import Progress

CLASSES = 1000


@dataclass(frozen=True)
class StoredPhotos:
    """Vectors in a file, read as they are asked for."""

    file: Path
    count: int
    width: int

    def __len__(self) -> int:
        return self.count

    @property
    def is_crop(self) -> Mask:
        return np.zeros(len(self), dtype=bool)

    @property
    def shows_a_kind(self) -> Mask:
        return np.ones(self.count, dtype=bool)

    def vectors(self, rows: Ints) -> Floats:
        stored = np.memmap(self.file, np.float16, "r", shape=(self.count, self.width))
        return np.asarray(stored[rows], dtype=np.float32)


def true_classes(count: int) -> Ints:
    return np.random.default_rng(0).integers(CLASSES, size=1_000_000)[:count]


def write_photos(file: Path, count: int) -> StoredPhotos:
    dogs = load("dogs")
    real = embedder("default", False).vectors([record.content for record in dogs.records])
    breed_of = np.unique(dogs.truth, return_inverse=True)[1]
    means = np.stack([real[rows].mean(axis=0) for rows in dogs.classes])
    departures, centre, split = real - means[breed_of], real.mean(axis=0), text_width()
    random, classes = np.random.default_rng(1), true_classes(count)
    members = np.stack(dogs.classes)
    with file.open("wb") as stream:
        for start in range(0, count, 10_000):
            copy, breed = np.divmod(classes[start : start + 10_000], len(means))
            # One departure is of the breed itself, which keeps its own kinds of confusion.
            own = members[breed, random.integers(members.shape[1], size=len(breed))]
            other = random.integers(len(real), size=len(breed))
            photos = means[breed] - centre + 0.8 * departures[own] + 0.6 * departures[other]
            for each in np.unique(copy).tolist():
                photos[copy == each] = photos[copy == each][:, _shuffle(each, real.shape[1])]
            photos += centre
            np.hstack([unit(photos[:, :split]), unit(photos[:, split:])]).astype(np.float16).tofile(
                stream
            )
    return StoredPhotos(file, count, real.shape[1])


def fit(photos: StoredPhotos, sample: int | None = SAMPLE_PHOTOS) -> Fit:
    namer = _SyntheticNamer(lexicon(), None, Progress())
    return DefaultFitter(namer, lexicon(), ClassIds(), Progress(), sample_photos=sample).fit(photos)


class _SyntheticNamer(LexiconNamer):
    def offer(self, photos: Floats) -> Vocabulary:
        return _vocabulary()


def _vocabulary() -> Vocabulary:
    """The whole lexicon, and a shuffled copy of its dogs for each copy of the breeds."""
    kinds = lexicon().kinds_at_hand
    dogs = kinds[np.flatnonzero([each.branch == "dogs" for each in kinds.candidates])]
    centre = dogs.vectors.mean(axis=0)
    for copy in range(1, -(-CLASSES // 120)):
        renamed = [replace(each, name=f"{each.name} {copy}") for each in dogs.candidates]
        kinds = kinds.plus(
            renamed, unit(centre + (dogs.vectors - centre)[:, _shuffle(copy, len(centre))])
        )
    return kinds


def _shuffle(copy: int, width: int) -> Ints:
    if not copy:
        return np.arange(width)
    random, split = np.random.default_rng(copy), text_width()
    return np.concatenate([random.permutation(split), split + random.permutation(width - split)])


def text_width() -> int:
    return int(lexicon().plain.vectors.shape[1])
