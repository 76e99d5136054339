"""How the run's classifier does on a second folder: another camera, season or shop."""

from math import hypot

import numpy as np

from finename.arrays import Floats, Ints, Mask
from finename.audit.audited import sample_of
from finename.audit.findings import Section, Severity, Table, Worry, with_interval
from finename.audit.protocols.open_set import HEADINGS
from finename.audit.protocols.relabelling import Relabeller
from finename.datasets.folder import ChosenPhotos
from finename.datasets.labelled import LabelledSet
from finename.embedding.intake import check_readable, take_in
from finename.errors import FinenameError
from finename.metrics.intervals import Estimate, share
from finename.metrics.matching import matched
from finename.metrics.open_set import open_set
from finename.naming.spelling import name_key
from finename.plurals import counted
from finename.run.files import one_per_photo

SAMPLE = 2000
_SERIOUS_LOSS = 0.1
_TITLES = {
    "home": "Accuracy on the run's photos, in the same classes",
    "accuracy": "Accuracy on the other photos",
    "loss": "Loss",
    "cacc": "cACC on the other photos, with all classes matched afresh",
}


def cross_domain_section(
    relabeller: Relabeller, other: LabelledSet, sample: int = SAMPLE
) -> Section:
    vectors, names = _new_photos(relabeller, other, sample)
    verdicts = relabeller.model.label(vectors)
    found, class_of = relabeller.columns[verdicts.classes[:, 0]], _classes_by_name(relabeller)
    keys = [_first_key(name, other, class_of) for name in names]
    is_shared = np.array([key in class_of for key in keys])
    right = found == [class_of.get(key, -1) for key in keys]
    scores = _accuracies(relabeller, right[is_shared], set(keys)) if is_shared.any() else {}
    scores["cacc"] = _share(matched(found, np.array(keys)))
    rows = [(_TITLES[name], with_interval(each)) for name, each in scores.items()]
    if relabeller.audited.truth and is_shared.any() and not is_shared.all():
        confidence = verdicts.confidence[:, 0]
        strangers = open_set(confidence[is_shared], right[is_shared], confidence[~is_shared])
        scores |= strangers._asdict()
        rows += zip(HEADINGS, map(with_interval, strangers), strict=True)
    worries, folder = [], other.root.resolve().name
    if (loss := scores.get("loss")) and loss.low > 0:
        severity = Severity.SERIOUS if loss.low > _SERIOUS_LOSS else Severity.WARNING
        text = f"Accuracy falls by {with_interval(loss)} on the photos in {folder}."
        worries.append(Worry(severity, text))
    left_out = int((~is_shared).sum())
    return Section(
        "cross_domain",
        "Cross-domain",
        {"photos": len(names), "photos_of_other_classes": left_out, **scores},
        worries,
        [
            f"The run's classifier labelled {counted(len(names), 'new photo')} from the folder "
            f"{folder}, out of a seeded sample of at most {sample:,}. Accuracy leaves out the "
            f"{left_out:,} whose label is no name in the run or its truth.",
            Table(("Measure", "Score"), rows),
        ],
    )


def _new_photos(
    relabeller: Relabeller, other: LabelledSet, sample: int
) -> tuple[Floats, list[str]]:
    """The vectors and true labels of the sampled photos that can be read, and are not the run's."""
    photos = relabeller.opened.photos
    chosen = [other.photos[place] for place in sample_of(np.arange(len(other.photos)), sample)]
    folder, progress = ChosenPhotos(other.root, chosen), relabeller.audited.progress
    read = take_in(folder, folder.scan(), {}, photos.embedder.read, lambda batch: None, progress)
    check_readable(list(read.values()), folder)
    own = {file.digest for file in photos.files}
    new = [each for each in one_per_photo(read.values()) if each.digest not in own]
    if not new:
        raise FinenameError(
            f"The photos in {other.root} are the run's own: give --other-photos another folder."
        )
    label_of = {photo.file: photo.label for photo in chosen}
    return photos.embedder.vectors([each.content for each in new]), [label_of[e.path] for e in new]


def _classes_by_name(relabeller: Relabeller) -> dict[str, int]:
    """By name key. The match with the run's truth outranks what a class is called."""
    classes, truth = relabeller.audited.predictions.classes, relabeller.audited.truth
    named = [(name, c.id) for c in classes for name in (*c.aliases, c.scientific_name) if name]
    named += [(each.name, each.id) for each in classes]
    named += zip(truth.names if truth else (), relabeller.partner_ids.tolist(), strict=True)
    return {name_key(name): class_id for name, class_id in named}


def _first_key(label: str, other: LabelledSet, known: dict[str, int]) -> str:
    keys = [name_key(name) for name in (label, *other.aliases.get(label, ()))]
    return next((key for key in keys if key in known), keys[0])


def _accuracies(relabeller: Relabeller, right: Mask, keys: set[str]) -> dict[str, Estimate]:
    away, truth = _share(right), relabeller.audited.truth
    shared: Ints = np.flatnonzero([name_key(n) in keys for n in truth.names] if truth else [])
    if not truth or not (at_home := np.isin(truth.labels, shared) & truth.is_scored).any():
        return {"accuracy": away}
    home = _share(truth.right[at_home])
    gap = home.value - away.value
    loss = Estimate(gap, gap - hypot(home.below, away.above), gap + hypot(home.above, away.below))
    return {"home": home, "accuracy": away, "loss": loss}


def _share(right: Mask) -> Estimate:
    return share(int(right.sum()), len(right))
