"""Marks a pair's traits in one photo."""

from finename.arrays import Floats
from finename.evidence.explanation import Mark, MarkedTrait, RejectedTrait, Traits
from finename.evidence.heat import box_around
from finename.evidence.traits.checking import LEAST_AUC, MOST_P, CheckedTraits
from finename.evidence.traits.locating import Locator, Point
from finename.evidence.traits.pairs import PairTraits
from finename.evidence.traits.scoring import Wording

_MOST_A_CLASS = 4
_REACH = 0.35
_MARKS: dict[int, Mark] = {1: "supported", -1: "contradicted", 0: "not visible"}


def marked_traits(
    found: PairTraits,
    class_ids: tuple[int, int],
    vector: Floats,
    size: tuple[int, int],
    locator: Locator | None,
    wording: Wording,
) -> Traits:
    """Without a `locator`, traits have no place, and every part is taken to be in view."""
    checked, separation = found.checked, found.checked.separation
    shown, owners = checked.shown(vector[None])[0], dict(zip((1, -1), class_ids, strict=True))
    places = [place for sign in owners for place in checked.best(sign)[:_MOST_A_CLASS]]
    parts = sorted({checked.traits[place].part for place in places} - {""})
    part_at: dict[str, Point | None] = {}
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
        if not checked.separates[place] and not found.is_built_in
    ]
    return Traits(found.credit, len(checked.traits), list(map(marked, places)), rejected)


def _fault(checked: CheckedTraits, place: int) -> str:
    auc, p_value = checked.separation.auc[place], checked.separation.p_values[place]
    if auc <= 1 - LEAST_AUC:
        return "it is stronger in the other class"
    if auc < LEAST_AUC or p_value > MOST_P:
        return "the two classes differ too little in it"
    return "the encoder sees it in both classes, or in neither"
