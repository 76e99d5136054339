"""Carries a gradient from a photo's vectors back to its pixels."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from finename.arrays import Floats
from finename.models.engine import torch_encoder
from finename.models.hub import Checkpoint
from finename.models.open_clip_encoder import OpenClipEncoder


class PixelGradients:
    """Through each checkpoint's own preprocessing and its weights in fp32."""

    def __init__(self, checkpoints: Sequence[Checkpoint], device: str) -> None:
        self._encoders = [torch_encoder(each, device, exact=True) for each in checkpoints]

    def __call__(self, pixels: Floats, slope_at: Callable[[Floats], Floats]) -> Floats:
        """The gradient of a loss at `pixels`, which are (height, width, 3) and from 0 to 1.

        `slope_at` gives the loss's gradient at the encoders' unit vectors, side by side.
        """
        import torch

        leaf = torch.tensor(pixels, dtype=torch.float32, requires_grad=True)
        parts = []
        for encoder in self._encoders:
            model = encoder.model.requires_grad_(False)
            # The processor takes a tensor as it does an image, and then keeps its gradient.
            image: Any = leaf.permute(2, 0, 1)
            if isinstance(encoder, OpenClipEncoder):
                output = encoder.traced_vector(encoder.prepare(image))
            else:
                inputs = encoder.prepare(255 * image).to(model.device)
                output = getattr(model, "get_image_features", model)(**inputs).pooler_output[0]
            parts.append(output / output.norm())
        vector = torch.cat(parts).cpu()
        slope = torch.from_numpy(slope_at(vector.detach().numpy()).astype(np.float32))
        gradient: Floats = torch.autograd.grad(vector, leaf, slope)[0].numpy()
        return gradient
