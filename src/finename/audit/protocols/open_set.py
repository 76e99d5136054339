"""Would a new kind be noticed? Classifiers are fitted without some classes, and then shown them."""

from collections.abc import Callable
from functools import cache

import numpy as np

from finename.arrays import Floats, Ints, unit
from finename.audit.audited import Truth, sample_of
from finename.audit.findings import Section, Severity, Table, Worry, with_interval
from finename.labelling.fitters.class_ids import ClassIds
from finename.labelling.fitters.default.method import DefaultFitter
from finename.labelling.fitters.fit import InMemory
from finename.labelling.opened import OpenRun
from finename.methods.partition import membership
from finename.metrics.matching import matched
from finename.metrics.open_set import OpenSet, open_set
from finename.models import defaults
from finename.naming.lexicon import Lexicon
from finename.naming.namers.from_lists import LexiconNamer
from finename.progress import Progress

_FOLDS = 5
_MOST_CLASSES, _MOST_OF_A_CLASS = 80, 10
_LEAST_CLASSES, _LEAST_OF_A_CLASS = 3, 3
_POOR_AUROC = 0.8
_TITLES = {"discover": "discover, with no labels", "class_means": "Nearest true class's mean"}
HEADINGS = ("AUROC", "Strangers accepted with 95% of known photos", "OSCR")

# From vectors to fit on, their true classes, and new vectors: a class for each photo of both, and
# the confidence of each new one.
_Fitter = Callable[[Floats, Ints, Floats], tuple[Ints, Floats]]


def open_set_section(opened: OpenRun, truth: Truth) -> Section | None:
    """None where there are too few classes to hold any out."""
    members = _sampled_classes(truth)
    if len(members) < _LEAST_CLASSES:
        return None
    vectors = opened.photos.vectors[np.concatenate(members)]
    classes = np.repeat(np.arange(len(members)), list(map(len, members)))
    fitters: dict[str, _Fitter] = {"class_means": _class_means}
    is_default = opened.settings.method == "default" and not opened.settings.given
    # With another encoder, the lexicon would first have to be embedded, which takes minutes.
    if is_default and opened.settings.encoder == defaults.ENCODER:
        fitters = {"discover": _discovery(opened), **fitters}
    folds = min(_FOLDS, len(members))
    results = {name: _held_out(fit, vectors, classes, folds) for name, fit in fitters.items()}
    first = next(iter(results.values()))
    worry = (
        "A kind that the run does not have could pass for one that it has: confidence tells "
        f"them apart with an AUROC of only {with_interval(first.auroc)}."
    )
    return Section(
        "open_set",
        "Open set",
        {"photos": len(classes), "classes": len(members), "folds": folds}
        | {name: result._asdict() for name, result in results.items()},
        [Worry(Severity.WARNING, worry)] if first.auroc.high < _POOR_AUROC else [],
        [
            f"Would a new kind be noticed? The run's classifier has seen every class, so new ones "
            f"were fitted on a seeded sample of {len(classes):,} photos of {len(members)} true "
            f"classes, {folds} times over, each time without a different share of the classes. "
            "Their confidence then had to tell those strangers from new photos of known classes.",
            Table(
                ("Classifier", *HEADINGS),
                [(_TITLES[name], *map(with_interval, each)) for name, each in results.items()],
            ),
        ],
    )


def _sampled_classes(truth: Truth) -> list[Ints]:
    large = np.flatnonzero(np.bincount(truth.labels) >= _LEAST_OF_A_CLASS)
    chosen = np.random.default_rng(0).permutation(large)[:_MOST_CLASSES]
    return [sample_of(truth.rows[truth.labels == each], _MOST_OF_A_CLASS) for each in chosen]


def _held_out(fit: _Fitter, vectors: Floats, classes: Ints, folds: int) -> OpenSet:
    """`classes` is sorted. A photo is a stranger in one fold, and a known photo in at most one."""
    known, right, strangers = [], [], []
    for fold in range(folds):
        is_stranger = classes % folds == fold
        is_new = is_stranger | (np.arange(len(classes)) % folds == fold)
        fitted, is_known = classes[~is_new], ~is_stranger[is_new]
        found, confidence = fit(vectors[~is_new], fitted, vectors[is_new])
        of_known = np.concatenate([np.ones(len(fitted), bool), is_known])
        true = np.concatenate([fitted, classes[is_new]])
        right.append(matched(found[of_known], true[of_known])[len(fitted) :])
        known.append(confidence[is_known])
        strangers.append(confidence[~is_known])
    return open_set(np.concatenate(known), np.concatenate(right), np.concatenate(strangers))


def _class_means(fitted: Floats, classes: Ints, new: Floats) -> tuple[Ints, Floats]:
    cosines = unit(new) @ unit(membership(classes).T @ fitted).T
    return np.concatenate([classes, cosines.argmax(axis=1)]), cosines.max(axis=1)


def _discovery(opened: OpenRun) -> _Fitter:
    """With the lexicon: a checklist or an LMM's replies would give the held-out classes away."""
    engine, quiet = opened.photos.engine, Progress()
    checkpoint = opened.photos.embedder.encoders[0].checkpoint
    lexicon = Lexicon(checkpoint, cache(lambda: engine.text_encoder(checkpoint)), quiet)
    namer = LexiconNamer(lexicon, opened.settings.about, quiet)
    are_crops = np.mean([each.box is not None for each in opened.photos.subjects]) > 0.5

    def fit(fitted: Floats, classes: Ints, new: Floats) -> tuple[Ints, Floats]:
        sample = InMemory(fitted, bool(are_crops))
        made = DefaultFitter(namer, lexicon, ClassIds(), quiet).fit(sample)
        verdicts = made.model.label(new)
        found = np.concatenate([made.verdicts.classes[:, 0], verdicts.classes[:, 0]])
        return found, verdicts.confidence[:, 0]

    return fit
