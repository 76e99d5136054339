"""An explanation in words. Each sentence follows from figures in the explanation, and from no more.

A lead is told as a share of the usual one. Its logits mean nothing to a reader, and odds made of
them would be far surer than the classifier is right.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from finename.explain.explanation import Contender, Explanation, Leads, MarkedTrait, Traits
from finename.explain.traits.pairs import LEAST_PHOTOS
from finename.labelling.labels.judging import LEAST_CONFIDENCE

# Of the whole photo's lead: a smaller change is little.
_LITTLE = 0.1
# Logits. Beyond this the classifier may have ruled a class out, and the figure is arbitrary.
_OFF_THE_SCALE = 50

_NAMES_UNCHECKED = "This compares two of the run's classes. It does not check their names."


def summary(explanation: Explanation) -> list[str]:
    """The first is on the label. The explanation's notes belong after it."""
    own, other, said = explanation.label, explanation.against, [_on_label(explanation)]
    if explanation.leads:
        race = Race(explanation.leads, own.name, other.name)
        said += [_NAMES_UNCHECKED, race.on_whole_photo, race.on_measure]
        said += [race.on_blurring] if explanation.regions else []
    else:
        lacking = " or ".join(each.name for each in (own, other) if not each.other_photos)
        photo = "photo outside its burst" if explanation.decisive_photos else "other photo"
        said.append(
            f"There is nothing to compare it with: the run knows {lacking} from no {photo}."
        )
    if nearest := [each.photo.class_id for each in explanation.nearest]:
        owns, others = nearest.count(own.class_id), nearest.count(other.class_id)
        photos = "photos outside its burst" if explanation.decisive_photos else "photos"
        said.append(
            f"Among the nearest {photos}, {own.name} has {owns} of {len(nearest)}, "
            f"{other.name} has {others}, and other classes have {len(nearest) - owns - others}."
        )
    return [*said, *_on_traits(explanation.traits, own, other)]


def _on_label(explanation: Explanation) -> str:
    name, status = explanation.label.name, explanation.status
    if status == "unknown":
        return f"It is listed under {name}, but as unknown: it may be of none of the run's classes."
    if explanation.reviewed_by:  # Its confidence is then a share of people's answers.
        return f"It is labelled {name}, with the status {status}."
    confidence = explanation.label.confidence or 0
    is_for_the_name = status == "unsure" and confidence > LEAST_CONFIDENCE
    return (
        f"The model is {percent(confidence)} sure that it belongs in the class named {name}. "
        f"Its status is {status}{', since that name is in doubt' if is_for_the_name else ''}."
    )


def percent(probability: float) -> str:
    """Rounding must not make a model certain."""
    return "over 99%" if probability > 0.99 else f"{probability:.0%}"


@dataclass(frozen=True)
class Race:
    """Words for the leads. They go by the rounded figures, so as never to be at odds with those."""

    leads: Leads
    own: str
    other: str

    def standing(self, lead: float) -> str:
        if not (figure := self._figure(lead)):
            return "neither class is ahead"
        ahead = f"{self.own if figure > 0 else self.other} is ahead"
        if not self.leads.usual:
            return ahead
        if abs(lead) > _OFF_THE_SCALE:
            return f"{ahead} by far"
        return f"{ahead} by {abs(figure):,.0f}% of the usual lead"

    @property
    def on_whole_photo(self) -> str:
        standing = self.standing(self.leads.whole_photo)
        return f"Between {self.own} and {self.other}, by this picture alone, {standing}."

    @property
    def on_measure(self) -> str:
        by_likeness = self.leads.measured_by == "likeness"
        how = "likeness to each class's photos" if by_likeness else "the classifier's scores"
        if not self.leads.usual:
            return (
                f"That is by {how}. The other photos of these classes are too few, or too hard to "
                "tell apart, to say how large a lead it is."
            )
        return (
            f"The usual lead, in {how}, is how far a typical other photo of these two classes "
            "favours its own class. A share of it is not a probability."
        )

    @property
    def effect_of_blurring(self) -> str:
        """A heading."""
        whole, rest = map(self._figure, (self.leads.whole_photo, self.leads.without_boxes))
        if abs(rest - whole) <= _LITTLE * abs(whole):
            effect = "changes little"
        elif rest > whole:
            effect = f"helps {self.own}, so they are no reason for the label"
        elif whole <= 0:
            effect = f"helps {self.other}"
        elif rest < 0:
            effect = f"puts {self.other} ahead"
        elif rest == 0:
            effect = "takes away the lead"
        else:
            effect = f"takes away {'most' if rest < whole / 2 else 'part'} of the lead"
        return f"Blurring the boxes {effect}"

    @property
    def on_blurring(self) -> str:
        standing = self.standing(self.leads.without_boxes)
        return f"{self.effect_of_blurring}. With them blurred, {standing}."

    def _figure(self, lead: float) -> float:
        return round(100 * lead / self.leads.usual) if self.leads.usual else lead


def guess_at(trait: MarkedTrait) -> str:
    if trait.mark == "not visible":
        return f"The encoder has no guess at whether this photo shows {trait.trait}."
    verb = "shows" if trait.mark == "supported" else "does not show"
    return f"The encoder guesses that this photo {verb} {trait.trait}."


def _on_traits(traits: Traits | None, *sides: Contender) -> Iterator[str]:
    if traits is None:
        yield f"No trait was tested: that takes {LEAST_PHOTOS} other photos of each class."
        return
    if traits.source and not traits.tested:
        yield f"No trait was tested: none for these classes came from {traits.source}."
    elif traits.tested and not traits.separating:
        yield "The encoder tells the two classes apart by none of the traits that were tested."
    for side in sides:
        own = [each for each in traits.separating if each.class_id == side.class_id]
        for mark, like, shows in (
            ("supported", "like", "shows"),
            ("contradicted", "unlike", "lacks"),
        ):
            if listed := "; ".join(each.trait for each in own if each.mark == mark):
                yield (
                    f"The encoder guesses, and may well be wrong, that {like} most photos of "
                    f"{side.name} it {shows}: {listed}."
                )
