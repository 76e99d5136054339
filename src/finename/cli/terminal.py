"""Progress on the terminal, and text that cannot act on it."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich import progress as bars
from rich.console import Console

from finename.progress import Advance, Progress

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_LOG_EVERY_SECONDS = 30


def printable(text: str) -> str:
    """File names and a model's words may hold escape codes."""
    return _CONTROL.sub("\ufffd", text)


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=stderr)


class TerminalProgress(Progress):
    """Bars with the time left. Where the output is redirected, a line now and then."""

    def __init__(self) -> None:
        self._console = console(stderr=True)
        self._bars = bars.Progress(
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.TaskProgressColumn("{task.completed:,.0f}/{task.total:,.0f}"),
            bars.TimeRemainingColumn(compact=True),
            console=self._console,
            transient=True,
            refresh_per_second=2,
        )

    def note(self, message: str) -> None:
        self._console.print(printable(message))

    @contextmanager
    def task(self, title: str, total: int | None) -> Iterator[Advance]:
        if not self._console.is_terminal:
            self.note(f"{title}..." if total is None else f"{title} ({total:,})...")
            yield self._logger(title, total or 0)
            return
        task = self._bars.add_task(printable(title), total=total)
        self._bars.start()
        try:
            yield lambda steps: self._bars.advance(task, steps)
        finally:
            self._bars.remove_task(task)
            if not self._bars.tasks:
                self._bars.stop()

    def _logger(self, title: str, total: int) -> Advance:
        started = logged = time.monotonic()
        done = 0

        def advance(steps: int) -> None:
            nonlocal done, logged
            done += steps
            if 0 < done < total and time.monotonic() - logged > _LOG_EVERY_SECONDS:
                logged = time.monotonic()
                left = timedelta(seconds=round((logged - started) / done * (total - done)))
                self.note(f"{title}: {done:,} of {total:,}, {left} left")

        return advance
