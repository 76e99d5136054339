"""Random crops and flips of a photo, the same every time for the same seed."""

import numpy as np
from PIL import Image, ImageOps

# Less than this often cuts away the very detail that tells two kinds apart.
LEAST_AREA = 0.5


def augmented_view(image: Image.Image, seed: list[int]) -> Image.Image:
    random = np.random.default_rng(seed)
    area, stretch = random.uniform(LEAST_AREA, 1), np.exp(random.uniform(-0.29, 0.29))
    shares = np.minimum(np.sqrt([area * stretch, area / stretch]), 1)
    size = np.maximum(np.round(shares * image.size), 1).astype(int)
    left, top = random.integers(0, np.subtract(image.size, size), endpoint=True).tolist()
    view = image.crop((left, top, left + int(size[0]), top + int(size[1])))
    return ImageOps.mirror(view) if random.random() < 0.5 else view
