"""The scripts that anyone would write: Pillow, transformers, fp32, batches of 8.

One only embeds, and the other only detects.
Usage: python -m benchmarks.obvious embed|detect DEVICE PHOTO... Prints the seconds of its loop.
"""

import sys
import time
from typing import Any

import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModel, AutoProcessor, OwlViTForObjectDetection

from finename.models import defaults, hub
from finename.models.detectors.detector import PROMPTS


def main(job: str, device: str, *paths: str) -> None:
    work = {"embed": _embedder, "detect": _detector}[job](device)
    started = time.perf_counter()
    for start in range(0, len(paths), 8):
        with torch.inference_mode():
            work([Image.open(path).convert("RGB") for path in paths[start : start + 8]])
    print(time.perf_counter() - started)


def _embedder(device: str) -> Any:  # noqa: ANN401
    folder = hub.fetch(defaults.ENCODER).folder
    model = AutoModel.from_pretrained(folder).to(device).eval()
    processor = AutoImageProcessor.from_pretrained(folder)

    def embed(images: list[Image.Image]) -> None:
        inputs = processor(images=images, return_tensors="pt").to(device)
        model.get_image_features(**inputs).pooler_output.cpu()

    return embed


def _detector(device: str) -> Any:  # noqa: ANN401
    folder = hub.fetch(defaults.DETECTOR).folder
    model = OwlViTForObjectDetection.from_pretrained(folder).to(device).eval()
    processor = AutoProcessor.from_pretrained(folder)

    def detect(images: list[Image.Image]) -> None:
        # One prompt, since encoding all of ours again for each photo would flatter finename.
        inputs = processor(text=[PROMPTS[:1]] * len(images), images=images, return_tensors="pt")
        model(**inputs.to(device)).logits.cpu()

    return detect


if __name__ == "__main__":
    main(*sys.argv[1:])
