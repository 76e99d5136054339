"""The encoder's guess at whether one photo shows each of a pair's traits, and where."""

import numpy as np
from PIL import Image
from scipy import ndimage

from finename.arrays import Floats, Mask
from finename.explain.explanation import Mark, MarkedTrait, RejectedTrait, Traits
from finename.explain.foreground import Foreground
from finename.explain.heat import box_around
from finename.explain.traits.pairs import LEAST_AUC, MOST_P, CheckedTraits, PairTraits
from finename.explain.traits.scoring import CREDIT, Scorer, Wording
from finename.metrics.faithfulness import peak

_MOST_A_CLASS = 4
_REACH = 0.35
_MARKS: dict[int, Mark] = {1: "supported", -1: "contradicted", 0: "not visible"}

# The logits by which a part's name must fit some cell better than words for no part do.
_VISIBLE = 2.0
_SMOOTHING = np.array([[0, 1, 0], [1, 4, 1], [0, 1, 0]])[..., np.newaxis] / 8

_Point = tuple[float, float]


class Locator:
    """Searches the subject's cells. `cell_vectors` (rows, columns, width) cover the whole photo."""

    def __init__(self, cell_vectors: Floats, foreground: Foreground) -> None:
        self._vectors = cell_vectors
        rows, columns, _ = cell_vectors.shape
        shares = Image.fromarray(foreground.cells.astype(np.float32)).resize(
            (columns, rows), Image.Resampling.BOX
        )
        self._on_subject: Mask = np.asarray(shares) > 0

    def traits(self, scorer: Scorer) -> list[_Point]:
        """Where each is strongest."""
        return list(map(peak, self._maps(scorer)))

    def parts(self, scorer: Scorer) -> list[_Point | None]:
        """None for a part that is not in view."""
        return [peak(each) if each.max() > _VISIBLE else None for each in self._maps(scorer)]

    def _maps(self, scorer: Scorer) -> Floats:
        rows, columns, width = self._vectors.shape
        scores = scorer(self._vectors.reshape(-1, width)).reshape(rows, columns, -1)
        smooth = ndimage.convolve(scores, _SMOOTHING, mode="nearest").transpose(2, 0, 1)
        return np.where(self._on_subject, smooth, -np.inf)


def marked_traits(
    found: PairTraits,
    class_ids: tuple[int, int],
    vector: Floats,
    size: tuple[int, int],
    locator: Locator | None,
    wording: Wording,
) -> Traits:
    """Without a `locator`, traits have no place, and every part is taken to be in view."""
    if (checked := found.checked) is None:
        return Traits(found.credit, 0, [], [])
    separation = checked.separation
    shown, owners = checked.shown(vector[None])[0], dict(zip((1, -1), class_ids, strict=True))
    places = [place for sign in owners for place in checked.best(sign)[:_MOST_A_CLASS]]
    parts = sorted({checked.traits[place].part for place in places} - {""})
    part_at: dict[str, _Point | None] = {}
    if locator and parts:
        part_at = dict(zip(parts, locator.parts(wording.part_scorer(parts)), strict=True))
    strongest = locator.traits(checked.scorer) if locator else None

    def marked(place: int) -> MarkedTrait:
        trait, mark, point = checked.traits[place], _MARKS[shown[place]], None
        if trait.part in part_at:
            point = part_at[trait.part]
            mark = mark if point else "not visible"
        elif strongest and mark == "supported":
            point = strongest[place]
        return MarkedTrait(
            trait.text,
            owners[separation.signs[place]],
            mark,
            point and box_around(point, size, _REACH),
            float(separation.auc[place]),
            float(separation.p_values[place]),
        )

    rejected = [
        RejectedTrait(trait.text, trait.class_id, _fault(checked, place))
        for place, trait in enumerate(checked.traits)
        if not checked.separates[place] and found.credit != CREDIT
    ]
    return Traits(found.credit, len(checked.traits), list(map(marked, places)), rejected)


def _fault(checked: CheckedTraits, place: int) -> str:
    auc, p_value = checked.separation.auc[place], checked.separation.p_values[place]
    if auc <= 1 - LEAST_AUC:
        return "the encoder sees more of it in the other class"
    if auc < LEAST_AUC or p_value > MOST_P:
        return "the encoder sees too little difference between the classes"
    return "the encoder sees it in both classes, or in neither"
