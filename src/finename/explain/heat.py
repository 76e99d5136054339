"""Where in a photo its lead comes from: a map, boxes at its peaks, and blurring as their test."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from PIL import Image, ImageFilter
from scipy import ndimage

from finename.arrays import Floats, Mask
from finename.embedding.run_photos import RunPhotos
from finename.models.encoders.tracing import Box, Trace, Tracer

SIDE = 56
_NEIGHBOURS = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]])
# Of the long side: enough to hide markings and shapes, and to leave the colours.
_BLUR = 1 / 20

# Every cell has some weight. That of the coldest fifth is taken to mean none.
_FLOOR = 0.2
# How far one standard deviation of a cell's lean changes its heat.
_LEAN = 0.7


class Tracers:
    """For the run's encoders of the whole photo, whose vectors come first."""

    def __init__(self, photos: RunPhotos) -> None:
        # A later space with the same weights is a closer look, which lies on no fixed grid.
        checkpoints = dict.fromkeys(encoder.checkpoint for encoder in photos.embedder.encoders)
        self._tracers = [
            Tracer(each, photos.engine.device, photos.engine.way_back) for each in checkpoints
        ]

    def __call__(self, image: Image.Image) -> list[Trace]:
        return [tracer(image) for tracer in self._tracers]


@dataclass(frozen=True)
class Heat:
    """Both maps are (SIDE, SIDE), over the whole photo."""

    weight: Floats
    """How much the first class's lead depends on each cell, either way."""
    lean: Floats
    """How much more than the rest a cell by itself looks like the first class, in deviations."""

    @classmethod
    def of(cls, traces: Sequence[Trace], slope: Floats) -> Self:
        """`slope` is the gradient of the lead at the photo's vector.

        The sign of a gradient is of little use where the evidence is ample, since no one cell is
        then missed. So its length gives the weight, and each cell's own vector the side.
        """
        weight, lean = np.zeros((2, SIDE, SIDE))
        directions = np.split(slope, np.cumsum([trace.width for trace in traces]))
        for trace, direction in zip(traces, directions, strict=False):
            cells = without_spikes(trace.sensitivity(direction))
            area = (trace.box[2] - trace.box[0]) * (trace.box[3] - trace.box[1])
            weight += laid_out(cells, trace.box, 1.5) * cells.size / area
            if trace.cell_vectors is not None:
                lean += laid_out(trace.cell_vectors @ direction, trace.box, 2)
        weight = np.maximum(weight - np.quantile(weight, _FLOOR), 0)
        if weight.any():
            lean -= np.average(lean, weights=weight)
            lean /= np.sqrt(np.average(lean**2, weights=weight)) + 1e-9
        return cls(weight, lean)

    @property
    def for_first(self) -> Floats:
        return self.weight * (1 + _LEAN * self.lean)

    @property
    def for_second(self) -> Floats:
        return self.weight * (1 - _LEAN * self.lean)


def laid_out(cells: Floats, box: Box, smoothing: float) -> Floats:
    """(SIDE, SIDE): `cells` stretched over `box`, with 0 outside it."""
    left, top = (min(round(SIDE * edge), SIDE // 2 - 1) for edge in box[:2])
    size = (SIDE - 2 * left, SIDE - 2 * top)
    stretched = Image.fromarray(cells.astype(np.float32)).resize(size, Image.Resampling.BILINEAR)
    whole = np.pad(np.asarray(stretched), ((top, top), (left, left)))
    smooth: Floats = ndimage.gaussian_filter(whole, smoothing)
    return smooth


def without_spikes(cells: Floats) -> Floats:
    """A lone hot cell is the encoder's scratch space, and shows nothing of the photo."""
    around: Floats = ndimage.maximum_filter(cells, footprint=_NEIGHBOURS, mode="mirror")
    return np.minimum(cells, around)


def peaks(heat: Floats, most: int, apart: float, least: float) -> list[tuple[float, float]]:
    """Points (x, y) in shares, hottest first, `apart` from each other and `least` of the top."""
    rows, columns = (np.indices(heat.shape) + 0.5) / np.reshape(heat.shape, (2, 1, 1))
    found, left = list[tuple[float, float]](), heat.copy()
    while len(found) < most and left.max() > max(least * heat.max(), 0):
        x, y = float(columns.flat[left.argmax()]), float(rows.flat[left.argmax()])
        found.append((x, y))
        left[np.hypot(columns - x, rows - y) < apart] = 0
    return found


def box_around(point: tuple[float, float], size: tuple[int, int], reach: float) -> Box:
    """A square of `reach` times the short side, moved as far as keeps it inside the photo."""
    width, height = (reach * min(size) / side for side in size)
    left = min(max(point[0] - width / 2, 0), 1 - width)
    top = min(max(point[1] - height / 2, 0), 1 - height)
    return left, top, left + width, top + height


def covered_by(boxes: Sequence[Box], size: tuple[int, int]) -> Mask:
    """The pixels, in rows, of a photo whose `size` is its width and height."""
    covered = np.zeros(size[::-1], dtype=bool)
    for box in boxes:
        left, top, right, bottom = np.rint(np.multiply(box, size * 2)).astype(int)
        covered[top:bottom, left:right] = True
    return covered


def blurred_at(image: Image.Image, hidden: Mask) -> Image.Image:
    """`hidden` is a grid of any shape over the whole photo."""
    mask = Image.fromarray(hidden.astype(np.uint8) * 255).resize(
        image.size, Image.Resampling.BILINEAR
    )
    blurred = image.filter(ImageFilter.GaussianBlur(_BLUR * max(image.size)))
    return Image.composite(blurred, image, mask)
