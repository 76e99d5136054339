"""Answers that were given elsewhere, taken into a run: all of a file's, or none."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from finename.curation.answer_table import read_answer_table
from finename.curation.class_names import ClassNames
from finename.curation.curator import Curator, reviewers_by_key, tidy_name
from finename.curation.label_studio import is_json, read_label_studio
from finename.curation.typed_answers import TypedAnswer
from finename.errors import FinenameError
from finename.labelling.opened import OpenRun
from finename.labelling.standing import Standing
from finename.run.answers import Shares
from finename.run.class_book import class_key
from finename.run.classes import PhotoClass
from finename.tables.text import TableError, read_lines


@dataclass(frozen=True)
class Imported:
    added: int
    # Those that the run had already.
    known: int
    new_classes: list[str]


def import_answers(
    opened: OpenRun, path: Path, reviewer: str | None = None, *, all_rows: bool = False
) -> Imported:
    """From a table or from Label Studio. `reviewer` gave those for which the file names nobody.

    With `all_rows`, the rows of a `labels.csv` that nobody changed count as confirmed.
    """
    standing, curator = opened.standing(), Curator(opened.run, reviewer)
    names = ClassNames(opened.run, standing)
    if is_json(text := "".join(read_lines(path))):
        typed = read_label_studio(path, text, opened, names.is_class)
        # Label Studio mostly knows people by a number, for which a name is better.
        if reviewer and len({each.reviewer for each in typed}) == 1:
            typed = [each._replace(reviewer="") for each in typed]
    else:
        typed = read_answer_table(path, opened, standing, names, all_rows=all_rows)
    spelt = reviewers_by_key(opened.run)
    checked = _checked(path, typed, curator.reviewer, spelt, standing, names)
    is_known = _knowledge(opened, standing, names)
    placed = (each for said in checked for each in _on_subjects(said, standing, names, is_known))
    answers = _once_each(path, placed, names)
    new = [each for each in answers if not is_known(each)]

    ids, new_classes = {}, {}
    for name in dict.fromkeys(name for each in new for name in each.names):
        if (class_id := names.find(name)) is None:
            added = curator.class_named(name)
            class_id, new_classes[added.id] = added.id, added.name
        ids[name] = class_id
    labels: defaultdict[str, dict[str, Shares]] = defaultdict(dict)
    for each in new:
        chosen = dict.fromkeys(ids[name] for name in each.names)
        labels[each.reviewer][each.digest] = {class_id: 1 / len(chosen) for class_id in chosen}
    opened.run.answers.record_each("imported", labels)
    return Imported(len(new), len(answers) - len(new), list(new_classes.values()))


def _checked(
    path: Path,
    typed: Sequence[TypedAnswer],
    nobody: str,
    spelt: dict[str, str],
    standing: Standing,
    names: ClassNames,
) -> Iterator[TypedAnswer]:
    """With tidy names, and each reviewer spelt one way. New ones are added to `spelt`."""
    for each in typed:
        try:
            who = tidy_name(each.reviewer or nobody)
            tidy = tuple(name if names.is_class(name) else tidy_name(name) for name in each.names)
        except FinenameError as error:
            cause = str(error)[0].lower() + str(error)[1:]
            raise FinenameError(f"{path}, {each.place}: {cause}") from error
        for name in tidy:
            if name.isdecimal() and int(name) in standing.counts and not names.is_class(name):
                cause = f"{each.place} has the id {name}, and needs the name of a class"
                raise TableError(path, None, cause)
        yield each._replace(names=tidy, reviewer=spelt.setdefault(class_key(who), who))


def _on_subjects(
    answer: TypedAnswer,
    standing: Standing,
    names: ClassNames,
    is_known: Callable[[TypedAnswer], bool],
) -> list[TypedAnswer]:
    """What is said of a photo is said of its main subject. That it is empty deletes every box."""
    if (rows := standing.rows_by_photo.get(answer.digest)) is None:
        return [answer]
    of_row = {row: answer._replace(digest=standing.subjects[row].digest) for row in rows}

    def is_nothing(name: str) -> bool:
        found = names.find(name)
        return (standing.classes[found] if found else PhotoClass(id=0, name=name)).is_nothing

    if answer.names and all(map(is_nothing, answer.names)):
        return list(of_row.values())
    # Where its box has been deleted since an earlier import, it must not pass on to the next.
    earlier = [each for row, each in of_row.items() if standing.is_deleted[row] and is_known(each)]
    return earlier[:1] or [of_row[rows[0]]]


def _once_each(path: Path, answers: Iterator[TypedAnswer], names: ClassNames) -> list[TypedAnswer]:
    def meaning(answer: TypedAnswer) -> set[int | str]:
        return {names.find(name) or class_key(name) for name in answer.names}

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
    opened: OpenRun, standing: Standing, names: ClassNames
) -> Callable[[TypedAnswer], bool]:
    """What was imported before stays out, so that it cannot undo a later answer or a rename."""
    imported = opened.run.answers.in_force(drawn="imported")
    before = {(each.digest, each.reviewer): each.shares for each in imported}
    now = {
        (each.digest, each.reviewer): set(each.shares)
        for agreed in standing.reviewed.values()
        for each in agreed.answers
    }

    def is_known(answer: TypedAnswer) -> bool:
        key, said = (answer.digest, answer.reviewer), answer.names
        if now.get(key) == set(map(names.find, said)):
            return True
        return (
            key in before
            and all(any(names.has_meant(name, each) for name in said) for each in before[key])
            and all(any(names.has_meant(name, each) for each in before[key]) for name in said)
        )

    return is_known
