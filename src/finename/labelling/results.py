"""What `discover` and `predict` give back, and how it shows in a notebook."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from finename.errors import FinenameError
from finename.run.classes import PhotoClass

if TYPE_CHECKING:
    import pandas

Status = Literal["ok", "unsure", "unknown", "failed"]
_Row = TypeVar("_Row")
# How many photos a notebook shows, and how many rows or classes a `repr` names.
SHOWN, _NAMED = 12, 3
# pandas would make decimals of these wherever a row has none.
_WHOLE_NUMBERS = ("class_id", "burst", "subjects", "track", "frame")


@dataclass(frozen=True, slots=True, kw_only=True)
class Label:
    """One file's row in `labels.csv`. A failed file has only `file`, `status` and `note`."""

    file: str
    """Relative to the photo folder, and separated by "/"."""
    label: str | None = None
    class_id: int | None = None
    confidence: float | None = None
    """That the photo belongs to its class."""
    status: Status
    name_confidence: float | None = None
    """That the class has the right name."""
    scientific_name: str | None = None
    safe_name: str = ""
    """The label, or the coarser name that is very likely right where the label may not be."""
    runners_up: tuple[tuple[str, float], ...] = ()
    note: str = ""
    """Why the file failed, that it is truncated, or what speaks against its name."""
    machine_label: str | None = None
    """The same as `label`, unless a person has corrected that."""
    reviewed_by: tuple[str, ...] = ()
    changed_from: str | None = None
    """The label that it would have had, were it not for its burst or its context."""
    changed_by: str = ""
    """The burst, or the facts that changed it."""
    burst: int | None = None
    """The same number for the photos that share one label as a burst."""
    decisive_frames: tuple[str, ...] = ()
    """The files that decided a burst's label, or the times that decided a video's."""
    subjects: int | None = None
    """How many were found in this frame itself, whatever label its burst lends it."""


class Rows(list[_Row]):
    """A list that prints briefly, converts to pandas, and shows its first photos in a notebook.

    `picture` gives a row's thumbnail as a URL, or None where it has none.
    """

    def __init__(
        self, rows: Iterable[_Row] = (), picture: Callable[[_Row], str | None] | None = None
    ) -> None:
        super().__init__(rows)
        self.picture = picture

    def to_pandas(self) -> "pandas.DataFrame":
        try:
            import pandas
        except ImportError as error:
            raise FinenameError("A DataFrame needs pandas: pip install pandas.") from error
        table = pandas.DataFrame(list(map(_cells, self)))
        return table.astype({name: "Int64" for name in _WHOLE_NUMBERS if name in table})

    def __repr__(self) -> str:
        # `dataclasses.asdict` and `astuple` fill a list of this type with dicts or tuples.
        if not all(is_dataclass(row) or hasattr(row, "__dict__") for row in self[:_NAMED]):
            return super().__repr__()
        return f"<{self._summary()}{': ' if self else ''}{_first(self, _briefly)}>"

    def _repr_html_(self) -> str:
        return _gallery(self._summary(), [(row, *_caption(row)) for row in self[:SHOWN]], self)

    def _summary(self) -> str:
        statuses = Counter(filter(None, (getattr(row, "status", None) for row in self)))
        counts = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
        return f"{len(self):,} row{'s' * (len(self) != 1)}{f' ({counts})' if counts else ''}"

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the rows, and no way to their photos."""
        return type(self), (list(self),)


@dataclass(frozen=True, kw_only=True)
class Changes:
    """How a run differs from the run before it in the same folder."""

    new_photos: int
    missing_photos: int
    moved_photos: int
    """Photos that were there before, and are now in another class."""
    new_classes: tuple[int, ...]
    """Their ids."""


@dataclass(frozen=True, kw_only=True)
class Result:
    run: Path
    labels: Rows[Label]
    """One for each file in order of path, or for each item of a list in its order."""
    classes: Sequence[PhotoClass]
    """The classes that have subjects, the largest first."""
    counts: Mapping[int, int]
    """The number of photos with each class as their label, by its id. Copies count once."""
    lmm_calls: int
    failed_calls: int
    """Calls that got no reply. Running again makes them again."""
    changes: Changes | None
    """None for the first run in a folder."""
    not_found: Sequence[str] = ()
    """The names on the checklist that no class has."""

    def to_pandas(self) -> "pandas.DataFrame":
        """The labels, with the columns of `labels.csv`."""
        return self.labels.to_pandas()

    def __repr__(self) -> str:
        largest = _first(self.classes, lambda each: f"{each.name} ({self.counts[each.id]:,})")
        return f"<Result in {self.run}: {self._summary()}: {largest}>"

    def _repr_html_(self) -> str:
        by_confidence = sorted(self.labels, key=lambda label: label.confidence or 0)
        surest = {label.class_id: label for label in by_confidence}
        cards = [
            (surest[each.id], each.name, _photos(self.labels, each.id))
            for each in self.classes
            if each.id in surest
        ]
        return _gallery(self._summary(), cards[:SHOWN], self.labels)

    def _summary(self) -> str:
        classes = f"{len(self.classes):,} class{'es' * (len(self.classes) != 1)}"
        return f"{Rows(self.labels)._summary()} in {classes}"


def _cells(row: Any) -> dict[str, Any]:  # noqa: ANN401
    return {f.name: getattr(row, f.name) for f in fields(row)} if is_dataclass(row) else vars(row)


def _first(rows: Sequence[_Row], describe: Callable[[_Row], str]) -> str:
    return ", ".join([*map(describe, rows[:_NAMED]), *["..."] * (len(rows) > _NAMED)])


def _briefly(row: object) -> str:
    cells = _cells(row)
    name, *_ = cells.values()
    return f"{name}: {_caption(row)[0]}" if "file" in cells else f"{name}: {cells.get('model')}"


def _caption(row: object) -> tuple[str, str]:
    """A name never stands without its status, where that is not `ok`."""
    cells = _cells(row)
    if "file" not in cells:
        return _briefly(row), ""
    if cells["status"] == "failed":
        return f"failed ({cells['note']})", cells["file"]
    doubt = "" if cells["status"] == "ok" else f" ({cells['status']})"
    return f"{cells['label']}{doubt}", cells["file"]


def _photos(labels: Iterable[Label], class_id: int) -> str:
    statuses = Counter(label.status for label in labels if label.class_id == class_id)
    return ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())


def _gallery(summary: str, cards: Sequence[tuple[_Row, str, str]], rows: Rows[_Row]) -> str:
    from finename.pages.rendering import render

    shown = [(rows.picture and rows.picture(row), *words) for row, *words in cards]
    return render("notebook.html", summary=summary, cards=shown)
