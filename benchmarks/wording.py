"""Zero-shot accuracy for each way to say a name: among the true names, and with others added."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from benchmarks import table
from benchmarks.photo_sets import DATA, embedder, engine
from finename.arrays import Floats, unit
from finename.cli.terminal import TerminalProgress
from finename.embedding.intake import take_in
from finename.models import defaults
from finename.models.encoders.vector_cache import embed_sentences
from finename.naming.candidate import Candidate
from finename.naming.lexicon import lexicon_index
from finename.naming.lexicon.entries import read_entries
from finename.naming.sentences import sentence
from finename.photos.folder import LocalFolder
from finename.tables.reader import read_table

# Each set's domain. The wording was chosen on the first two.
_SETS = {
    "wildplants": "plant",
    "pets": "mammal",
    "flowers": "plant",
    "dogs": "mammal",
    "bumblebees": "insect",
    "grocery": "food",
    "dishes": "food",
}
_OTHER_NAMES = 100
_WORDINGS: dict[str, Callable[[Candidate], str]] = {
    "NAME": lambda kind: kind.name,
    "LATIN": lambda kind: kind.scientific_name or kind.name,
    "a photo of a NAME GROUP": lambda kind: sentence(replace(kind, scientific_name=None)),
    "a photo of a NAME LATIN": lambda kind: sentence(
        replace(kind, lineage=(), groups=()) if kind.scientific_name else kind
    ),
    "finename": sentence,
}


def main() -> None:
    columns = [_figures(name, domain) for name, domain in _SETS.items()]
    table.header(f"% right among the true names / with {_OTHER_NAMES} more", *_SETS)
    for wording, figures in zip(_WORDINGS, zip(*columns, strict=True), strict=True):
        table.row(wording, *figures)


def _figures(name: str, domain: str) -> list[str]:
    rows = [row.cells for row in read_table(DATA / name / "labels.csv", ["file", "label"])]
    labels, truth = np.unique([row["label"] for row in rows], return_inverse=True)
    true = [_kind(label, domain) for label in labels.tolist()]
    branches = {kind.branch for kind in true}
    others = [kind for kind in read_entries() if kind.branch in branches and kind not in true]
    drawn = np.random.default_rng(0).choice(len(others), _OTHER_NAMES, replace=False)
    kinds = [*true, *(others[position] for position in drawn.tolist())]

    encoder = engine(False).text_encoder(engine(False).checkpoint(defaults.ENCODER))
    photos = _photo_vectors(name, [row["file"] for row in rows])
    figures = []
    for wording in _WORDINGS.values():
        texts = embed_sentences(encoder, list(map(wording, kinds)), TerminalProgress())
        cosines = unit(photos[:, : texts.shape[1]]) @ texts.T
        parts = (cosines[:, : len(true)], cosines)
        figures.append(" / ".join(f"{100 * (p.argmax(axis=1) == truth).mean():.1f}" for p in parts))
    return figures


def _kind(label: str, domain: str) -> Candidate:
    found = (read_entries()[position] for position in lexicon_index().find(label))
    unknown = Candidate(label, lineage=(domain,))
    return next((kind for kind in found if kind.lineage[0] == domain), unknown)


def _photo_vectors(name: str, files: list[str]) -> Floats:
    folder, photos = LocalFolder(DATA / name), embedder("default", False)
    known = take_in(folder, folder.scan(), {}, photos.read, lambda batch: None, TerminalProgress())
    return photos.vectors([known[file].content for file in files])
