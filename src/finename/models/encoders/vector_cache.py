"""Vectors of photos and sentences on disk, shared by every run on this machine."""

import hashlib
import json
import re
import sqlite3
import threading
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any, Protocol

import numpy as np

from finename.arrays import Floats, unit
from finename.database import connect
from finename.errors import FinenameError
from finename.models.cache import cache_folder, damage_explained
from finename.models.hub import Checkpoint
from finename.progress import Progress

_BATCH = 64
# An apostrophe joins a word, and any other mark parts two.
_APOSTROPHES = re.compile("['\u2018\u2019\u02bb\u02bc]")
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~\u2010-\u2027]")


def as_stored(vectors: Floats) -> Floats:
    """Unit vectors in half precision, so that a fresh vector equals its cached self."""
    return unit(vectors.astype(np.float32)).astype(np.float16)


class VectorCache:
    """The vectors of one checkpoint and recipe, by content. Safe to share between threads."""

    def __init__(self, checkpoint: Checkpoint, recipe: str) -> None:
        # The revision alone names the weights, wherever their folder is.
        name = hashlib.sha256(f"{checkpoint.revision} {recipe}".encode()).hexdigest()[:24]
        folder = cache_folder() / "vectors"
        folder.mkdir(parents=True, exist_ok=True)
        self._lock = threading.Lock()
        with damage_explained():
            self._connection = connect(folder / f"{name}.sqlite", durable=False)
            self._connection.execute(
                "CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB NOT NULL)"
            )

    def has(self, key: str) -> bool:
        return self._first("SELECT 1 FROM vectors WHERE key = ?", key) is not None

    def missing(self, keys: Sequence[str]) -> set[str]:
        query = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT key FROM vectors)"
        return {row[0] for row in self._all(query, keys)}

    def get(self, key: str) -> Floats | None:
        row = self._first("SELECT vector FROM vectors WHERE key = ?", key)
        return None if row is None else np.frombuffer(row[0], dtype="<f2")

    def read(self, keys: Sequence[str]) -> Floats:
        """The vectors of `keys`, one a row. Each must be there."""
        query = "SELECT value, vector FROM json_each(?) JOIN vectors ON vectors.key = value"
        found = dict(self._all(query, keys))
        if len(found) < len(set(keys)):
            raise FinenameError("The cache was cleared during the run: run the command again.")
        return np.stack([np.frombuffer(found[key], dtype="<f2") for key in keys])

    def put(self, vectors: Mapping[str, Floats]) -> None:
        """Store in one transaction. The first vector stored under a key stays."""
        rows = [(key, as_stored(vector).astype("<f2").tobytes()) for key, vector in vectors.items()]
        with self._lock, damage_explained(), self._connection:
            self._connection.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)

    def close(self) -> None:
        self._connection.close()

    def _all(self, query: str, keys: Sequence[str]) -> list[Any]:
        """One query for all the keys, since each query locks the file."""
        with self._lock, damage_explained():
            return self._connection.execute(query, (json.dumps(list(keys)),)).fetchall()

    def _first(self, query: str, key: str) -> sqlite3.Row | None:
        with self._lock, damage_explained():
            row: sqlite3.Row | None = self._connection.execute(query, (key,)).fetchone()
        return row


class TextModel(Protocol):
    checkpoint: Checkpoint
    recipe: str

    def embed_texts(self, texts: Sequence[str]) -> Floats: ...


def for_siglip(text: str) -> str:
    """As SigLIP's text was in training: in lower case, and with no punctuation.

    Any change to this needs a new recipe in `text_cache`, and new vectors for the lexicon.
    """
    return " ".join(_PUNCTUATION.sub(" ", _APOSTROPHES.sub("", text)).lower().split())


def text_cache(encoder: TextModel) -> VectorCache:
    return VectorCache(encoder.checkpoint, f"{encoder.recipe} texts v2")


def embed_sentences(
    encoder: TextModel, sentences: Sequence[str], progress: Progress, title: str = "Embedding names"
) -> Floats:
    """A unit vector for each sentence. Only those never seen before reach the model."""
    with closing(text_cache(encoder)) as cache:
        if unseen := sorted({text for text in sentences if not cache.has(text)}, key=_by_length):
            with progress.task(title, len(unseen)) as advance:
                for start in range(0, len(unseen), _BATCH):
                    batch = unseen[start : start + _BATCH]
                    cache.put(dict(zip(batch, encoder.embed_texts(batch), strict=True)))
                    advance(len(batch))
        return unit(cache.read(sentences).astype("float32"))


def _by_length(text: str) -> tuple[int, str]:
    """A batch is padded to its longest text."""
    return len(text), text
