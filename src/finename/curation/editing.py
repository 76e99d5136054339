"""Renames or merges the classes of a run, and brings its files up to date."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from finename.curation.class_names import ClassNames
from finename.curation.curator import Curator, Renaming
from finename.curation.rename_table import read_renamings
from finename.curation.typed_class import typed_class
from finename.errors import FinenameError
from finename.labelling.failures import plain_errors
from finename.labelling.opened import open_run
from finename.labelling.standing import Standing
from finename.labelling.teaching import catch_up
from finename.paths import typed_path
from finename.progress import Progress
from finename.run.classes import PhotoClass
from finename.run.folder import Run

# Each class as it was, and as it is.
Renamed = list[tuple[PhotoClass, PhotoClass]]


@dataclass(frozen=True)
class Editor:
    """Takes classes by id or by name."""

    _run: Run
    _standing: Standing
    _curator: Curator

    def rename(self, typed: str, name: str | None, scientific_name: str | None) -> Renamed:
        own = typed_class(self._standing, typed)
        if name is None:
            name = (own.is_unnamed and scientific_name) or own.name
        return self._rename([Renaming(own.id, name, scientific_name)])

    def swap(self, typed: str, other_typed: str) -> Renamed:
        own, other = (typed_class(self._standing, each) for each in (typed, other_typed))
        if own == other:
            raise FinenameError(f'Those are one class, "{own.name}".')
        return self._rename([Renaming(own.id, other.name), Renaming(other.id, own.name)])

    def rename_from(self, table: Path) -> Renamed:
        names = ClassNames.of(self._run, self._standing)
        renamings = read_renamings(typed_path(table), self._standing, names)
        return self._rename(renamings) if renamings else []

    def merge(self, typed: Sequence[str], into: str) -> tuple[PhotoClass, list[PhotoClass]]:
        """Gives the class that is kept, and those that went into it."""
        kept = typed_class(self._standing, into)
        named = dict.fromkeys(typed_class(self._standing, each) for each in typed)
        # People list the kept class among the others. Alone, it is a mistake to report.
        merged = [each for each in named if each != kept] or [kept]
        self._curator.merge([each.id for each in merged], kept.id)
        return kept, merged

    def _rename(self, renamings: Sequence[Renaming]) -> Renamed:
        self._curator.rename_all(renamings, self._standing.counts)
        before, after = self._standing.classes, self._run.class_book()
        return [(before[each.class_id], after[each.class_id]) for each in renamings]


@contextmanager
def editing(
    run: Path, progress: Progress, reviewer: str | None, photos: str | None
) -> Iterator[Editor]:
    run = typed_path(run)
    with plain_errors(run), open_run(run, progress, photos=photos, needs_photos=False) as opened:
        yield Editor(opened.run, opened.standing(), Curator(opened.run, reviewer))
        catch_up(opened)
