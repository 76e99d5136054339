"""One person's corrections to a run. Each is stored before its method returns."""

import getpass
import secrets
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Literal

from finename.errors import FinenameError
from finename.naming.candidate import PLAIN
from finename.naming.lexicon import lexicon_index
from finename.naming.lexicon.entries import read_entries
from finename.photos.boxes import Box
from finename.run.answers import ClassEdit, Drawn, Shares
from finename.run.class_book import ClassBook, class_key
from finename.run.classes import EMPTY, NOT_A_SUBJECT, REVIEWER, PhotoClass
from finename.run.files import FileRecord
from finename.run.folder import Run
from finename.run.subjects import DRAWN, Boxed, Search
from finename.subjects.finder import MOST_BOXES

_LONGEST_NAME = 200
_LEAST_BOX_PIXELS = 4


class Curator:
    """A method that corrects gives the number of its action, for `undo`."""

    def __init__(self, run: Run, reviewer: str | None = None) -> None:
        self._run = run
        name = tidy_name(_login_name() if reviewer is None else reviewer)
        self.reviewer = reviewers_by_key(run).get(class_key(name), name)

    def label(self, digests: Iterable[str], class_ids: Sequence[int], drawn: Drawn) -> int:
        """Several classes mean "one of these", and none that the person cannot tell."""
        return self.label_groups([(digests, class_ids)], drawn)

    def label_groups(
        self, groups: Iterable[tuple[Iterable[str], Sequence[int]]], drawn: Drawn
    ) -> int:
        """Label each group of photos with its own classes, as one action."""
        book, labels = self._run.class_book(), {}
        for digests, class_ids in groups:
            labels.update(dict.fromkeys(digests, _even_shares(book, class_ids)))
        return self._run.answers.record(self.reviewer, drawn, labels)

    def delete(self, digests: Iterable[str]) -> int:
        """Boxes in which there is nothing. They stay in the run, so that this can be undone."""
        return self.label(digests, [self.class_named(EMPTY).id], "chosen")

    def draw(self, photo: FileRecord, box: Box, class_ids: Sequence[int]) -> tuple[int, str]:
        """Add a subject that was missed, with its answer. Gives the action, and its digest."""
        if min(box.width * photo.width, box.height * photo.height) < _LEAST_BOX_PIXELS:
            raise FinenameError(f"A box must be {_LEAST_BOX_PIXELS} pixels wide and high, or more.")
        known = self._run.searches.all().get(photo.digest or "", Search()).boxes
        if len(known) >= MOST_BOXES:
            raise FinenameError(f"A photo can have at most {MOST_BOXES} boxes.")
        # Its own, even beside a box of the same size that a finder or another person has given.
        digest = secrets.token_hex(32)
        boxed = Boxed(digest, photo.frame, box, DRAWN, 1.0, None)
        action = self._run.answers.record(
            self.reviewer,
            "chosen",
            {digest: _even_shares(self._run.class_book(), class_ids)},
            along=lambda action: self._run.searches.add_drawn(photo.digest or "", boxed, action),
        )
        return action, digest

    def class_named(self, name: str) -> PhotoClass:
        """The class of that name, which is added if the run has none."""
        name = tidy_name(name)
        if found := find_class(self._run.class_book(), name):
            return found
        return self._run.answers.add_class(_described(0, name, ()))

    def rename(self, class_id: int, name: str, in_use: Collection[int]) -> int:
        """`in_use` are the classes that have photos. Taking one's name would merge it unasked."""
        book, name = self._run.class_book(), tidy_name(name)
        own = book.known(class_id)
        for other in (book[each] for each in in_use):
            if other.id != own.id and class_key(other.name) == class_key(name):
                raise FinenameError(f'Class {other.id} is called "{other.name}": merge the two.')
        described = _described(own.id, name, own.lineage)
        if class_key(name) in map(class_key, _spellings(own)):
            described = replace(
                own,
                name=name,
                name_confidence=1.0,
                safe_name=name,
                source=described.source,
                doubt="",
            )
        return self._edit(ClassEdit("describe", own.id, description=described))

    def merge(self, class_ids: Sequence[int], into: int) -> int:
        return self._edit(*(self._pair("merge", class_id, into) for class_id in class_ids))

    def keep_apart(self, class_id: int, other_id: int) -> int:
        return self._edit(self._pair("apart", class_id, other_id))

    def undo(self, action: int) -> None:
        self._run.answers.undo(self.reviewer, action)

    def _pair(self, kind: Literal["merge", "apart"], class_id: int, other_id: int) -> ClassEdit:
        book = self._run.class_book()
        own, other = book.known(class_id), book.known(other_id)
        if own.id == other.id:
            raise FinenameError(f'Those are one class already, "{own.name}".')
        return ClassEdit(kind, own.id, other.id)

    def _edit(self, *edits: ClassEdit) -> int:
        # A class that held its namesakes by its name alone must keep them as it loses that name.
        edited = {edit.class_id for edit in edits if edit.kind != "apart"}
        namesakes = self._run.class_book().namesakes.items()
        held = [ClassEdit("merge", own, into) for own, into in namesakes if into in edited]
        return self._run.answers.record(self.reviewer, "chosen", {}, [*held, *edits])


def find_class(book: ClassBook, name: str) -> PhotoClass | None:
    """By its name, or else by an alias or scientific name that no other class has."""
    key, classes = class_key(name), list(book.living.values())
    if own := [each for each in classes if class_key(each.name) == key]:
        return own[-1]
    others = [each for each in classes if key in map(class_key, _spellings(each))]
    return others[0] if len(others) == 1 else None


def reviewers_by_key(run: Run) -> dict[str, str]:
    """Each as first spelt, so that "ann" never disputes "Ann"."""
    return {class_key(name): name for name in reversed(run.answers.reviewers())}


def tidy_name(typed: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not name or len(name) > _LONGEST_NAME:
        raise FinenameError(f"A name must have from 1 to {_LONGEST_NAME} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise FinenameError(f"The name {name!r} has a control character in it.")
    return name


def _even_shares(book: ClassBook, class_ids: Sequence[int]) -> Shares:
    chosen = dict.fromkeys(book.known(class_id).id for class_id in class_ids)
    return {class_id: 1 / len(chosen) for class_id in chosen}


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError) as error:  # As in a container that runs under a bare number.
        raise FinenameError("You have no login name: say who you are with --reviewer.") from error


def _spellings(each: PhotoClass) -> list[str]:
    return list(filter(None, (each.name, each.scientific_name, *each.aliases)))


def _described(class_id: int, name: str, near: tuple[str, ...]) -> PhotoClass:
    """With what the lexicon knows of `name`, where it means one kind, or one in that domain."""
    plain = PhotoClass(id=class_id, name=name, name_confidence=1.0, safe_name=name, source=REVIEWER)
    if class_key(name) in (NOT_A_SUBJECT, EMPTY):
        return replace(plain, source=PLAIN)
    kinds = [read_entries()[position] for position in lexicon_index().find(name)]
    kinds = [each for each in kinds if each.branch != PLAIN]
    kinds = [each for each in kinds if each.lineage[:1] == near[:1]] or kinds
    if len({each.lineage[:1] for each in kinds}) != 1:
        return plain
    kind = kinds[0]
    aliases = tuple(
        each for each in (kind.name, *kind.aliases) if class_key(each) != class_key(name)
    )
    return replace(
        plain, scientific_name=kind.scientific_name, aliases=aliases, lineage=kind.lineage
    )
