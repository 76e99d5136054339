"""Finds subjects with an object detector, which needs no other frame to compare with."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import cached_property
from itertools import islice
from typing import Any, cast

import numpy as np

from finename.arrays import Floats
from finename.database import connect
from finename.models.cache import cache_folder, damage_explained
from finename.models.detectors.detector import CATEGORIES, GROUNDERS, OWLS, PROMPTS, Detector, Look
from finename.models.engine import Engine
from finename.photos.boxes import Box
from finename.photos.errors import PhotoError
from finename.photos.folder import Folder
from finename.run.files import FileRecord
from finename.subjects.search import MOST_BOXES, Category, Finder, Finding, Found
from finename.threads import in_threads

# Boxes that score less count for nothing, and are not cached.
_LEAST_CACHED_SCORE = 0.005
_READ_AT_ONCE = 1000

# Logistic fits to OWL-ViT's log scores: the score at which the odds are even, and their slope.
_OWL_BOX_CURVE = (0.30, 3.2)
_OWL_FRAME_CURVE = (0.016, 0.83)
# Where as many subjects are missed as boxes are false.
_LEAST_SCORE = 0.31
# The default of transformers, for a detector that was trained on its classes.
_LEAST_SCORE_OF_OWN_CLASS = 0.5

# The overlaps above which two boxes are one subject: in one category, and in two.
_SAME_SUBJECT, _SAME_BOX = 0.4, 0.7
# The share of a box that lies in another, if it is a part of that.
_WITHIN = 0.8


# A frame with the detector's rows for it, or with None if it could not be read.
Proposal = tuple[FileRecord, Floats | None]


def propose(
    folder: Folder, detector: Detector, frames: Sequence[FileRecord]
) -> Iterator[list[Proposal]]:
    """In batches."""

    def prepare(frame: FileRecord) -> Any:  # noqa: ANN401
        try:
            image = folder.open(frame.path).at(frame.frame).pixels(detector.min_side)
        except PhotoError:
            return None
        return detector.prepare(image)

    size = detector.batch_size
    prepared = zip(frames, in_threads(prepare, frames, ahead=size), strict=True)
    while batch := list(islice(prepared, size)):
        inputs = {frame.content: pixels for frame, pixels in batch if pixels is not None}
        proposed = detector.detect(list(inputs.values())) if inputs else []
        found = {
            content: rows[rows[:, 4:].max(axis=1) >= _LEAST_CACHED_SCORE]
            for content, rows in zip(inputs, proposed, strict=True)
        }
        yield [(frame, found.get(frame.content)) for frame, _ in batch]


_Propose = Callable[[Folder, Detector, Sequence[FileRecord]], Iterator[list[Proposal]]]


class Detection:
    """A `Finder`. Only `find` touches the model, and raises `FinenameError` if it is unusable."""

    def __init__(
        self,
        folder: Folder,
        engine: Engine,
        model: str,
        look: Look = "full",
        *,
        propose: _Propose = propose,
    ) -> None:
        self.name = model
        self._folder = folder
        self._engine = engine
        self._look = look
        self._propose = propose

    def find(self, frames: Sequence[FileRecord]) -> Iterator[tuple[FileRecord, Finding]]:
        if not frames:
            return
        model_type = self._detector.checkpoint.config().get("model_type", "")
        with closing(_BoxCache(self._detector)) as cache:
            new: list[FileRecord] = []
            for start in range(0, len(frames), _READ_AT_ONCE):
                some = frames[start : start + _READ_AT_ONCE]
                cached = cache.read([frame.content for frame in some])
                new += [frame for frame in some if frame.content not in cached]
                for frame in some:
                    if frame.content in cached:
                        yield frame, judge(cached[frame.content], model_type)
            for batch in self._propose(self._folder, self._detector, new):
                cache.put({frame.content: rows for frame, rows in batch if rows is not None})
                for frame, rows in batch:
                    yield frame, Finding() if rows is None else judge(rows, model_type)

    @cached_property
    def _detector(self) -> Detector:
        return self._engine.detector(self._engine.checkpoint(self.name), self._look)


class SmallThenFull:
    """A `Finder` for frames that motion could not settle, where most hold one animal or none.

    A small look takes a third of the time, and only a crowded frame gets a full one after it.
    """

    def __init__(self, small: Finder, full: Finder) -> None:
        self.name, self._small, self._full = full.name, small, full

    def find(self, frames: Sequence[FileRecord]) -> Iterator[tuple[FileRecord, Finding]]:
        crowded = []
        for frame, finding in self._small.find(frames):
            if len(finding.found) > 1:
                crowded.append(frame)
            else:
                yield frame, finding
        yield from self._full.find(crowded)


def judge(rows: Floats, model_type: str) -> Finding:
    """The subjects among all the boxes that a detector proposes for one frame."""
    own_scores = rows[:, 4:].max(axis=1)
    best = float(own_scores.max(initial=_LEAST_CACHED_SCORE))
    if model_type in OWLS:
        # Murk or clutter lowers all the scores of a frame, so each is set against the best too.
        scores = _probability(own_scores / best**0.5, *_OWL_BOX_CURVE)
        chance = float(_probability(np.array(best), *_OWL_FRAME_CURVE))
    else:
        scores, chance = own_scores, best
    least = _LEAST_SCORE if model_type in (*OWLS, *GROUNDERS) else _LEAST_SCORE_OF_OWN_CLASS

    edges, columns = rows[:, :4].clip(0, 1), rows[:, 4:].argmax(axis=1)
    found: list[Found] = []
    for row in np.argsort(-scores, kind="stable"):
        if scores[row] < least or len(found) == MOST_BOXES:
            break
        # The boxes proposed for one subject are closer to it on average than the best is alone.
        is_same = (_overlaps(edges, edges[row]) > _SAME_SUBJECT) & (columns == columns[row])
        weights = own_scores * is_same
        if not weights.any():  # It has no area in the frame.
            continue
        box = Box.between(*np.average(edges, axis=0, weights=weights))
        new = Found(box, float(scores[row]), cast(Category | None, CATEGORIES[columns[row]]))
        if box.area > 0 and _is_another(new, found):
            found.append(new)
    return Finding(tuple(found), bool(found), max([chance, *(each.score for each in found)]))


def _probability(score: Floats, even_at: float, slope: float) -> Floats:
    odds: Floats = (score / even_at) ** slope
    return odds / (1 + odds)


def _overlaps(edges: Floats, one: Floats) -> Floats:
    """`Box.overlap` of one box with many."""
    sides = np.minimum(edges[:, 2:], one[2:]) - np.maximum(edges[:, :2], one[:2])
    shared = sides.clip(min=0).prod(axis=1)
    both = (edges[:, 2:] - edges[:, :2]).prod(axis=1) + (one[2:] - one[:2]).prod()
    overlaps: Floats = shared / np.maximum(both - shared, 1e-12)
    return overlaps


def _is_another(new: Found, better: Sequence[Found]) -> bool:
    """Whether `new` is neither one of `better` again, nor a part of one, nor a group of them."""
    # A rider overlaps a bicycle, and a dog may be within the box of the person who holds it.
    alike = [old.box for old in better if old.category == new.category]
    box = new.box
    return not (
        any(box.overlap(old.box) > _SAME_BOX for old in better)
        or any(box.overlap(old) > _SAME_SUBJECT or _is_within(box, old) for old in alike)
        or sum(_is_within(old, box) for old in alike) > 1
    )


def _is_within(part: Box, whole: Box) -> bool:
    return part.shared_area(whole) > _WITHIN * part.area


class _BoxCache:
    """The rows of one detector, by content."""

    def __init__(self, detector: Detector) -> None:
        identity = f"{detector.checkpoint.revision} {detector.recipe} {PROMPTS}"
        name = hashlib.sha256(identity.encode()).hexdigest()[:24]
        folder = cache_folder() / "boxes"
        folder.mkdir(parents=True, exist_ok=True)
        with damage_explained():
            self._connection = connect(folder / f"{name}.sqlite", durable=False)
            self._connection.execute(
                "CREATE TABLE IF NOT EXISTS boxes (key TEXT PRIMARY KEY, rows BLOB NOT NULL)"
            )

    def read(self, keys: Sequence[str]) -> dict[str, Floats]:
        """Those of `keys` that are there."""
        query = "SELECT value, rows FROM json_each(?) JOIN boxes ON boxes.key = value"
        with damage_explained():
            stored = self._connection.execute(query, (json.dumps(list(keys)),)).fetchall()
        width = 4 + len(CATEGORIES)
        return {key: np.frombuffer(rows, "<f4").reshape(-1, width) for key, rows in stored}

    def put(self, found: Mapping[str, Floats]) -> None:
        stored = [(key, rows.astype("<f4").tobytes()) for key, rows in found.items()]
        with damage_explained(), self._connection:
            self._connection.executemany("INSERT OR IGNORE INTO boxes VALUES (?, ?)", stored)

    def close(self) -> None:
        self._connection.close()
