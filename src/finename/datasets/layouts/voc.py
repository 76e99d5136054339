"""Boxes in the XML of PASCAL VOC, which Oxford Pets and Stanford Dogs use."""

from pathlib import Path
from xml.etree import ElementTree

from finename.datasets.labelled import Box
from finename.datasets.layouts.annotations import parsing


def read_box(path: Path) -> Box | None:
    """The box round all of a photo's objects, or None for a photo with no such file."""
    if not path.is_file():
        return None
    with parsing(path):
        boxes = ElementTree.parse(path).findall("object/bndbox")

        def edges(tag: str) -> list[float]:
            return [float(box.findtext(tag, "")) for box in boxes]

        if not boxes:
            return None
        return Box(min(edges("xmin")), min(edges("ymin")), max(edges("xmax")), max(edges("ymax")))
