"""The int8 OWL-ViT as a detector."""

from collections.abc import Sequence

from PIL import Image

from finename.arrays import Floats, Ints
from finename.machine import cores
from finename.models.detectors.detector import Look, prompted_rows
from finename.models.hub import Checkpoint
from finename.models.int8 import RECIPE, owlvit, towers
from finename.models.int8.runtime import Runner


class Int8Detector:
    def __init__(self, checkpoint: Checkpoint, look: Look) -> None:
        self.checkpoint = checkpoint
        self.tower = towers.box_tower(checkpoint)
        self._look = look
        self.recipe = f"{RECIPE} {look}"
        self.min_side: int | None = owlvit.LONG_SIDES[look]
        self.batch_size = 4 * cores()
        self._runners: dict[tuple[int, ...], Runner] = {}

    def prepare(self, image: Image.Image) -> Ints:
        return owlvit.prepare_photo(image, self._look)

    def detect(self, prepared: Sequence[Ints]) -> list[Floats]:
        rows = {}
        for shape in {each.shape for each in prepared}:
            if shape not in self._runners:
                self._runners[shape] = self.tower.load([1, *shape], brief=self._look == "sample")
            places = [place for place, each in enumerate(prepared) if each.shape == shape]
            outputs = self._runners[shape]([prepared[place] for place in places])
            for place, output in zip(places, outputs, strict=True):
                rows[place] = prompted_rows(*owlvit.read_output(output, across=shape[2]))
        return [rows[place] for place in range(len(prepared))]
