"""The int8 OWL-ViT as a detector."""

from collections.abc import Sequence
from functools import cached_property

from PIL import Image

from finename.arrays import Floats, Ints
from finename.errors import FinenameError, first_clause
from finename.machine import cores
from finename.models.detectors.detector import prompted_rows
from finename.models.hub import Checkpoint
from finename.models.int8 import RECIPE, owlvit, towers
from finename.models.int8.runtime import Runner


class Int8Detector:
    def __init__(self, checkpoint: Checkpoint, *, quick: bool) -> None:
        self.checkpoint = checkpoint
        self.tower = towers.box_tower(checkpoint)
        self._quick = quick
        self._side = owlvit.QUICK_SIDE if quick else owlvit.FULL_SIDE
        self.recipe = f"{RECIPE} {self._side}"
        self.min_side: int | None = self._side
        self.batch_size = 4 * cores()

    def prepare(self, image: Image.Image) -> Ints:
        return owlvit.prepare_photo(image, self._side)

    def detect(self, prepared: Sequence[Ints]) -> list[Floats]:
        return [prompted_rows(*owlvit.read_output(output)) for output in self._runner(prepared)]

    @cached_property
    def _runner(self) -> Runner:
        try:
            return self.tower.load_for([1, *owlvit.input_shape(self._side)], brief=self._quick)
        except RuntimeError as error:
            raise FinenameError(
                f"The converted {self.checkpoint.model} could not be loaded "
                f"({first_clause(error)}): run `finename cache clear`, which breaks no run."
            ) from error
