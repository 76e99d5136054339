"""Any detector through transformers: the reference, and the GPU path."""

import re
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from PIL import Image

from finename.arrays import Floats
from finename.errors import FinenameError, first_clause
from finename.models.detectors.detector import (
    GROUNDERS,
    OWLS,
    PROMPTS,
    QUERIES,
    as_rows,
    edges_of,
    prompted_rows,
)
from finename.models.device import Device, Note
from finename.models.hub import Checkpoint

# As large as the input of any common detector.
_REDUCED_SIDE = 960
# The classes of COCO, Pascal VOC and MegaDetector, and the broad kinds.
_CLASS_WORDS = {
    "animal": "animal mammal bird fish insect reptile amphibian cat dog horse sheep cow elephant "
    "bear zebra giraffe",
    "person": "person people human pedestrian man woman boy girl",
    "vehicle": "vehicle bicycle car motorcycle motorbike airplane aeroplane bus train truck boat",
}


class TorchDetector:
    """A `Detector`. One that takes words gets the queries, and any other keeps its own classes."""

    def __init__(
        self, checkpoint: Checkpoint, device: str, way_back: Note | None = None, *, exact: bool
    ) -> None:
        self.checkpoint = checkpoint
        unload = partial(vars(self).pop, "_loaded", None)
        self._device = Device(device, checkpoint.model, unload, way_back)
        # Half precision overflows in some detectors, and would round the edges of all.
        self.recipe = "fp32" if exact else "fp32 reduced"
        self.min_side = None if exact else _REDUCED_SIDE
        self.batch_size = 4

    def prepare(self, image: Image.Image) -> Image.Image:
        return image

    def detect(self, prepared: Sequence[Image.Image]) -> list[Floats]:
        return self._device.run(partial(self._detect, prepared))

    def _detect(self, prepared: Sequence[Image.Image]) -> list[Floats]:
        import torch

        model, _ = self._loaded
        ways = dict.fromkeys(OWLS, self._prompted) | dict.fromkeys(GROUNDERS, self._grounded)
        rows = ways.get(model.config.model_type, self._of_own_classes)
        try:
            # One at a time, since padding to a batch's size would change a photo's boxes.
            with torch.inference_mode():
                return list(map(rows, prepared))
        except Exception as error:  # Models differ in what they take and give.
            raise self._unusable("could not be run", error) from error

    def _prompted(self, image: Image.Image) -> Floats:
        model, processor = self._loaded
        inputs = processor(images=image, text=[PROMPTS], padding="longest", return_tensors="pt")
        edges, scores = self._run(inputs)
        if model.config.model_type == "owlv2":  # It pads the frame to a square.
            edges *= max(image.size) / np.tile(image.size, 2)
        return prompted_rows(edges, scores)

    def _grounded(self, image: Image.Image) -> Floats:
        """Grounding DINO reads the queries as one text, and scores each of its tokens."""
        _, processor = self._loaded
        inputs = processor(images=image, text=f"{'. '.join(QUERIES)}.", return_tensors="pt")
        tokens = inputs["input_ids"][0].numpy()
        is_stop = tokens == processor.tokenizer.convert_tokens_to_ids(".")
        words = np.flatnonzero(~is_stop & ~np.isin(tokens, processor.tokenizer.all_special_ids))
        categories = [list(QUERIES.values())[query] for query in is_stop.cumsum()[words]]
        edges, scores = self._run(inputs)
        return as_rows(edges, scores[:, words], categories)

    def _run(self, inputs: Any) -> tuple[Floats, Floats]:  # noqa: ANN401
        model, _ = self._loaded
        output = model(**inputs.to(self._device.name))
        edges = edges_of(output.pred_boxes[0].cpu().numpy())
        return edges, output.logits[0].sigmoid().cpu().numpy()

    def _of_own_classes(self, image: Image.Image) -> Floats:
        model, processor = self._loaded
        output = model(**processor(images=image, return_tensors="pt").to(self._device.name))
        (found,) = processor.post_process_object_detection(output, threshold=0.0)
        edges, scores, labels = (found[key].cpu().numpy() for key in ("boxes", "scores", "labels"))
        classes = np.unique(labels)
        categories = [_category(model.config.id2label.get(int(label), "")) for label in classes]
        return as_rows(edges, scores[:, None] * (labels[:, None] == classes), categories)

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        """The model and its processor."""
        import torch
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        auto = transformers.models.auto.modeling_auto
        kind, folder = self.checkpoint.config().get("model_type"), self.checkpoint.folder
        no_detector = FinenameError(
            f"The model {self.checkpoint.model} is not a detector that finename can run."
        )
        if kind in (*OWLS, *GROUNDERS):
            models = transformers.AutoModelForZeroShotObjectDetection
            processors = transformers.AutoProcessor
        elif kind in auto.MODEL_FOR_OBJECT_DETECTION_MAPPING_NAMES:
            models = transformers.AutoModelForObjectDetection
            processors = transformers.AutoImageProcessor
        else:
            raise no_detector
        try:
            model, report = models.from_pretrained(
                folder, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
            )
            processor = processors.from_pretrained(folder, trust_remote_code=False)
            model = model.to(self._device.name).eval()
        except Exception as error:  # A damaged checkpoint fails in many ways.
            raise self._unusable("could not be loaded", error) from error
        # Saved without its heads, a model would load with random ones.
        if any("box" in key for key in report["missing_keys"]):
            raise no_detector
        return model, processor

    def _unusable(self, fault: str, error: Exception) -> FinenameError:
        cause = first_clause(error)
        return FinenameError(f"The detector {self.checkpoint.model} {fault} ({cause}).")


def _category(class_name: str) -> str | None:
    """By the whole name, since a hot dog is no dog."""
    name = re.sub(r"[\W_]+", " ", class_name).strip().lower()
    return next((key for key, words in _CLASS_WORDS.items() if name in words.split()), None)
