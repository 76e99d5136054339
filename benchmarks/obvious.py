"""The script that anyone would write: Pillow, transformers, fp32, batches of 8. It only embeds.

Usage: python -m benchmarks.obvious PHOTOS VECTORS.npy DEVICE. Prints the seconds of its loop.
"""

import sys
import time
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModel

MODEL = "google/siglip2-base-patch16-224"


def main(folder: str, output: str, device: str) -> None:
    model = AutoModel.from_pretrained(MODEL).to(device).eval()
    processor = AutoImageProcessor.from_pretrained(MODEL)
    paths, vectors = sorted(Path(folder).iterdir()), []
    started = time.perf_counter()
    for start in range(0, len(paths), 8):
        images = [Image.open(path).convert("RGB") for path in paths[start : start + 8]]
        inputs = processor(images=images, return_tensors="pt").to(device)
        with torch.inference_mode():
            vectors.append(model.get_image_features(**inputs).pooler_output.cpu().numpy())
    print(time.perf_counter() - started)
    np.save(output, np.concatenate(vectors))


if __name__ == "__main__":
    main(*sys.argv[1:])
