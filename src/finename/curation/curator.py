"""One person's corrections to a run. Each is stored before its method returns."""

import getpass
import secrets
from collections.abc import Collection, Iterable, Sequence
from typing import Literal, NamedTuple

from finename.curation.class_names import ClassNames
from finename.curation.typed_answers import tidy_name
from finename.errors import FinenameError
from finename.naming.spelling import spelling_key
from finename.photos.boxes import Box
from finename.run.answers import ClassEdit, Drawn, Shares
from finename.run.class_book import ClassBook, class_key
from finename.run.classes import EMPTY, FIRST_REVIEWERS_ID, PhotoClass
from finename.run.files import FileRecord
from finename.run.folder import Run
from finename.run.subjects import DRAWN, Boxed, Search
from finename.subjects.search import MOST_BOXES

_LEAST_BOX_PIXELS = 4


class Renaming(NamedTuple):
    class_id: int
    name: str
    # None for that which the checklist or the lexicon has for the name, and empty for none.
    scientific_name: str | None = None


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

    def class_named(self, name: str, *, as_typed: bool = False) -> PhotoClass:
        """The class that the name leads to, which is added if the run has none.

        With `as_typed`, a former name, a plural or other accents lead nowhere.
        """
        names, name = ClassNames.of(self._run, as_typed=as_typed), tidy_name(name)
        return names.find(name) or self._run.answers.add_class(names.new_class(name))

    def rename(self, class_id: int, name: str, in_use: Collection[int]) -> int:
        """`in_use` are the classes that have photos. Taking one's name would merge it unasked."""
        return self.rename_all([Renaming(class_id, name)], in_use)

    def rename_all(self, renamings: Sequence[Renaming], in_use: Collection[int]) -> int:
        """In one step, so that classes can swap their names."""
        return self._edit([], renamings, in_use)

    def merge(
        self,
        class_ids: Sequence[int],
        into: int,
        name: str | None = None,
        in_use: Collection[int] = (),
    ) -> int:
        """With a `name`, the merged class is renamed in the same step."""
        merges = [self._pair("merge", class_id, into) for class_id in class_ids]
        return self._edit(merges, [] if name is None else [Renaming(into, name)], in_use)

    def keep_apart(self, class_id: int, other_id: int) -> int:
        return self._edit([self._pair("apart", class_id, other_id)])

    def undo(self, action: int) -> None:
        """Not where that would give a class back a name which another has taken since."""
        now = self._run.class_book()
        undone = ClassBook(now.described, self._run.answers.edits(without=action))
        for pair in undone.namesakes.items():
            are_two = now.resolve(pair[0]) != now.resolve(pair[1])
            if are_two and all(each < FIRST_REVIEWERS_ID or self._is_said(each) for each in pair):
                name = undone[pair[1]].name
                raise FinenameError(f'Another class is called "{name}" now: rename that first.')
        self._run.answers.undo(self.reviewer, action)

    def _pair(self, kind: Literal["merge", "apart"], class_id: int, other_id: int) -> ClassEdit:
        book = self._run.class_book()
        own, other = book.known(class_id), book.known(other_id)
        if own.id == other.id:
            raise FinenameError(f'Those are one class already, "{own.name}".')
        return ClassEdit(kind, own.id, other.id)

    def _edit(
        self,
        pairs: Sequence[ClassEdit],
        renamings: Sequence[Renaming] = (),
        in_use: Collection[int] = (),
    ) -> int:
        names = ClassNames.of(self._run)
        book, edits = names.book, list(pairs)
        ids = [*(edit.class_id for edit in pairs), *(each.class_id for each in renamings)]
        givers = list(map(book.known, ids))
        for class_id, name, latin in renamings:
            new = names.renamed(book[class_id], name, latin, givers)
            edits.append(ClassEdit("describe", new.id, description=new))
        # A class that held its namesakes by its name alone must keep them as it loses that name.
        edited = {edit.class_id for edit in edits if edit.kind != "apart"}
        held = [ClassEdit("merge", *pair) for pair in book.namesakes.items() if pair[1] in edited]
        return self._run.answers.record(
            self.reviewer,
            "chosen",
            {},
            [*held, *edits],
            # Within the transaction, as another process may be taking the same name.
            along=lambda _: self._check_names_are_free(edits, in_use),
        )

    def _check_names_are_free(self, edits: Sequence[ClassEdit], in_use: Collection[int]) -> None:
        book = self._run.class_book()
        renamed = {edit.class_id: edit.description for edit in edits if edit.description}
        merged = {edit.class_id for edit in edits if edit.kind == "merge"}
        others = [each for each in (book.living | renamed).values() if each.id not in merged]
        for own in renamed.values():
            if own.id not in book.living:
                raise FinenameError(f'Class {own.id} has just gone into "{book[own.id].name}".')
            for other in others:
                if other.id == own.id or not _clash(book[own.id], own, other):
                    continue
                if other.id in renamed:
                    raise FinenameError(
                        f'Classes {own.id} and {other.id} cannot both be "{own.name}": '
                        "merge the two."
                    )
                if other.id in in_use or self._is_said(other.id):
                    raise FinenameError(
                        f'Class {other.id} is called "{other.name}": merge the two.'
                    )

    def _is_said(self, class_id: int) -> bool:
        return any(class_id in answer.shares for answer in self._run.answers.in_force())


def _clash(was: PhotoClass, now: PhotoClass, other: PhotoClass) -> bool:
    """Whether a rename makes a twin. Two that were twins already may keep their spellings."""
    key = spelling_key(now.name)
    is_twin = key == spelling_key(other.name) != spelling_key(was.name)
    return is_twin or class_key(now.name) == class_key(other.name)


def reviewers_by_key(run: Run) -> dict[str, str]:
    """Each as first spelt, so that "ann" never disputes "Ann"."""
    return {class_key(name): name for name in reversed(run.answers.reviewers())}


def _even_shares(book: ClassBook, class_ids: Sequence[int]) -> Shares:
    chosen = dict.fromkeys(book.known(class_id).id for class_id in class_ids)
    return {class_id: 1 / len(chosen) for class_id in chosen}


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError) as error:  # As in a container that runs under a bare number.
        raise FinenameError("You have no login name: say who you are with --reviewer.") from error
