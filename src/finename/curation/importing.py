"""Answers that were given elsewhere, taken into a run: all of a file's, or none."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from finename.curation.answer_table import read_answer_table
from finename.curation.class_names import ClassNames
from finename.curation.curator import Curator, reviewers_by_key
from finename.curation.label_studio import is_json, read_label_studio
from finename.curation.new_classes import NewClasses, new_classes
from finename.curation.typed_answers import TypedAnswer, tidy_name
from finename.errors import FinenameError, as_clause
from finename.labelling.labels.current import CurrentLabels
from finename.labelling.opened import OpenRun
from finename.naming.spelling import spelling_key
from finename.run.answers import Shares
from finename.run.class_book import class_key
from finename.run.classes import PhotoClass
from finename.tables.text import TableError, read_lines


@dataclass(frozen=True)
class Imported:
    added: int
    # Those that the run had already.
    known: int
    new_classes: NewClasses


def import_answers(
    opened: OpenRun,
    path: Path,
    reviewer: str | None = None,
    *,
    all_rows: bool = False,
    as_typed: bool = False,
    dry_run: bool = False,
) -> Imported:
    """From a table or from Label Studio. `reviewer` gave those for which the file names nobody.

    With `all_rows`, the rows of a `labels.csv` that nobody changed count as confirmed. A name
    that looks like a slip stops the import, unless it is to be taken `as_typed`.
    """
    current, curator = opened.current_labels(), Curator(opened.run, reviewer)
    names = ClassNames.of(opened.run, current, as_typed=as_typed)
    if is_json(text := "".join(read_lines(path))):
        typed = read_label_studio(path, text, opened, names.is_class)
        # Label Studio mostly knows people by a number, for which a name is better.
        if reviewer and len({each.reviewer for each in typed}) == 1:
            typed = [each._replace(reviewer="") for each in typed]
    else:
        typed = read_answer_table(path, opened, current, names, all_rows=all_rows)
    spelt = reviewers_by_key(opened.run)
    checked = _checked(path, typed, curator.reviewer, spelt)
    is_known = _knowledge(opened, current, names)
    placed = (each for said in checked for each in _on_subjects(said, current, names, is_known))
    answers = _once_each(path, placed, names)
    new = [each for each in answers if not is_known(each)]

    imported = Imported(len(new), len(answers) - len(new), new_classes(path, new, names))
    for note in imported.new_classes.notes():
        opened.progress.note(note)
    if dry_run:
        return imported
    ids = imported.new_classes.store(opened.run)
    labels: defaultdict[str, dict[str, Shares]] = defaultdict(dict)
    for each in new:
        chosen = dict.fromkeys(ids[name] for name in each.names)
        labels[each.reviewer][each.digest] = {class_id: 1 / len(chosen) for class_id in chosen}
    opened.run.answers.record_each("imported", labels)
    return imported


def _checked(
    path: Path, typed: Sequence[TypedAnswer], nobody: str, spelt: dict[str, str]
) -> Iterator[TypedAnswer]:
    """With each reviewer spelt one way. New ones are added to `spelt`."""
    for each in typed:
        try:
            who = tidy_name(each.reviewer or nobody)
        except FinenameError as error:
            raise TableError(path, None, f"{each.place}: {as_clause(error)}") from error
        yield each._replace(reviewer=spelt.setdefault(class_key(who), who))


def _on_subjects(
    answer: TypedAnswer,
    current: CurrentLabels,
    names: ClassNames,
    is_known: Callable[[TypedAnswer], bool],
) -> list[TypedAnswer]:
    """What is said of a photo is said of its main subject. That it is empty deletes every box."""
    if (rows := current.rows_by_photo.get(answer.digest)) is None:
        return [answer]
    of_row = {row: answer._replace(digest=current.subjects[row].digest) for row in rows}

    def is_nothing(name: str) -> bool:
        return (names.find(name) or PhotoClass(id=0, name=name)).is_nothing

    if answer.names and all(map(is_nothing, answer.names)):
        return list(of_row.values())
    # Where its box has been deleted since an earlier import, it must not pass on to the next.
    earlier = [each for row, each in of_row.items() if current.is_deleted[row] and is_known(each)]
    return earlier[:1] or [of_row[rows[0]]]


def _meaning(name: str, names: ClassNames) -> int | str:
    found = names.find(name)
    return found.id if found else spelling_key(name)


def _once_each(path: Path, answers: Iterator[TypedAnswer], names: ClassNames) -> list[TypedAnswer]:
    def meaning(answer: TypedAnswer) -> set[int | str]:
        return {_meaning(name, names) for name in answer.names}

    firsts: dict[tuple[str, str], TypedAnswer] = {}
    for each in answers:
        first = firsts.setdefault((each.digest, each.reviewer), each)
        if meaning(first) != meaning(each):
            cause = (
                f"{each.reviewer} gives one subject two answers, in {first.place} and {each.place}"
            )
            raise TableError(path, None, cause)
    return list(firsts.values())


def _knowledge(
    opened: OpenRun, current: CurrentLabels, names: ClassNames
) -> Callable[[TypedAnswer], bool]:
    """What was imported before stays out, so that it cannot undo a later answer or a rename."""
    imported = opened.run.answers.in_force(drawn="imported")
    before = {(each.digest, each.reviewer): each.shares for each in imported}
    now = {
        (each.digest, each.reviewer): set(each.shares)
        for agreed in current.reviewed.values()
        for each in agreed.answers
    }

    def is_known(answer: TypedAnswer) -> bool:
        key, said = (answer.digest, answer.reviewer), answer.names
        if now.get(key) == {_meaning(name, names) for name in said}:
            return True
        return (
            key in before
            and all(any(names.has_meant(name, each) for name in said) for each in before[key])
            and all(any(names.has_meant(name, each) for each in before[key]) for name in said)
        )

    return is_known
