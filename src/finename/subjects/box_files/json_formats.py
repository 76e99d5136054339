"""Boxes in the JSON of MegaDetector, of SpeciesNet and of COCO."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from finename.subjects.box_files.entries import (
    USUAL_THRESHOLD,
    BoxError,
    Entry,
    Listing,
    Numbers,
    box_in_pixels,
    box_in_shares,
    means_empty,
)
from finename.tables.text import TableError

_USUAL_CATEGORIES = {"1": "animal", "2": "person", "3": "vehicle"}
# MegaDetector's own defaults, for a file that names the detector and states no threshold.
_THRESHOLDS = {r"(^|md|megadetector)[_ -]?v[234](?!\d)": 0.8, "redwood": 0.3}
# Older files give the numbers of a video's frames without their rate.
_USUAL_FRAME_RATE = 30
# SpeciesNet's stand-in for the whole frame, which no detector found.
_NO_DETECTION = "whole_image_classification"

_FrameNumber = Annotated[int, Field(ge=0, lt=10**9)]


class _Model(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)


class _Detection(_Model):
    category: str
    label: str | None = None
    conf: float
    bbox: Numbers
    frame_number: _FrameNumber | None = None


class _Result(_Model):
    file: str = Field(validation_alias=AliasChoices("file", "filepath"))
    detections: list[_Detection] | None = None
    failure: str | None = None
    failures: list[str] | None = None
    frame_rate: float | None = None
    frames_processed: list[_FrameNumber] | None = None


class _Detector(_Model):
    megadetector_version: str | None = None
    typical_detection_threshold: Annotated[float, Field(ge=0, le=1)] | None = None


class _Info(_Model):
    detector: str | None = None
    detector_metadata: _Detector | None = None


class _Results(_Model):
    info: _Info | None = None
    detection_categories: dict[str, str] | None = None
    # Checked one at a time, so that a large file is not held twice and an error names its photo.
    images: list[dict[str, Any]] = Field(validation_alias=AliasChoices("images", "predictions"))


class _Image(_Model):
    id: str
    file_name: str
    width: float | None = None
    height: float | None = None
    corrupt: bool | None = None


class _Annotation(_Model):
    image_id: str
    category_id: str | None = None
    bbox: Numbers | None = None
    score: float | None = Field(None, validation_alias=AliasChoices("score", "conf", "confidence"))


class _Category(_Model):
    id: str
    name: str


class _Coco(_Model):
    images: list[_Image]
    annotations: list[dict[str, Any]]
    categories: list[_Category] = []


def is_json(text: str) -> bool:
    return re.match(r'\s*(//|/\*|\{|\[\s*[\[\]{"\d])', text) is not None


def read_json(path: Path, text: str) -> Listing:
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        where = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
        raise TableError(path, None, f"this is not valid JSON ({where})") from error
    except (RecursionError, ValueError) as error:
        raise TableError(path, None, "this JSON is too deep, or has too long a number") from error
    if not isinstance(document, dict) or not {"images", "predictions"} & set(document):
        cause = 'this JSON is not MegaDetector\'s or COCO, which are objects with "images"'
        raise TableError(path, None, cause)
    return (_read_coco if "annotations" in document else _read_results)(path, document)


def _read_results(path: Path, document: dict[str, Any]) -> Listing:
    """Both detectors turn a photo upright before they look at it."""
    with _blaming(path):
        results = _Results.model_validate(document)
    names, entries, unknown = results.detection_categories or _USUAL_CATEGORIES, [], set()
    for number, image in enumerate(results.images, start=1):
        if "file_name" in image and "file" not in image:
            raise TableError(path, None, 'this COCO file has no "annotations"')
        file = image.get("file") or image.get("filepath")
        with _blaming(path, f'"{file}"' if isinstance(file, str) else f"image {number}"):
            result = _Result.model_validate(image)
            entries.append(_entry(result, names))
        unknown |= {each.category for each in result.detections or () if not _name(each, names)}
    notes = [
        f'Left out the boxes of category "{category}", which "detection_categories" lacks.'
        for category in sorted(unknown)[:3]
    ]
    return Listing(entries, _threshold(results.info or _Info()), tuple(notes))


def _entry(result: _Result, names: dict[str, str]) -> Entry:
    entry = Entry(result.file)
    if result.failure or result.detections is None or "DETECTOR" in (result.failures or ()):
        entry.doubt = " ".join((result.failure or "").split())[:80] or "the detector gave no result"
        return entry
    rate = result.frame_rate if result.frame_rate and result.frame_rate > 0.001 else None
    step = 1000 / (rate or _USUAL_FRAME_RATE)
    entry.frames.update({round(number * step): [] for number in result.frames_processed or ()})
    for each in result.detections:
        box, name = box_in_shares(each.bbox), _name(each, names)
        if not name:  # No detection, by the format, but no evidence that the frame is empty.
            entry.doubt = f'category "{each.category}" is not in "detection_categories"'
        elif name != _NO_DETECTION:
            entry.add(box, each.conf, name, round((each.frame_number or 0) * step))
    if [each.label for each in result.detections] == [_NO_DETECTION]:
        entry.doubt = "the detector may not have been run"
    return entry


def _name(detection: _Detection, names: dict[str, str]) -> str | None:
    if detection.category in names.values():
        return names.get(detection.category, detection.category)
    reserved = "empty" if detection.category == "0" else None
    return names.get(detection.category) or detection.label or reserved


def _threshold(info: _Info) -> float:
    detector = info.detector_metadata or _Detector()
    if detector.typical_detection_threshold is not None:
        return detector.typical_detection_threshold
    for name in filter(None, (detector.megadetector_version, info.detector)):
        for pattern, threshold in _THRESHOLDS.items():
            if re.search(pattern, name.casefold()):
                return threshold
    return USUAL_THRESHOLD


def _read_coco(path: Path, document: dict[str, Any]) -> Listing:
    with _blaming(path):
        coco = _Coco.model_validate(document)
    names, entries = {each.id: each.name for each in coco.categories}, dict[str, Entry]()
    for image in coco.images:
        if image.id in entries:
            raise TableError(path, None, f'two images have the id "{image.id}"')
        width, height = image.width or 0, image.height or 0
        entries[image.id] = Entry(
            image.file_name,
            doubt="marked as corrupt" if image.corrupt else None,
            size=(width, height) if min(width, height) >= 1 else None,
        )
    annotated, says_empty, has_scores = set(), False, False
    for number, fields in enumerate(coco.annotations, start=1):
        with _blaming(path, f"annotation {number}"):
            each = _Annotation.model_validate(fields | {"bbox": fields.get("bbox") or None})
            if (entry := entries.get(each.image_id)) is None:
                raise BoxError(f'no image has the id "{each.image_id}"')
        name = names.get(each.category_id or "", "")
        with _blaming(path, f'annotation {number}, of "{entry.path}"'):
            _annotate(entry, each, name)
        annotated.add(each.image_id)
        says_empty |= means_empty(name)
        has_scores |= each.score is not None
    if not says_empty and not any(entry.frames for entry in entries.values()):
        raise TableError(path, None, 'no annotation has a "bbox"')
    if says_empty:  # COCO Camera Traps marks the empty photos, so nobody looked at the rest.
        for image_id in entries.keys() - annotated:
            entries[image_id].doubt = "no annotation"
    return Listing(list(entries.values()), USUAL_THRESHOLD if has_scores else None)


def _annotate(entry: Entry, annotation: _Annotation, name: str) -> None:
    if means_empty(name):
        return
    if annotation.bbox is None:
        entry.doubt = "a label without a box"
    elif entry.size is None:
        raise BoxError('its image has no "width" and "height", which a box in pixels needs')
    else:
        score = 1 if annotation.score is None else annotation.score
        entry.add(box_in_pixels(annotation.bbox, *entry.size), score, name)


@contextmanager
def _blaming(path: Path, place: str = "") -> Iterator[None]:
    within = f"in {place}, " if place else ""
    try:
        yield
    except BoxError as error:
        raise TableError(path, None, f"{within}{error}") from error
    except ValidationError as error:
        first = error.errors()[0]
        field = "".join(f"[{s}]" if isinstance(s, int) else f".{s}" for s in first["loc"])[1:]
        if "bbox" in first["loc"]:
            cause = f"{field.partition('bbox')[0]}bbox must be four finite numbers"
        elif first["type"] == "missing":
            cause = f"{field} is missing"
        else:
            cause = f"{field} {first['msg'].removeprefix('Input ').partition(' or instance')[0]}"
        raise TableError(path, None, f"{within}{cause}") from error
