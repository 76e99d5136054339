"""COCO's JSON for object detection, with boxes in pixels of the upright frame."""

import json
from pathlib import Path

from finename.datasets.labelled import left_out, with_example
from finename.errors import FinenameError
from finename.export.formats.megadetector import presence
from finename.export.selection import Item, Selection
from finename.labelling.labels.judging import LEAST_CONFIDENCE
from finename.labelling.views.events import UNKNOWN, class_of
from finename.photos.boxes import WHOLE_FRAME
from finename.tables.atomic import replacing


def write(selection: Selection, output: Path) -> list[Item]:
    photos = selection.once_each()
    videos = [item.record.path for item in photos if item.record.frames]
    if not (photos := [item for item in photos if not item.record.frames]):
        raise FinenameError("COCO cannot hold videos: use --format megadetector.")
    images, annotations, written, doubtful = [], list[dict[str, object]](), list[Item](), []
    for number, photo in enumerate(photos, start=1):
        subjects = selection.subjects_in(photo)
        # The file in which the boxes were found, since a copy may be turned another way.
        record = selection.subject(photo).photo
        size = {"width": record.width, "height": record.height}
        images.append(
            {"id": number, "file_name": record.path, **size, "status": photo.label.status}
        )
        for item in subjects:
            ids = {"id": len(annotations) + 1, "image_id": number}
            annotations.append(ids | _annotation(selection, item))
        written += subjects or [photo]
        if not subjects and selection.is_in_doubt(photo):
            doubtful.append(record.path)
    document = {
        "info": {"description": "Labelled with finename"},
        "licenses": [],
        "categories": _categories(selection),
        "images": images,
        "annotations": annotations,
    }
    with replacing(output) as temporary, temporary.open("w", encoding="utf-8") as file:
        json.dump(document, file)
    selection.note(left_out("videos, which COCO cannot hold", videos))
    event = (
        f"Some frames with no box may not be empty (--min-confidence {LEAST_CONFIDENCE} drops them)"
    )
    selection.note(with_example(event, doubtful))
    turned = [item.record.path for item in photos if selection.subject(item).photo.orientation != 1]
    event = "Boxes are of the upright frame, so your loader must apply the EXIF orientation of"
    selection.note(with_example(event, turned))
    return written


def _annotation(selection: Selection, item: Item) -> dict[str, object]:
    subject, own = selection.subject(item), class_of(selection.current, item.row)
    size = (subject.photo.width, subject.photo.height) * 2
    edges = zip((subject.box or WHOLE_FRAME).edges, size, strict=True)
    left, top, right, bottom = (round(min(edge, 1) * side, 2) for edge, side in edges)
    width, height = round(right - left, 2), round(bottom - top, 2)
    return {
        "category_id": own.id,
        "bbox": [left, top, width, height],
        "area": round(width * height, 2),
        "iscrowd": 0,
        "segmentation": [],
        "score": presence(selection, item),
        "label_confidence": None if own is UNKNOWN else item.label.confidence,
        "name_confidence": own.name_confidence,
        "status": item.label.status,
        "reviewed": bool(item.label.reviewed_by),
        "whole_frame": subject.box is None,
    }


def _categories(selection: Selection) -> list[dict[str, object]]:
    """Of the whole run, so that no filter changes how a trainer numbers them."""
    rows = selection.is_seen.nonzero()[0].tolist()
    classes = {own.id: own for own in (class_of(selection.current, row) for row in rows)}
    return [
        {"id": own.id, "name": own.name, "supercategory": (own.lineage or [own.name])[-1]}
        for _, own in sorted(classes.items())
    ]
