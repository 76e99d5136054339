"""Any CLIP-style or DINOv2 checkpoint through transformers: the reference, and the GPU path."""

import threading
from collections.abc import Sequence
from functools import partial
from typing import Any

from PIL import Image

from finename.arrays import Floats
from finename.errors import FinenameError, first_clause
from finename.models.device import Device, Note
from finename.models.encoders.vector_cache import for_siglip
from finename.models.hub import Checkpoint

# For checkpoints that take photos of any size.
_REDUCED_SIDE = 768
# SigLIP reads its answer from the last of exactly this many tokens, padding included.
_SIGLIP_TOKENS = 64


class TorchEncoder:
    """An `Encoder`, and a `TextEncoder` where the checkpoint has a text tower."""

    def __init__(
        self, checkpoint: Checkpoint, device: str, way_back: Note | None = None, *, exact: bool
    ) -> None:
        self.checkpoint = checkpoint
        self._half = device != "cpu" and not exact
        self.recipe = ("fp16" if self._half else "fp32") + ("" if exact else " reduced")
        self.min_side = None if exact else _input_side(checkpoint)
        self.batch_size = 8 if device == "cpu" else 128
        self._parts: dict[str, Any] = {}
        self._loading = threading.Lock()
        unload = partial(self._parts.pop, "AutoModel", None)
        self.device = Device(device, checkpoint.model, unload, way_back)

    @property
    def model(self) -> Any:  # noqa: ANN401
        """For work that needs more of the model than its vectors."""
        return self._part("AutoModel")

    def prepare(self, image: Image.Image) -> Any:  # noqa: ANN401
        return self._part("AutoImageProcessor")(images=[image], return_tensors="pt")

    def embed(self, prepared: Sequence[Any]) -> Floats:
        return self.device.in_batches(self._embed, prepared)

    @property
    def logit_scale(self) -> float:
        return float(self.device.run(self._text_model).logit_scale.detach().float().exp())

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        return self.device.in_batches(self._embed_texts, texts)

    def _embed(self, prepared: Sequence[Any]) -> Floats:
        import torch

        model = self._part("AutoModel")
        inputs = {key: torch.cat([item[key] for item in prepared]) for key in prepared[0]}
        return self._run(getattr(model, "get_image_features", model), inputs)

    def _embed_texts(self, texts: Sequence[str]) -> Floats:
        model = self._text_model()
        siglip = "siglip" in model.config.model_type
        inputs = self._part("AutoTokenizer")(
            [for_siglip(text) if siglip else text.lower() for text in texts],
            padding="max_length" if siglip else "longest",
            max_length=_SIGLIP_TOKENS
            if siglip
            else model.config.text_config.max_position_embeddings,
            truncation=True,
            return_attention_mask=not siglip,
            return_token_type_ids=False,
            return_tensors="pt",
        )
        return self._run(model.get_text_features, dict(inputs))

    def _text_model(self) -> Any:  # noqa: ANN401
        model = self._part("AutoModel")
        if not hasattr(model, "get_text_features") or not hasattr(model, "logit_scale"):
            raise FinenameError(
                f"{self.checkpoint.model} is not a CLIP-style model: it cannot compare photos "
                "with names."
            )
        return model

    def _run(self, forward: Any, inputs: dict[str, Any]) -> Floats:  # noqa: ANN401
        import torch

        dtype = self._part("AutoModel").dtype
        moved = {
            key: tensor.to(self.device.name, dtype if tensor.is_floating_point() else tensor.dtype)
            for key, tensor in inputs.items()
        }
        with torch.inference_mode():
            vectors: Floats = forward(**moved).pooler_output.float().cpu().numpy()
        return vectors

    def _part(self, auto_class: str) -> Any:  # noqa: ANN401
        """The model, processor or tokenizer, loaded on first use."""
        with self._loading:
            if auto_class not in self._parts:
                self._parts[auto_class] = self._load(auto_class)
            return self._parts[auto_class]

    def _load(self, auto_class: str) -> Any:  # noqa: ANN401
        import torch
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        load = getattr(transformers, auto_class).from_pretrained
        try:
            if auto_class != "AutoModel":
                return load(self.checkpoint.folder, trust_remote_code=False)
            # Back on the CPU, fp32 stands in for the recipe's fp16, which only rounds it.
            dtype = torch.float16 if self._half and self.device.name != "cpu" else torch.float32
            model = load(self.checkpoint.folder, dtype=dtype, trust_remote_code=False)
            return model.to(self.device.name).eval()
        except Exception as error:  # A damaged checkpoint fails in many ways.
            raise FinenameError(
                f"The model {self.checkpoint.model} could not be loaded ({first_clause(error)})."
            ) from error


def _input_side(checkpoint: Checkpoint) -> int:
    """The short side that the checkpoint's preprocessing resizes to, or a safe one above it."""
    size = checkpoint.preprocessing().get("size")
    sides = list(size.values()) if isinstance(size, dict) else [size]
    return max((side for side in sides if isinstance(side, int)), default=_REDUCED_SIDE)
