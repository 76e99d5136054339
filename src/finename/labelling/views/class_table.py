"""The species list: a row for each class, for `classes.csv` and for the run's page."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from finename.labelling.labels.current import CurrentLabels
from finename.labelling.results import Label
from finename.naming.sentences import ranks_by_genus
from finename.run.classes import PhotoClass
from finename.tables.writer import write_csv


class ClassRow(NamedTuple):
    """Each photo counts once, under the class of its main subject."""

    own: PhotoClass
    family: str | None
    photos: int
    subjects: int
    # The three statuses add up to `photos`.
    ok: int
    unsure: int
    unknown: int
    checked: int


def photo_labels(current: CurrentLabels) -> list[Label]:
    """One for each photo, however many files it has."""
    return [current.subject_labels[rows[0]] for rows in current.rows_by_photo.values()]


def is_checked(label: Label) -> bool:
    """A person who could not tell has vouched for no class."""
    return bool(label.reviewed_by) and label.status != "unknown"


def class_rows(current: CurrentLabels) -> list[ClassRow]:
    """Of the classes that have photos or subjects, the largest first."""
    subjects = Counter[int](current.class_ids[current.is_present].tolist())
    members = defaultdict(list)
    for label in photo_labels(current):
        members[label.class_id or 0].append(label)

    def row(own: PhotoClass, labels: Sequence[Label]) -> ClassRow:
        statuses = Counter(label.status for label in labels)
        return ClassRow(
            own,
            family_of(own.scientific_name, own.lineage),
            photos=len(labels),
            subjects=subjects[own.id],
            ok=statuses["ok"],
            unsure=statuses["unsure"],
            unknown=statuses["unknown"],
            checked=sum(map(is_checked, labels)),
        )

    rows = [row(current.classes[each], members[each]) for each in {*members, *subjects}]
    return sorted(rows, key=lambda each: (-each.photos, each.own.id))


def family_of(scientific_name: str | None, lineage: Sequence[str] = ()) -> str | None:
    """In Latin. A lineage will not do, as it is in everyday words and may skip the family."""
    if not (words := (scientific_name or "").split()):
        return None
    ranks = ranks_by_genus().get(" ".join(words[:2])) or ranks_by_genus().get(words[0], "")
    # A genus that the table lacks may share its name with one of animals.
    is_namesake = ranks.startswith("Animalia") and not {"plant", "fungus"}.isdisjoint(lineage)
    return ranks.split()[-1] if ranks.endswith(("dae", "aceae")) and not is_namesake else None


def write_classes(path: Path, rows: Iterable[ClassRow]) -> None:
    header = [
        *("class_id", "name", "photos", "name_confidence", "scientific_name", "aliases"),
        *("lineage", "safe_name", "source", "subjects", "doubt"),
        *("family", "checked_photos", "unsure_photos", "unknown_photos"),
    ]

    def cells(row: ClassRow) -> Sequence[object]:
        own = row.own
        return (
            *(own.id, own.name, row.photos, own.name_confidence, own.scientific_name),
            *("; ".join(own.aliases), " > ".join(own.lineage), own.safe_name, own.source),
            *(row.subjects, own.doubt, row.family, row.checked, row.unsure, row.unknown),
        )

    write_csv(path, header, map(cells, rows))
