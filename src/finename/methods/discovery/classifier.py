"""The default method's classifier: a gate that picks a domain's expert, and the experts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, fields, replace
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from finename.arrays import Floats, Ints, blocks, unit
from finename.methods.discovery import confidence
from finename.methods.discovery import shares as soft
from finename.methods.discovery.inputs import PhotosAndNames
from finename.methods.discovery.scoring import Balance, Field
from finename.methods.discovery.tuning import Tuning
from finename.methods.partition import Partition, membership, renumbered
from finename.methods.space import Space
from finename.methods.verdicts import Verdicts

_RIVALS_A_CLASS = 12
_MOST_RIVALS = 2000
_GATE_WEIGHT = 40
_UNKNOWN_BELOW = 0.3
# How many photos' worth of the domain's mean goes into each class's own figure.
_PRIOR_PHOTOS = 3


@dataclass(frozen=True)
class Expert:
    """Tells the classes of one domain apart."""

    space: Space
    field: Field
    # (classes,): the usual cosine of a class's photo with the prototype of its other photos.
    tightness: Floats

    @classmethod
    def fit(cls, inputs: PhotosAndNames, classes: Ints, tuning: Tuning) -> Self:
        members, sizes = membership(classes), np.bincount(classes)
        space = Space.of(inputs.photos, inputs.text_width, len(sizes))
        looks = space(inputs.photos)
        balance = Balance.of(looks, soft.by_name(inputs), inputs.sharpness, tuning)
        space = space.whitened(looks, members, tuning.shrinkage)
        looks = space(inputs.photos)
        field = Field.of(looks, members, balance)

        has_peers = sizes[classes] > 1
        cosines = (looks * unit(field.sums[classes] - looks)).sum(axis=1) * has_peers
        usual = cosines.sum() / has_peers.sum() if has_peers.any() else balance.neutral
        weights = np.bincount(classes, has_peers) + _PRIOR_PHOTOS
        return cls(space, field, (np.bincount(classes, cosines) + _PRIOR_PHOTOS * usual) / weights)

    def arrays(self) -> dict[str, Floats]:
        return {
            "centre": self.space.centre,
            "projection": self.space.projection,
            "counts": self.field.counts,
            "sums": self.field.sums,
            "balance": np.array(astuple(self.field.balance)),
            "tightness": self.tightness,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats], text_width: int) -> Self:
        return cls(
            Space(arrays["centre"], np.array([text_width]), arrays["projection"]),
            Field(arrays["counts"], arrays["sums"], Balance(*arrays["balance"].tolist())),
            arrays["tightness"],
        )


@dataclass(frozen=True)
class ExpertsClassifier:
    # (names, width of the text space) and (names,). The classes' names come first, and then their
    # rivals: near names that no class has, which show when a photo is of something else.
    texts: Floats
    priors: Floats
    # These have a row for each class.
    means: Floats
    doubts: Floats
    expert_of: Ints
    experts: Sequence[Expert]

    @classmethod
    def fit(
        cls, inputs: PhotosAndNames, found: Partition, tuning: Tuning, *, forced: bool = False
    ) -> Self:
        """`forced` tells that the photos had to take a name from a list."""
        pooled, sizes = inputs.pooled(found.classes), np.bincount(found.classes)
        doubts = np.log(confidence.likely_kinds(pooled))
        doubts = doubts - confidence.class_features(pooled, found) @ tuning.class_weights
        experts = []
        for expert in range(found.experts.max() + 1):
            own = found.experts == expert
            rows = np.flatnonzero(own[found.classes])
            experts.append(
                Expert.fit(inputs.of_photos(rows), renumbered(found.classes[rows]), tuning)
            )
        logits = pooled.photos[:, : pooled.text_width] @ pooled.names.texts.T + pooled.names.priors
        by_rank = np.argsort(-logits, axis=1)[:, :_RIVALS_A_CLASS].T.ravel()
        if forced:  # A class may then hold many kinds, and its mean is near none of their names.
            wanted = [name for name, _ in Counter(inputs.best_names().tolist()).most_common()]
            by_rank = np.concatenate([wanted, by_rank])
        taken = set(found.names.tolist())
        rivals = [name for name in dict.fromkeys(by_rank.tolist()) if name not in taken]
        names = inputs.names[np.array([*found.names, *rivals[:_MOST_RIVALS]])]
        # A class whose name the encoder does not favour must not lose its photos for that.
        priors = names.priors.copy()
        priors[: len(sizes)] += logits.max(axis=1) - logits[np.arange(len(sizes)), found.names]
        return cls(names.texts, priors, pooled.photos, doubts, found.experts, experts)

    def label(self, photos: Floats) -> Verdicts:
        """Judge photos that had no part in the fit."""
        rows = blocks(len(photos), len(self.texts))
        return Verdicts.joined([self._judge(photos[block], None, wary=True) for block in rows])

    def scores(self, photos: Floats) -> Floats:
        own = slice(len(self.means))
        logits = photos[:, : self.texts.shape[1]] @ self.texts[own].T + self.priors[own]
        return self._scores(photos, logits, None)[0]

    def review(self, photos: Floats, classes: Ints, *, forced: bool) -> Verdicts:
        """Judge photos that the fit put in `classes`, each against the class's other photos.

        Where they were `forced` to take a name from a list, some may be of no class at all.
        """
        rows = blocks(len(photos), len(self.texts))
        return Verdicts.joined([self._judge(photos[b], classes[b], wary=forced) for b in rows])

    def without_photo(self, photo: Floats, place: int) -> Self:
        """With `photo` taken out of the count and the sum of the class at `place`."""
        experts, number = list(self.experts), int(self.expert_of[place])
        expert, own = experts[number], np.count_nonzero(self.expert_of[:place] == number)
        counts, sums = expert.field.counts.copy(), expert.field.sums.copy()
        counts[own] = max(counts[own] - 1, 0)
        sums[own] -= expert.space(photo[np.newaxis])[0]
        experts[number] = replace(expert, field=replace(expert.field, counts=counts, sums=sums))
        return replace(self, experts=experts)

    def _judge(self, photos: Floats, fitted: Ints | None, *, wary: bool) -> Verdicts:
        everyone = np.arange(len(photos))
        all_logits = photos[:, : self.texts.shape[1]] @ self.texts.T + self.priors
        logits = all_logits[:, : len(self.means)]
        scores, shortfalls = self._scores(photos, logits, fitted)
        chosen = scores.argmax(axis=1) if fitted is None else fitted

        others = np.maximum(scores, -1e4)
        others[everyone, chosen] = -1e4
        margin = scores[everyone, chosen] - _log_total(others)
        name_gap = all_logits.max(axis=1) - logits[everyone, chosen]
        belonging = confidence.belonging(margin, name_gap, self.doubts[chosen])
        if not wary:
            return Verdicts.ranked(scores, chosen, belonging, np.zeros(len(photos), dtype=bool))
        width = self.texts.shape[1]
        familiarity = confidence.familiarity(
            _log_total(logits) - _log_total(all_logits),
            name_gap,
            shortfalls,
            ((self.means[chosen, :width] - photos[:, :width]) * self.texts[chosen]).sum(axis=1),
        )
        return Verdicts.ranked(
            scores, chosen, belonging * familiarity, familiarity < _UNKNOWN_BELOW
        )

    def _scores(self, photos: Floats, logits: Floats, fitted: Ints | None) -> tuple[Floats, Floats]:
        """Scores from each photo's expert, and how far it falls short of its best class's looks."""
        gate = np.zeros(len(photos), dtype=int) if fitted is None else self.expert_of[fitted]
        if fitted is None and len(self.experts) > 1:
            likeness = unit(photos) @ unit(self.means).T
            gate = self.expert_of[(logits + _GATE_WEIGHT * likeness).argmax(axis=1)]
        scores, shortfalls = np.full_like(logits, -np.inf), np.zeros(len(photos))
        for number in np.unique(gate):
            expert, rows = self.experts[number], np.flatnonzero(gate == number)
            columns = np.flatnonzero(self.expert_of == number)
            own = None
            if fitted is not None:
                at = (np.arange(len(rows)), np.searchsorted(columns, fitted[rows]))
                own = csr_array((np.ones(len(rows)), at), shape=(len(rows), len(columns)))
            looks = expert.space(photos[rows])
            part = expert.field.scores(logits[rows][:, columns], looks, own)
            scores[np.ix_(rows, columns)], best = part, part.argmax(axis=1)
            cosines = (looks * unit(expert.field.sums)[best]).sum(axis=1)
            shortfalls[rows] = expert.tightness[best] - cosines
        return scores, shortfalls

    def arrays(self) -> dict[str, Any]:
        arrays = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "experts"}
        for number, expert in enumerate(self.experts):
            arrays |= {f"expert.{number}.{key}": array for key, array in expert.arrays().items()}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        def expert(prefix: str) -> Expert:
            own = {
                key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)
            }
            return Expert.from_arrays(own, arrays["texts"].shape[1])

        experts = [expert(f"expert.{number}.") for number in range(arrays["expert_of"].max() + 1)]
        named = {f.name: arrays[f.name] for f in fields(cls) if f.name != "experts"}
        return cls(**named, experts=experts)


def _log_total(logits: Floats) -> Floats:
    """SciPy's logsumexp along rows, which is several times slower for the cases that it guards."""
    peak = logits.max(axis=1)
    total: Floats = peak + np.log(np.exp(logits - peak[:, np.newaxis]).sum(axis=1))
    return total
