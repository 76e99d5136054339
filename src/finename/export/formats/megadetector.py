"""MegaDetector's results file, which Timelapse and AddaxAI read."""

import json
from importlib.metadata import version
from pathlib import Path

from finename.datasets.labelled import with_example
from finename.export.selection import Item, Selection
from finename.export.taxa import kind_of, name_chance
from finename.labelling.views.events import shows_nothing
from finename.naming.candidate import PLAIN
from finename.photos.boxes import WHOLE_FRAME
from finename.photos.loader import reads_video
from finename.photos.scan import is_video
from finename.tables.atomic import replacing

_CATEGORIES = {"animal": "1", "person": "2", "vehicle": "3", "other": "4"}
_USUAL_THRESHOLD = 0.2
_LEAST_RIVAL = 0.005
# What the format gives a video that failed.
_NO_FRAMES = {"frame_rate": -1.0, "frames_processed": []}


def write(selection: Selection, output: Path) -> list[Item]:
    images, written, doubtful, rateless = [], list[Item](), [], []
    for photo in selection.items:
        path, subjects = photo.record.path, selection.subjects_in(photo)
        rate = _frame_rate(selection, path) if photo.record.frames else None
        if photo.record.frames and rate is None:
            images.append(_failure(path, "its frame rate cannot be read"))
            rateless.append(path)
        elif not subjects and photo.label.status != "ok" and not selection.is_lent[photo.row]:
            # With no detections it would be cleared out unseen, and no frame of its burst has a
            # box to keep the visit.
            images.append(_failure(path, "no subject was found, but it may not be empty"))
            doubtful.append(path)
        else:
            images.append(_image(selection, photo, subjects, rate))
        written += subjects or [photo]
    images += [_failure(f.file, f.note) for f in selection.labels if f.status == "failed"]
    document = _heading(selection, written) | {
        "images": sorted(images, key=lambda i: str(i["file"]))
    }
    with replacing(output) as temporary, temporary.open("w", encoding="utf-8") as file:
        json.dump(document, file, indent=1)
    for event, files in (
        ("Wrote as failures the frames that are not known to be empty", doubtful),
        ("Wrote as failures the videos whose frame rate cannot be read", rateless),
    ):
        selection.note(with_example(event, files))
    return written


def presence(selection: Selection, item: Item) -> float:
    """That a subject is there at all, whatever it is."""
    current, subject = selection.current, selection.subject(item)
    if subject.box and not item.label.reviewed_by:
        return round(float(subject.score), 4)
    ranked = _ranked(selection, item)
    nothing = sum(share for each, share in ranked if shows_nothing(current.classes[each]))
    return 1.0 if item.label.status == "unknown" else round(1.0 - nothing, 4)


def _heading(selection: Selection, written: list[Item]) -> dict[str, object]:
    seen = [item for item in written if selection.is_seen[item.row]]
    kinds = {kind_of(selection.subject(item), item.own, item.label) for item in seen}
    named = sorted({each for item in seen for each, _ in _classifications(selection, item)})
    # Every box here has passed a threshold already, and the next program must hide none.
    threshold = min([_USUAL_THRESHOLD, *(presence(selection, item) for item in seen)])
    program = f"finename {version('finename')}"
    return {
        "info": {
            "format_version": "1.6",
            "detector": program,
            "classifier": program,
            "detector_metadata": {
                "typical_detection_threshold": threshold,
                "conservative_detection_threshold": threshold,
            },
        },
        "detection_categories": {
            number: kind for kind, number in _CATEGORIES.items() if kind != "other" or kind in kinds
        },
        "classification_categories": {
            str(each): selection.current.classes[each].name for each in named
        },
    }


def _image(
    selection: Selection, photo: Item, subjects: list[Item], rate: float | None
) -> dict[str, object]:
    def frame_number(milliseconds: int | None) -> int:
        return round((milliseconds or 0) * (rate or 0) / 1000)

    detections = []
    for item in subjects:
        subject = selection.subject(item)
        detection: dict[str, object] = {
            "category": _CATEGORIES[kind_of(subject, item.own, item.label)],
            "conf": presence(selection, item),
            "bbox": subject.box or WHOLE_FRAME,
        }
        if classes := _classifications(selection, item):
            detection["classifications"] = [(str(each), share) for each, share in classes]
        if rate:
            detection["frame_number"] = frame_number(subject.photo.frame)
        detections.append(detection)
    frames = sorted(set(map(frame_number, photo.record.frame_times)))
    video = {"frame_rate": rate, "frames_processed": frames} if rate else {}
    return {"file": photo.record.path, **video, "detections": detections}


def _failure(path: str, cause: str) -> dict[str, object]:
    video = _NO_FRAMES if is_video(path) else {}
    return {"file": path, **video, "failure": cause, "detections": None}


def _classifications(selection: Selection, item: Item) -> list[tuple[int, float]]:
    """The label first. "animal", "person" and "vehicle" are said by the detection's category."""
    if item.label.status == "unknown" or item.own.source == PLAIN:
        return []
    book, ranked = selection.current.classes, _ranked(selection, item)
    own, *others = ((c, name_chance(book[c], item.label, share)) for c, share in ranked)
    rivals = [(c, p) for c, p in others if _LEAST_RIVAL <= p <= own[1] and book[c].source != PLAIN]
    return [own, *sorted(rivals, key=lambda each: -each[1])]


def _ranked(selection: Selection, item: Item) -> list[tuple[int, float]]:
    verdicts = selection.current.verdicts
    classes, shares = verdicts.classes[item.row].tolist(), verdicts.confidence[item.row].tolist()
    own, *others = zip(classes, (round(share, 4) for share in shares), strict=True)
    return [own, *((each, share) for each, share in others if each >= 0 and share > 0)]


def _frame_rate(selection: Selection, path: str) -> float | None:
    """A run knows a video's frames by their times, and the format by their numbers."""
    if not (root := selection.opened.photos.folder.local_path) or not reads_video():
        return None
    import av

    containers = {"format_whitelist": "mov,avi,matroska,mpegts,mpeg,asf"}
    try:
        with (
            (root / path).open("rb") as file,
            av.open(file, "r", container_options=containers, metadata_errors="replace") as video,
        ):
            rates = [each.average_rate or each.guessed_rate for each in video.streams.video]
    except (OSError, av.FFmpegError):
        return None
    return next((round(float(rate), 3) for rate in rates if rate), None)
