"""Find what a frame of a fixed camera shows and its other frames of that scene do not.

Near references, from the same burst or minute, show what moves. Far ones, from other visits in like
light, show what stands still. A first look finds rough boxes in every frame. A second look uses the
references' boxes to complete a slow animal, to follow a faint one, and to doubt a quiet frame.
"""

from bisect import bisect
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from finename.arrays import Floats, Ints, Mask, unit
from finename.threads import in_threads

WIDTH, HEIGHT = 176, 128
# Grey, of HEIGHT by WIDTH.
Thumbnail = NDArray[np.uint8]

# Change is measured in cells of 2 by 2 pixels.
_CELLS = (HEIGHT // 2, WIDTH // 2)
# Exposure multiplies brightness, so it adds to this. The offset keeps the noise of shadows down.
_LOG = np.log(np.arange(256, dtype=np.float32) + 24)
# The energy of detail below which a cell is blank, and how far a change must stand above noise.
_BLANK, _ABOVE_NOISE = 3e-4, 8
_LARGEST_SHIFT = 4

# The least likeness of a reference from the frame's own burst, and of any other.
_SAME_BURST, _SAME_SCENE = 0.25, 0.5
_VISIT_SECONDS = 300
_MOST_NEAR, _MOST_FAR = 9, 4
# The least share of the frame in which a comparison could show an animal, for it to show none.
_CLEAR = 0.2

# A blob starts at a change of `_SEED`, and grows as far as one of `_GROW`.
_SEED, _GROW = 0.27, 0.18
# Masses: of the most that an empty frame has, of the least box, and of a box beyond doubt.
_QUIET, _FOUND, _SURE = 0.3, 1.5, 12.0
# A blob weighs this much more where a near reference has a box.
_ON_THE_TRAIL = 3.0


class Sighting(NamedTuple):
    # Left, top, right and bottom as shares of the frame, and a score.
    boxes: list[tuple[float, float, float, float, float]]
    is_settled: bool
    chance: float


class _Blob(NamedTuple):
    area: tuple[slice, slice]
    # The sum over its cells of their change beyond `_SEED`.
    mass: float


class _Pattern(NamedTuple):
    detail: Floats
    spectrum: NDArray[np.complex64]
    # Those between the info bars.
    rows: slice


class _Comparison(NamedTuple):
    reference: int
    # For each cell: 0 where the patterns agree, and about 1 where they are unrelated.
    mismatch: Floats
    # As much of it as stands above the two frames' general disagreement.
    change: Floats
    # The share of cells whose pattern stands above it.
    clarity: float
    is_shifted: bool


class _Look(NamedTuple):
    near: list[_Comparison]
    far: list[_Comparison]
    # For each cell, the change from all but a few of the references.
    seeds: Floats
    # The cells under the frame's rough boxes.
    covered: Mask


def signature(thumbnail: Thumbnail) -> Floats:
    """A unit vector of the scene's coarse pattern, in which each part counts about the same."""
    coarse = _pooled(_LOG[thumbnail[12:-12]], 4)
    return unit(np.tanh(_detail(coarse, 5) / 0.04).ravel())


def like_together(signatures: Floats, most: int) -> list[Ints]:
    """Places in `signatures`, in parts of up to `most` that keep most scenes whole."""
    if len(signatures) <= most:
        return [np.arange(len(signatures))]
    sample = signatures[:: len(signatures) // 200 + 1].astype(np.float32)
    axis = np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False).Vh[0]
    order = np.argsort(np.einsum("ij,j->i", signatures, axis), kind="stable")
    halves = np.array_split(order, 2)
    return [half[part] for half in halves for part in like_together(signatures[half], most)]


def is_same_view(one: Thumbnail, other: Thumbnail) -> bool:
    """Whether much of the frame has the same fine pattern in just the same place."""
    first, second = _pattern(one), _pattern(other)
    a, b = first.detail[16:-16], second.detail[16:-16]
    agreement = 2 * _pooled(a * b, 16) / (_pooled(a * a + b * b, 16) + _BLANK / 4)
    return bool(np.mean(agreement > 0.5) > 0.35 and np.hypot(*_shift(first, second)) < 0.6)


def is_copy(one: Thumbnail, other: Thumbnail) -> bool:
    """Whether they differ nowhere by more than saving a picture again would explain."""
    return bool(_compare(_pattern(one), _pattern(other), 0).change.max() < _SEED)


def sightings(thumbnails: Sequence[Thumbnail], bursts: Ints, seconds: Floats) -> list[Sighting]:
    """What each frame of one camera shows. Time and memory allow for about a thousand frames.

    They come in order of time. A frame in no burst has a number of its own in `bursts`, and a frame
    with no time has NaN in `seconds`.
    """
    signatures = np.stack([signature(thumbnail) for thumbnail in thumbnails])
    likeness = signatures @ signatures.T
    pattern = lru_cache(64)(lambda frame: _pattern(thumbnails[frame]))

    @lru_cache(256)
    def compared(frame: int, other: int) -> _Comparison:
        # Unless the camera shook, one comparison serves both frames.
        if other < frame and not (mirrored := compared(other, frame)).is_shifted:
            return mirrored._replace(reference=other)
        return _compare(pattern(frame), pattern(other), other)

    def first_look(frame: int) -> _Look:
        near, far = (
            _clearest([compared(frame, other) for other in references])
            for references in _references(frame, likeness[frame], bursts, seconds)
        )
        seeds = _ranked(near, far, 0.25) if near or far else np.zeros(_CELLS, np.float32)
        covered = np.zeros(_CELLS, bool)
        # One reference cannot say which of the two frames holds the animal.
        if len(near + far) > 1:
            for blob in _blobs(seeds, seeds):
                covered[blob.area] |= blob.mass > _FOUND
        return _Look(near, far, seeds, covered)

    looks = list(in_threads(first_look, range(len(thumbnails)), ahead=16))
    seen = [_second_look(frame, looks, thumbnails, bursts) for frame in range(len(thumbnails))]
    return [_bridged(frame, seen, bursts) for frame in range(len(thumbnails))]


def _references(
    frame: int, likeness: Floats, bursts: Ints, seconds: Floats
) -> tuple[list[int], list[int]]:
    """The near ones and the far ones."""
    order = np.argsort(-likeness, kind="stable")
    order = order[order != frame]
    is_mate = bursts[order] == bursts[frame]
    mates = order[is_mate & (likeness[order] > _SAME_BURST)]
    others = order[~is_mate & (likeness[order] > _SAME_SCENE)]
    if np.isnan(seconds[frame]) and not is_mate.any():
        # The most alike are probably its burst, and those well down the list are not.
        return others[:_MOST_NEAR].tolist(), others[2 * _MOST_NEAR :: 5][:_MOST_FAR].tolist()

    def visits_with(one: int) -> Mask:
        is_soon = np.abs(seconds[others] - seconds[one]) <= _VISIT_SECONDS
        return np.asarray(is_soon | (bursts[others] == bursts[one]))

    spread = np.linspace(0, len(mates) - 1, min(len(mates), _MOST_NEAR)).astype(int)
    near = [*mates[spread].tolist(), *others[visits_with(frame)].tolist()][:_MOST_NEAR]
    far: list[int] = []
    others = others[~visits_with(frame)]
    while len(others) and len(far) < (_MOST_FAR if near else _MOST_NEAR):
        far.append(int(others[0]))
        others = others[~visits_with(far[-1])]
    return near, far


def _clearest(comparisons: list[_Comparison]) -> list[_Comparison]:
    """A reference in other light shows no change anywhere, and would vote for an empty frame."""
    best = max((each.clarity for each in comparisons), default=0)
    return [each for each in comparisons if each.clarity >= 0.6 * best]


def _second_look(
    frame: int, looks: Sequence[_Look], thumbnails: Sequence[Thumbnail], bursts: Ints
) -> Sighting:
    near, far, seeds, _ = looks[frame]
    if not near and not far:
        return Sighting([], False, 0.5)
    blobs = _moving(frame, looks, thumbnails)
    # What was put down to wind or to a ghost gets no box, but still counts against an empty frame.
    mass = max(_largest(blobs), _largest(_blobs(seeds, seeds)) / 3)
    # Many blobs of one size are flecks or rain, unless they are large.
    third = sorted([0.0, 0.0, 0.0, *(blob.mass for blob in blobs)])[-3]
    least = np.clip(max(mass / 4, 3 * third), _FOUND, 3 * _SURE)
    found = [blob for blob in blobs if blob.mass > least]
    still, is_backed = _current(far, looks) if near else (None, len(far) > 2)
    # With one far reference it may as well be a fallen leaf, or an animal in the other frame.
    if still and still.mass > _SURE and len(far) > 1:
        whole = _with_its_parts(still, found)
        if whole != found:
            return Sighting(_boxes(whole), False, _chance(max(mass, still.mass / _SURE)))
    if found:
        # A ghost, which is where the animal is in other frames, matches at least one reference.
        unmatched = np.maximum(_ranked(near, far, 0) - _SEED, 0)
        is_sure = all(b.mass > _SURE and unmatched[b.area].sum() > _FOUND for b in found)
        is_sure &= _total(found) > 0.75 * _total(blobs) and len(near + far) > 1
        return Sighting(_boxes(found), is_sure, _chance(mass))

    # With no box, a frame is empty only if nothing below gives cause for doubt.
    if still:
        return Sighting([], False, _chance(max(mass, still.mass / _SURE)))
    if max(each.clarity for each in near or far) < _CLEAR:
        return Sighting([], False, _chance(max(mass, _FOUND / 2)))
    if _has_vanished(frame, looks, bursts) or _may_have_paused(frame, looks, thumbnails):
        return Sighting([], False, _chance(mass + _QUIET))
    if is_backed or any(looks[each.reference].covered.any() for each in near):
        return Sighting([], mass < _QUIET, _chance(mass))
    # Nothing moves, and nothing shows that no animal stands here.
    return Sighting([], False, _chance(mass + _QUIET / 2))


def _bridged(frame: int, seen: Sequence[Sighting], bursts: Ints) -> Sighting:
    """A doubtful frame keeps the box of an animal that is on one spot before it and after it."""
    own = seen[frame]
    if own.is_settled or own.boxes:
        return own
    mates = np.flatnonzero(bursts == bursts[frame]).tolist()
    sure = [mate for mate in mates if seen[mate].is_settled and seen[mate].boxes]
    place = bisect(sure, frame)
    if place in (0, len(sure)):
        return own
    pair = np.array([seen[mate].boxes[0][:4] for mate in sure[place - 1 : place + 1]])
    areas = (pair[:, 2:] - pair[:, :2]).prod(axis=1)
    shared = np.maximum(pair[:, 2:].min(axis=0) - pair[:, :2].max(axis=0), 0).prod()
    if shared < areas.min() / 2:
        return own
    left, top, right, bottom = pair[areas.argmin()].tolist()
    chance = max(own.chance, _chance(_FOUND))
    return Sighting([(left, top, right, bottom, chance)], False, chance)


def _moving(frame: int, looks: Sequence[_Look], thumbnails: Sequence[Thumbnail]) -> list[_Blob]:
    near, far, seeds, _ = looks[frame]
    others = [looks[each.reference] for each in near or far]
    hidden = np.array([look.covered for look in others])
    unrest = _unrest(others)
    extent = _ranked(near, far, 0.6, hidden) - unrest
    some = [thumbnails[each.reference] for each in (near or far)[:: len(others) // 4 + 1]]
    blobs = _solid(_blobs(seeds - unrest, extent), seeds, thumbnails[frame], some)
    if len(near + far) == 1:
        return [blob for blob in blobs if _may_own(thumbnails[frame], some[0], blob, extent)]
    trail = hidden[: len(near)].sum(axis=0) > 0
    return [_Blob(area, mass * (_ON_THE_TRAIL if trail[area].any() else 1)) for area, mass in blobs]


def _unrest(others: list[_Look]) -> Floats:
    """The change that each cell has in nearly every frame, as leaves in the wind do."""
    if len(others) < 2:
        return np.zeros(_CELLS, np.float32)
    usual = np.sort([look.seeds for look in others], axis=0)[len(others) // 4]
    usual = ndimage.maximum_filter(usual, 5)
    # An animal that stays on one spot does the same, but wind is mild, and blows far and wide.
    mild = usual * (ndimage.maximum_filter(usual, 7) < 0.75)
    return np.asarray(np.minimum(1.5 * usual, 2 * np.quantile(mild, 0.85)))


def _solid(
    blobs: list[_Blob], seeds: Floats, own: Thumbnail, others: list[Thumbnail]
) -> list[_Blob]:
    """A leaf that sways adds as much light as it takes away beside it. An animal does not."""
    if not blobs:
        return []
    shares = []
    for other in others:
        apart = _detail(_LOG[own] - _LOG[other], 31)
        coarse = ndimage.uniform_filter(_pooled(apart, 2), 3) ** 2
        shares.append(coarse / (ndimage.uniform_filter(_pooled(apart**2, 2), 3) + 1e-5))
    share, weights = np.mean(shares, axis=0), np.maximum(seeds - _SEED, 1e-6)

    def solidity(area: tuple[slice, slice]) -> float:
        return float(np.interp(np.average(share[area], weights=weights[area]), [0.1, 0.18], [0, 1]))

    return [_Blob(area, mass * solidity(area)) for area, mass in blobs]


def _ranked(
    near: list[_Comparison], far: list[_Comparison], share: float, hidden: Mask | None = None
) -> Floats:
    """For each cell, a quantile of its change from those references that are not `hidden` there."""
    changes = np.array([each.change for each in near or far], np.float32)
    counts = np.full(_CELLS, len(changes))
    if hidden is not None:
        hidden = hidden & ~hidden.all(axis=0)
        changes[hidden] = np.inf
        counts -= hidden.sum(axis=0)
    # Far references differ in more ways than near ones, so fewer of them need match.
    ranks = (counts * (share if near else share / 2) - 1e-6).astype(int)
    ranked: Floats = np.take_along_axis(np.sort(changes, axis=0), ranks[None], axis=0)[0]
    for each in far:
        # What was there on another visit is background, whatever the burst says.
        ranked = np.minimum(ranked, each.mismatch)
    return ranked


def _blobs(seeds: Floats, extent: Floats) -> list[_Blob]:
    weights = np.maximum(seeds - _SEED, 0)
    grown = extent > _GROW
    pieces, _ = ndimage.label(grown)
    grown &= (np.bincount(pieces.ravel(), weights.ravel()) > 0)[pieces]
    # A stem in front of an animal cuts it in two.
    joined = ndimage.label(ndimage.maximum_filter(grown, 3))[0] * grown
    masses = np.bincount(joined.ravel(), weights.ravel())[1:].tolist()
    return list(map(_Blob, ndimage.find_objects(joined), masses))


def _current(far: list[_Comparison], looks: Sequence[_Look]) -> tuple[_Blob | None, bool]:
    """The one thing that no other visit shows, and whether those visits show there to be none."""
    if not far:
        return None, False
    hidden = np.array([looks[each.reference].covered for each in far])
    change = np.where(hidden.all(axis=0), 0, _ranked([], far, 0, hidden))
    blobs = _blobs(change, change)
    largest = max(blobs, key=lambda blob: blob.mass, default=None)
    if largest is None or largest.mass < _FOUND:
        return None, max(each.clarity for each in far) >= _CLEAR
    # Sun flecks and shifted litter are scattered.
    return (largest if largest.mass > _total(blobs) / 2 else None), False


def _with_its_parts(still: _Blob, found: list[_Blob]) -> list[_Blob]:
    """A standing animal may move only its head. Where most of it moves, that box is the better."""
    inside = np.zeros(_CELLS, bool)
    inside[still.area] = True
    parts = [blob for blob in found if inside[blob.area].any()]
    if sum(inside[blob.area].sum() for blob in parts) > inside.sum() / 2:
        return found
    for blob in parts:
        inside[blob.area] = True
    whole = _Blob(ndimage.find_objects(inside.astype(int))[0], still.mass / _SURE + _total(parts))
    return [whole, *(blob for blob in found if blob not in parts)]


def _has_vanished(frame: int, looks: Sequence[_Look], bursts: Ints) -> bool:
    """Whether the frame before or after has an animal well inside it, which cannot have left."""
    return any(
        looks[other].covered.any() and not looks[other].covered[:, [0, 1, 2, -3, -2, -1]].any()
        for other in (frame - 1, frame + 1)
        if 0 <= other < len(looks) and bursts[other] == bursts[frame]
    )


def _may_have_paused(frame: int, looks: Sequence[_Look], thumbnails: Sequence[Thumbnail]) -> bool:
    """Whether something stands out here that is gone from each reference with a box."""
    near, far, _, _ = looks[frame]
    moving = [each for each in near or far if looks[each.reference].covered.any()]
    if not moving:
        return False
    change = _ranked(moving, far if near else [], 0)
    pair = thumbnails[frame], thumbnails[moving[-1].reference]
    return any(
        blob.mass > _FOUND and _may_own(*pair, blob, change) for blob in _blobs(change, change)
    )


def _may_own(one: Thumbnail, other: Thumbnail, blob: _Blob, change: Floats) -> bool:
    """The frame that holds the animal tends to have the sharper edge along the blob's rim."""
    inside = np.zeros(_CELLS, bool)
    inside[blob.area] = change[blob.area] > _GROW
    rim = inside & ~ndimage.minimum_filter(inside, 5, mode="constant")

    def sharpness(thumbnail: Thumbnail) -> float:
        down, across = np.gradient(ndimage.uniform_filter(_pooled(_LOG[thumbnail], 2), 2))
        return float(np.hypot(down, across)[rim].sum())

    return sharpness(one) > 0.8 * sharpness(other)


def _largest(blobs: list[_Blob]) -> float:
    return max((blob.mass for blob in blobs), default=0)


def _total(blobs: list[_Blob]) -> float:
    return sum(blob.mass for blob in blobs)


def _chance(mass: float) -> float:
    odds = 0.02 + (mass / _FOUND) ** 0.9
    return float(odds / (1 + odds))


def _boxes(blobs: list[_Blob]) -> list[tuple[float, float, float, float, float]]:
    height, width = _CELLS
    return [
        (x.start / width, y.start / height, x.stop / width, y.stop / height, _chance(mass))
        for (y, x), mass in sorted(blobs, key=lambda blob: -blob.mass)
    ]


def _pattern(thumbnail: Thumbnail) -> _Pattern:
    rows = slice(_bar_height(thumbnail), HEIGHT - _bar_height(thumbnail[::-1]))
    detail = np.zeros((HEIGHT, WIDTH), np.float32)
    detail[rows] = _detail(_LOG[thumbnail[rows]], 7)
    # Flattened, so that the background outvotes a bold animal on how far the camera shook.
    return _Pattern(detail, fft.rfft2(np.tanh(detail / 0.05)), rows)


def _bar_height(thumbnail: Thumbnail) -> int:
    """Of the black or white band at the top. Some cameras print on the picture's edge instead."""
    rows = np.sort(thumbnail[: HEIGHT // 7], axis=1)
    is_plain = (rows[:, WIDTH * 3 // 10] < 10) | (rows[:, WIDTH * 7 // 10] > 245)
    # A band that does not end is the night, or the sky.
    if is_plain[-1] or not is_plain.any():
        return 6
    return max(int(np.flatnonzero(is_plain)[-1]) + 2, 6)


def _compare(one: _Pattern, other: _Pattern, reference: int) -> _Comparison:
    a, b = one.detail, other.detail
    shifts = _shift(one, other)
    for axis, shift in enumerate(shifts):
        if abs(shift) > 0.15:
            whole, part = divmod(shift, 1)
            at = np.arange(b.shape[axis]) - int(whole)
            b = (1 - part) * b.take(at, axis, mode="clip") + part * b.take(
                at - 1, axis, mode="clip"
            )
    apart = ndimage.uniform_filter(_pooled((a - b) ** 2, 2), 3)
    energy = ndimage.uniform_filter(_pooled(a * a + b * b, 2), 3)
    top, bottom = max(one.rows.start, other.rows.start), min(one.rows.stop, other.rows.stop)
    # Left out are the bars, and the margins that only one of the frames shows.
    down, across = (round(abs(shift)) + (abs(shift) > 0.5) for shift in shifts)
    apart[: (top + 1) // 2 + down] = apart[bottom // 2 - down :] = 0
    apart[:, :across] = apart[:, _CELLS[1] - across :] = 0
    noise = _BLANK + _ABOVE_NOISE * np.median(apart[::2, ::2])
    mismatch, change = ((apart / (energy + floor)).astype(np.float16) for floor in (_BLANK, noise))
    clarity = float(np.mean(2 * energy > noise))
    return _Comparison(reference, mismatch, change, clarity, max(map(abs, shifts)) > 1)


def _shift(one: _Pattern, other: _Pattern) -> tuple[float, float]:
    """The pixels down and across by which to move `other` onto `one`."""
    steps = np.arange(-_LARGEST_SHIFT - 1, _LARGEST_SHIFT + 2)
    match = fft.irfft2(one.spectrum * other.spectrum.conj())[np.ix_(steps, steps)]
    row, column = divmod(int(match[1:-1, 1:-1].argmax()), len(steps) - 2)

    def peak(place: int, line: Floats) -> float:
        before, at, after = line[place : place + 3].tolist()
        between = (after - before) / max(4 * at - 2 * before - 2 * after, 1e-6)
        return float(place - _LARGEST_SHIFT + min(max(between, -0.5), 0.5))

    return peak(row, match[:, column + 1]), peak(column, match[row + 1])


def _detail(plane: Floats, size: int) -> Floats:
    detail: Floats = plane - ndimage.uniform_filter(plane, size)
    return detail


def _pooled(plane: Floats, size: int) -> Floats:
    rows = np.asarray(sum(plane[start::size] for start in range(size)))
    return np.asarray(sum(rows[:, start::size] for start in range(size)) / size**2)
