"""Renames or merges the classes of a run, and brings its files up to date."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from finename.curation.class_names import ClassNames, typed_class
from finename.curation.curator import Curator, Renaming
from finename.datasets.cells import MISSING
from finename.datasets.truth_table import unguarded
from finename.errors import FinenameError, as_clause
from finename.failures import plain_errors
from finename.labelling.labels.current import CurrentLabels
from finename.labelling.opened import open_run
from finename.labelling.teaching import catch_up
from finename.paths import typed_path
from finename.progress import Progress
from finename.run.classes import PhotoClass
from finename.run.folder import Run
from finename.tables.reader import read_table
from finename.tables.text import TableError

# Each class as it was, and as it is.
Renamed = list[tuple[PhotoClass, PhotoClass]]

# One `name` column may serve as both, beside a column of scientific names.
_SYNONYMS = {
    "class_id": [["id"]],
    "class": [["old name", "old", "from", "current name", "former name"], ["name", "label"]],
    "new_name": [["new", "to", "rename to", "new label"], ["name", "label"]],
    "scientific_name": [["new scientific name", "sci name", "latin name", "latin"]],
}
_ID = re.compile(r"(\d{1,9})(\.0)?")  # pandas makes decimals of a column with gaps.


@dataclass(frozen=True)
class Editor:
    """Takes classes by id or by name."""

    _run: Run
    _current: CurrentLabels
    _curator: Curator

    def rename(self, typed: str, name: str | None, scientific_name: str | None) -> Renamed:
        own = typed_class(self._current, typed)
        if name is None:
            name = (own.is_unnamed and scientific_name) or own.name
        return self._rename([Renaming(own.id, name, scientific_name)])

    def swap(self, typed: str, other_typed: str) -> Renamed:
        own, other = (typed_class(self._current, each) for each in (typed, other_typed))
        if own == other:
            raise FinenameError(f'Those are one class, "{own.name}".')
        return self._rename([Renaming(own.id, other.name), Renaming(other.id, own.name)])

    def rename_from(self, table: Path) -> Renamed:
        names = ClassNames.of(self._run, self._current)
        renamings = _read_renamings(typed_path(table), self._current, names)
        return self._rename(renamings) if renamings else []

    def merge(self, typed: Sequence[str], into: str) -> tuple[PhotoClass, list[PhotoClass]]:
        """Gives the class that is kept, and those that went into it."""
        kept = typed_class(self._current, into)
        named = dict.fromkeys(typed_class(self._current, each) for each in typed)
        # People list the kept class among the others. Alone, it is a mistake to report.
        merged = [each for each in named if each != kept] or [kept]
        self._curator.merge([each.id for each in merged], kept.id)
        return kept, merged

    def _rename(self, renamings: Sequence[Renaming]) -> Renamed:
        self._curator.rename_all(renamings, self._current.counts)
        before, after = self._current.classes, self._run.class_book()
        return [(before[each.class_id], after[each.class_id]) for each in renamings]


@contextmanager
def editing(
    run: Path, progress: Progress, reviewer: str | None, photos: str | None
) -> Iterator[Editor]:
    run = typed_path(run)
    with plain_errors(run), open_run(run, progress, photos=photos, needs_photos=False) as opened:
        yield Editor(opened.run, opened.current_labels(), Curator(opened.run, reviewer))
        catch_up(opened)


def _read_renamings(path: Path, current: CurrentLabels, names: ClassNames) -> list[Renaming]:
    """Those of the rows that change anything. An empty cell changes nothing."""
    rows = read_table(
        path,
        ["new_name"],
        ["class_id", "class", "scientific_name"],
        synonyms=_SYNONYMS,
        may_be_blank=["new_name"],
    )
    renamings: dict[int, tuple[int, Renaming]] = {}
    for row in rows:
        cells = {key: "" if cell in MISSING else unguarded(cell) for key, cell in row.cells.items()}
        try:
            renaming = _renaming(cells, current, names)
        except FinenameError as error:
            raise TableError(path, row.number, as_clause(error)) from error
        if renaming:
            first, earlier = renamings.setdefault(renaming.class_id, (row.number, renaming))
            if earlier != renaming:
                cause = f"class {renaming.class_id} has another new name in row {first}"
                raise TableError(path, row.number, cause)
    return [renaming for _, renaming in renamings.values()]


def _renaming(cells: dict[str, str], current: CurrentLabels, names: ClassNames) -> Renaming | None:
    if not (cells["new_name"] or cells["scientific_name"]):
        return None
    if class_id := _ID.fullmatch(cells["class_id"]):
        own = current.classes.known(int(class_id[1]))
        if own.id != int(class_id[1]):
            raise FinenameError(f'Class {class_id[1]} has been merged into "{own.name}".')
    elif typed := cells["class_id"] or cells["class"]:
        own = typed_class(current, typed)
    else:
        raise FinenameError('It needs a "class" column, with the id or the name of the class.')
    is_key = not cells["class_id"] and cells["new_name"] == cells["class"]
    name = own.name if is_key else cells["new_name"] or own.name
    latin = cells["scientific_name"] or None
    if latin == own.scientific_name and name == own.name:
        return None
    # A scientific name that was left as it stood must not outrank that of the new name.
    if latin == own.scientific_name and names.renamed(own, name).scientific_name:
        latin = None
    if name == own.name and latin is None:
        return None
    names.renamed(own, name, latin)  # Here a refusal can still name its row.
    return Renaming(own.id, name, latin)
