"""Finds a run's photos: by words, by an example, by class or group, and the best shots."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from finename.arrays import Floats, Ints
from finename.curation.class_names import typed_class
from finename.curation.queue import track_of
from finename.embedding.shots import measure_shots
from finename.errors import FinenameError
from finename.explain.case import find_case
from finename.labelling.labels.current import CurrentLabels
from finename.labelling.opened import OpenRun
from finename.models.encoders.vector_cache import embed_sentences
from finename.naming.sentences import ranks_by_genus
from finename.naming.spelling import name_key
from finename.paths import typed_path
from finename.run.classes import PhotoClass

MOST_CHARACTERS = 300
# A shot this sure of its class competes on its looks alone.
_SURE_ENOUGH = 0.8

# A photo's path, a `file` of labels.csv, an upright picture, or the row of a subject.
Example = str | Path | Image.Image | int


class Hit(NamedTuple):
    """A photo, by that of its subjects which matches best."""

    row: int
    file: str
    score: float


def search(
    opened: OpenRun,
    *,
    words: str | None = None,
    like: Example | None = None,
    within: str | None = None,
    top: int | None = None,
    current: CurrentLabels | None = None,
) -> list[Hit]:
    """Each photo once, the best first. With only `within`, the score is the label's confidence.

    `current` spares working the labels out again.
    """
    if words is not None and like is not None:
        raise FinenameError("Search by words or by an example, not by both.")
    if words is None and like is None and within is None:
        raise FinenameError("Say what to search for: words, an example, or a class or group.")
    if top is not None and top < 1:
        raise FinenameError(f"A search gives at least 1 photo, not {top}.")
    sentence = None if words is None else _sentence(words)
    current = current or opened.current_labels()
    rows = np.flatnonzero(~current.is_deleted) if within is None else rows_within(current, within)
    if sentence is not None:
        scores = _likeness_to_words(opened, sentence)
    elif like is not None:
        example = _vector_of(opened, current, like)
        scores = opened.photos.vectors @ example / (example @ example)
    else:
        scores = current.verdicts.sureness
    return list(islice(_hits(current, rows, scores), top))


def rows_within(current: CurrentLabels, name: str) -> Ints:
    """The subjects of a class, or of all classes of a group such as "woodpeckers" or "Picidae"."""
    if not (key := name_key(name)) and not name.strip():
        raise FinenameError("The name of the class or group is empty.")
    classes = [current.classes[class_id] for class_id in current.counts]
    ids = {each.id for each in classes if key in _groups(each)}
    try:
        ids.add(typed_class(current, name).id)
    except FinenameError as error:
        # A prairie dog is no dog, so a name's last words count only where nothing else does.
        ids = ids or {each.id for each in classes if key in _endings(each)}
        if not ids:
            raise FinenameError(str(error).replace("no class", "no class or group", 1)) from error
    ids |= {each.id for each in classes if len(each.lineage) < 2 and key in _endings(each)}
    return np.flatnonzero(np.isin(current.class_ids, list(ids)) & ~current.is_deleted)


def best_shots(
    opened: OpenRun, current: CurrentLabels, count: int, among: Sequence[int] | Ints | None = None
) -> list[int]:
    """The rows of up to `count` subjects of each class: class by class, and the best first.

    A photo or a track gives one at most. `among` are the rows to choose from.
    """
    if count < 1:
        raise FinenameError(f"Ask for at least 1 best shot of each class, not {count}.")
    is_shown = current.is_present & ~current.is_nothing
    members = defaultdict(list)
    for row in np.flatnonzero(is_shown) if among is None else np.asarray(among, dtype=int):
        if is_shown[row]:
            members[int(current.class_ids[row])].append(int(row))
    sureness = current.verdicts.sureness
    # The sharpest photo of a class is no use if it may be of another, so the surer half goes first.
    sure, others = {}, {}
    for class_id, rows in members.items():
        least = min(_SURE_ENOUGH, np.median(sureness[rows]))
        sure[class_id] = [row for row in rows if sureness[row] >= least]
        has_enough = len(_one_of_each_sighting(current, sure[class_id])) >= count
        others[class_id] = [] if has_enough else [row for row in rows if sureness[row] < least]
    measured = [row for rows in (*sure.values(), *others.values()) for row in rows]
    shots = measure_shots(opened.photos, measured, opened.progress)

    def ranked(rows: list[int]) -> list[int]:
        return sorted((row for row in rows if row in shots), key=lambda row: -shots[row].merit)

    return [
        row
        for class_id in current.counts
        if class_id in members
        for row in _one_of_each_sighting(
            current, ranked(sure[class_id]) + ranked(others[class_id])
        )[:count]
    ]


def _sentence(words: str) -> str:
    if len(words) > MOST_CHARACTERS:
        raise FinenameError(
            f"A search takes up to {MOST_CHARACTERS} characters, and this one has {len(words):,}."
        )
    if not any(map(str.isalnum, words)):
        raise FinenameError('The search has no words: give some, such as "birds in flight".')
    return f"a photo of {' '.join(words.encode(errors='ignore').decode().split())}"


def _likeness_to_words(opened: OpenRun, sentence: str) -> Floats:
    photos = opened.photos
    (text,) = embed_sentences(photos.text_encoder, [sentence], opened.progress, "Reading the words")
    cosines: Floats = photos.vectors[:, : len(text)] @ text
    return cosines


def _vector_of(opened: OpenRun, current: CurrentLabels, example: Example) -> Floats:
    photos = opened.photos
    vector: Floats
    if isinstance(example, Image.Image):
        vector = photos.embed([example.convert("RGB")])[0]
    elif isinstance(example, int):
        vector = photos.vectors[example]
    elif (path := typed_path(example)).is_file():
        vector = find_case(opened, current, str(path)).vector
    else:
        vector = photos.vectors[_listed_row(opened, current, str(example))]
    return vector


def _listed_row(opened: OpenRun, current: CurrentLabels, typed: str) -> int:
    if (file := opened.photos.file_listed_as(typed)) is None:
        raise FinenameError(f'"{typed}" is neither a file nor a photo in the run\'s labels.csv.')
    if file.failure:
        raise FinenameError(f"{typed} cannot be read: {file.failure}.")
    return current.main_row(file)


def _hits(current: CurrentLabels, rows: Ints, scores: Floats) -> Iterator[Hit]:
    seen = set()
    for row in map(int, rows[np.argsort(-scores[rows], kind="stable")]):
        if (photo := current.subjects[row].photo).digest not in seen:
            seen.add(photo.digest)
            yield Hit(row, photo.path, float(scores[row]))


def _groups(own: PhotoClass) -> set[str]:
    """The keys of its lineage, and of its Latin ranks from the kingdom to the genus."""
    genus = (own.scientific_name or "").partition(" ")[0]
    ranks = ranks_by_genus().get(genus, "").split() if genus else []
    return set(map(name_key, (*own.lineage, *ranks, genus))) - {""}


def _endings(own: PhotoClass) -> set[str]:
    """The keys of last words: "rail" for a wood-rail, and "grass" for the grass family."""
    if own.is_unnamed:
        return set()
    # A raccoon is one of the "raccoons, coatis, and allies", but so is a coati.
    levels = [level.removesuffix(" family") for level in own.lineage if " and " not in level]
    phrases = [re.split(r"[\s-]+", name) for name in (own.name, *levels)]
    endings = (" ".join(words[start:]) for words in phrases for start in range(len(words)))
    return set(map(name_key, endings)) - {""}


def _one_of_each_sighting(current: CurrentLabels, rows: Sequence[int]) -> list[int]:
    """The first of each track, and of each photo."""
    kept, seen = [], set[object]()
    for row in rows:
        own = {current.subjects[row].photo.digest, track_of(current, row)} - {None}
        if not own & seen:
            kept.append(row)
            seen |= own
    return kept
