"""What each class is called, and how sure that is."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, softmax

from finename.arrays import Floats, Ints, Mask
from finename.labelling.fitters.class_ids import ClassIds
from finename.labelling.fitters.default.sorting import Sorted
from finename.methods.discovery.confidence import likely_kinds, name_features, name_shares
from finename.methods.discovery.name_choice import fit_of
from finename.methods.discovery.tuning import Tuning
from finename.methods.partition import FREE
from finename.naming.candidate import Candidate
from finename.naming.regions import Region, infer_region
from finename.run.classes import ANIMAL, UNNAMED, PhotoClass

# The least name confidence for `ok`, and for a name or a group to be called safe.
_SURE, _SAFE_NAME, _SAFE_GROUP = 0.85, 0.9, 0.95
# The encoder errs further afield than its shares say, so those of the other names are flattened.
_RIVAL_SHARPNESS = 0.6
# A name that a list or an LMM put forward has had about this much help against the rest.
_PUT_FORWARD = 2.0
_SEVERAL_KINDS = 4
_MOST_WEIGHED = 200
# An unnamed class claims nothing, so it goes under the nearest heading with this share.
_PLAUSIBLE = 0.3
# Logits by which a class may miss the least fit, and still be of its best name's broad kind.
_COARSE_SLACK = 3.0
# An animal's name with less confidence than this only misleads.
_WORTH_SAYING = 0.05
_TELLS_THE_REGION = 0.4
_SEVERAL, _FAR, _OTHERS = (
    "may hold several kinds",
    "far from its known range",
    "other names fit too",
)
_ANIMALS = frozenset({"mammal", "bird", "reptile", "amphibian", "fish", "insect", "invertebrate"})


@dataclass(frozen=True)
class _Opinion:
    candidate: Candidate
    confidence: float
    # The longest start of the candidate's lineage and name that is very likely right.
    safe: tuple[str, ...]
    plausible: tuple[str, ...]
    doubt: str

    @property
    def is_safe(self) -> bool:
        return self.confidence >= _SAFE_NAME and not self.doubt


def describe(
    found: Sorted,
    kept: Sequence[PhotoClass],
    least_fit: float | None,
    ids: ClassIds,
    is_crop: Mask,
    tuning: Tuning,
) -> list[PhotoClass]:
    """A description of each class. Larger classes get lower ids."""
    partition, opinions = found.partition, list(_opinions(found, least_fit, tuning))
    sizes = np.bincount(partition.classes)
    of_animals = _are_of_animals(partition.classes, opinions, is_crop) & (least_fit is not None)
    claims = Counter(opinion.candidate.name for opinion in opinions)
    taken = {each.name for each in kept}
    described = {}
    for each in np.argsort(-sizes, kind="stable"):
        opinion = opinions[each]
        # One photo is no group, and the only cups in a folder are simply cups.
        stands_alone = claims[opinion.candidate.name] == 1 and opinion.candidate.name not in taken
        if found.kept[each] != FREE:
            described[each] = _refreshed(kept[found.kept[each]], opinion)
        elif of_animals[each] and (partition.unnamed[each] or _is_far_fetched(opinion)):
            described[each] = _unnamed(_as_animal(opinion), ids)
        elif partition.unnamed[each] and not (
            stands_alone and (sizes[each] == 1 or opinion.confidence >= _SURE)
        ):
            described[each] = _unnamed(opinion, ids)
        else:
            described[each] = _named(opinion, taken, ids)
        taken.add(described[each].name)
    return [described[each] for each in range(len(sizes))]


def region_of(found: Sorted) -> Region | None:
    """The part of the world that the surest classes agree on, if they do."""
    partition, sizes = found.partition, np.bincount(found.partition.classes)
    shares = name_shares(found.name_logits, sizes)[np.arange(len(sizes)), partition.names]
    sure = np.flatnonzero((shares >= _TELLS_THE_REGION) & ~partition.unnamed)
    names = [found.candidates[name].scientific_name for name in partition.names[sure]]
    return infer_region(names, (shares * np.sqrt(sizes))[sure].tolist())


def _are_of_animals(classes: Ints, opinions: Sequence[_Opinion], is_crop: Mask) -> Mask:
    """The classes of crops, where most crops are of animals: the rest show one behind leaves."""
    crops = np.bincount(classes, is_crop)
    is_animal = [not _ANIMALS.isdisjoint(each.candidate.lineage[:1]) for each in opinions]
    of_animals: Mask = (2 * crops > np.bincount(classes)) & (
        2 * crops[is_animal].sum() > crops.sum()
    )
    return of_animals


def _is_far_fetched(opinion: _Opinion) -> bool:
    candidate = opinion.candidate
    is_no_animal = candidate.source == "lexicon" and _ANIMALS.isdisjoint(candidate.lineage[:1])
    return opinion.confidence < (_SURE if is_no_animal else _WORTH_SAYING)


def _as_animal(opinion: _Opinion) -> _Opinion:
    """Under its group, or else under the one word that the finder vouches for."""

    def or_animal(path: tuple[str, ...]) -> tuple[str, ...]:
        return (ANIMAL,) if _ANIMALS.isdisjoint(path[:1]) else path

    # Leaf litter fits a clam best, so a heading needs at least its broadest group to be safe.
    confidence = opinion.confidence if opinion.safe and not _is_far_fetched(opinion) else 0.0
    safe = or_animal(opinion.safe)
    plausible = or_animal(opinion.plausible) if opinion.safe else safe
    return replace(opinion, confidence=confidence, safe=safe, plausible=plausible)


def _opinions(found: Sorted, least_fit: float | None, tuning: Tuning) -> Iterator[_Opinion]:
    partition, names = found.partition, found.partition.names
    pooled, sizes = found.inputs.pooled(partition.classes), np.bincount(partition.classes)
    shares = name_shares(found.name_logits, sizes)[np.arange(len(names)), names]
    is_offered = [found.candidates[name].source == "lexicon" for name in names]
    priors = np.where(is_offered, pooled.names.priors[names], _PUT_FORWARD)
    among_names = expit(name_features(shares, priors, partition) @ tuning.name_weights)
    surplus = fit_of(pooled, names) - (-np.inf if least_fit is None else least_fit)
    holds_several = (likely_kinds(pooled) >= _SEVERAL_KINDS) & (sizes > 1)
    for each, name in enumerate(names):
        candidate = found.candidates[name]
        confidence = float(among_names[each] * expit(2 * surplus[each]))
        doubts = {
            _FAR: found.are_far[each],
            _SEVERAL: holds_several[each],
            _OTHERS: confidence < _SURE,
        }
        doubt = next((words for words, holds in doubts.items() if holds), "")
        # However well a far species fits, a local relative may be the truth.
        own = min(among_names[each], 0.5) if doubt in (_FAR, _SEVERAL) else among_names[each]
        rivals = np.where(np.arange(len(found.candidates)) == name, -1e4, found.name_logits[each])
        coarse = (1 - own) * softmax(_RIVAL_SHARPNESS * rivals)
        coarse[name] = own
        under = _shares_under(candidate, found.candidates, coarse)
        under *= expit(2 * (surplus[each] + _COARSE_SLACK))
        safe, plausible = (
            candidate.lineage[: np.count_nonzero(under >= least)]
            for least in (_SAFE_GROUP, _PLAUSIBLE)
        )
        opinion = _Opinion(candidate, confidence, safe, plausible, doubt)
        yield replace(opinion, safe=(*safe, candidate.name)) if opinion.is_safe else opinion


def _shares_under(own: Candidate, candidates: Sequence[Candidate], shares: Floats) -> Floats:
    """For each level of the lineage of `own`, the share of the names that are under it."""
    likely = np.argsort(-shares, kind="stable")[:_MOST_WEIGHED]
    paths = [(*candidates[name].lineage, candidates[name].name) for name in likely.tolist()]
    depths = range(1, len(own.lineage) + 1)
    is_under = [[path[:depth] == own.lineage[:depth] for path in paths] for depth in depths]
    under: Floats = np.reshape(is_under, (-1, len(likely))) @ shares[likely] / shares[likely].sum()
    return under


def _named(opinion: _Opinion, taken: set[str], ids: ClassIds) -> PhotoClass:
    candidate, name = opinion.candidate, opinion.candidate.name
    if name in taken:  # The kiwi that is a bird, beside the fruit.
        name = f"{name} ({candidate.lineage[0]})" if candidate.lineage else name
        name = ids.numbered(name) if name in taken else name
    described = PhotoClass(
        id=ids.id_for(name, candidate.lineage),
        name=name,
        scientific_name=candidate.scientific_name,
        aliases=candidate.aliases,
        lineage=candidate.lineage,
        source=candidate.source,
    )
    return _refreshed(described, opinion)


def _unnamed(opinion: _Opinion, ids: ClassIds) -> PhotoClass:
    candidate = opinion.candidate
    is_likely = opinion.confidence >= 0.5
    lineage = (*candidate.lineage, candidate.name) if is_likely else opinion.plausible
    name = ids.numbered(lineage[-1] if lineage else "group")
    return PhotoClass(
        id=ids.id_for(name, lineage),
        name=name,
        lineage=lineage,
        name_confidence=0.0,
        safe_name=opinion.safe[-1] if opinion.safe else "",
        source=UNNAMED,
        doubt=_SEVERAL if opinion.doubt == _SEVERAL else "",
    )


def _refreshed(described: PhotoClass, opinion: _Opinion) -> PhotoClass:
    if described.is_unnamed:
        return described
    safe_name = opinion.safe[-1] if opinion.safe else ""
    return replace(
        described,
        name_confidence=round(opinion.confidence, 4),
        safe_name=described.name if opinion.is_safe else safe_name,
        doubt=opinion.doubt,
    )
