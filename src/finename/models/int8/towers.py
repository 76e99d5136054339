"""Which int8 tower serves which checkpoint, and what each is calibrated on."""

from collections.abc import Callable
from functools import cache, partial

from PIL import Image, ImageOps
from tokenizers import Tokenizer

from finename.arrays import Floats, Ints
from finename.models import defaults
from finename.models.detector import PROMPTS
from finename.models.hub import Checkpoint
from finename.models.int8 import RECIPE, dinov2, owlvit, siglip
from finename.models.int8.conversion import Tower
from finename.models.int8.linear import Arithmetic
from finename.models.int8.runtime import Node
from finename.models.int8.weights import Weights
from finename.models.texts import for_siglip
from finename.samples import sample_photos

_SAMPLE_TEXTS = [
    f"a photo of a {name}."
    for name in (
        *("red fox", "laysan albatross, a type of bird", "quercus robur", "2012 volvo xc90"),
        *("bowl of ramen", "boeing 747-400, a type of aircraft", "person", "fly agaric", "ewe"),
        *("seven-spot ladybird, a type of beetle", "carton of oat milk", "wheat with leaf rust"),
    )
]
_FAMILIES = {defaults.ENCODER: siglip, defaults.SECOND_ENCODER: dinov2}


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
