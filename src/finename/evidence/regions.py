"""The regions of a photo that decide between two classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from PIL import Image

from finename.arrays import Floats
from finename.evidence.heat import SIDE, laid_out, without_spikes
from finename.labelling.run_photos import RunPhotos
from finename.models.tracing import Trace, Tracer

# Every cell has some weight. That of the coldest fifth is taken to mean none.
_FLOOR = 0.2
# How far one standard deviation of a cell's lean changes its heat.
_LEAN = 0.7


class Tracers:
    """For the run's encoders of the whole photo, whose vectors come first."""

    def __init__(self, photos: RunPhotos) -> None:
        # A later space with the same weights is a closer look, which lies on no fixed grid.
        checkpoints = dict.fromkeys(encoder.checkpoint for encoder in photos.embedder.encoders)
        self._tracers = [Tracer(each, photos.engine.device) for each in checkpoints]

    def __call__(self, image: Image.Image) -> list[Trace]:
        return [tracer(image) for tracer in self._tracers]


@dataclass(frozen=True)
class Regions:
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
