"""Find what a frame of a fixed camera shows and its other frames of that scene do not."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from finename.arrays import Floats, Ints, Mask, unit

WIDTH, HEIGHT = 176, 128
# Luma and two planes of chroma, each of HEIGHT by WIDTH.
Thumbnail = NDArray[np.uint8]

_LOG = np.log(np.arange(256, dtype=np.float32) + 24)
_SAME_SCENE = 0.5
_FROM_BURST, _FROM_OUTSIDE = 8, 4
_SEED, _GROW, _FOUND, _SURE = 0.3, 0.25, 2.0, 10.0


class Sighting(NamedTuple):
    # Left, top, right and bottom as shares of the frame, and a score.
    boxes: list[tuple[float, float, float, float, float]]
    is_settled: bool
    chance: float


def signature(thumbnail: Thumbnail) -> Floats:
    """A unit vector of the scene's coarse pattern, in which each part counts about the same."""
    coarse = _pooled(_LOG[thumbnail[0, 12:-12]], 4)
    return unit(np.tanh(_detail(coarse, 5) / 0.04).ravel())


def shared_backdrop(one: Thumbnail, other: Thumbnail) -> float:
    """The share of the frame that has the same fine pattern in just the same place."""
    a, b = (_detail(_LOG[each[0, 16:-16]], 3) for each in (one, other))
    energy = _pooled(a * a + b * b, 16)
    return float(np.mean(2 * _pooled(a * b, 16) / (energy + 2e-5) > 0.7))


def sightings(thumbnails: Sequence[Thumbnail], bursts: Ints, asked: Ints) -> list[Sighting]:
    signatures = np.stack([signature(each) for each in thumbnails])
    results = []
    for frame in asked:
        likeness = signatures @ signatures[frame]
        order = np.argsort(-likeness, kind="stable")
        order = order[(order != frame) & (likeness[order] > _SAME_SCENE / 2)]
        within = order[bursts[order] == bursts[frame]][:_FROM_BURST]
        outside = order[(bursts[order] != bursts[frame]) & (likeness[order] > _SAME_SCENE)]
        references = [*within, *outside[: _FROM_OUTSIDE + _FROM_BURST - len(within)]]
        if not references:
            results.append(Sighting([], False, 0.5))
            continue
        changes = np.sort([_change(thumbnails[frame], thumbnails[r]) for r in references], axis=0)
        seeds, extent = changes[len(changes) // 4], changes[(len(changes) - 1) // 2]
        labels, _ = ndimage.label((extent > _GROW) & ~_bars(thumbnails[frame]))
        masses = np.bincount(labels.ravel(), np.maximum(seeds - _SEED, 0).ravel())[1:]
        best = float(masses.max(initial=0))
        height, width = labels.shape
        boxes = [
            (x.start / width, y.start / height, x.stop / width, y.stop / height, m / (m + _FOUND))
            for (y, x), m in zip(ndimage.find_objects(labels), masses.tolist(), strict=True)
            if m > max(_FOUND, best / 4)
        ]
        is_clear = best > _SURE or (best < _FOUND / 4 and frame > min(references))
        results.append(Sighting(boxes, bool(is_clear) and len(references) > 1, best / (best + 1)))
    return results


def _change(one: Thumbnail, other: Thumbnail) -> Floats:
    a, b = (_detail(_LOG[each[0]], 9) for each in (one, other))
    apart = ndimage.uniform_filter(_pooled((a - b) ** 2, 2), 3)
    energy = ndimage.uniform_filter(_pooled(a * a + b * b, 2), 3)
    change: Floats = apart / (energy + 4 * np.median(apart) + 1e-3)
    return change


def _bars(thumbnail: Thumbnail) -> Mask:
    bars = np.zeros((HEIGHT // 2, WIDTH // 2), bool)
    bars[:3] = bars[-3:] = True
    return bars


def _detail(plane: Floats, size: int) -> Floats:
    detail: Floats = plane - ndimage.uniform_filter(plane, size)
    return detail


def _pooled(plane: Floats, size: int) -> Floats:
    rows = sum(plane[start::size] for start in range(size))
    return np.asarray(sum(rows[:, start::size] for start in range(size))) / size**2
