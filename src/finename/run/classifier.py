"""The saved classifier: one safetensors file, which needs neither its run nor any cache."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Protocol, Self

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from finename.arrays import Floats
from finename.errors import FinenameError
from finename.methods.findr import CoupledClassifier
from finename.methods.plain import GatedClassifier
from finename.methods.verdicts import Verdicts
from finename.run.classes import PhotoClass, class_from_json

FORMAT = 1


class Model(Protocol):
    kind: ClassVar[str]

    def label(self, photos: Floats) -> Verdicts: ...

    def arrays(self) -> Mapping[str, Any]: ...


@dataclass(frozen=True)
class FeatureSpace:
    """An encoder whose vectors the model takes. Any `recipe` of the same weights will do."""

    model: str
    revision: str
    recipe: str


@dataclass(frozen=True)
class Classifier:
    spaces: Sequence[FeatureSpace]
    # In the order of the model's classes.
    classes: Sequence[PhotoClass]
    model: Model

    def to_bytes(self) -> bytes:
        manifest = {
            "format": FORMAT,
            "kind": self.model.kind,
            "spaces": list(map(asdict, self.spaces)),
            "classes": list(map(asdict, self.classes)),
        }
        arrays = {name: np.ascontiguousarray(array) for name, array in self.model.arrays().items()}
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
            readers: dict[str, Callable[[Mapping[str, Any]], Model]] = {
                "experts": GatedClassifier.from_arrays,
                "findr": CoupledClassifier.from_arrays,
            }
            return cls(
                [FeatureSpace(**space) for space in manifest["spaces"]],
                list(map(class_from_json, manifest["classes"])),
                readers[manifest["kind"]](arrays),
            )
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise FinenameError(f"{origin} is not a finename classifier, or is damaged.") from error
