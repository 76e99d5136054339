"""Discover, name and label the fine-grained classes in a folder of unlabelled photos.

This module and `finename.metrics` export the whole public API. Every other module may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from finename.errors import FinenameError
from finename.progress import Progress

if TYPE_CHECKING:
    from finename.api import discover, learn, load, predict
    from finename.api.loaded import Classifier, Run
    from finename.api.quiz import build_quiz, run_quiz, score_quiz
    from finename.labelling.results import Changes, Label, Result, Rows
    from finename.run.classes import PhotoClass

__all__ = [
    "Changes",
    "Classifier",
    "FinenameError",
    "Label",
    "PhotoClass",
    "Progress",
    "Result",
    "Rows",
    "Run",
    "build_quiz",
    "discover",
    "learn",
    "load",
    "predict",
    "run_quiz",
    "score_quiz",
]

# Imported on first use, so that `finename --help` need not wait for NumPy.
_HOMES = {
    "discover": "finename.api",
    "learn": "finename.api",
    "load": "finename.api",
    "predict": "finename.api",
    "build_quiz": "finename.api.quiz",
    "run_quiz": "finename.api.quiz",
    "score_quiz": "finename.api.quiz",
    "Classifier": "finename.api.loaded",
    "Run": "finename.api.loaded",
    "Rows": "finename.labelling.results",
    "Changes": "finename.labelling.results",
    "Label": "finename.labelling.results",
    "Result": "finename.labelling.results",
    "PhotoClass": "finename.run.classes",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'finename' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
