"""The labelled sets of real photos, in the folder that FINENAME_DATA names."""

import os
import shutil
from pathlib import Path

from as_a_user import lacking, table

_DATA = Path(os.environ.get("FINENAME_DATA") or Path(__file__).parents[2] / "shared" / "data")
# Tests share these kinds, so that each photo is embedded once.
FLOWERS = ["Sunflower", "Foxglove", "Water Lily", "Bird Of Paradise", "Passion Flower"]
LATER_FLOWER = "Grape Hyacinth"
DOGS = ["Rhodesian Ridgeback", "Welsh Springer Spaniel"]


def real_set(name: str) -> Path:
    """The folder of the set `name`, which no test may change."""
    return _required(_DATA / name)


def camtrap_dp_standard() -> Path:
    """The folder of Camtrap DP's own schemas and example, which lies beside the sets."""
    return _required(_DATA.parent / "camtrap-dp")


def copy_kinds(name, kinds, target):
    """Copy the photos of `kinds` from the set `name`, and give the true label of each."""
    folder = real_set(name)
    truth = {r["file"]: r["label"] for r in table(folder / "labels.csv") if r["label"] in kinds}
    for file in truth:
        (target / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(folder / file, target / file)
    assert set(truth.values()) == set(kinds)
    return truth


def _required(folder):
    if not folder.is_dir():
        lacking(f"there is no {folder}: set FINENAME_DATA to the development photos")
    return folder
