"""Fits the default method on a bounded sample, and labels the rest: time grows with the photos."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from finename.arrays import Floats, Ints, Mask
from finename.context.region import Locality
from finename.labelling.fitters.class_ids import ClassIds
from finename.labelling.fitters.default.describing import describe, region_of
from finename.labelling.fitters.default.interview import Interview
from finename.labelling.fitters.default.sorting import Kept, Sorter
from finename.labelling.fitters.fit import Earlier, Fit, Photos
from finename.labelling.fitters.sampling import SAMPLE_PHOTOS, SETTLED, draw_sample, must_stay
from finename.labelling.labels.judging import label_in_chunks
from finename.labelling.labels.plain import DOUBTED, PlainSentences
from finename.methods.discovery.classifier import ExpertsClassifier
from finename.methods.discovery.inputs import sharpness
from finename.methods.discovery.plain import GatedClassifier, PlainGate
from finename.methods.discovery.tuning import Tuning
from finename.methods.partition import FREE
from finename.methods.verdicts import Verdicts
from finename.naming.candidate import PLAIN
from finename.naming.lexicon import Lexicon
from finename.naming.namers.namer import Namer
from finename.naming.parsing import Naming
from finename.naming.spelling import name_key
from finename.progress import Progress
from finename.run.classes import PhotoClass


@dataclass(frozen=True)
class DefaultFitter:
    namer: Namer
    lexicon: Lexicon
    ids: ClassIds
    progress: Progress
    seed: int = 0
    # None fits on every photo at once, which takes quadratic time.
    sample_photos: int | None = SAMPLE_PHOTOS
    locality: Locality = field(default_factory=Locality)
    tuning: Tuning = field(default_factory=Tuning)

    def fit(self, photos: Photos, earlier: Earlier | None = None) -> Fit:
        limit = self.sample_photos or len(photos)
        rows = draw_sample(photos, self.namer, earlier, limit, self.seed)
        fit = self._fit_on(rows, photos, earlier)
        # A kind too rare for the sample shows up as photos of nothing known. They get a second fit.
        strangers = np.flatnonzero(fit.verdicts.unknown & photos.shows_a_kind)
        if len(rows) < photos.shows_a_kind.sum() and len(strangers):
            confidence = fit.verdicts.confidence[:, 0]
            strangest = strangers[np.argsort(confidence[strangers], kind="stable")[: limit // 4]]
            fit = self._fit_on(np.union1d(rows, strangest), photos, _so_far(fit, rows, earlier))
        return fit

    def _fit_on(self, rows: Ints, photos: Photos, earlier: Earlier | None) -> Fit:
        sample = photos.vectors(rows)
        stays = must_stay(earlier) if earlier else np.zeros(len(photos), dtype=bool)
        gate, classes = self._plain_gate(sample)
        is_plain, plain = gate.judge(sample, photos.is_crop[rows])
        if earlier:
            is_kept_kind = stays[rows] & (earlier.places[rows] >= gate.class_count)
            plain = plain[np.flatnonzero(~is_kept_kind[is_plain])]
            is_plain &= ~is_kept_kind
        seen = np.isin(np.arange(gate.class_count), plain.classes[:, 0])

        experts, of_kinds, namings = None, None, dict(earlier.namings) if earlier else {}
        locality = self.locality
        if not is_plain.all():
            kind_rows = rows[~is_plain]
            kept = _kept(earlier, kind_rows, stays) if earlier else Kept.nothing(len(kind_rows))
            experts, kinds, of_kinds, said, locality = self._fit_kinds(
                sample[~is_plain], kind_rows, photos, kept, namings
            )
            classes, namings = classes + kinds, namings | said
        model = GatedClassifier(gate, seen, experts)
        verdicts = model.combined(is_plain, plain, of_kinds)
        del sample
        if len(rest := np.setdiff1d(np.arange(len(photos)), rows)):
            both = Verdicts.joined([verdicts, label_in_chunks(model, photos, rest, self.progress)])
            verdicts = both[np.argsort(np.concatenate([rows, rest]))]
        regions = tuple(each.name for each in locality.regions)
        fit = Fit(model, [self._with_id(each) for each in classes], verdicts, namings, regions)
        if earlier:
            _hold_in_place(fit, earlier, stays)
        return fit

    def _plain_gate(self, sample: Floats) -> tuple[PlainGate, list[PhotoClass]]:
        plain = PlainSentences.of(self.lexicon, sample)
        gate, names, classes = plain.gate, plain.names, plain.gate.classes
        if listed := self.namer.listed:
            # The user's own "beach" or "person" is a kind, however plain it looks.
            keys = {name_key(each.name) for each in listed.candidates}
            is_listed = np.array([name_key(name) in keys for name in names])
            gate = gate.yielding_to(np.vstack([listed.names.texts, gate.texts[is_listed[classes]]]))
        return gate, [
            PhotoClass(id=0, name=name, name_confidence=1.0, safe_name=name, source=PLAIN)
            for name in names
        ]

    def _with_id(self, each: PhotoClass) -> PhotoClass:
        """Plain classes get theirs last, since most runs have no photo of them."""
        return each if each.id else replace(each, id=self.ids.id_for(each.name, (PLAIN,)))

    def _fit_kinds(
        self, sample: Floats, rows: Ints, photos: Photos, kept: Kept, namings: Mapping[int, Naming]
    ) -> tuple[ExpertsClassifier, list[PhotoClass], Verdicts, dict[int, Naming], Locality]:
        forced = self.namer.is_closed
        least_fit = None if forced else self.lexicon.least_fit
        is_crop, tuning = photos.is_crop[rows], self.tuning
        offered = self.namer.offer(sample)
        sharp = sharpness(sample, offered.names.texts)
        sorter = Sorter(sample, sharp, kept, least_fit, tuning, self.locality)
        vocabulary = sorter.with_kept_names(offered)
        with self.progress.task("Finding the classes", None):
            found = sorter.sort(vocabulary, {})
            if not (forced or self.locality.regions) and (region := region_of(found)):
                self.progress.note(
                    f"The surest classes live in {region.name}, so its species are favoured. "
                    "If the photos are from elsewhere, give --region."
                )
                sorter = replace(sorter, locality=Locality((region,)))
                found = sorter.sort(vocabulary, {})
            interview = Interview(sorter, self.namer, rows, photos.shows_a_kind[rows], namings)
            found = interview.run(found, vocabulary, self.lexicon)
            experts = ExpertsClassifier.fit(found.inputs, found.partition, tuning, forced=forced)
            verdicts = experts.review(sample, found.partition.classes, forced=forced)
            if forced:
                unlisted = replace(sorter, least_fit=self.lexicon.least_fit).off_list(vocabulary)
                verdicts.confidence[unlisted] *= DOUBTED
                found = found.named_without(verdicts.unknown | unlisted, tuning)
        return (
            experts,
            describe(found, kept.classes, least_fit, self.ids, is_crop, tuning),
            verdicts,
            interview.namings,
            sorter.locality,
        )


def _so_far(fit: Fit, rows: Ints, earlier: Earlier | None) -> Earlier:
    """What a second fit must keep: the classes of `rows`, and all that `earlier` had settled."""
    confidence = fit.verdicts.confidence[:, 0]
    is_placed = np.isin(np.arange(len(confidence)), rows)
    if earlier:
        stays = must_stay(earlier)
        is_placed, confidence = is_placed | stays, np.maximum(confidence, stays * SETTLED)
    places = np.where(is_placed, fit.verdicts.classes[:, 0], FREE)
    return Earlier(fit.model, fit.classes, places, confidence, fit.namings)


def _kept(earlier: Earlier, rows: Ints, stays: Mask) -> Kept:
    texts = earlier.model.name_vectors()
    held = stays[rows] & np.isin(earlier.places[rows], list(texts))
    if not held.any():
        return Kept.nothing(len(rows))
    places = np.full(len(rows), FREE)
    present, places[held] = np.unique(earlier.places[rows][held], return_inverse=True)
    classes = [earlier.classes[each] for each in present]
    return Kept(classes, np.stack([texts[each] for each in present]), places)


def _places_in(fit: Fit, earlier: Earlier) -> Ints:
    """Each photo's earlier class as a place among the classes of `fit`, or FREE."""
    place_of = {each.id: place for place, each in enumerate(fit.classes)}
    return np.array([*(place_of.get(each.id, FREE) for each in earlier.classes), FREE])[
        earlier.places
    ]


def _hold_in_place(fit: Fit, earlier: Earlier, stays: Mask) -> None:
    """Photos outside the sample were labelled afresh, and the settled ones must not have moved."""
    places = _places_in(fit, earlier)
    moved = stays & (places != FREE) & (places != fit.verdicts.classes[:, 0])
    fit.verdicts.classes[moved], fit.verdicts.confidence[moved] = FREE, 0
    fit.verdicts.classes[moved, 0] = places[moved]
    fit.verdicts.confidence[moved, 0] = earlier.confidence[moved]
    fit.verdicts.unknown[moved] = False
