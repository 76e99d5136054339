"""Real photos that come with scikit-image and scikit-learn, so that every install has some."""

from importlib.metadata import distribution
from pathlib import Path

_SAMPLES = {
    "scikit-image": [
        f"skimage/data/{name}"
        for name in (
            "astronaut.png",
            "camera.png",
            "chelsea.png",
            "coffee.png",
            "motorcycle_left.png",
            "motorcycle_right.png",
            "page.png",
            "rocket.jpg",
        )
    ],
    "scikit-learn": [f"sklearn/datasets/images/{name}" for name in ("china.jpg", "flower.jpg")],
}


def sample_photos() -> list[Path]:
    return [
        Path(str(distribution(package).locate_file(file)))
        for package, files in _SAMPLES.items()
        for file in files
    ]
