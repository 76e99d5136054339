"""A checkpoint in open_clip's format, such as BioCLIP, through open_clip itself."""

import pickle
import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PIL import Image

from finename.arrays import Floats
from finename.errors import FinenameError, first_clause
from finename.models.device import Device, Note
from finename.models.hub import Checkpoint, check_open_clip_extra

# open_clip's own, for a configuration that states none.
_USUAL_SIDE = 224
_PREPROCESSING = ("mean", "std", "interpolation", "resize_mode", "fill_color")


class OpenClipEncoder:
    """An `Encoder` and a `TextEncoder`, with the checkpoint's preprocessing and tokenizer."""

    def __init__(
        self, checkpoint: Checkpoint, device: str, way_back: Note | None = None, *, exact: bool
    ) -> None:
        check_open_clip_extra(checkpoint.model)
        self.checkpoint = checkpoint
        self._half = device != "cpu" and not exact
        self.recipe = f"open_clip {'fp16' if self._half else 'fp32'}{'' if exact else ' reduced'}"
        config = checkpoint.open_clip_config()
        self._preprocessing = config.get("preprocess_cfg") or {}
        self._size = config["model_cfg"]["vision_cfg"].get("image_size", _USUAL_SIDE)
        side = max(self._size) if isinstance(self._size, list) else self._size
        self.min_side = None if exact else side
        self.batch_size = 8 if device == "cpu" else 128
        self._parts: dict[str, Any] = {}
        self._loading = threading.Lock()
        self._reading = threading.Lock()
        unload = partial(self._parts.pop, "model", None)
        self.device = Device(device, checkpoint.model, unload, way_back)

    @property
    def model(self) -> Any:  # noqa: ANN401
        return self._part("model", self._load_model)

    @property
    def resize_mode(self) -> str:
        """How a photo is made to fit: "shortest" crops it, "longest" pads it, or "squash"."""
        return str(self._preprocessing.get("resize_mode") or "shortest")

    def prepare(self, image: Image.Image) -> Any:  # noqa: ANN401
        return self._part("transform", self._load_transform)(image)

    def embed(self, prepared: Sequence[Any]) -> Floats:
        import torch

        return self.device.in_batches(
            lambda some: self._run(self.model.encode_image, torch.stack(list(some))), prepared
        )

    def traced_vector(self, prepared: Any) -> Any:  # noqa: ANN401
        """One photo's vector, as a tensor that keeps its gradient."""
        return self.model.encode_image(prepared[None].to(self.device.name))[0]

    @property
    def logit_scale(self) -> float:
        return float(self.device.run(lambda: self.model).logit_scale.detach().exp())

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        return self.device.in_batches(self._embed_texts, texts)

    def _embed_texts(self, texts: Sequence[str]) -> Floats:
        """The tokenizer cleans each text as the checkpoint's training did."""
        tokens = self._part("tokenizer", self._load_tokenizer)(list(texts))
        with self._reading:  # `_encode_text` swaps two of the model's tensors while it runs.
            return self._run(partial(_encode_text, self.model), tokens)

    def _run(self, forward: Callable[[Any], Any], inputs: Any) -> Floats:  # noqa: ANN401
        import torch

        kind = torch.device(self.device.name).type
        precision = torch.autocast(kind, torch.half, enabled=self._half and kind != "cpu")
        with torch.inference_mode(), precision:
            vectors: Floats = forward(inputs.to(self.device.name)).float().cpu().numpy()
        return vectors

    def _part(self, name: str, load: Callable[[Any], Any]) -> Any:  # noqa: ANN401
        """The model, transform or tokenizer, loaded on first use."""
        with self._loading:
            if name not in self._parts:
                self._parts[name] = self._explaining_failure(load)
            return self._parts[name]

    def _explaining_failure(self, load: Callable[[Any], Any]) -> Any:  # noqa: ANN401
        try:
            import open_clip

            return load(open_clip)
        except pickle.UnpicklingError as error:
            # torch's own message advises turning the guard off.
            raise FinenameError(
                f"The weights of {self.checkpoint.model} are damaged or hold more than tensors, "
                "so they are not loaded."
            ) from error
        except Exception as error:  # A damaged checkpoint fails in many ways.
            raise FinenameError(
                f"The model {self.checkpoint.model} could not be loaded ({first_clause(error)})."
            ) from error

    def _load_model(self, open_clip: Any) -> Any:  # noqa: ANN401
        return open_clip.create_model(
            f"local-dir:{self.checkpoint.folder}",
            device=self.device.name,
            output_dict=True,
            require_pretrained=True,
            weights_only=True,
        ).eval()

    def _load_tokenizer(self, open_clip: Any) -> Any:  # noqa: ANN401
        return open_clip.get_tokenizer(f"local-dir:{self.checkpoint.folder}")

    def _load_transform(self, open_clip: Any) -> Any:  # noqa: ANN401
        stated = {key: value for key, value in self._preprocessing.items() if key in _PREPROCESSING}
        return open_clip.image_transform(self._size, is_train=False, **stated)


def _encode_text(model: Any, tokens: Any) -> Any:  # noqa: ANN401
    import open_clip
    import torch

    is_causal = type(model) is open_clip.CLIP and model.attn_mask is not None
    if not is_causal or model.text_pool_type != "argmax":
        return model.encode_text(tokens)
    # Such a tower sees nothing after a text's end, and most of a name's 77 tokens are padding.
    length = int(tokens.argmax(dim=1).max()) + 1
    shortened = {
        "positional_embedding": model.positional_embedding[:length],
        "attn_mask": model.attn_mask[:length, :length],
    }
    output = torch.func.functional_call(model, shortened, kwargs={"text": tokens[:, :length]})
    return output["text_features"]
