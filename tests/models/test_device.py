"""The faults of a GPU, played on the CPU around real models."""

import shutil

import numpy as np
import pytest
import torch
from as_a_user import Watcher, command, rows
from models.test_open_clip import save_tiny
from PIL import Image
from served_lmm import MODEL
from tiny_models import save_tiny_clip, save_tiny_detector

from finename.errors import FinenameError
from finename.failures import plain_errors
from finename.models import defaults
from finename.models.encoders.patches import PatchEncoder
from finename.models.encoders.tracing import PixelGradients, Tracer
from finename.models.engine import Engine
from finename.models.lmms.lmm import Question
from finename.models.lmms.local import LocalLmm

FULL = torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB.")
NO_KERNEL = RuntimeError("CUDA error: no kernel image is available for execution on the device")
IMAGES = [Image.new("RGB", (40, 40), (25 * shade, 90, 200)) for shade in range(10)]


class PlayedGpu:
    """A card that takes `room` items at once, and raises `fault` for more."""

    def __init__(self, patch):
        self.room, self.fault, self.holds_weights = 1000, FULL, True
        self.broken_cards, self.batches = set(), []
        tensor_to, module_to = torch.Tensor.to, torch.nn.Module.to

        def move(item, *arguments, **keywords):
            place = keywords.pop("device", None) or next(iter(arguments), None)
            is_card = str(place).startswith("cuda")
            if is_card and str(place) in self.broken_cards:
                raise NO_KERNEL
            if is_card and isinstance(item, torch.nn.Module):
                self._load(item)
            to = tensor_to if isinstance(item, torch.Tensor) else module_to
            first = ["cpu"] if is_card else [] if place is None else [place]
            return to(item, *first, *arguments[1:], **keywords)

        patch.setattr(torch.Tensor, "to", move)
        patch.setattr(torch.nn.Module, "to", move)
        patch.setattr(torch.cuda, "device_count", lambda: 2)
        which = shutil.which
        patch.setattr(shutil, "which", lambda name, **_: name if "nvidia" in name else which(name))

    def _load(self, model):
        if not self.holds_weights:
            raise self.fault
        for layer in model.modules():
            if isinstance(layer, torch.nn.Conv2d | torch.nn.Embedding):
                layer.register_forward_pre_hook(self._take)

    def _take(self, _, inputs):
        self.batches.append(len(inputs[0]))
        if len(inputs[0]) > self.room:
            raise self.fault


@pytest.fixture
def gpu(monkeypatch):
    return PlayedGpu(monkeypatch)


@pytest.fixture
def watcher():
    return Watcher()


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return str(save_tiny_clip(tmp_path_factory.mktemp("clip"), seed=0))


@pytest.fixture(scope="module")
def open_clip(tmp_path_factory):
    pytest.importorskip("open_clip")
    return str(save_tiny(tmp_path_factory.mktemp("open-clip")))


def vectors(engine, model):
    encoder = engine.encoder(engine.checkpoint(model))
    photos = encoder.embed([encoder.prepare(image) for image in IMAGES])
    return np.vstack([photos, encoder.embed_texts(list("abcdefg"))])


def test_auto_takes_the_first_card_that_works_or_says_once_why_it_takes_none(gpu, watcher):
    assert Engine(Watcher()).device == "cuda"
    gpu.broken_cards = {"cuda"}
    assert Engine(Watcher()).device == "cuda:1"

    gpu.broken_cards = {"cuda", "cuda:1"}
    assert [Engine(watcher).device for _ in range(2)] == ["cpu", "cpu"]
    assert watcher.notes == [f"The GPU cannot be used ({NO_KERNEL}), so the models run on the CPU."]
    with pytest.raises(FinenameError, match=r"no kernel image.*add --device cpu"):
        _ = Engine(watcher, device="cuda").device


@pytest.mark.filterwarnings("ignore:.*CUDA is not available")
@pytest.mark.parametrize("library", ["clip", "open_clip"])
@pytest.mark.parametrize("fault", [FULL, RuntimeError("MPS backend out of memory (MPS allocated)")])
def test_a_batch_is_halved_until_it_fits(gpu, watcher, request, library, fault):
    model = request.getfixturevalue(library)
    expected = vectors(Engine(Watcher(), device="cpu", exact=True), model)
    gpu.room, gpu.fault = 3, fault

    found = vectors(Engine(watcher, device="cuda", exact=True), model)

    assert found == pytest.approx(expected, abs=1e-4)
    assert [size for size in gpu.batches if size > 3] == [10, 5]
    assert not watcher.notes


@pytest.mark.filterwarnings("ignore:.*CUDA is not available")
@pytest.mark.parametrize("library", ["clip", "open_clip"])
@pytest.mark.parametrize(
    ("holds_weights", "fault", "said"),
    [(False, FULL, "ran out of memory"), (True, FULL, "ran out"), (True, NO_KERNEL, "no kernel")],
)
def test_an_encoder_leaves_a_failing_gpu_unless_that_was_asked_for(
    gpu, watcher, request, library, holds_weights, fault, said
):
    model = request.getfixturevalue(library)
    expected = vectors(Engine(Watcher(), device="cpu"), model)
    gpu.room, gpu.holds_weights, gpu.fault = 0, holds_weights, fault

    assert vectors(Engine(watcher), model) == pytest.approx(expected, abs=1e-4)
    (note,) = watcher.notes
    assert said in note
    assert note.endswith("now runs on the CPU.")
    with pytest.raises(FinenameError, match=f"{said}.*add --device cpu"):
        vectors(Engine(watcher, device="cuda"), model)


def test_a_fault_that_is_not_the_gpus_is_not_hidden(gpu, clip, watcher):
    gpu.room, gpu.fault = 0, RuntimeError("shapes cannot be multiplied")
    with pytest.raises(RuntimeError, match="shapes"):
        vectors(Engine(watcher), clip)
    assert not watcher.notes


def test_a_detector_leaves_a_full_gpu(gpu, watcher, tmp_path):
    def detected(engine):
        return engine.detector(engine.checkpoint(model)).detect(IMAGES[:2])

    model, gpu.room = str(save_tiny_detector(tmp_path, "zebra")), 0

    assert np.array_equal(detected(Engine(watcher)), detected(Engine(watcher, device="cpu")))
    assert len(watcher.notes) == 1
    with pytest.raises(FinenameError, match=r"ran out of memory.*add --device cpu"):
        detected(Engine(watcher, device="cuda"))


@pytest.mark.slow
def test_the_models_of_an_explanation_leave_a_full_gpu(gpu, watcher, clip):
    gpu.room, engine = 0, Engine(watcher)
    checkpoint, direction = engine.checkpoint(clip), np.ones(24, np.float32)
    gradients = PixelGradients([checkpoint], engine.device, engine.way_back)

    trace = Tracer(checkpoint, engine.device, engine.way_back)(IMAGES[0])

    assert trace.sensitivity(direction).any()
    assert gradients(np.asarray(IMAGES[0]) / 255, lambda _: direction).any()
    assert PatchEncoder(engine)(IMAGES[0], 16).attention.shape[1:] == (4, 4)
    assert sum("now runs on the CPU" in note for note in watcher.notes) == 3
    assert defaults.SECOND_ENCODER in watcher.notes[-1]


@pytest.mark.slow
def test_a_local_lmm_leaves_a_full_gpu_or_stops_at_its_first_call(gpu, watcher):
    gpu.room, question = 0, Question("What is the capital of France? One word.", max_tokens=8)

    assert "Paris" in LocalLmm(MODEL, "cuda", way_back=watcher.note).ask(question).text
    assert watcher.notes == [f"The GPU ran out of memory with {MODEL}, which now runs on the CPU."]
    with pytest.raises(FinenameError, match="add --device cpu") as raised:
        LocalLmm(MODEL, "cuda").ask(question)
    assert raised.type is FinenameError  # A failed call would let the run go on to the next.


@pytest.mark.slow
def test_a_run_finishes_on_a_gpu_that_holds_no_model(gpu, clip, samples, run, tmp_path):
    gpu.holds_weights = False
    (tmp_path / "names.txt").write_text("cat\nrocket\n", encoding="utf-8")
    options = ("--encoder", clip, "--names", tmp_path / "names.txt", "--subjects", "whole")

    refusal = command("discover", samples, "--out", run, *options, "--device", "cuda").refusal()
    said = command("discover", samples, "--out", run, *options).succeeded().err

    assert refusal.endswith("add --device cpu.")
    assert "now runs on the CPU" in said
    assert len(rows(run)) == 10


@pytest.mark.parametrize(
    ("fault", "sentence"),
    [
        (FULL, "The GPU ran out of memory: add --device cpu"),
        (RuntimeError("DefaultCPUAllocator: can't allocate memory"), "not enough memory"),
    ],
)
def test_memory_that_runs_out_anywhere_else_gets_a_sentence(tmp_path, fault, sentence):
    with pytest.raises(FinenameError, match=sentence), plain_errors(tmp_path):
        raise fault
