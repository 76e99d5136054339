"""A simulation: sequences of one real photo and five blurred or empty frames made from it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from benchmarks import photo_sets, spoilt_frames, table
from benchmarks.fitting import lexicon
from finename.arrays import Floats, Ints, Mask
from finename.labelling.fitters.class_ids import ClassIds
from finename.labelling.fitters.default.method import DefaultFitter
from finename.labelling.fitters.fit import Fit, InMemory
from finename.labelling.fitters.learned import labelled_of
from finename.methods.context import sequences
from finename.methods.context.sequences import may_share, trusted
from finename.methods.learning.adapter import fit_adapter
from finename.methods.verdicts import Verdicts
from finename.metrics.significance import difference
from finename.naming.candidate import PLAIN
from finename.naming.namers.from_lists import LexiconNamer
from finename.progress import Progress
from finename.run.classes import PhotoClass

POOLED, CONTROL = "Pooled by clarity", "Majority of the frames that are not plain"


@dataclass(frozen=True)
class Frames:
    """A row for each frame."""

    vectors: Floats
    verdicts: Verdicts
    clarity: Floats

    @classmethod
    def of(cls, fit: Fit, vectors: Floats, verdicts: Verdicts) -> "Frames":
        is_person = np.array([each.name == "person" for each in fit.classes])
        return cls(vectors, verdicts, sequences.clarity(fit.model, vectors, verdicts, is_person))

    def joined(self, bursts: Sequence[Ints], cameras: int = 1) -> tuple[Ints, Mask]:
        """Each frame's class once `bursts` are joined, and whether it is in one.

        That many `cameras` took them in turn. With none, there are no guards.
        """
        if cameras:
            kept = [
                r[may_share(self.verdicts[r], self.clarity[r], self.vectors[r])] for r in bursts
            ]
            bursts = [
                kept[place] for place in trusted(kept, [str(n % cameras) for n in range(len(kept))])
            ]
        classes, is_joined = self.verdicts.classes[:, 0].copy(), np.zeros(len(self.clarity), bool)
        for rows in bursts:
            pooled = sequences.pool(self.verdicts[rows], self.clarity[rows])
            classes[rows], is_joined[rows] = pooled.verdict.classes[0, 0], True
        return classes, is_joined


def fit_on(vectors: Floats) -> Fit:
    names, quiet = lexicon(), Progress()
    namer = LexiconNamer(names, None, quiet)
    return DefaultFitter(namer, names, ClassIds(), quiet).fit(InMemory(vectors))


def learned_from(photos: photo_sets.PhotoSet, vectors: Floats) -> Fit:
    """As `learn` would, from the labels of the discovery photos."""
    names, truth = np.unique(photos.discovery.truth, return_inverse=True)
    classes = [PhotoClass(id=id_, name=name) for id_, name in enumerate(names.tolist())]
    widths = photo_sets.embedder("default", False).widths(photos.records[0].content)
    shares = csr_array(np.eye(len(names), dtype=np.float32)[truth])
    examples = labelled_of(vectors[~photos.is_test], widths, shares, classes, lexicon())
    adapter, _ = fit_adapter(examples, vectors[photos.is_test])
    return Fit(adapter, classes, adapter.label(vectors), {})


def kinds_of(fit: Fit, truth: np.ndarray) -> np.ndarray:
    """The true name of most of each class's ordinary photos, which come first in the fit."""
    found = fit.verdicts.classes[: len(truth), 0]
    votes = (Counter(truth[found == c]).most_common(1) for c in range(len(fit.classes)))
    return np.array([most[0][0] if most else "" for most in votes])


def by_each_rule(fit: Fit, frames: Frames, bursts: Ints) -> Iterator[tuple[str, Ints]]:
    """The class of every frame. The first of each of `bursts` is the sharp one."""
    verdicts, random = frames.verdicts, np.random.default_rng(0)
    is_plain = np.array([each.source == PLAIN for each in fit.classes])
    own, sure = verdicts.classes[bursts, 0], verdicts.confidence[bursts, 0]
    kind_shares = verdicts.dense(len(is_plain)) * ~is_plain

    # A tie goes to the earlier frame, which must not always be the sharp one.
    shuffled = random.permuted(own, axis=1)

    def majority(classes: Ints) -> int:
        return int(Counter(classes.tolist() or [0]).most_common(1)[0][0])

    chosen = {
        "Majority vote": [majority(each) for each in shuffled],
        CONTROL: [majority(each[~is_plain[each]]) for each in shuffled],
        "Mean confidence, plain classes aside": kind_shares[bursts].sum(axis=1).argmax(axis=1),
        "Surest frame that is not plain": own[range(len(own)), (sure * ~is_plain[own]).argmax(1)],
    }
    yield "Each frame alone", own
    for title, classes in chosen.items():
        yield title, np.broadcast_to(np.array(classes)[:, np.newaxis], own.shape)
    yield POOLED, frames.joined(list(bursts), cameras=0)[0][bursts]
    yield "The same as a burst, with its guards", frames.joined(list(bursts))[0][bursts]
    yield "The sharp frame, were it known", np.broadcast_to(own[:, :1], own.shape)


def catalogues(frames: Frames) -> Iterator[tuple[str, list[Ints]]]:
    """Different photos, as bursts."""
    order = np.random.default_rng(0).permutation(len(frames.clarity) // 12 * 12)
    top = frames.verdicts.classes[order, :2]
    alike = order[np.argsort(np.where(top < 0, top[:, :1], top).min(axis=1), kind="stable")]
    for title, rows in (("any photos", order), ("look-alikes", alike)):
        for size in (2, 6):
            yield f"{title}, {size} at a time", list(rows.reshape(-1, size))


def main() -> None:
    right: dict[str, dict[str, list[Floats]]] = defaultdict(lambda: defaultdict(list))
    costs, held = defaultdict(list), []
    for name in photo_sets.NAMES:
        photos = photo_sets.load(name)
        subjects, embedded = spoilt_frames.subjects(photos), photo_sets.embedder("default", False)
        others = photos[
            ~np.isin([r.path for r in photos.records], [r.path for r in subjects.records])
        ]
        ordinary, sharp = (
            embedded.vectors([r.content for r in s.records]) for s in (others, subjects)
        )
        spoilt = np.stack(list(map(spoilt_frames.spoilt_vectors, subjects.records)))
        vectors = np.concatenate([sharp[:, np.newaxis], spoilt], axis=1).reshape(-1, sharp.shape[1])
        bursts = np.arange(len(vectors)).reshape(len(sharp), -1)

        clean, mixed = fit_on(ordinary), fit_on(np.vstack([ordinary, vectors]))
        learned = learned_from(others, ordinary)
        for command, fit, verdicts in (
            ("discover", mixed, mixed.verdicts[len(ordinary) :]),
            ("predict", clean, clean.model.label(vectors)),
            ("learn", learned, learned.model.label(vectors)),
        ):
            kinds = kinds_of(fit, others.truth)
            for title, classes in by_each_rule(fit, Frames.of(fit, vectors, verdicts), bursts):
                right[title][command].append((subjects.truth == kinds[classes].T).mean(axis=0))

        alone, kinds = Frames.of(clean, ordinary, clean.verdicts), kinds_of(clean, others.truth)
        before = (kinds[clean.verdicts.classes[:, 0]] == others.truth).mean()
        for title, rows in catalogues(alone):
            after = (alone.joined(rows, cameras)[0] for cameras in (0, len(rows), 1))
            costs[title].append([(kinds[each] == others.truth).mean() - before for each in after])
        pairs = np.vstack([sharp, *map(spoilt_frames.reframed_vector, subjects.records)])
        twice = Frames.of(clean, pairs, clean.model.label(pairs))
        held.append(twice.joined(list(np.arange(len(pairs)).reshape(2, -1).T))[1].mean())

    table.header("Frames right", *(f"{n}" for n in photo_sets.NAMES), *right[POOLED])
    for title, by_command in right.items():
        means = [*map(np.mean, by_command["discover"]), *map(np.mean, by_command.values())]
        table.row(title, *(float(100 * mean) for mean in means))
    table.header("Pooled, less the control", "Points", "95% from", "to")
    for command in right[POOLED]:
        for control in ("Majority vote", CONTROL):
            ours, theirs = (np.concatenate(right[t][command]) == 1 for t in (POOLED, control))
            gap = difference(ours, theirs)
            table.row(f"{control} ({command})", 100 * gap.value, 100 * gap.low, 100 * gap.high)
    table.header("Points lost to a catalogue", "No guards", "Each burst alone", "One camera")
    for title, changes in costs.items():
        table.row(title, *(0 - 100 * np.mean(changes, axis=0)).tolist())
    print(f"\nThe guards keep {np.mean(held):.0%} of bursts of two sharp frames of one subject.")
