"""An explanation in a few sentences, which say no more than its checks showed."""

from finename.explain.explanation import Explanation, Leads, Traits
from finename.labelling.labels.judging import LEAST_CONFIDENCE

# Logits. A smaller lead is a close call, and a smaller change is no change.
_CLOSE = 1.0
_CLEAR = 4.0


def summary(explanation: Explanation) -> list[str]:
    own, other = explanation.label, explanation.against
    said = [_on_pixels(explanation.leads, own.name, other.name)]
    if explanation.leads.whole_photo > _CLEAR and (own.confidence or 0) < LEAST_CONFIDENCE:
        said.append("The label is in doubt all the same: the photo may be of neither class.")
    if explanation.regions:
        said.append(on_regions(explanation.leads, other.name))
    if explanation.traits:
        said += _on_traits(explanation.traits, {own.class_id: own.name, other.class_id: other.name})
    if nearest := [each.photo.class_id for each in explanation.nearest]:
        said.append(
            f"Among the nearest photos, {own.name} has {nearest.count(own.class_id)} of "
            f"{len(nearest)}, and {other.name} has {nearest.count(other.class_id) or 'none'}."
        )
    return said


def _on_pixels(leads: Leads, own: str, other: str) -> str:
    if abs(leads.whole_photo) < _CLOSE:
        return f"By this picture alone, it is a close call between {own} and {other}."
    ahead, behind = (own, other) if leads.whole_photo > 0 else (other, own)
    return f"By this picture alone, {ahead} leads {behind} by {abs(leads.whole_photo):.1f}."


def on_regions(leads: Leads, other: str) -> str:
    if leads.without_regions < 0 < leads.whole_photo:
        return f"The marked regions decide it: with them blurred, {other} takes the lead."
    if leads.whole_photo - leads.without_regions < max(_CLOSE, leads.whole_photo / 4):
        return "Blurring the marked regions costs the label little, so they do not explain it."
    if leads.without_regions < leads.whole_photo / 2 < leads.whole_photo:
        return "Blurring the marked regions takes away most of that lead."
    return "Blurring the marked regions weakens the label, but the rest of the photo counts too."


def _on_traits(traits: Traits, names: dict[int, str]) -> list[str]:
    if not traits.separating:
        return ["No trait that was tested separates the two classes, so none is given as a reason."]
    said = []
    for class_id, name in names.items():
        own = [each for each in traits.separating if each.class_id == class_id]
        for mark, verb in (("supported", "Like"), ("contradicted", "Unlike")):
            if listed := "; ".join(each.trait for each in own if each.mark == mark):
                shows = "shows" if mark == "supported" else "does not show"
                said.append(f"{verb} most photos of {name}, it {shows}: {listed}.")
    return said
