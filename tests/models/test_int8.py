from dataclasses import replace

import numpy as np
import pytest
from PIL import ImageOps
from scipy.special import ndtr

from finename.arrays import unit
from finename.models import defaults
from finename.models.engine import Engine
from finename.models.int8 import FIRST_RECIPE
from finename.photos.loader import open_photo
from finename.progress import Progress
from finename.samples import sample_photos

# Through our own module, which keeps OpenVINO from reporting its import.
pytest.importorskip("finename.models.int8.runtime", reason="OpenVINO is for x86 machines only")

from finename.models.int8 import towers
from finename.models.int8.arithmetic import Int8
from finename.models.int8.linear import Linear
from finename.models.int8.runtime import Runner, compiled, floats, has_bf16, op, ov
from finename.models.int8.transformer import merge_tokens

pytestmark = pytest.mark.slow

FAST, EXACT = (Engine(Progress(), device="cpu", exact=exact) for exact in (False, True))


def embed(engine, model, photos, like=None):
    encoder = engine.encoder(engine.checkpoint(model), like)
    return unit(encoder.embed([encoder.prepare(photo) for photo in photos]))


@pytest.mark.parametrize("model", [defaults.ENCODER, defaults.SECOND_ENCODER])
@pytest.mark.parametrize(("like", "least"), [(None, 0.94), (FIRST_RECIPE, 0.96)])
def test_photo_vectors_agree_with_transformers_and_ignore_their_batch(model, like, least):
    # Mirrored, since the samples themselves are what the graphs are calibrated on.
    photos = [ImageOps.mirror(open_photo(path).pixels()) for path in sample_photos()[2:5]]
    fast = embed(FAST, model, photos, like)
    # Rounding decides which tokens merge, so one photo's cosine varies with the processor.
    assert (fast * embed(EXACT, model, photos)).sum(axis=1).mean() > least
    np.testing.assert_array_equal(fast[1], embed(FAST, model, photos[1:2], like)[0])


def test_text_vectors_agree_with_transformers():
    texts = ["A photo of a Grey Heron bird.", "Rødhals", "very " * 80]
    checkpoint = FAST.checkpoint(defaults.ENCODER)
    fast, exact = (unit(e.text_encoder(checkpoint).embed_texts(texts)) for e in (FAST, EXACT))
    assert (fast * exact).sum(axis=1).min() > 0.99


def test_boxes_and_their_scores_agree_with_transformers():
    (astronaut,) = (path for path in sample_photos() if path.stem == "astronaut")
    photo = ImageOps.mirror(open_photo(astronaut).pixels())
    detectors = [engine.detector(engine.checkpoint(defaults.DETECTOR)) for engine in (FAST, EXACT)]
    assert detectors[0].recipe.startswith("int8")
    fast, exact = (detector.detect([detector.prepare(photo)])[0] for detector in detectors)

    likeliest = np.argsort(exact[:, 4:].max(axis=1))[-5:]
    np.testing.assert_allclose(fast[likeliest], exact[likeliest], atol=0.06)
    for category in range(4, 7):
        assert np.corrcoef(np.log(fast[:, category]), np.log(exact[:, category]))[0, 1] > 0.95


def test_a_detector_that_cannot_be_converted_leaves_the_encoders_fast(monkeypatch):
    def convert(tower):
        if tower.checkpoint.model == defaults.DETECTOR:
            raise towers.Int8UnusableError("it disagrees")

    monkeypatch.setattr(towers.Tower, "is_converted", False)
    monkeypatch.setattr(towers.Tower, "convert", convert)
    engine = Engine(Progress(), device="cpu")
    assert engine.detector(engine.checkpoint(defaults.DETECTOR)).recipe.startswith("fp32")
    assert engine.encoder(engine.checkpoint(defaults.ENCODER)).recipe.startswith("int8")


def test_merging_folds_twins_together_and_keeps_the_weighted_sum():
    tokens = np.random.default_rng(0).standard_normal((8, 16)).astype(np.float32)
    tokens[3], tokens[7] = tokens[4], tokens[2]
    x = op.parameter([1, 8, 16], np.float32)
    graph = ov.Model(list(merge_tokens(x, floats(np.ones((1, 8, 1))), x, 2)), [x])
    (merged,), (sizes,) = Runner(compiled(graph)).every_output([tokens])
    assert sizes.ravel().tolist() == [1, 2, 2, 1, 1, 1]
    np.testing.assert_allclose((merged * sizes).sum(axis=0), tokens.sum(axis=0), atol=1e-5)


def test_the_polynomial_is_near_the_true_gelu():
    values = np.concatenate([np.linspace(-8, 8, 4001), [-300, 300]]).astype(np.float32)
    x = op.parameter([1, len(values)], np.float32)
    graph = ov.Model([Int8({}, 127, "f32").gelu(x, "erf")], [x])
    (quick,) = Runner(compiled(graph))([values])
    np.testing.assert_allclose(quick, values * ndtr(values), atol=0.0015)


def small_tower(overflows_above):
    """One layer, whose int8 form goes wrong as it would where sums overflow."""
    random = np.random.default_rng(0)
    layer, tried = Linear(random.standard_normal((16, 32)), np.zeros(16)), []

    def build(weights, arithmetic):
        x = op.parameter([1, 4, 32], np.float32)
        is_int8 = isinstance(arithmetic, Int8)
        tried.extend([arithmetic.largest_weight] if is_int8 else [])
        broken = is_int8 and arithmetic.largest_weight > overflows_above
        (y,) = arithmetic.apply("layer", op.abs(x) if broken else x, layer)
        return x, op.reshape(y, op.constant(np.array([1, -1])), False)

    samples = list(random.standard_normal((6, 4, 32)).astype(np.float32))
    real = towers.photo_tower(FAST.checkpoint(defaults.SECOND_ENCODER))
    return replace(
        real, recipe=f"test {overflows_above}", build=build, samples=lambda: samples
    ), tried


def test_weights_lose_a_bit_where_8_bit_sums_go_wrong():
    tower, tried = small_tower(overflows_above=63)
    tower.convert()
    tower.convert()
    assert tried == [127] * has_bf16() + [127, 63]


def test_a_graph_that_disagrees_with_fp32_is_never_saved():
    tower, _ = small_tower(overflows_above=0)
    with pytest.raises(towers.Int8UnusableError, match="agree with fp32 only"):
        tower.convert()
    assert not tower.is_converted
