"""Which int8 tower serves which checkpoint. Each is made once, and checked against fp32."""

import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from PIL import Image, ImageOps
from tokenizers import Tokenizer

from finename.arrays import Floats, Ints, unit
from finename.errors import FinenameError, first_clause
from finename.models import defaults
from finename.models.cache import cache_folder
from finename.models.detectors.detector import PROMPTS
from finename.models.encoders.vector_cache import for_siglip
from finename.models.hub import Checkpoint
from finename.models.int8 import RECIPE, dinov2, owlvit, siglip
from finename.models.int8.arithmetic import Arithmetic, Int8, Watched
from finename.models.int8.linear import Weights
from finename.models.int8.runtime import Node, Runner, compiled, core, has_bf16, machine, ov
from finename.samples import sample_photos
from finename.tables.atomic import replacing

_SAMPLE_TEXTS = [
    f"a photo of a {name}."
    for name in (
        *("red fox", "laysan albatross, a type of bird", "quercus robur", "2012 volvo xc90"),
        *("bowl of ramen", "boeing 747-400, a type of aircraft", "person", "fly agaric", "ewe"),
        *("seven-spot ladybird, a type of beetle", "carton of oat milk", "wheat with leaf rust"),
    )
]
_FAMILIES = {defaults.ENCODER: siglip, defaults.SECOND_ENCODER: dinov2}

# Any change to how the graphs are built needs a new one, or the old conversions would be loaded.
_GRAPHS = 2
# Sound int8 gives about 0.995, and sums that overflow give far less.
_LEAST_AGREEMENT = 0.98
# Without VNNI, products are summed in 16 bits, and only weights of 7 bits cannot overflow them.
_LARGEST_WEIGHTS = (127, 63)
# Compiling takes seconds, which a program that calls `predict` often should pay once.
_compiled_by_name: dict[str, Any] = {}


class Int8UnusableError(RuntimeError):
    """This machine cannot run the int8 graphs correctly. The message says why."""


@dataclass(frozen=True)
class Tower:
    """One network. `samples` gives the inputs to calibrate on, which are never a user's."""

    checkpoint: Checkpoint
    recipe: str
    build: Callable[[Weights, Arithmetic], tuple[Node, Node]]
    samples: Callable[[], Sequence[Any]]
    # Turns the outputs into the vectors on which int8 must agree with fp32.
    compared: Callable[[Floats], Floats] = np.asarray

    @property
    def file(self) -> Path:
        identity = f"{self.checkpoint.revision} {self.recipe} {_GRAPHS} {machine()}"
        return cache_folder() / "int8" / f"{hashlib.sha256(identity.encode()).hexdigest()[:24]}.xml"

    @property
    def is_converted(self) -> bool:
        return self.file.is_file()

    def convert(self) -> None:
        """Raises `Int8UnusableError` where no int8 graph agrees with fp32."""
        if not self.is_converted:
            _save(self._checked_graph(), self.file)

    def load(self, shape: list[int] | None = None, *, brief: bool = False) -> Runner:
        """For inputs of its own shape, or of `shape`. The compiled graph is kept on disk too."""
        self.convert()
        file = self.file
        name = f"{file.name} {shape} {brief}"
        if name not in _compiled_by_name:
            try:
                _compiled_by_name[name] = _compiled_through_disk(file, shape, brief)
            except RuntimeError as error:
                raise FinenameError(
                    f"The converted {self.checkpoint.model} could not be loaded "
                    f"({first_clause(error)}): run `finename cache clear`, which breaks no run."
                ) from error
        return Runner(_compiled_by_name[name])

    def _checked_graph(self) -> Any:  # noqa: ANN401
        weights, samples = Weights(self.checkpoint), self.samples()
        reference, moments = self._watch(weights, samples)
        ways = [(_LARGEST_WEIGHTS[0], "bf16")] if has_bf16() else []
        for way in [*ways, *((largest, "f32") for largest in _LARGEST_WEIGHTS)]:
            parameter, output = self.build(weights, Int8(moments, *way))
            graph = ov.Model([output], [parameter])
            vectors = self.compared(Runner(compiled(graph))(samples))
            agreement = (unit(vectors) * unit(self.compared(reference))).sum(axis=1).mean()
            if agreement >= _LEAST_AGREEMENT:
                return graph
        raise Int8UnusableError(f"its vectors agree with fp32 only to a cosine of {agreement:.2f}")

    def _watch(self, weights: Weights, samples: Sequence[Any]) -> tuple[Floats, dict[str, Floats]]:
        watched = Watched()
        parameter, output = self.build(weights, watched)
        graph = ov.Model([output, *watched.moments.values()], [parameter])
        vectors, *moments = Runner(compiled(graph)).every_output(samples)
        means = (np.mean(moment, axis=0) for moment in moments)
        return vectors, dict(zip(watched.moments, means, strict=True))


def prepare_photo(checkpoint: Checkpoint, recipe: str, image: Image.Image) -> Ints:
    family = _FAMILIES[checkpoint.model]
    prepared: Ints = family.prepare_photo(image, family.SIDES[recipe])
    return prepared


def photo_tower(checkpoint: Checkpoint, recipe: str = RECIPE) -> Tower:
    def samples() -> list[Ints]:
        photos = [Image.open(path).convert("RGB") for path in sample_photos()]
        close_ups = [ImageOps.mirror(ImageOps.crop(p, min(p.size) // 4)) for p in photos]
        return [prepare_photo(checkpoint, recipe, photo) for photo in photos + close_ups]

    family = _FAMILIES[checkpoint.model]
    side = family.SIDES[recipe]
    return Tower(checkpoint, f"photos {side}", partial(family.photo_tower, side), samples)


def box_tower(checkpoint: Checkpoint) -> Tower:
    def build(weights: Weights, arithmetic: Arithmetic) -> tuple[Node, Node]:
        return owlvit.box_tower(owlvit.embed_queries(checkpoint), weights, arithmetic)

    def samples() -> list[Ints]:
        photos = (Image.open(path).convert("RGB") for path in sample_photos())
        return [owlvit.prepare_photo(photo, "sample") for photo in photos]

    def differences(outputs: Floats) -> Floats:
        """Between patches, since even wrong logits would agree in being far below zero."""
        centred: Floats = outputs - outputs.mean(axis=1, keepdims=True)
        return centred.reshape(len(outputs), -1)

    return Tower(checkpoint, f"boxes {PROMPTS}", build, samples, differences)


def prepare_text(checkpoint: Checkpoint, text: str) -> Floats:
    return _text_reader(checkpoint)(text)


def text_tower(checkpoint: Checkpoint) -> Tower:
    def samples() -> list[Floats]:
        return list(map(partial(prepare_text, checkpoint), _SAMPLE_TEXTS))

    return Tower(checkpoint, "texts", siglip.text_tower, samples)


@cache
def _text_reader(checkpoint: Checkpoint) -> Callable[[str], Floats]:
    weights = Weights(checkpoint)
    tokenizer = Tokenizer.from_file(str(checkpoint.folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(siglip.TEXT_TOKENS)
    return lambda text: siglip.embed_tokens(weights, tokenizer.encode(for_siglip(text)).ids)


def _compiled_through_disk(file: Path, shape: list[int] | None, brief: bool) -> Any:  # noqa: ANN401
    graph = core().read_model(file)
    if shape:
        graph.reshape(shape)
    if not os.access(file.parent, os.W_OK):  # As in a container whose image holds the models.
        return compiled(graph, brief=brief)
    # OpenVINO writes its cache in place, where another process may be reading it.
    with FileLock(file.with_suffix(".lock")):
        return compiled(graph, kept_in=file.with_suffix(""), brief=brief)


def _save(graph: Any, file: Path) -> None:  # noqa: ANN401
    # The weights land first, so that a graph file is never found without them.
    with replacing(file) as structure, replacing(file.with_suffix(".bin")) as weights:
        try:
            ov.serialize(graph, str(structure), str(weights))
        except RuntimeError as error:
            raise OSError(0, "the converted model could not be saved", str(file)) from error
