"""What each class is called, and how sure that is."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from finename.arrays import Floats, Ints, Mask
from finename.labelling.class_ids import ClassIds
from finename.labelling.default.sorting import Sorted
from finename.methods.confidence import name_shares
from finename.methods.name_choice import fit_of
from finename.methods.partition import FREE
from finename.naming.candidate import Candidate
from finename.naming.regions import Region, infer_region
from finename.run.classes import ANIMAL, UNNAMED, PhotoClass

_SAFE = 0.8
# An unnamed class claims nothing, so it goes under the nearest heading with this share.
_PLAUSIBLE = 0.3
# Logits by which a class may miss the least fit, and still be of its best name's broad kind.
_COARSE_SLACK = 3.0
# An animal's name with less confidence than this only misleads.
_WORTH_SAYING = 0.05
_TELLS_THE_REGION = 0.4
_ANIMALS = frozenset({"mammal", "bird", "reptile", "amphibian", "fish", "insect", "invertebrate"})


@dataclass(frozen=True)
class _Opinion:
    candidate: Candidate
    confidence: float
    # The longest start of the candidate's lineage and name that is very likely right.
    safe: tuple[str, ...]
    plausible: tuple[str, ...]


def describe(
    found: Sorted, kept: Sequence[PhotoClass], least_fit: float | None, ids: ClassIds, is_crop: Mask
) -> list[PhotoClass]:
    """A description of each class. Larger classes get lower ids."""
    partition, opinions = found.partition, list(_opinions(found, least_fit))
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
            stands_alone and (sizes[each] == 1 or opinion.confidence >= _SAFE)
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
    return opinion.confidence < (_SAFE if is_no_animal else _WORTH_SAYING)


def _as_animal(opinion: _Opinion) -> _Opinion:
    """Under its group, or else under the one word that the finder vouches for."""

    def or_animal(path: tuple[str, ...]) -> tuple[str, ...]:
        return (ANIMAL,) if _ANIMALS.isdisjoint(path[:1]) else path

    confidence = 0.0 if _is_far_fetched(opinion) else opinion.confidence
    return _Opinion(
        opinion.candidate, confidence, or_animal(opinion.safe), or_animal(opinion.plausible)
    )


def _opinions(found: Sorted, least_fit: float | None) -> Iterator[_Opinion]:
    pooled, names = found.evidence.pooled(found.partition.classes), found.partition.names
    shares = name_shares(found.name_logits, np.bincount(found.partition.classes))
    surplus = fit_of(pooled, names) - (-np.inf if least_fit is None else least_fit)
    for each, name in enumerate(names):
        candidate = found.candidates[name]
        confidence = float(shares[each, name] * expit(2 * surplus[each]))
        coarse = shares[each] * expit(2 * (surplus[each] + _COARSE_SLACK))
        safe = _lineage_with(_SAFE, candidate, found.candidates, coarse)
        yield _Opinion(
            candidate,
            confidence,
            (*safe, candidate.name) if confidence >= _SAFE else safe,
            _lineage_with(_PLAUSIBLE, candidate, found.candidates, coarse),
        )


def _lineage_with(
    least_share: float, own: Candidate, candidates: Sequence[Candidate], shares: Floats
) -> tuple[str, ...]:
    likely = np.flatnonzero(shares > 0.002).tolist()
    paths = [(*candidates[name].lineage, candidates[name].name) for name in likely]
    for depth in range(len(own.lineage), 0, -1):
        under = [path[:depth] == own.lineage[:depth] for path in paths]
        if shares[likely][under].sum() >= least_share:
            return own.lineage[:depth]
    return ()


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
    )


def _refreshed(described: PhotoClass, opinion: _Opinion) -> PhotoClass:
    if described.is_unnamed:
        return described
    safe_name = opinion.safe[-1] if opinion.safe else ""
    return replace(
        described,
        name_confidence=round(opinion.confidence, 4),
        safe_name=described.name if opinion.confidence >= _SAFE else safe_name,
    )
