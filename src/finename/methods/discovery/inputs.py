"""What the default method is given: photos as vectors, and the names that may fit them."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from finename.arrays import Floats, Ints, Mask, blocks
from finename.methods.partition import membership


@dataclass(frozen=True)
class Names:
    """Candidate names. Each array has one row for each."""

    # Text vectors times the encoder's logit scale, so that a product with a photo is a logit.
    texts: Floats
    # Log prior odds against a familiar name.
    priors: Floats
    # Numbers for the list that the name is from, and for its domain: mammals, plants, food.
    branches: Ints
    domains: Ints
    # True for a name with narrower names below it, as "apple" has.
    broad: Mask
    # True for a name that covers many kinds which have none, as "milk" covers every carton.
    general: Mask
    # One number for the species of a genus. Any other name has its own.
    genera: Ints

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, which: Ints) -> "Names":
        return Names(*(getattr(self, field.name)[which] for field in fields(self)))


@dataclass(frozen=True)
class PhotosAndNames:
    """`photos` is (photos, width): a unit vector from each encoder, the one with words first.

    `said` is (photos, names): log odds to add where an LMM gave that name for that photo.
    `sharpness` is (photos,), from the function of that name.
    """

    photos: Floats
    names: Names
    said: csr_array
    sharpness: Floats

    def __len__(self) -> int:
        return len(self.photos)

    @property
    def text_width(self) -> int:
        return int(self.names.texts.shape[1])

    def of_photos(self, which: Ints | slice) -> Self:
        return type(self)(self.photos[which], self.names, self.said[which], self.sharpness[which])

    def of_names(self, which: Ints) -> Self:
        return replace(self, names=self.names[which], said=self.said[:, which])

    def favouring(self, log_odds: Floats) -> Self:
        """The same, with `log_odds` (names,) added to the priors."""
        priors = (self.names.priors + log_odds).astype(np.float32)
        return replace(self, names=replace(self.names, priors=priors))

    def logits(self) -> Floats:
        """How well each name fits each photo: (photos, names)."""
        logits: Floats = self.photos[:, : self.text_width] @ self.names.texts.T
        logits += self.names.priors
        said = self.said.tocoo()
        logits[said.row, said.col] += said.data
        return logits

    def best_names(self) -> Ints:
        rows = blocks(len(self), len(self.names))
        return np.concatenate([self.of_photos(block).logits().argmax(axis=1) for block in rows])

    def pooled(self, classes: Ints) -> Self:
        """The mean photo of each class, whose logits are the means of its photos' logits."""
        averaging = membership(classes).T / np.bincount(classes)[:, np.newaxis]
        averaging = csr_array(averaging, dtype=np.float32)
        photos, sharp = averaging @ self.photos, averaging @ self.sharpness
        return type(self)(photos, self.names, averaging @ self.said, sharp)


def sharpness(photos: Floats, texts: Floats) -> Floats:
    """For each photo, 1 where one name alone fits it, and 1 / n where n names fit it alike.

    It shows whether the encoder knows the kind. Priors would hide that, so they play no part.
    """
    parts = []
    for block in blocks(len(photos), len(texts)):
        logits = photos[block, : texts.shape[1]] @ texts.T
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        parts.append(np.square(odds).sum(axis=1) / np.square(odds.sum(axis=1)))
    return np.concatenate(parts)
