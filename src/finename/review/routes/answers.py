"""Storing what a person says. Each reply is sent only after the commit, and gives its number."""

from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field

from finename.curation.curator import Curator
from finename.photos.boxes import Box
from finename.review.served_run import Served
from finename.run.folder import Run

router = APIRouter()

Number = Annotated[int, Field(strict=True, ge=0, lt=2**53)]
Share = Annotated[float, Field(ge=0, le=1)]


class AsTyped(BaseModel):
    """A name that is to have a class of its own, though it is another's former name or plural."""

    name: str


# Ids, or names that may be new. Several mean "one of these", and none "cannot tell".
Classes = list[Number | str | AsTyped]

_OVERTAKEN = "Another tab has just answered this, or you have since: look again first."


class Said(BaseModel):
    reviewer: str


class Group(BaseModel):
    digests: list[str] = Field(min_length=1)
    classes: Classes


class Labels(Said):
    groups: list[Group] = Field(min_length=1)
    drawn: Literal["chosen", "queue", "spot check"]
    # The last action that the tab's photos showed, and its own actions since.
    seen: Number
    own: list[Number]


class Drawing(Said):
    # Of any subject in the frame.
    digest: str
    # Left, top, right and bottom.
    edges: tuple[Share, Share, Share, Share]
    classes: Classes


class ClassEditing(Said):
    # By id, the names that the tab showed.
    shown: dict[int, str] = {}


class Renaming(ClassEditing):
    id: Number
    name: str


class Merging(ClassEditing):
    ids: list[Number] = Field(min_length=1)
    into: Number
    name: str | None = None


class Parting(Said):
    ids: tuple[Number, Number]


class Undoing(Said):
    action: Number


@router.post("/label")
def label(served: Served, said: Labels) -> int:
    """A frame that another tab has just drawn on is left out, and so is a box that it undid."""
    opened = served.learner.opened
    digests = {digest for group in said.groups for digest in group.digests}
    for digest in digests - opened.photos.row_of.keys():
        served.frames(opened).row_for(digest)
        digests.remove(digest)
    if not digests:
        raise HTTPException(409, "The boxes of this photo have just changed: look again first.")
    with served.writing() as run:
        curator = Curator(run, said.reviewer)
        _refuse_if_overtaken(run, curator.reviewer, said, digests)
        groups = [
            (digests.intersection(group.digests), _ids(curator, group.classes))
            for group in said.groups
        ]
        _refuse_if_not_parted(run, said.groups, [ids for _, ids in groups])
        return curator.label_groups(groups, said.drawn)


@router.post("/draw")
def draw(served: Served, said: Drawing) -> dict[str, int | str]:
    opened = served.learner.opened
    photo = opened.photos.records[served.frames(opened).row_for(said.digest)]
    with served.writing() as run:
        curator = Curator(run, said.reviewer)
        action, digest = curator.draw(photo, Box.between(*said.edges), _ids(curator, said.classes))
    served.learner.follow_drawing()
    return {"action": action, "digest": digest}


@router.post("/rename")
def rename(served: Served, said: Renaming) -> int:
    in_use = served.snapshot().current.counts
    with served.writing() as run:
        _refuse_if_renamed(run, said)
        return Curator(run, said.reviewer).rename(said.id, said.name, in_use)


@router.post("/merge")
def merge(served: Served, said: Merging) -> int:
    in_use = () if said.name is None else served.snapshot().current.counts
    with served.writing() as run:
        _refuse_if_renamed(run, said)
        return Curator(run, said.reviewer).merge(said.ids, said.into, said.name, in_use)


@router.post("/keep-apart")
def keep_apart(served: Served, said: Parting) -> int:
    with served.writing() as run:
        return Curator(run, said.reviewer).keep_apart(*said.ids)


@router.post("/undo")
def undo(served: Served, said: Undoing) -> None:
    with served.writing() as run:
        drawings = run.searches.drawings()
        Curator(run, said.reviewer).undo(said.action)
        was_a_drawing = run.searches.drawings() != drawings
    if was_a_drawing:
        served.learner.follow_drawing()


def _ids(curator: Curator, classes: Classes) -> list[int]:
    def id_of(each: int | str | AsTyped) -> int:
        if isinstance(each, AsTyped):
            return curator.class_named(each.name, as_typed=True).id
        return each if isinstance(each, int) else curator.class_named(each).id

    return list(map(id_of, classes))


def _refuse_if_not_parted(run: Run, groups: list[Group], ids: list[list[int]]) -> None:
    """A split under another name of the class would only confirm both halves."""
    for group, (class_id, *_) in ((g, own) for g, own in zip(groups, ids, strict=True) if own):
        typed = group.classes[0]
        if isinstance(typed, str) and any(each.classes == [class_id] for each in groups):
            own = run.class_book()[class_id]
            if not own.is_nothing:
                raise HTTPException(400, f'"{typed}" is a name of {own.name}: give another.')


def _refuse_if_renamed(run: Run, said: ClassEditing) -> None:
    book = run.class_book()
    for class_id, name in said.shown.items():
        if (now := book.known(class_id).name) != name:
            raise HTTPException(409, f'"{name}" is called "{now}" now: look again first.')


def _refuse_if_overtaken(run: Run, reviewer: str, said: Labels, digests: set[str]) -> None:
    """A reviewer's last word wins, so a tab must not replace one that it has never shown."""
    for answer in run.answers.in_force(after=said.seen):
        is_another_tabs = answer.reviewer == reviewer and answer.action not in said.own
        if is_another_tabs and answer.digest in digests:
            raise HTTPException(409, _OVERTAKEN)
