"""How long jobs tell their caller what is happening."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Advance = Callable[[int], None]


class Progress:
    """Sends notes to the `finename` logger and shows nothing else. Subclass it to draw."""

    def note(self, message: str) -> None:
        """Report one sentence that the user should read."""
        logging.getLogger("finename").info("%s", message)

    @contextmanager
    def task(self, title: str, total: int | None) -> Iterator[Advance]:
        """Cover one stage of `total` steps, and yield the function that counts steps as done."""
        yield lambda steps: None
