"""Every labelled set as the default method sees it: a vector for each photo, or for each track."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import finename
from benchmarks.fitting import Labels, lexicon
from benchmarks.photo_sets import DATA, NAMES, embedder, load
from finename.arrays import Floats, Ints, Mask
from finename.audit.truth import same_names
from finename.context.bursts import ALONE
from finename.context.region import locality_of
from finename.labelling.fitters.class_ids import ClassIds
from finename.labelling.fitters.default.method import DefaultFitter
from finename.labelling.fitters.fit import Fit
from finename.labelling.labels.judging import judge
from finename.labelling.opened import open_run
from finename.methods.discovery.tuning import Tuning
from finename.metrics.matching import matched
from finename.naming.checklist import ListedName
from finename.naming.namers.from_lists import ChecklistNamer, LexiconNamer
from finename.naming.vocabulary import Vocabulary
from finename.progress import Progress
from finename.run.classes import ANIMAL, PhotoClass
from finename.run.subjects import first_rows
from finename.subjects.tracks import Tracks
from finename.tables.reader import read_table

# `aquarium` is left out: its labels are too coarse to judge classes or names by.
EVERY_SET = (*NAMES, "dishes", "wildplants", "bumblebees", "coffee", "rainforest")
# What a user would know, and the data's README states.
_REGIONS = {"rainforest": "Panama", "wildplants": "United States", "bumblebees": "United Kingdom"}
_ABOUT = {"coffee": "coffee leaves"}


@dataclass(frozen=True)
class Sightings:
    name: str
    looks: Floats
    is_crop: Mask
    # These have a row for each photo that is scored: its row in `looks`, and its true label.
    of_photo: Ints
    truth: np.ndarray

    def __len__(self) -> int:
        return len(self.looks)

    @property
    def shows_a_kind(self) -> Mask:
        return np.ones(len(self), dtype=bool)

    def vectors(self, rows: Ints) -> Floats:
        return self.looks[rows]

    def of_photos(self, photos: Ints) -> "Sightings":
        rows, of_photo = np.unique(self.of_photo[photos], return_inverse=True)
        return Sightings(
            self.name, self.looks[rows], self.is_crop[rows], of_photo, self.truth[photos]
        )

    def fit(self, tuning: Tuning | None = None, listed: Sequence[str] = ()) -> Fit:
        """`listed` is a checklist."""
        quiet, region = Progress(), _REGIONS.get(self.name)
        rows = [ListedName(name, None, ()) for name in listed]
        namer = ChecklistNamer(rows, lexicon(), is_closed=True) if rows else None
        return DefaultFitter(
            *(namer or _namer(_ABOUT.get(self.name)), lexicon(), ClassIds(), quiet),
            locality=locality_of(region, None, [], quiet),
            tuning=tuning or Tuning(),
        ).fit(self)

    def labels(self, fit: Fit) -> Labels:
        verdicts = fit.verdicts[self.of_photo]
        judged = list(judge(verdicts, fit.classes))
        return Labels(
            [fit.classes[place] for place in verdicts.classes[:, 0].tolist()],
            verdicts.confidence[:, 0],
            np.array([each.status for each in judged]),
            [each.safe_name for each in judged],
        )

    def in_right_class(self, labels: Labels) -> Mask:
        return matched(labels.ids, self.truth)

    def have_true_name(self, labels: Labels) -> Mask:
        _, firsts, found = np.unique(labels.ids, return_index=True, return_inverse=True)
        true_names, true = np.unique(self.truth, return_inverse=True)
        classes = [labels.classes[first] for first in firsts]
        is_named: Mask = are_true_names(self.name, classes, true_names.tolist())[found, true]
        return is_named

    def have_true_safe_name(self, labels: Labels) -> Mask:
        """For each photo that has one, of a label that the lexicon knows."""
        is_named, groups = self.have_true_name(labels), _groups_of(self.name)
        said = zip(labels.safe_names, labels.classes, self.truth.tolist(), is_named, strict=True)
        return np.array(
            [
                safe in groups[true] or (named and safe in (own.name, *own.lineage))
                for safe, own, true, named in said
                if safe and groups[true]
            ],
            dtype=bool,
        )


def are_true_names(name: str, classes: Sequence[PhotoClass], labels: Sequence[str]) -> Mask:
    """(classes, labels). Synonyms count, as does any kind within a label that is a group."""
    meanings = synonyms(name)
    same = same_names(classes, labels, meanings)
    same |= np.array([[_is_within(c, meanings.get(t, ())) for t in labels] for c in classes])
    same[[each.is_unnamed for each in classes]] = False
    return same


@cache
def _groups_of(name: str) -> dict[str, set[str]]:
    """For each label of a set, every group of the kinds that it may mean."""
    by_genus = {(c.scientific_name or "").partition(" ")[0]: c for c in lexicon().entries}
    groups = {}
    for label in np.unique(sightings(name).truth).tolist():
        meanings = (label, *synonyms(name).get(label, ()))
        kinds = [kind for each in meanings for kind in lexicon().find(each)]
        kinds += [by_genus[each] for each in meanings if each in by_genus]
        groups[label] = {level for kind in kinds for level in kind.lineage}
        if groups[label] & {"mammal", "bird"}:
            groups[label].add(ANIMAL)
    return groups


def _is_within(own: PhotoClass, groups: Sequence[str]) -> bool:
    genus = (own.scientific_name or "").partition(" ")[0]
    return not {genus, *own.lineage}.isdisjoint(groups)


@cache
def synonyms(name: str) -> dict[str, list[str]]:
    with Path(__file__).with_name("synonyms.toml").open("rb") as file:
        written: dict[str, list[str]] = tomllib.load(file).get(name, {})
    rows = read_table(DATA / name / "labels.csv", ["label"], ["common_name"])
    return {
        r.cells["label"]: [r.cells["common_name"]] for r in rows if r.cells["common_name"]
    } | written


class _Namer(LexiconNamer):
    """Weighs the hint once, and not for every draw."""

    _offered: Vocabulary | None = None

    def offer(self, photos: Floats) -> Vocabulary:
        self._offered = self._offered or super().offer(photos)
        return self._offered


@cache
def _namer(about: str | None) -> LexiconNamer:
    return _Namer(lexicon(), about, Progress())


@cache
def sightings(name: str) -> Sightings:
    """The benchmark sets are fitted whole, and scored on their test photos."""
    if name == "rainforest":
        return _tracks_of(name)
    photos = load(name)
    looks = embedder("default", False).vectors([each.content for each in photos.records])
    scored = np.flatnonzero(photos.is_test)
    return Sightings(name, looks, np.zeros(len(looks), dtype=bool), scored, photos.truth[scored])


def discovered(name: str, out: Path, photos: Path | None = None, old: Path | None = None) -> Path:
    """The run of a user who knows what the data's README states."""
    region, about = _REGIONS.get(name), _ABOUT.get(name)
    return finename.discover(
        photos or DATA / name, out, region=region, about=about, from_run=old
    ).run


def _tracks_of(name: str) -> Sightings:
    """The tracks that `discover` finds. Every frame with an animal is scored, found or not."""
    rows = read_table(DATA / name / "labels.csv", ["file", "label"])
    truth = {Path(row.cells["file"]).name: row.cells["label"] for row in rows}
    with TemporaryDirectory() as scratch:
        finename.discover(DATA / name / "photos", scratch)
        with open_run(Path(scratch), Progress()) as opened:
            subjects = opened.photos.subjects
            tracks = Tracks.of(subjects, opened.photos.vectors_of, joins_bursts=True)
            labelled_as = np.where(tracks.lenders == ALONE, tracks.of_row, tracks.lenders)
            mains = np.array(list(first_rows(subjects).values()))
            true = np.array([truth[subjects[row].photo.path] for row in mains])
            scored = labelled_as[mains[true != "empty"]]
            fitted = np.union1d(np.flatnonzero(tracks.is_crop), scored)
            return Sightings(
                *(name, tracks.vectors(fitted), tracks.is_crop[fitted]),
                *(np.searchsorted(fitted, scored), true[true != "empty"]),
            )


def uneven_draw(photos: Sightings, seed: int) -> Sightings:
    """Three to six classes, from all the photos of the first to a fifth of those of the last."""
    random, names = np.random.default_rng(seed), np.unique(photos.truth)
    count = min(int(random.integers(3, 7)), len(names))
    kept = []
    for name, share in zip(random.permutation(names), np.geomspace(1, 0.2, count), strict=False):
        own = random.permutation(np.flatnonzero(photos.truth == name))
        kept.append(own[: max(2, round(share * len(own)))])
    return photos.of_photos(np.concatenate(kept))
