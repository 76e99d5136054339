"""The settings of the default method. One set serves every domain.

Only the benchmarks make another, to show what each part buys and how much each value matters.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    # Logits for one unit of cosine with a class's prototype, where neighbours always agree.
    looks_weight: float = 40.0
    # Looks count for a class above the cosine `neutral + crowding / photos per class`.
    neutral: float = 0.12
    crowding: float = 1.9
    # The count that a name has before any photo takes it.
    empty_count: float = 0.4
    # Added to each direction's spread before whitening, in units of the mean spread.
    shrinkage: float = 1.4
    # Logits against a name such as "apple" that has narrower names below it.
    broad_penalty: float = 2.0
    # How far a name is marked down for fitting other classes too.
    hub_weight: float = 0.3
    # The same for fitting the folder's photos at large, where the encoder does not know the kinds.
    contrast: float = 0.4
    # Added to the log odds that two classes are one.
    merge_bias: float = 0.0
    # How many times the distance between neighbours two unnamed classes must lie apart.
    group_gap: float = 2.1
    # Under this, so many names fit a class's photos that they are sorted by looks alone.
    least_sharpness: float = 0.07
    # Half as many groups by looks must have a silhouette that is 2 to this power times as good.
    fineness: float = 0.12
    # The photos in a typical named class, where the folder has enough of those to tell.
    named_size: float = float("inf")
    # Whether the weight of looks and the photos per class are measured from the folder.
    adaptive: bool = True
    # A domain with fewer photos shares the expert of the largest.
    least_domain: float = 12
    # For the columns of `confidence.class_features` and `confidence.name_features`.
    class_weights: tuple[float, ...] = (-0.07, -0.93, 0.39, 0.33)
    name_weights: tuple[float, ...] = (2.04, 1.06, -0.97, -0.75)

    def trust_in_names(self, sharpness: float) -> float:
        """From 0, where the encoder does not know these kinds, to 1."""
        return min(max(sharpness / self.least_sharpness - 0.5, 0), 1)
