"""The saved classifier: one safetensors file, which needs neither its run nor any cache."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from finename.errors import FinenameError
from finename.methods.adapter import Adapter
from finename.methods.findr import CoupledClassifier
from finename.methods.plain import GatedClassifier
from finename.methods.prior import Prior
from finename.methods.teaching import Lesson, TaughtClassifier
from finename.methods.verdicts import Model
from finename.run.class_book import ClassBook
from finename.run.classes import PhotoClass, class_from_json
from finename.run.folder import Run
from finename.run.refits import Refit

FORMAT = 2
_READERS: dict[str, Callable[[Mapping[str, Any]], Model]] = {
    "experts": GatedClassifier.from_arrays,
    "findr": CoupledClassifier.from_arrays,
    "learned": Adapter.from_arrays,
}


@dataclass(frozen=True)
class FeatureSpace:
    """An encoder whose vectors the model takes. Any `recipe` of the same weights will do."""

    model: str
    revision: str
    recipe: str
    # Of the subject alone, where the others are of the whole photo.
    closer_look: bool = False


@dataclass(frozen=True)
class Classifier:
    spaces: Sequence[FeatureSpace]
    # In the order of the model's classes.
    classes: Sequence[PhotoClass]
    model: Model
    # What the run has shown of its classes' context, and whether it was told to join bursts.
    prior: Prior = field(default_factory=Prior)
    bursts: bool | None = None

    def corrected(self, book: ClassBook, refit: Refit | None) -> "Classifier":
        """A fit's classifier, with people's names and all that it has learnt from their answers."""
        prior = self.prior.renumbered(book.resolve_all)
        if refit is None:
            return replace(self, classes=[book[each.id] for each in self.classes], prior=prior)
        classes = [book[class_id] for class_id in refit.class_ids.tolist()]
        model = TaughtClassifier(self.model, Lesson.from_arrays(refit.lesson))
        return replace(self, classes=classes, model=model, prior=prior)

    def to_bytes(self) -> bytes:
        first = self.model.first if isinstance(self.model, TaughtClassifier) else self.model
        prior, counts = self.prior.stored()
        manifest = {
            "format": FORMAT,
            "kind": first.kind,
            "taught": first is not self.model,
            "spaces": list(map(asdict, self.spaces)),
            "classes": list(map(asdict, self.classes)),
            "prior": prior,
            "bursts": self.bursts,
        }
        named = {**self.model.arrays(), **counts}
        arrays = {name: np.ascontiguousarray(array) for name, array in named.items()}
        arrays["manifest"] = np.frombuffer(json.dumps(manifest).encode(), dtype=np.uint8)
        return safetensors.numpy.save(arrays)

    @classmethod
    def from_bytes(cls, data: bytes, origin: object) -> Self:
        """`origin` is named in errors."""
        try:
            arrays = safetensors.numpy.load(data)
            manifest = json.loads(arrays["manifest"].tobytes())
            if manifest["format"] > FORMAT:
                raise FinenameError(
                    f"The classifier in {origin} has format {manifest['format']}, and this "
                    f"finename reads up to {FORMAT}: upgrade finename."
                )
            model = _READERS[manifest["kind"]](arrays)
            if manifest.get("taught"):
                model = TaughtClassifier(model, Lesson.from_arrays(arrays))
            return cls(
                [FeatureSpace(**space) for space in manifest["spaces"]],
                list(map(class_from_json, manifest["classes"])),
                model,
                Prior.from_stored(manifest["prior"], arrays) if "prior" in manifest else Prior(),
                manifest.get("bursts"),
            )
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise FinenameError(f"{origin} is not a finename classifier, or is damaged.") from error


def classifier_of(run: Run) -> Classifier:
    """As it stands."""
    with run.unchanging():
        stored, book, refit = run.fits.classifier(), run.class_book(), run.refits.latest()
    if stored is None:
        raise FinenameError(f"The run in {run.folder} has no classifier yet: finish discover.")
    return Classifier.from_bytes(stored, run.folder).corrected(book, refit)
