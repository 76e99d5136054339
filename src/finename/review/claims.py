"""Which tab has which question, so that two reviewers are not asked the same."""

import time
from collections.abc import Callable
from threading import Lock
from typing import Literal

from pydantic import BaseModel

# A tab that has asked for nothing in this many seconds has probably been left.
_HELD_FOR = 300


class Asked(BaseModel, frozen=True):
    """A subject goes by its digest, since a new fit changes the rows."""

    kind: Literal["photo", "same", "name"]
    digest: str | None = None
    ids: tuple[int, ...] = ()


class Claims:
    def __init__(self) -> None:
        self._held: dict[str, tuple[float, list[Asked]]] = {}
        self._lock = Lock()

    def deal(
        self, tab: str, shown: list[Asked], choose: Callable[[list[Asked]], list[Asked]]
    ) -> list[Asked]:
        """The next questions of a tab that has `shown`. `choose` is told which ones are taken."""
        with self._lock:
            now = time.monotonic()
            self._held = {
                other: held
                for other, held in self._held.items()
                if other != tab and now - held[0] < _HELD_FOR
            }
            taken = [each for _, questions in self._held.values() for each in questions]
            dealt = choose([*shown, *taken])
            if taken and not dealt:
                # The last questions are shared, from the end that the others reach last.
                dealt = choose(shown)[::-1]
            self._held[tab] = now, [*shown, *dealt]
            return dealt
