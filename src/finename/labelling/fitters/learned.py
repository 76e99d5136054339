"""Fits a classifier to a run's given labels, and to its other photos beside them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from finename.arrays import Floats, Ints, blocks, unit
from finename.embedding.run_photos import RunPhotos
from finename.errors import FinenameError
from finename.labelling.fitters.class_ids import ClassIds
from finename.labelling.fitters.fit import Earlier, Fit
from finename.labelling.fitters.given import GivenLabels
from finename.labelling.fitters.sampling import SAMPLE_PHOTOS
from finename.labelling.labels.judging import label_in_chunks
from finename.methods.discovery.inputs import Names
from finename.methods.learning.adapter import Labelled, fit_adapter
from finename.naming.candidate import CHECKLIST, Candidate
from finename.naming.checklist import ListedName
from finename.naming.describing import describe_name
from finename.naming.lexicon import Lexicon
from finename.progress import Progress
from finename.run.classes import GIVEN, PhotoClass
from finename.run.examples import ANSWERED_A_CLASS, Examples, first_of_each
from finename.run.folder import Run
from finename.run.subjects import first_rows
from finename.subjects.tracks import Tracks

MOST_LABELLED_A_CLASS = 100
_FAMILIAR_A_CLASS = 30
# Photos times classes: the unlabelled photos' scores are held whole.
_MOST_SCORES = 10_000_000
# Of a class, to tell which of its namesakes it is.
_MOST_A_CLASS = 20
# A namesake in the lexicon is another thing where it fits the photos this many logits worse than
# the best name does, as the fruit does a cultivar called "Peach".
_NAMESAKE_GAP = 8.0


@dataclass(frozen=True)
class LearnedFitter:
    """The labels become the run's first answers. Without new ones, it learns from those."""

    lexicon: Lexicon
    ids: ClassIds
    progress: Progress
    run: Run
    leads: RunPhotos
    checklist: Sequence[ListedName]
    new_labels: GivenLabels | None

    def fit(self, tracks: Tracks, earlier: Earlier | None = None) -> Fit:
        if self.new_labels:
            self._store(self.new_labels, tracks)
        digests = (each.digest for each in tracks.subjects)
        row_of = dict(zip(digests, tracks.of_row.tolist(), strict=True))
        said: defaultdict[int, Counter[int]] = defaultdict(Counter)
        for answer in self.run.answers.in_force(drawn="given"):
            if answer.digest in row_of:
                said[row_of[answer.digest]].update(answer.shares)
        ids = sorted({class_id for shares in said.values() for class_id in shares})
        if len(ids) < 2:
            raise FinenameError("The labelled photos have gone from the folder: run learn again.")
        entries = [(row, id_, own[id_] / own.total()) for row, own in said.items() for id_ in own]
        rows, class_ids, weights = zip(*entries, strict=True)
        at, shape = (rows, np.searchsorted(ids, class_ids)), (len(tracks), len(ids))
        shares = csr_array((weights, at), shape=shape, dtype=np.float32)
        described = self.run.fits.classes()
        classes = [described[class_id] for class_id in ids]

        labelled = _sample(shares, tracks)
        vectors = tracks.vectors(labelled)
        widths = self.leads.embedder.widths(tracks.subjects[0].content)
        examples = labelled_of(vectors, widths, shares[labelled], classes, self.lexicon)
        # Rows follow content, so the first are a fair sample.
        others = np.setdiff1d(np.flatnonzero(tracks.shows_a_kind), rows)
        others = others[: min(SAMPLE_PHOTOS, _MOST_SCORES // len(ids))]
        unlabelled = tracks.vectors(others) if len(others) else examples.photos[:0]
        with self.progress.task("Learning the classes", None):
            adapter, scores = fit_adapter(examples, unlabelled)
        verdicts = label_in_chunks(adapter, tracks, np.arange(len(tracks)), self.progress)
        verdicts[others] = adapter.verdicts(scores)
        given = Examples(np.array(ids)[examples.shares.argmax(axis=1)], examples.photos)
        kept = given[first_of_each(given.class_ids, ANSWERED_A_CLASS)]
        return Fit(adapter, classes, verdicts, {}, examples=kept)

    def _store(self, given: GivenLabels, tracks: Tracks) -> None:
        """A photo's label is that of its main subject. Copies that differ give it a soft one."""
        by_row: defaultdict[int, Counter[str]] = defaultdict(Counter)
        subjects, mains = tracks.subjects, first_rows(tracks.subjects)
        for file in self.leads.files:
            if file.digest and file.path in given.shares:
                by_row[mains[file.digest]].update(given.shares[file.path])
        members = defaultdict(list)
        for row, shares in sorted(by_row.items()):
            for name in shares:
                members[name].append(row)
        if len(members) < 2:
            raise FinenameError("Fewer than two classes have a labelled photo that can be read.")
        for name in sorted(set(given.names) - members.keys()):
            self.progress.note(f'No photo of "{name}" can be read, so that class is left out.')

        known = {
            each.name: each.id for each in self.run.fits.classes().values() if each.source == GIVEN
        }
        classes = {}
        for name in sorted(members):
            mean = tracks.vectors(tracks.of_row[members[name][:_MOST_A_CLASS]]).mean(axis=0)
            kind = _kind(name, given.aliases.get(name, ()), mean, self.lexicon, self.checklist)
            lineage = given.lineages.get(name, kind.lineage)
            spellings = dict.fromkeys((*given.aliases.get(name, ()), kind.name, *kind.aliases))
            classes[name] = PhotoClass(
                id=known.get(name) or self.ids.id_for(name, lineage),
                name=name,
                scientific_name=kind.scientific_name,
                aliases=tuple(each for each in spellings if each.casefold() != name.casefold()),
                lineage=lineage,
                name_confidence=1.0,
                safe_name=name,
                source=GIVEN,
            )
        self.run.fits.describe(classes.values())
        self.run.answers.replace_given(
            {
                subjects[row].digest: {
                    classes[name].id: share / shares.total() for name, share in shares.most_common()
                }
                for row, shares in by_row.items()
            }
        )


def labelled_of(
    vectors: Floats,
    widths: Sequence[int],
    shares: csr_array,
    classes: Sequence[PhotoClass],
    lexicon: Lexicon,
) -> Labelled:
    named = lexicon.embed([Candidate(each.name, lineage=each.lineage) for each in classes])
    means = (shares.T @ vectors) / shares.sum(axis=0)[:, np.newaxis]
    edges = np.cumsum(widths)[:-1]
    return Labelled(vectors, edges, shares, named.names.texts, familiar_names(means, lexicon))


def familiar_names(means: Floats, lexicon: Lexicon) -> Names:
    """The lexicon's names that are near any class."""
    names, near = lexicon.for_photos(means).names, []
    for rows in blocks(len(means), len(names)):
        logits = means[rows, : names.texts.shape[1]] @ names.texts.T + names.priors
        count = min(_FAMILIAR_A_CLASS, len(names))
        near.append(np.argpartition(-logits, count - 1, axis=1)[:, :count].ravel())
    return names[np.unique(np.concatenate(near))]


def _sample(shares: csr_array, tracks: Tracks) -> Ints:
    """Some labelled photos of each class. A truncated one serves only where there is no other."""
    by_class, chosen = shares.tocsc(), []
    for rows in np.split(by_class.indices, by_class.indptr[1:-1]):
        usable = rows[tracks.shows_a_kind[rows]]
        chosen.append((usable if len(usable) else rows)[:MOST_LABELLED_A_CLASS])
    return np.unique(np.concatenate(chosen))


def _kind(
    name: str,
    aliases: Sequence[str],
    mean: Floats,
    lexicon: Lexicon,
    checklist: Sequence[ListedName],
) -> Candidate:
    """What the checklist or else the lexicon knows of `name`, given its class's `mean` photo."""
    described = [describe_name(each, checklist) for each in (name, *aliases)]
    if listed := [each for each in described if each.branch == CHECKLIST]:
        return listed[0]
    if not (namesakes := lexicon.find(name) or [each for each in described if each.branch]):
        return Candidate(name)
    at_hand, found = lexicon.kinds_at_hand, lexicon.embed(namesakes)
    worded = unit(mean[: at_hand.vectors.shape[1]])
    fits = found.names.texts @ worded
    is_near = (at_hand.names.texts @ worded).max() - fits.max() < _NAMESAKE_GAP
    return namesakes[int(fits.argmax())] if is_near else Candidate(name)
