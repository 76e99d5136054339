"""Follows a photo's vector back to the cells, or the pixels, that it depends on."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from math import isqrt
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from finename.arrays import Floats, unit
from finename.models.device import Note
from finename.models.encoders.open_clip_encoder import OpenClipEncoder
from finename.models.encoders.transformers_encoder import TorchEncoder
from finename.models.engine import torch_encoder
from finename.models.hub import Checkpoint

# Left, top, right and bottom, as shares of the photo's width and height.
Box = tuple[float, float, float, float]

# The norms through which attention, and at last the pooling, read the tokens.
_READING_NORMS = ("norm1", "ln_1", "layernorm")
# Transformers park global state in a few tokens of outsize length (Darcet et al. 2024).
_OUTSIZE = 2.5


class _Reading(NamedTuple):
    """Tensors of (1, tokens, width), before and after one norm."""

    raw: Any
    normed: Any


@dataclass(frozen=True)
class Trace:
    """One pass of a photo through an encoder, kept so that it can be run backwards."""

    box: Box
    """The part of the photo that the encoder's square grid of cells covers."""
    cell_vectors: Floats | None
    """(rows, columns, width): each cell as a photo of its own, where the encoder can pool one."""
    _vector: Any
    _readings: Sequence[_Reading]

    @property
    def width(self) -> int:
        return len(self._vector)

    def sensitivity(self, direction: Floats) -> Floats:
        """(rows, columns): how far a change to each cell can move the vector along `direction`.

        It is one cell of 0 for an encoder whose tokens lie on no square grid.
        """
        import torch

        if not self._readings:
            return np.zeros((1, 1))
        along = self._vector @ torch.from_numpy(direction).to(self._vector)
        slopes = torch.autograd.grad(along, [r.normed for r in self._readings], retain_graph=True)
        cells = _on_grid(sum(slope.norm(dim=-1) for slope in slopes))
        lengths = np.stack([_on_grid(each.raw.norm(dim=-1)) for each in self._readings])
        is_parking = (lengths > _OUTSIZE * np.median(lengths, (1, 2), keepdims=True)).any(axis=0)
        return np.where(is_parking, np.median(cells), cells)


class Tracer:
    """Making one loads nothing. It traces one photo at a time."""

    def __init__(self, checkpoint: Checkpoint, device: str, way_back: Note | None = None) -> None:
        self._encoder = torch_encoder(checkpoint, device, way_back, exact=True)

    def __call__(self, image: Image.Image) -> Trace:
        return self._encoder.device.run(partial(self._trace, image))

    def _trace(self, image: Image.Image) -> Trace:
        import torch

        if isinstance(self._encoder, OpenClipEncoder):
            return self._through_open_clip(self._encoder, image)
        model = self._model
        tower = getattr(model, "vision_model", model)
        inputs = self._encoder.prepare(image).to(model.device)
        pixels = inputs["pixel_values"].requires_grad_()
        with _recording(tower) as readings:
            output = getattr(model, "get_image_features", model)(**inputs)
        vector = torch.nn.functional.normalize(output.pooler_output[0], dim=0)
        if pixels.ndim != 4 or pixels.shape[2] != pixels.shape[3] or not readings:
            return Trace((0, 0, 1, 1), None, vector, [])
        cell_vectors = None
        if hasattr(tower, "head"):
            with torch.no_grad():
                pooled = tower.head(readings[-1].normed.transpose(0, 1))
            cell_vectors = unit(_on_grid(pooled[None]))
        return Trace(self._box(image.size), cell_vectors, vector, _later(readings))

    def _through_open_clip(self, encoder: OpenClipEncoder, image: Image.Image) -> Trace:
        import torch

        pixels = encoder.prepare(image).requires_grad_()
        with _recording(self._model.visual) as readings:
            vector = torch.nn.functional.normalize(encoder.traced_vector(pixels), dim=0)
        has_one_grid = len({each.raw.shape[1] for each in readings}) == 1
        # A padded photo's grid reaches beyond its edges.
        is_padded = encoder.resize_mode == "longest"
        if pixels.shape[1] != pixels.shape[2] or is_padded or not has_one_grid:
            return Trace((0, 0, 1, 1), None, vector, [])
        is_cropped = encoder.resize_mode == "shortest"
        left, top = ((1 - min(image.size) / side) / 2 if is_cropped else 0 for side in image.size)
        return Trace((left, top, 1 - left, 1 - top), None, vector, _later(readings))

    @property
    def _model(self) -> Any:  # noqa: ANN401
        return self._encoder.model.requires_grad_(False)

    def _box(self, size: tuple[int, int]) -> Box:
        settings = self._encoder.checkpoint.preprocessing()
        if not settings.get("do_center_crop"):
            return 0, 0, 1, 1
        resized, crop = settings["size"], settings["crop_size"]
        is_squashed = isinstance(resized, dict) and "shortest_edge" not in resized
        kept = min(_side(crop) / _side(resized), 1)
        left, top = ((1 - kept * (1 if is_squashed else min(size) / side)) / 2 for side in size)
        return left, top, 1 - left, 1 - top


class PixelGradients:
    """Through each checkpoint's own preprocessing and its weights in fp32."""

    def __init__(
        self, checkpoints: Sequence[Checkpoint], device: str, way_back: Note | None = None
    ) -> None:
        self._encoders = [torch_encoder(each, device, way_back, exact=True) for each in checkpoints]

    def __call__(self, pixels: Floats, slope_at: Callable[[Floats], Floats]) -> Floats:
        """The gradient of a loss at `pixels`, which are (height, width, 3) and from 0 to 1.

        `slope_at` gives the loss's gradient at the encoders' unit vectors, side by side.
        """
        import torch

        leaf = torch.tensor(pixels, dtype=torch.float32, requires_grad=True)
        vector = torch.cat(
            [each.device.run(partial(_traced_unit, each, leaf)) for each in self._encoders]
        )
        slope = torch.from_numpy(slope_at(vector.detach().numpy()).astype(np.float32))
        gradient: Floats = torch.autograd.grad(vector, leaf, slope)[0].numpy()
        return gradient


def _traced_unit(encoder: TorchEncoder | OpenClipEncoder, pixels: Any) -> Any:  # noqa: ANN401
    model = encoder.model.requires_grad_(False)
    # The processor takes a tensor as it does an image, and then keeps its gradient.
    image = pixels.permute(2, 0, 1)
    if isinstance(encoder, OpenClipEncoder):
        output = encoder.traced_vector(encoder.prepare(image))
    else:
        inputs = encoder.prepare(255 * image).to(model.device)
        output = getattr(model, "get_image_features", model)(**inputs).pooler_output[0]
    return (output / output.norm()).cpu()


@contextmanager
def _recording(tower: Any) -> Iterator[list[_Reading]]:  # noqa: ANN401
    readings = []

    def record(norm: object, inputs: Sequence[Any], output: Any) -> None:  # noqa: ANN401
        if output.ndim == 3 and output.shape[1] > 1:
            readings.append(_Reading(inputs[0].detach(), output))

    with ExitStack() as hooks:
        for name, module in tower.named_modules():
            if name.endswith(_READING_NORMS):
                hooks.enter_context(module.register_forward_hook(record))
        yield readings


def _later(readings: list[_Reading]) -> list[_Reading]:
    """In the first third, a token is still its pixels, and its slope is mostly noise."""
    return readings[len(readings) // 3 :]


def _on_grid(tokens: Any) -> Floats:  # noqa: ANN401
    """From a tensor of (1, tokens, ...), in which any class token comes before the cells."""
    side = isqrt(tokens.shape[1])
    cells: Floats = tokens[0, -(side**2) :].cpu().numpy()
    return cells.reshape(side, side, *cells.shape[1:])


def _side(size: int | dict[str, int]) -> int:
    return size if isinstance(size, int) else min(size.values())
