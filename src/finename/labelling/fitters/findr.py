"""FiNDR as published: name a discovery set, refine the names, couple them, classify."""

import numpy as np

from finename.arrays import Floats, Ints
from finename.embedding.collection import Collection
from finename.errors import FinenameError
from finename.labelling.fitters.class_ids import ClassIds
from finename.labelling.fitters.fit import Earlier, Fit
from finename.labelling.labels.judging import label_in_chunks
from finename.labelling.settings import Settings
from finename.methods.discovery import findr
from finename.naming.candidate import SAID, Candidate
from finename.naming.lexicon import Lexicon
from finename.naming.lexicon.index import NameIndex
from finename.naming.namers.namer import Namer
from finename.naming.parsing import Naming
from finename.naming.spelling import distinct
from finename.naming.vocabulary import Vocabulary
from finename.progress import Progress
from finename.run.classes import PhotoClass

# The discovery set, where names come from a list. Each of its photos costs ten more views.
LIST_DISCOVERY_PHOTOS = 500


def fit_findr(
    photos: Collection,
    namer: Namer,
    lexicon: Lexicon,
    settings: Settings,
    earlier: Earlier | None,
    ids: ClassIds,
    progress: Progress,
) -> Fit:
    order = np.random.default_rng(settings.seed).permutation(len(photos))
    order = order[photos.whole[order]] if photos.whole.any() else order
    namings: dict[int, Naming] = {}
    if settings.lmm or settings.replies:
        namings = _name_a_sample(order, namer, earlier, settings.max_calls)
        rows = np.array(sorted(namings), dtype=int)
        vocabulary = _said_names(namings, lexicon, namer.listed)
        discovery = photos.vectors(rows)
    else:
        rows = np.sort(order[:LIST_DISCOVERY_PHOTOS])
        discovery = photos.vectors(rows)
        vocabulary = namer.listed or _likeliest(namer.offer(discovery), discovery)

    vocabulary = vocabulary[
        findr.refine(discovery, vocabulary.vectors, settings.rule, settings.keep)
    ]
    views = discovery
    if settings.views:
        views = photos.mean_views(rows, settings.views, settings.seed, progress)
    coupled = findr.couple(discovery, views, vocabulary.vectors, settings.text_weight)
    model = findr.CoupledClassifier((vocabulary.logit_scale * coupled).astype(np.float32))
    classes = [_describe(candidate, ids) for candidate in vocabulary.candidates]
    return Fit(
        model, classes, label_in_chunks(model, photos, np.arange(len(photos)), progress), namings
    )


def _name_a_sample(
    order: Ints, namer: Namer, earlier: Earlier | None, most: int
) -> dict[int, Naming]:
    namings = dict(earlier.namings) if earlier else {}
    askable = [photo for photo in order.tolist() if namer.can_name(photo)]
    unasked = [photo for photo in askable if photo not in namings][: max(0, most - len(namings))]
    return namings | dict(namer.name(unasked, sorted(askable)))


def _said_names(
    namings: dict[int, Naming], lexicon: Lexicon, listed: Vocabulary | None
) -> Vocabulary:
    names = distinct(name for photo in sorted(namings) for name in namings[photo].names)
    if not names:
        raise FinenameError(
            f"FiNDR has no names to work with: {len(namings):,} replies gave none that is usable."
        )
    checklist = listed.candidates if listed else []
    index = NameIndex(checklist)
    candidates = [
        checklist[found[0]] if (found := index.find(name)) else Candidate(name, branch=SAID)
        for name in names
    ]
    return lexicon.embed(list(dict.fromkeys(candidates)))


def _likeliest(vocabulary: Vocabulary, photos: Floats) -> Vocabulary:
    """Each photo's best name in the lexicon, as if it had been asked about it.

    FiNDR has no priors, so its rules alone would let every obscure name on a long list compete.
    """
    logits = photos @ vocabulary.names.texts.T + vocabulary.names.priors
    return vocabulary[np.unique(logits.argmax(axis=1))]


def _describe(candidate: Candidate, ids: ClassIds) -> PhotoClass:
    return PhotoClass(
        id=ids.id_for(candidate.name, candidate.lineage),
        name=candidate.name,
        scientific_name=candidate.scientific_name,
        aliases=candidate.aliases,
        lineage=candidate.lineage,
        source=candidate.source,
    )
