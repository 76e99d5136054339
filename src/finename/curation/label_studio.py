"""Answers from Label Studio's JSON export. Its predictions are never answers."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from pydantic import BaseModel, TypeAdapter, ValidationError

from finename.curation.typed_answers import TypedAnswer, alternatives, means_cannot_tell
from finename.datasets.labelled import left_out
from finename.labelling.opened import OpenRun
from finename.run.files import FileRecord
from finename.tables.text import TableError

# The controls of the labelling config that `export` writes.
CHOICES, OTHER_NAME = "label", "other_name"
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")


class _Value(BaseModel):
    # A list within the list is a path through a hierarchy.
    choices: list[str | list[str]] = []
    taxonomy: list[list[str]] = []
    text: list[str] | str = []


class _Result(BaseModel):
    from_name: str = ""
    value: _Value = _Value()


class _User(BaseModel):
    id: int | None = None
    email: str | None = None


class _Annotation(BaseModel):
    result: list[_Result] | None = None
    was_cancelled: bool = False
    completed_by: int | _User | None = None
    updated_at: str | None = None

    @property
    def reviewer(self) -> str:
        user = self.completed_by
        user = user if isinstance(user, _User) else _User(id=user)
        return user.email or ("" if user.id is None else f"Label Studio user {user.id}")


class _Task(BaseModel):
    id: int | str | None = None
    data: dict[str, Any]
    annotations: list[_Annotation] = []


def is_json(text: str) -> bool:
    return re.match(r'\s*(\[\s*)?\{\s*"|\s*\[\s*\]\s*$', text) is not None


def read_label_studio(
    path: Path, text: str, opened: OpenRun, is_class: Callable[[str], bool]
) -> list[TypedAnswer]:
    finder, answers, gone = _Finder(opened.photos.files), [], []
    photos = {file.digest for file in opened.photos.files}
    for number, task in enumerate(_tasks(path, text), start=1):
        place, said = f"task {task.id or number}", {}
        for each in sorted(task.annotations, key=lambda each: each.updated_at or ""):
            if (
                not each.was_cancelled
                and (names := _names(path, place, each, is_class)) is not None
            ):
                said[each.reviewer] = names
        if not said:
            continue
        if (digest := finder.digest(task.data)) is None:
            raise TableError(path, None, f"the picture of {place} is not one photo of the run")
        if digest in photos:
            answers += [TypedAnswer(place, digest, names, who) for who, names in said.items()]
        else:
            gone.append(str(task.data["file"]))
    if not answers:
        raise TableError(path, None, "no photo of the run has an annotation that chooses a class")
    for note in left_out("photos that are no longer in the run", gone):
        opened.progress.note(note)
    return answers


def _tasks(path: Path, text: str) -> list[_Task]:
    """A project's storage holds a file for each task, which is no list."""
    listed = text if text.lstrip().startswith("[") else f"[{text}]"
    try:
        return TypeAdapter(list[_Task]).validate_json(listed)
    except ValidationError as error:
        first = error.errors()[0]
        if first["type"] == "json_invalid":
            cause = f"this is not valid JSON ({first['msg'].partition(': ')[2]})"
        elif first["loc"][1:] == ("data",):
            cause = 'a task has no "data"; export from Label Studio as "JSON", not "JSON-MIN"'
        else:
            cause = f"{'.'.join(map(str, first['loc']))} is not as Label Studio writes it"
        raise TableError(path, None, cause) from error


def _names(
    path: Path, place: str, annotation: _Annotation, is_class: Callable[[str], bool]
) -> tuple[str, ...] | None:
    """None where it gives no answer. A typed name outranks a prediction that was left ticked."""
    chosen = defaultdict(list)
    for result in annotation.result or ():
        value = result.value
        typed = " | ".join([value.text] if isinstance(value.text, str) else value.text)
        if result.from_name == OTHER_NAME and typed.strip():
            return alternatives(typed, is_class)
        for choice in filter(None, (*value.choices, *value.taxonomy)):
            chosen[result.from_name].append(choice if isinstance(choice, str) else choice[-1])
    if len(chosen) > 1 and CHOICES not in chosen:
        listed = " and ".join(f'"{control}"' for control in chosen)
        cause = f'{place} answers both {listed}; name the one with the classes "{CHOICES}"'
        raise TableError(path, None, cause)
    if not (names := chosen.get(CHOICES) or next(iter(chosen.values()), None)):
        return None
    return tuple(name for name in names if is_class(name) or not means_cannot_tell(name))


class _Finder:
    """Finds the photo of a task that we wrote, or that Label Studio made from a file."""

    def __init__(self, files: Sequence[FileRecord]) -> None:
        self._by_path = {file.path: file.digest for file in files if file.digest}
        self._by_name = defaultdict(set)
        for path, digest in self._by_path.items():
            self._by_name[_as_uploaded(path)].add(digest)

    def digest(self, data: dict[str, Any]) -> str | None:
        if all(isinstance(data.get(key), str) for key in ("photo", "file", "status")):
            return str(data["photo"])
        addresses = [each for each in data.values() if isinstance(each, str)]
        return next(filter(None, map(self._at, addresses)), None)

    def _at(self, address: str) -> str | None:
        _, is_local, local = address.partition("?d=")
        path = unquote(local if is_local else address.partition("?")[0])
        parts = path.replace("\\", "/").split("/")
        if "/data/upload/" in path:  # An upload loses its folders, and gains a prefix.
            namesakes = self._by_name.get(_as_uploaded(_UPLOAD_PREFIX.sub("", parts[-1])), set())
            return next(iter(namesakes)) if len(namesakes) == 1 else None
        tails = (address, *("/".join(parts[start:]) for start in range(len(parts))))
        return next(filter(None, map(self._by_path.get, tails)), None)


def _as_uploaded(path: str) -> str:
    return re.sub(r"[^-\w.]", "", posixpath.basename(path).replace(" ", "_"))
