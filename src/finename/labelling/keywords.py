"""Which settings each job takes, as keywords in Python and so as flags of its command.

Type checkers cannot derive these from `Settings`, so each name and type is repeated here.
"""

import inspect
import os
from collections.abc import Callable, Iterable
from functools import wraps
from typing import ParamSpec, TypedDict, TypeVar, get_args

from finename.labelling.settings import DECLARED, Method, Prompt, Rule
from finename.subjects import SubjectMode

PathLike = str | os.PathLike[str]
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class _FindingSubjects(TypedDict, total=False):
    subjects: SubjectMode | None
    boxes: PathLike | None
    box_threshold: float | None
    detector: str | None


class _Fitting(_FindingSubjects, total=False):
    # A checklist's path, the names themselves, or a DataFrame.
    names: PathLike | Iterable[str] | None
    encoder: str | None
    exact: bool | None


class PredictKeywords(_FindingSubjects, total=False):
    context: PathLike | None
    bursts: bool | None


class LearnKeywords(_Fitting, total=False):
    closer_look: bool | None


class DiscoverKeywords(_Fitting, PredictKeywords, total=False):
    lmm: str | None
    lmm_url: str | None
    replies: PathLike | None
    about: str | None
    region: str | None
    from_run: PathLike | None
    event_gap: float | None
    ranges: PathLike | None
    prior: bool | None
    method: Method | None
    max_calls: int | None
    seed: int | None
    prompt: Prompt | None
    temperature: float | None
    rule: Rule | None
    keep: int | None
    text_weight: float | None
    views: int | None


def spelt_out(
    function: Callable[_Arguments, _Result], annotation_of: Callable[[str], object] | None = None
) -> Callable[_Arguments, _Result]:
    """Gives a function with `**asked: Unpack[...]` the signature that names each, and no others.

    They come before its own keywords, and default to None.
    """
    signature = inspect.signature(function)
    *own, asked = signature.parameters.values()
    types = get_args(asked.annotation)[0].__annotations__
    annotate = annotation_of or types.get
    keywords = [
        inspect.Parameter(name, asked.KEYWORD_ONLY, default=None, annotation=annotate(name))
        for name in sorted(types, key=list(DECLARED).index)
    ]
    first = sum(each.kind != each.KEYWORD_ONLY for each in own)
    signature = signature.replace(parameters=[*own[:first], *keywords, *own[first:]])

    @wraps(function)
    def checked(*positional: _Arguments.args, **named: _Arguments.kwargs) -> _Result:
        for name in named.keys() - signature.parameters.keys():
            raise TypeError(f"{function.__name__}() got an unexpected keyword argument {name!r}")
        return function(*positional, **named)

    checked.__signature__ = signature  # type: ignore[attr-defined]
    checked.__annotations__ = {each.name: each.annotation for each in signature.parameters.values()}
    checked.__annotations__["return"] = signature.return_annotation
    return checked
