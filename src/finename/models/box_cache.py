"""What detectors found, on disk, shared by every run on this machine."""

import hashlib
import json
from collections.abc import Mapping, Sequence

import numpy as np

from finename.arrays import Floats
from finename.database import connect
from finename.models.cache import cache_folder, damage_explained
from finename.models.detector import CATEGORIES, PROMPTS, Detector


class BoxCache:
    """The rows of one detector, by content."""

    def __init__(self, detector: Detector) -> None:
        identity = f"{detector.checkpoint.revision} {detector.recipe} {PROMPTS}"
        name = hashlib.sha256(identity.encode()).hexdigest()[:24]
        folder = cache_folder() / "boxes"
        folder.mkdir(parents=True, exist_ok=True)
        with damage_explained():
            self._connection = connect(folder / f"{name}.sqlite", durable=False)
            self._connection.execute(
                "CREATE TABLE IF NOT EXISTS boxes (key TEXT PRIMARY KEY, rows BLOB NOT NULL)"
            )

    def read(self, keys: Sequence[str]) -> dict[str, Floats]:
        """Those of `keys` that are there."""
        query = "SELECT value, rows FROM json_each(?) JOIN boxes ON boxes.key = value"
        with damage_explained():
            stored = self._connection.execute(query, (json.dumps(list(keys)),)).fetchall()
        width = 4 + len(CATEGORIES)
        return {key: np.frombuffer(rows, "<f4").reshape(-1, width) for key, rows in stored}

    def put(self, found: Mapping[str, Floats]) -> None:
        stored = [(key, rows.astype("<f4").tobytes()) for key, rows in found.items()]
        with damage_explained(), self._connection:
            self._connection.executemany("INSERT OR IGNORE INTO boxes VALUES (?, ?)", stored)

    def close(self) -> None:
        self._connection.close()
