"""New names for classes from a table, which may be a run's `classes.csv`, edited."""

import re
from pathlib import Path

from finename.curation.class_names import ClassNames
from finename.curation.curator import Renaming
from finename.curation.typed_class import typed_class
from finename.datasets.cells import MISSING
from finename.datasets.truth_table import unguarded
from finename.errors import FinenameError, as_clause
from finename.labelling.standing import Standing
from finename.tables.reader import read_table
from finename.tables.text import TableError

# One `name` column may serve as both, beside a column of scientific names.
_SYNONYMS = {
    "class_id": [["id"]],
    "class": [["old name", "old", "from", "current name", "former name"], ["name", "label"]],
    "new_name": [["new", "to", "rename to", "new label"], ["name", "label"]],
    "scientific_name": [["new scientific name", "sci name", "latin name", "latin"]],
}
_ID = re.compile(r"(\d{1,9})(\.0)?")  # pandas makes decimals of a column with gaps.


def read_renamings(path: Path, standing: Standing, names: ClassNames) -> list[Renaming]:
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
            renaming = _renaming(cells, standing, names)
        except FinenameError as error:
            raise TableError(path, row.number, as_clause(error)) from error
        if renaming:
            first, earlier = renamings.setdefault(renaming.class_id, (row.number, renaming))
            if earlier != renaming:
                cause = f"class {renaming.class_id} has another new name in row {first}"
                raise TableError(path, row.number, cause)
    return [renaming for _, renaming in renamings.values()]


def _renaming(cells: dict[str, str], standing: Standing, names: ClassNames) -> Renaming | None:
    if not (cells["new_name"] or cells["scientific_name"]):
        return None
    if class_id := _ID.fullmatch(cells["class_id"]):
        own = standing.classes.known(int(class_id[1]))
        if own.id != int(class_id[1]):
            raise FinenameError(f'Class {class_id[1]} has been merged into "{own.name}".')
    elif typed := cells["class_id"] or cells["class"]:
        own = typed_class(standing, typed)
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
