"""FiNDR as published: name a discovery set, refine the names, couple them, classify."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageOps

from finename.arrays import Floats, Ints
from finename.embedding.run_photos import RunPhotos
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
from finename.subjects.tracks import Tracks
from finename.threads import in_threads

# The discovery set, where names come from a list. Each of its photos costs ten random crops.
LIST_DISCOVERY_PHOTOS = 500
# A random crop of less than this often cuts away the very detail that tells two kinds apart.
_LEAST_AREA = 0.5


@dataclass(frozen=True)
class FindrFitter:
    """`leads` has a row for each track."""

    namer: Namer
    lexicon: Lexicon
    ids: ClassIds
    progress: Progress
    settings: Settings
    leads: RunPhotos

    def fit(self, tracks: Tracks, earlier: Earlier | None = None) -> Fit:
        namer, settings = self.namer, self.settings
        order = np.random.default_rng(settings.seed).permutation(len(tracks))
        order = order[tracks.shows_a_kind[order]] if tracks.shows_a_kind.any() else order
        namings: dict[int, Naming] = {}
        if settings.lmm or settings.replies:
            namings = _name_a_sample(order, namer, earlier, settings.max_calls)
            rows = np.array(sorted(namings), dtype=int)
            vocabulary = _said_names(namings, self.lexicon, namer.listed)
            discovery = tracks.vectors(rows)
        else:
            rows = np.sort(order[:LIST_DISCOVERY_PHOTOS])
            discovery = tracks.vectors(rows)
            vocabulary = namer.listed or _likeliest(namer.offer(discovery), discovery)

        kept = findr.refine(discovery, vocabulary.vectors, settings.rule, settings.keep)
        vocabulary = vocabulary[kept]
        cropped = self._mean_of_crops(rows) if settings.views else discovery
        coupled = findr.couple(discovery, cropped, vocabulary.vectors, settings.text_weight)
        model = findr.CoupledClassifier((vocabulary.logit_scale * coupled).astype(np.float32))
        classes = [_describe(candidate, self.ids) for candidate in vocabulary.candidates]
        verdicts = label_in_chunks(model, tracks, np.arange(len(tracks)), self.progress)
        return Fit(model, classes, verdicts, namings)

    def _mean_of_crops(self, rows: Ints) -> Floats:
        """Each photo's mean vector over its random crops and flips, under the first encoder."""
        leads, seed, numbers = self.leads, self.settings.seed, range(self.settings.views)
        embedder, encoder = leads.embedder, leads.embedder.encoders[0]

        def keys(row: int) -> list[str]:
            return [f"{leads.subjects[row].content}/view {seed}.{number}" for number in numbers]

        def prepare(row: int) -> dict[str, object]:
            # Twice the usual size, so that a crop still fills the encoder's input.
            pixels = leads.pixels_just_read(row, encoder.min_side and 2 * encoder.min_side)
            entropy = [seed, int(leads.records[row].content[:15], 16)]
            crops = (_random_crop(pixels, [*entropy, number]) for number in numbers)
            return dict(zip(keys(row), map(encoder.prepare, crops), strict=True))

        if unseen := [row for row in rows if not all(map(embedder.has, keys(row)))]:
            with self.progress.task("Embedding random crops", len(unseen)) as advance:
                for inputs in in_threads(prepare, unseen, ahead=4):
                    embedder.embed(0, inputs)
                    advance(1)
        return np.stack([embedder.vectors(keys(row)).mean(axis=0) for row in rows])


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


def _random_crop(image: Image.Image, seed: list[int]) -> Image.Image:
    random = np.random.default_rng(seed)
    area, stretch = random.uniform(_LEAST_AREA, 1), np.exp(random.uniform(-0.29, 0.29))
    shares = np.minimum(np.sqrt([area * stretch, area / stretch]), 1)
    size = np.maximum(np.round(shares * image.size), 1).astype(int)
    left, top = random.integers(0, np.subtract(image.size, size), endpoint=True).tolist()
    crop = image.crop((left, top, left + int(size[0]), top + int(size[1])))
    return ImageOps.mirror(crop) if random.random() < 0.5 else crop


def _describe(candidate: Candidate, ids: ClassIds) -> PhotoClass:
    return PhotoClass(
        id=ids.id_for(candidate.name, candidate.lineage),
        name=candidate.name,
        scientific_name=candidate.scientific_name,
        aliases=candidate.aliases,
        lineage=candidate.lineage,
        source=candidate.source,
    )
