"""A fit's classifier: one safetensors file, which needs neither its run nor any cache."""

import json
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from types import MappingProxyType
from typing import Any, Self

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from finename.arrays import Floats
from finename.errors import FinenameError
from finename.methods.context.prior import Prior
from finename.methods.discovery.findr import CoupledClassifier
from finename.methods.discovery.plain import GatedClassifier
from finename.methods.learning.adapter import Adapter
from finename.methods.learning.teaching import Lesson, TaughtClassifier
from finename.methods.verdicts import Model, Verdicts
from finename.run.class_book import ClassBook
from finename.run.classes import PhotoClass, class_from_json
from finename.run.examples import Examples
from finename.run.refits import Taught

FORMAT = 3
_READERS: dict[str, Callable[[Mapping[str, Any]], Model]] = {
    "experts": GatedClassifier.from_arrays,
    "findr": CoupledClassifier.from_arrays,
    "learned": Adapter.from_arrays,
}


@dataclass(frozen=True)
class FeatureSpace:
    """An encoder whose vectors the model takes. Another `recipe` does nearly as well."""

    model: str
    revision: str
    recipe: str
    # Of the subject alone, where the others are of the whole photo.
    closer_look: bool = False


@dataclass(frozen=True)
class Classifier:
    spaces: Sequence[FeatureSpace]
    # In the order of the model's classes, and then any plain ones that only a finder can give.
    classes: Sequence[PhotoClass]
    model: Model
    # What the run has shown of its classes' context, and whether it was told to join bursts.
    prior: Prior = field(default_factory=Prior)
    bursts: bool | None = None
    # How the subjects of new photos are found, so that they are seen as the run's own were.
    subjects: str = "whole"
    detector: str | None = None
    # The names of the places whose species the fit favoured.
    regions: tuple[str, ...] = ()
    # For a later run to start from: some subjects of each class, and what this one started from.
    typical: Examples = field(default_factory=Examples)
    inherited: Examples = field(default_factory=Examples)

    def corrected(self, book: ClassBook, taught: Taught | None) -> "Classifier":
        """With people's names and all that their answers have taught, for its `scores`."""
        if taught is None:
            return replace(self, classes=[book[each.id] for each in self.classes])
        classes = [book[class_id] for class_id in taught.class_ids.tolist()]
        return replace(
            self, classes=classes, model=TaughtClassifier(self.model, taught.lesson, len(classes))
        )

    def scores(self, vectors: Floats) -> Floats:
        """The model's, with a column for each of `classes`."""
        scores = self.model.scores(vectors)
        lacking = len(self.classes) - scores.shape[1]
        return np.pad(scores, ((0, 0), (0, lacking)), constant_values=-np.inf)

    def in_own_order(self, verdicts: Verdicts) -> Verdicts:
        """From classes by id to classes by place."""
        ids = np.array([each.id for each in self.classes])
        places = np.zeros(ids.max() + 1, dtype=int)
        places[ids] = np.arange(len(ids))
        return verdicts.renumbered(places)

    def to_bytes(self, others: Mapping[str, Any] = MappingProxyType({})) -> bytes:
        """`others` are more arrays for the same file."""
        prior, counts = self.prior.stored()
        manifest = {
            "format": FORMAT,
            "kind": self.model.kind,
            "spaces": list(map(asdict, self.spaces)),
            "classes": list(map(asdict, self.classes)),
            "prior": prior,
            "bursts": self.bursts,
            "subjects": self.subjects,
            "detector": self.detector,
            "regions": self.regions,
        }
        examples = self.typical.arrays("typical") | self.inherited.arrays("inherited")
        named = {**self.model.arrays(), **counts, **examples, **others}
        arrays = {name: np.ascontiguousarray(array) for name, array in named.items()}
        arrays["manifest"] = np.frombuffer(json.dumps(manifest).encode(), dtype=np.uint8)
        return safetensors.numpy.save(arrays)

    @classmethod
    def from_bytes(cls, data: bytes, origin: object) -> Self:
        """`origin` is named in errors."""
        with reading(data, origin) as arrays:
            return cls.from_arrays(arrays)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        manifest = json.loads(arrays["manifest"].tobytes())
        model = _READERS[manifest["kind"]](arrays)
        if manifest.get("taught"):  # Format 2 made the lesson a part of the model.
            model = TaughtClassifier(model, Lesson.from_arrays(arrays), len(manifest["classes"]))
        return cls(
            [FeatureSpace(**space) for space in manifest["spaces"]],
            list(map(class_from_json, manifest["classes"])),
            model,
            Prior.from_stored(manifest["prior"], arrays) if "prior" in manifest else Prior(),
            manifest.get("bursts"),
            manifest.get("subjects", "whole"),
            manifest.get("detector"),
            tuple(manifest.get("regions", ())),
            Examples.from_arrays(arrays, "typical"),
            Examples.from_arrays(arrays, "inherited"),
        )


@contextmanager
def reading(data: bytes, origin: object) -> Iterator[Mapping[str, Any]]:
    """The arrays of a classifier file. Whatever is wrong with them becomes one sentence."""
    try:
        arrays = safetensors.numpy.load(data)
        if (version := json.loads(arrays["manifest"].tobytes())["format"]) > FORMAT:
            raise FinenameError(
                f"The classifier in {origin} has format {version}, and this finename reads up to "
                f"{FORMAT}: upgrade finename."
            )
        yield arrays
    except (SafetensorError, KeyError, TypeError, ValueError, zlib.error) as error:
        raise FinenameError(f"{origin} is not a finename classifier, or is damaged.") from error
