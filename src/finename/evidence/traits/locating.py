"""Where in a photo a trait, or the part that bears it, is."""

import numpy as np
from PIL import Image
from scipy import ndimage

from finename.arrays import Floats, Mask
from finename.evidence.subject import Subject
from finename.evidence.traits.scoring import Scorer
from finename.metrics.faithfulness import peak

# The logits by which a part's name must fit some cell better than words for no part do.
_VISIBLE = 2.0
_SMOOTHING = np.array([[0, 1, 0], [1, 4, 1], [0, 1, 0]])[..., np.newaxis] / 8

Point = tuple[float, float]


class Locator:
    """Searches the subject's cells. `cell_vectors` (rows, columns, width) cover the whole photo."""

    def __init__(self, cell_vectors: Floats, subject: Subject) -> None:
        self._vectors = cell_vectors
        rows, columns, _ = cell_vectors.shape
        shares = Image.fromarray(subject.cells.astype(np.float32)).resize(
            (columns, rows), Image.Resampling.BOX
        )
        self._on_subject: Mask = np.asarray(shares) > 0

    def traits(self, scorer: Scorer) -> list[Point]:
        """Where each is strongest."""
        return list(map(peak, self._maps(scorer)))

    def parts(self, scorer: Scorer) -> list[Point | None]:
        """None for a part that is not in view."""
        return [peak(each) if each.max() > _VISIBLE else None for each in self._maps(scorer)]

    def _maps(self, scorer: Scorer) -> Floats:
        rows, columns, width = self._vectors.shape
        scores = scorer(self._vectors.reshape(-1, width)).reshape(rows, columns, -1)
        smooth = ndimage.convolve(scores, _SMOOTHING, mode="nearest").transpose(2, 0, 1)
        return np.where(self._on_subject, smooth, -np.inf)
