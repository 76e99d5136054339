"""Renames or merges the classes of a run, and brings its files up to date."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from finename.curation.curator import Curator
from finename.curation.typed_class import typed_class
from finename.labelling.failures import plain_errors
from finename.labelling.opened import open_run
from finename.labelling.standing import Standing
from finename.labelling.teaching import catch_up
from finename.paths import typed_path
from finename.progress import Progress
from finename.run.classes import PhotoClass


@dataclass(frozen=True)
class Editor:
    """Takes classes by id or by name."""

    _standing: Standing
    _curator: Curator

    def rename(self, typed: str, name: str) -> PhotoClass:
        """Gives the class as it was."""
        old = typed_class(self._standing, typed)
        self._curator.rename(old.id, name, self._standing.counts)
        return old

    def merge(self, typed: Sequence[str], into: str) -> tuple[PhotoClass, list[PhotoClass]]:
        """Gives the class that is kept, and those that went into it."""
        kept = typed_class(self._standing, into)
        named = dict.fromkeys(typed_class(self._standing, each) for each in typed)
        # People list the kept class among the others. Alone, it is a mistake to report.
        merged = [each for each in named if each != kept] or [kept]
        self._curator.merge([each.id for each in merged], kept.id)
        return kept, merged


@contextmanager
def editing(
    run: Path, progress: Progress, reviewer: str | None, photos: str | None
) -> Iterator[Editor]:
    run = typed_path(run)
    with plain_errors(run), open_run(run, progress, photos=photos, needs_photos=False) as opened:
        yield Editor(opened.standing(), Curator(opened.run, reviewer))
        catch_up(opened)
