"""Corrects a classifier with people's answers."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from finename.arrays import Floats, Ints
from finename.methods.verdicts import Model, Verdicts


@dataclass(frozen=True)
class Lesson:
    # (the fit's classes,): the class that each has become.
    becomes: Ints
    counts: Floats

    @classmethod
    def fit(cls, photos: Floats, first: Verdicts, becomes: Ints, answers: csr_array) -> Self:
        return cls(becomes, answers.sum(axis=0))

    def scores(self, photos: Floats, first: Verdicts) -> Floats:
        merged = first.renumbered(self.becomes)
        scores = np.full((len(photos), len(self.counts) + 1), 1e-6)
        np.put_along_axis(scores, merged.classes, merged.confidence + 1e-5, axis=1)
        logits: Floats = np.log(scores[:, :-1])
        return logits

    def label(self, photos: Floats, first: Verdicts) -> Verdicts:
        return first.renumbered(self.becomes)

    def arrays(self) -> dict[str, Any]:
        return {f"lesson.{field.name}": getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        return cls(*(arrays[f"lesson.{field.name}"] for field in fields(cls)))


@dataclass(frozen=True)
class TaughtClassifier:
    kind: ClassVar = "taught"
    first: Model
    lesson: Lesson

    def label(self, photos: Floats) -> Verdicts:
        return self.lesson.label(photos, self.first.label(photos))

    def scores(self, photos: Floats) -> Floats:
        return self.lesson.scores(photos, self.first.label(photos))

    def arrays(self) -> dict[str, Any]:
        return {**self.first.arrays(), **self.lesson.arrays()}
