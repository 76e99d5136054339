"""OWL-ViT B/32, with the queries folded into its graph.

The graph takes any number of patches up to 24 by 24. A smaller one gets the top left
of the position embeddings, as the tiles of the mosaics that the model was trained on did.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from PIL import Image
from tokenizers import Tokenizer, models, pre_tokenizers

from finename.arrays import Floats, Ints, unit
from finename.models.detectors.detector import PROMPTS, Look, edges_of
from finename.models.hub import Checkpoint
from finename.models.int8.arithmetic import Arithmetic, Watched
from finename.models.int8.linear import Linear, Weights
from finename.models.int8.runtime import Node, Runner, compiled, floats, ints, op, ov
from finename.models.int8.transformer import clip_blocks, standardise, transform

LONG_SIDES: dict[Look, int] = {"sample": 384, "small": 512, "full": 768}
# The ratio of its sides from which a photo gets an input of 4 by 3.
_OBLONG = 1.2
_PATCH = 32
_GRID = LONG_SIDES["full"] // _PATCH
_WIDTH = 768
_EPSILON = 1e-5
_MEAN = np.array([0.48145466, 0.4578275, 0.40821073])
_DEVIATION = np.array([0.26862954, 0.26130258, 0.27577711])
_VISION, _TEXT = "owlvit.vision_model", "owlvit.text_model"


def prepare_photo(image: Image.Image, look: Look) -> Ints:
    """Stretching a photo to a square would add patches and no detail.

    But each shape needs a graph of its own, and a sample is too short to repay loading several.
    """
    long_side = LONG_SIDES[look]
    is_oblong = look != "sample" and max(image.size) >= _OBLONG * min(image.size)
    short_side = long_side * 3 // 4 if is_oblong else long_side
    size = (long_side, short_side) if image.width > image.height else (short_side, long_side)
    return np.asarray(image.resize(size, Image.Resampling.BICUBIC)).reshape(_input_shape(*size))


def _input_shape(width: int, height: int) -> list[int]:
    """Rows of patches, the rows in each, columns of patches, and the bytes across each."""
    return [height // _PATCH, _PATCH, width // _PATCH, _PATCH * 3]


def box_tower(queries: Floats, weights: Weights, arithmetic: Arithmetic) -> tuple[Node, Node]:
    """The graph's input and output: for each patch, four box offsets and a logit a query."""
    side = LONG_SIDES["sample"]  # The quickest to calibrate at.
    pixels = op.parameter([1, *_input_shape(side, side)], np.uint8)
    x = _norm(_embed(weights, pixels), weights, f"{_VISION}.pre_layernorm")
    blocks = clip_blocks(weights, _VISION, gelu="quick")
    x, _ = transform(x, blocks, arithmetic, merges={}, epsilon=_EPSILON)
    x = _norm(x, weights, f"{_VISION}.post_layernorm")
    whole, patches = op.variadic_split(x, ints(1), ints([1, -1])).outputs()
    x = _norm(op.multiply(patches, whole), weights, "layer_norm")

    hidden = op.gelu(weights.linear("box_head.dense0")(x), "erf")
    hidden = op.gelu(weights.linear("box_head.dense1")(hidden), "erf")
    offsets = weights.linear("box_head.dense2")(hidden)

    vectors = op.normalize_l2(weights.linear("class_head.dense0")(x), ints([-1]), 1e-12, "add")
    cosines = op.matmul(vectors, floats(queries), False, True)
    shift = weights.linear("class_head.logit_shift")(x)
    scale = op.add(op.elu(weights.linear("class_head.logit_scale")(x), 1.0), floats(1))
    return pixels, op.concat([offsets, op.multiply(op.add(cosines, shift), scale)], 2)


def read_output(output: Floats, across: int) -> tuple[Floats, Floats]:
    """The edges of each patch's box, and its score for each query."""
    down = len(output) // across
    rows, columns = np.divmod(np.arange(len(output)), across)
    # Offsets are from a box of one patch, at that patch's far corner.
    start = np.column_stack([columns + 1, rows + 1, np.ones((len(output), 2))]) / _GRID
    boxes = _sigmoid(output[:, :4] + np.log(start + 1e-4) - np.log1p(1e-4 - start))
    return edges_of(boxes * _GRID / np.tile([across, down], 2)), _sigmoid(output[:, 4:])


@cache
def embed_queries(checkpoint: Checkpoint) -> Floats:
    """A unit vector for each of `PROMPTS`, in fp32."""
    weights, texts = Weights(checkpoint), _tokenize(checkpoint, PROMPTS)
    longest = max(map(len, texts))
    # What follows a text's last token cannot sway it.
    padded = [tokens + [0] * (longest - len(tokens)) for tokens in texts]
    embedded = [weights.rows(f"{_TEXT}.embeddings.token_embedding.weight", p) for p in padded]
    positions = weights[f"{_TEXT}.embeddings.position_embedding.weight"][:longest]

    parameter = op.parameter([1, *positions.shape], np.float32)
    blocks = clip_blocks(weights, _TEXT, gelu="quick")
    x = op.add(parameter, floats(positions))
    x, _ = transform(x, blocks, Watched(), merges={}, causal=True, epsilon=_EPSILON)
    graph = ov.Model([_norm(x, weights, f"{_TEXT}.final_layer_norm")], [parameter])
    states = Runner(compiled(graph))(embedded)
    last = states[np.arange(len(texts)), [len(tokens) - 1 for tokens in texts]]
    return unit(last @ weights["owlvit.text_projection.weight"].T)


def _tokenize(checkpoint: Checkpoint, texts: Sequence[str]) -> list[list[int]]:
    """CLIP's tokens, for words of plain lower-case letters."""
    files = (str(checkpoint.folder / file) for file in ("vocab.json", "merges.txt"))
    tokenizer = Tokenizer(models.BPE.from_file(*files, end_of_word_suffix="</w>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    vocabulary = tokenizer.get_vocab()
    start, end = vocabulary["<|startoftext|>"], vocabulary["<|endoftext|>"]
    return [[start, *tokenizer.encode(text).ids, end] for text in texts]


def _embed(weights: Weights, pixels: Node) -> Node:
    kernel = weights[f"{_VISION}.embeddings.patch_embedding.weight"]
    flat = Linear(kernel.transpose(0, 2, 3, 1).reshape(_WIDTH, -1), np.zeros(_WIDTH))
    scale, shift = (np.tile(v, _PATCH**2) for v in (1 / (255 * _DEVIATION), -_MEAN / _DEVIATION))
    patches = op.transpose(pixels, ints([0, 1, 3, 2, 4]))
    patches = op.convert(op.reshape(patches, ints([1, -1, len(scale)]), False), "f32")

    positions = weights[f"{_VISION}.embeddings.position_embedding.weight"]
    grid = floats(positions[1:].reshape(_GRID, _GRID, _WIDTH))
    extent = op.gather(op.shape_of(pixels), ints([1, 3]), ints(0))
    used = op.reshape(op.slice(grid, ints([0, 0]), extent, ints([1, 1])), ints([-1, _WIDTH]), False)
    first = weights[f"{_VISION}.embeddings.class_embedding"] + positions[0]
    return op.concat([floats([[first]]), op.add(flat.after(scale, shift)(patches), used)], 1)


def _norm(x: Node, weights: Weights, name: str) -> Node:
    scale, shift = weights.norm(name)
    return op.add(op.multiply(standardise(x, _EPSILON), floats(scale)), floats(shift))


def _sigmoid(x: Floats) -> Floats:
    squashed: Floats = (1 + np.tanh(x / 2)) / 2
    return squashed
