"""Which int8 tower serves which checkpoint. Each is made once, and checked against fp32."""

import hashlib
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
from finename.models import defaults
from finename.models.cache import cache_folder
from finename.models.detectors.detector import PROMPTS
from finename.models.encoders.vector_cache import for_siglip
from finename.models.hub import Checkpoint
from finename.models.int8 import RECIPE, dinov2, owlvit, siglip
from finename.models.int8.linear import Arithmetic, Int8, Watched, Weights
from finename.models.int8.runtime import Node, Runner, compiled, machine, ov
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
    def _file(self) -> Path:
        identity = f"{self.checkpoint.revision} {self.recipe} {machine()}"
        return cache_folder() / "int8" / f"{hashlib.sha256(identity.encode()).hexdigest()[:24]}.xml"

    @property
    def is_converted(self) -> bool:
        return self._file.is_file()

    def convert(self) -> None:
        """Raises `Int8UnusableError` where no int8 graph agrees with fp32."""
        if not self.is_converted:
            _save(self._checked_graph(), self._file)

    def load(self) -> Runner:
        self.convert()
        name = self._file.name
        if name not in _compiled_by_name:
            _compiled_by_name[name] = compiled(ov.Core().read_model(self._file))
        return Runner(_compiled_by_name[name])

    def load_for(self, shape: list[int], *, brief: bool) -> Runner:
        """For inputs of `shape`. The compiled graph is kept on disk too, and so loads quickly."""
        self.convert()
        file = self._file
        name = f"{file.name} {shape} {brief}"
        if name not in _compiled_by_name:
            graph = ov.Core().read_model(file)
            graph.reshape(shape)
            # OpenVINO writes its cache in place, where another process may be reading it.
            with FileLock(file.with_suffix(".lock")):
                _compiled_by_name[name] = compiled(graph, kept_in=file.with_suffix(""), brief=brief)
        return Runner(_compiled_by_name[name])

    def _checked_graph(self) -> Any:  # noqa: ANN401
        weights, samples = Weights(self.checkpoint), self.samples()
        reference, moments = self._watch(weights, samples)
        for largest_weight in _LARGEST_WEIGHTS:
            parameter, output = self.build(weights, Int8(moments, largest_weight))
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


def prepare_photo(checkpoint: Checkpoint, image: Image.Image) -> Ints:
    prepared: Ints = _FAMILIES[checkpoint.model].prepare_photo(image)
    return prepared


def photo_tower(checkpoint: Checkpoint) -> Tower:
    def samples() -> list[Ints]:
        photos = [Image.open(path).convert("RGB") for path in sample_photos()]
        close_ups = [ImageOps.mirror(ImageOps.crop(p, min(p.size) // 4)) for p in photos]
        return [prepare_photo(checkpoint, photo) for photo in photos + close_ups]

    return Tower(checkpoint, f"{RECIPE} photos", _FAMILIES[checkpoint.model].photo_tower, samples)


def box_tower(checkpoint: Checkpoint) -> Tower:
    def build(weights: Weights, arithmetic: Arithmetic) -> tuple[Node, Node]:
        return owlvit.box_tower(owlvit.embed_queries(checkpoint), weights, arithmetic)

    def samples() -> list[Ints]:
        photos = (Image.open(path).convert("RGB") for path in sample_photos())
        return [owlvit.prepare_photo(photo, owlvit.QUICK_SIDE) for photo in photos]

    def differences(outputs: Floats) -> Floats:
        """Between patches, since even wrong logits would agree in being far below zero."""
        centred: Floats = outputs - outputs.mean(axis=1, keepdims=True)
        return centred.reshape(len(outputs), -1)

    return Tower(checkpoint, f"{RECIPE} boxes {PROMPTS}", build, samples, differences)


def prepare_text(checkpoint: Checkpoint, text: str) -> Floats:
    return _text_reader(checkpoint)(text)


def text_tower(checkpoint: Checkpoint) -> Tower:
    def samples() -> list[Floats]:
        return list(map(partial(prepare_text, checkpoint), _SAMPLE_TEXTS))

    return Tower(checkpoint, f"{RECIPE} texts v2", siglip.text_tower, samples)


@cache
def _text_reader(checkpoint: Checkpoint) -> Callable[[str], Floats]:
    weights = Weights(checkpoint)
    tokenizer = Tokenizer.from_file(str(checkpoint.folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(siglip.TEXT_TOKENS)
    return lambda text: siglip.embed_tokens(weights, tokenizer.encode(for_siglip(text)).ids)


def _save(graph: Any, file: Path) -> None:  # noqa: ANN401
    # The weights land first, so that a graph file is never found without them.
    with replacing(file) as structure, replacing(file.with_suffix(".bin")) as weights:
        try:
            ov.serialize(graph, str(structure), str(weights))
        except RuntimeError as error:
            raise OSError(0, "the converted model could not be saved", str(file)) from error
