"""Where the subject of a photo is, found with no labels."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from PIL import Image

from finename.arrays import Mask
from finename.methods.subjects.foreground import bounds, subject_cells
from finename.models.encoders.patches import Patches


@dataclass(frozen=True)
class Foreground:
    """It holds for the upright photo at any `size`, which is (width, height) in pixels."""

    cells: Mask
    """(rows, columns), over the whole photo."""

    @classmethod
    def of(cls, patches: Patches) -> Self:
        return cls(subject_cells(patches.tokens, patches.attention))

    def mask(self, size: tuple[int, int]) -> Image.Image:
        """White on the subject and black elsewhere, with the cells' corners rounded off."""
        grid = Image.fromarray(self.cells.astype(np.uint8) * 255)
        return grid.resize(size, Image.Resampling.BICUBIC).point(lambda grey: 255 * (grey > 127))

    def box(self, size: tuple[int, int]) -> tuple[int, int, int, int]:
        """Left, top, right and bottom, as `Image.crop` takes them."""
        edges = np.multiply(bounds(self.cells), size * 2)
        left, top, right, bottom = map(int, [*np.floor(edges[:2]), *np.ceil(edges[2:])])
        return left, top, right, bottom
