"""Reads the true labels of the audited photos, and matches the model's classes with them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from finename.arrays import Floats, Mask
from finename.audit.audited import Audited, Truth
from finename.datasets.cells import MISSING, heading_key
from finename.datasets.labelled import LabelledPhoto, LabelledSet, left_out
from finename.datasets.paths import locate
from finename.datasets.reading import read_labelled
from finename.datasets.truth_table import match_truth_table
from finename.errors import FinenameError
from finename.metrics.matching import partners
from finename.models.encoders.sentences import name_vectors
from finename.naming.candidate import Candidate
from finename.naming.lexicon import lexicon_index
from finename.naming.lexicon.entries import read_entries
from finename.naming.lexicon.index import NameIndex
from finename.naming.spelling import name_key
from finename.progress import Progress
from finename.run.class_book import class_key
from finename.run.classes import EMPTY, PhotoClass

_NAME_HEADINGS = frozenset({"commonname", "vernacularname", "scientificname", "latinname"})


def read_truth(audited: Audited, source: Path, audited_at: Path) -> LabelledSet:
    """From a table, or from the layout of a dataset's folder. Files are spelt as in `audited`."""
    root = audited.folder and audited.folder.local_path
    if source.is_dir():
        labelled = _from_layout(audited, source, root or source, audited_at)
    else:
        files = [file.path for file in audited.photos.files] if audited.photos else audited.files
        labelled = match_truth_table(source, files, root or source.parent, audited_at)
    read = [photo for photo in labelled.photos if photo.file in audited.row_of]
    unread = [photo.file for photo in labelled.photos if photo.file not in audited.row_of]
    if not read:
        raise FinenameError(f"None of the photos that {source} labels could be read.")
    notes = [*labelled.notes, *left_out("labelled photos that could not be read", unread)]
    return replace(labelled, photos=read, notes=notes)


def _from_layout(audited: Audited, dataset: Path, root: Path, audited_at: Path) -> LabelledSet:
    labelled = read_labelled(dataset)
    paths = [(labelled.root.resolve() / photo.file).as_posix() for photo in labelled.photos]
    found = locate(paths, labelled.root, root, audited.row_of)
    pairs = list(zip(labelled.photos, found, strict=True))
    photos = [replace(photo, file=file) for photo, file in pairs if file]
    if 2 * len(photos) < min(len(pairs), len(audited.files)):
        raise FinenameError(
            f"Only {len(photos):,} of the {len(pairs):,} labelled photos in {dataset} are in "
            f'{audited_at}, whose photos are like "{audited.files[0]}".'
        )
    absent = [photo.file for photo, file in pairs if not file]
    notes = [*labelled.notes, *left_out(f"labelled photos that are not in {audited_at}", absent)]
    return replace(labelled, root=root, photos=photos, notes=notes)


def match_truth(audited: Audited, labelled: LabelledSet, split: str | None = None) -> Truth:
    """Only `split` is scored, and no photo whose label was given, unless that leaves none."""
    in_split = {photo.file for photo in labelled.select(split).photos}
    by_row: dict[int, LabelledPhoto] = {}
    for photo in sorted(labelled.photos, key=lambda photo: photo.file not in in_split):
        by_row.setdefault(audited.row_of[photo.file], photo)  # Copies count once.
    rows = np.array(sorted(by_row))
    photos = [by_row[row] for row in rows.tolist()]
    names = sorted({photo.label for photo in photos})
    places = {name: place for place, name in enumerate(names)}
    labels = np.array([places[photo.label] for photo in photos])

    is_scored = np.array([photo.file in in_split for photo in photos])
    if (is_given := audited.is_given) is not None and not is_given[rows[is_scored]].all():
        is_scored &= ~is_given[rows]
    found = audited.predictions.labels[rows]
    aliases = _other_names(labelled)
    same = same_names(audited.predictions.classes, names, aliases)
    partner = partners(found[is_scored], labels[is_scored], same)
    right = partner[found] == labels
    return Truth(labelled, rows, photos, names, labels, is_scored, partner, right, same, aliases)


def _other_names(labelled: LabelledSet) -> dict[str, list[str]]:
    """Those that the truth states, and what its columns and the lexicon call that class alone."""
    found: dict[str, dict[str, None]] = {label: {} for label in labelled.labels}
    for photo in labelled.photos:
        found[photo.label] |= dict.fromkeys(names_in_columns(photo))
    index, entries = lexicon_index(), cache(read_entries)
    for label, own in found.items():
        if labelled.has_names and len(kinds := set(index.find(label))) == 1:
            spellings = entries()[min(kinds)].spellings
            own |= dict.fromkeys(each for each in spellings if set(index.find(each)) == kinds)
        if PhotoClass(id=0, name=label).is_nothing:
            own[EMPTY] = None
    # Two cultivars share a scientific name, which then means neither.
    uses = Counter(key for label, own in found.items() for key in {*map(name_key, (label, *own))})
    return {
        label: [*labelled.aliases.get(label, ()), *(n for n in own if uses[name_key(n)] == 1)]
        for label, own in found.items()
    }


def names_in_columns(photo: LabelledPhoto) -> list[str]:
    cells = (cell for key, cell in photo.columns.items() if heading_key(key) in _NAME_HEADINGS)
    return [cell for cell in cells if cell not in MISSING]


def by_name(audited: Audited, truth: Truth) -> Truth:
    """The scored photos, `right` where the label as it stands has the true name.

    Where the truth has only codes, a class stands for the code that it is matched with.
    """
    scored = truth.scored
    labels = audited.labels[scored.rows]
    if truth.has_names:
        return replace(scored, right=truth.same_names[labels, scored.labels])
    partner = partners(labels, scored.labels, truth.same_names)
    return replace(scored, partners=partner, right=partner[labels] == scored.labels)


def same_names(
    classes: Sequence[PhotoClass],
    true_names: Sequence[str],
    aliases: Mapping[str, Sequence[str]] | None = None,
) -> Mask:
    """(classes, true names): where any name of the one is a name of the other.

    Case, spacing, accents and plurals make no difference, and a typo does. A class that has a true
    name to the letter means that one alone.
    """
    index = NameIndex([Candidate(c.name, c.scientific_name, c.aliases, c.lineage) for c in classes])
    same = np.zeros((len(classes), len(true_names)), dtype=bool)
    for true, name in enumerate(true_names):
        for spelling in (name, *(aliases or {}).get(name, ())):
            same[index.find(spelling), true] = True
    places = {class_key(name): true for true, name in enumerate(true_names)}
    for found, each in enumerate(classes):
        if class_key(each.name) in places:
            same[found] = np.arange(len(true_names)) == places[class_key(each.name)]
    return same


def name_cosines(found: Sequence[str], true: Sequence[str], progress: Progress) -> Floats:
    """For each pair of names, how near they are in meaning. The mean over photos is sACC."""
    pairs = list(zip(found, true, strict=True))
    # The model reads no letter case, so it is not needed for names that differ only in that.
    unlike = sorted({pair for pair in pairs if pair[0].lower() != pair[1].lower()})
    cosines = {}
    if unlike:
        names = sorted({name for pair in unlike for name in pair})
        vectors = dict(zip(names, name_vectors(names, progress), strict=True))
        cosines = {(one, other): vectors[one] @ vectors[other] for one, other in unlike}
    return np.array([cosines.get(pair, 1.0) for pair in pairs])
