"""Tiny checkpoints that open_clip itself made, held against open_clip's own vectors."""

import json
import shutil
import string
import sys
from fnmatch import fnmatch
from pathlib import Path

import numpy as np
import pytest
from as_a_user import Watcher, command, rows, table
from PIL import Image

import finename
from finename import Progress
from finename.arrays import unit
from finename.errors import FinenameError
from finename.models import hub
from finename.models.encoders.tracing import PixelGradients, Tracer
from finename.models.engine import Engine
from finename.naming.candidate import Candidate
from finename.naming.sentences import embed_names, sentence, taxonomic_text

pytestmark = pytest.mark.slow

SAFE, PICKLED = "open_clip_model.safetensors", "open_clip_pytorch_model.bin"
VIT = {"image_size": 32, "patch_size": 8, "width": 16, "head_width": 8, "layers": 2}
RESNET = {"image_size": 32, "patch_size": None, "width": 4, "head_width": 8, "layers": [1] * 4}
TIMM = {"image_size": 160, "timm_model_name": "test_vit", "timm_pool": "avg"}
# As SigLIP has it: its own tokenizer, no punctuation, and the answer in the last token.
LIKE_SIGLIP = {
    "hf_tokenizer_name": "nobody/letters",
    "tokenizer_kwargs": {"clean": "canonicalize"},
    "vocab_size": 64,
    "no_causal_mask": True,
    "pool_type": "last",
}
TEXTS = ["Cooper's Hawk", "a photo of a Black-capped  Chickadee.", "Mésange &amp; co", "long " * 99]
RED_FOX = (
    "a photo of Animalia Chordata Mammalia Carnivora Canidae Vulpes vulpes "
    "with common name red fox."
)


def save_tiny(folder, vision=VIT, text=(), weights=SAFE, seed=0, **preprocessing):
    import open_clip
    import torch
    from open_clip.push_to_hf_hub import save_for_hf

    towers = {
        "embed_dim": 24,
        "vision_cfg": vision,
        "text_cfg": {"width": 16, "heads": 2, "layers": 1, **dict(text)},
    }
    torch.manual_seed(seed)
    model = open_clip.CLIP(**towers, init_logit_scale=4.6)  # As a trained CLIP has it.
    usual = {"mean": (0.4, 0.5, 0.6), "std": (0.2, 0.3, 0.4)}
    open_clip.set_model_preprocess_cfg(model, usual | preprocessing)
    tokenizer = letter_tokenizer() if "hf_tokenizer_name" in text else None
    save_for_hf(model, tokenizer, towers, folder, safe_serialization=weights == SAFE)
    return folder


def letter_tokenizer():
    from tokenizers import Tokenizer, models
    from transformers import PreTrainedTokenizerFast

    tokens = ["<pad>", "?", " ", "-", "'", ".", *string.ascii_letters]
    letters = models.BPE({token: number for number, token in enumerate(tokens)}, [], unk_token="?")
    return PreTrainedTokenizerFast(tokenizer_object=Tokenizer(letters), pad_token="<pad>")


def encoder_of(model):
    engine = Engine(Progress(), device="cpu", exact=True)
    return engine.encoder(engine.checkpoint(str(model)))


def own_vectors(folder, images, texts):
    """As open_clip's README makes them."""
    import open_clip
    import torch

    model, _, preprocess = open_clip.create_model_and_transforms(f"local-dir:{folder}")
    tokenizer = open_clip.get_tokenizer(f"local-dir:{folder}")
    model.eval()
    with torch.no_grad():
        seen = model.encode_image(torch.stack([preprocess(image) for image in images]))
        return seen.numpy(), unit(model.encode_text(tokenizer(texts)).numpy())


@pytest.fixture(scope="module")
def bioclip(tmp_path_factory):
    return save_tiny(tmp_path_factory.mktemp("models") / "tiny-BioCLIP")


@pytest.fixture(scope="module")
def images():
    random = np.random.default_rng(0)
    shapes = [(60, 120, 3), (210, 170, 3), (20, 20, 3)]
    return [Image.fromarray(random.integers(0, 256, shape, dtype=np.uint8)) for shape in shapes]


@pytest.mark.parametrize(
    "made",
    [
        {},
        {"weights": PICKLED, "resize_mode": "squash", "interpolation": "bilinear"},
        {"vision": VIT | {"image_size": [32, 48]}, "resize_mode": "longest"},
        {"vision": RESNET},
        {"vision": TIMM, "text": LIKE_SIGLIP},
    ],
    ids=["vit", "pickled", "padded", "resnet", "siglip"],
)
def test_vectors_are_open_clips_own_and_can_be_traced(tmp_path, images, made):
    folder = save_tiny(tmp_path / "model", **made)
    seen, read = own_vectors(folder, images, TEXTS)
    encoder = encoder_of(folder)

    assert encoder.embed(list(map(encoder.prepare, images))) == pytest.approx(seen, abs=1e-5)
    assert unit(encoder.embed_texts(TEXTS)) == pytest.approx(read, abs=1e-5)
    assert unit(encoder.embed_texts(TEXTS[:2])) == pytest.approx(read[:2], abs=1e-5)
    assert encoder.logit_scale == pytest.approx(np.exp(4.6))

    direction = read[0]
    heat = Tracer(encoder.checkpoint, "cpu")(images[0]).sensitivity(direction)
    has_no_grid = made.get("vision") == RESNET or made.get("resize_mode") == "longest"
    assert heat.any() != has_no_grid

    pixels = np.asarray(images[0]) / 255
    slope = PixelGradients([encoder.checkpoint], "cpu")(pixels, lambda _: direction)
    pushed = np.clip(np.asarray(images[0]) + 4 * np.sign(slope), 0, 255).astype(np.uint8)
    after = encoder.embed([encoder.prepare(Image.fromarray(pushed))])
    assert unit(after)[0] @ direction > unit(seen)[0] @ direction


def test_a_trace_covers_only_the_crop(bioclip, images):
    trace = Tracer(hub.fetch(str(bioclip)), "cpu")(images[0])
    assert trace.box == (0.25, 0, 0.75, 1)


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A hub with one repository, whose folder this is, and an empty cache."""
    repository, snapshot = tmp_path / "repository", tmp_path / "snapshots" / "abc123"

    def download(model, *, revision, allow_patterns, local_files_only):
        assert model == "imageomics/bioclip"
        if local_files_only and not snapshot.exists():
            raise FileNotFoundError(model)
        snapshot.mkdir(parents=True, exist_ok=True)
        for file in [] if local_files_only else repository.iterdir():
            if any(fnmatch(file.name, pattern) for pattern in allow_patterns):
                shutil.copy(file, snapshot)
        return str(snapshot)

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    return repository


@pytest.mark.parametrize("formats", [[PICKLED], [SAFE, PICKLED]])
def test_a_hub_id_with_or_without_its_prefix_fetches_one_file_of_weights(served, formats):
    for weights in formats:
        save_tiny(served, weights=weights)
    assert hub.find("imageomics/bioclip") is None

    checkpoint = hub.fetch("hf-hub:imageomics/bioclip")

    assert checkpoint == hub.find("imageomics/bioclip") == hub.find("hf-hub:imageomics/bioclip")
    assert (checkpoint.model, checkpoint.revision) == ("imageomics/bioclip", "abc123")
    assert {file.name for file in checkpoint.folder.glob("*model*")} == {formats[0]}
    assert encoder_of("hf-hub:imageomics/bioclip").embed_texts(["fox"]).shape == (1, 24)


def test_without_the_extra_nothing_large_is_fetched_and_the_extra_is_named(
    served, samples, run, monkeypatch, tmp_path
):
    save_tiny(served)
    monkeypatch.setitem(sys.modules, "open_clip", None)
    for model in ("imageomics/bioclip", served):
        outcome = command("discover", samples, "--out", run, "--encoder", model)
        assert "pip install 'finename[open-clip]'" in outcome.refusal()
    assert not list(tmp_path.glob("snapshots/*/*model*"))


class Touching:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_pickled_weights_run_no_code(tmp_path):
    import torch

    folder = save_tiny(tmp_path / "model", weights=PICKLED)
    torch.save({"logit_scale": Touching(tmp_path / "touched")}, folder / PICKLED)

    with pytest.raises(FinenameError, match="hold more than tensors"):
        encoder_of(folder).embed_texts(["fox"])
    assert not (tmp_path / "touched").exists()


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        (SAFE, "half a download", "could not be loaded"),
        (SAFE, None, "not a whole open_clip model"),
        ("open_clip_config.json", None, "not a whole open_clip model"),
        ("open_clip_config.json", "[]", "is damaged"),
        ("open_clip_config.json", '{"model_cfg": {"vision_cfg": {}}}', "could not be loaded"),
    ],
)
def test_a_damaged_folder_is_refused(bioclip, samples, run, tmp_path, file, content, cause):
    folder = shutil.copytree(bioclip, tmp_path / "copy")
    (folder / file).unlink()
    if content:
        (folder / file).write_text(content, encoding="utf-8")

    assert cause in command("discover", samples, "--out", run, "--encoder", folder).refusal()


def test_other_weights_are_another_revision_and_a_copy_is_not(bioclip, tmp_path):
    folders = bioclip, shutil.copytree(bioclip, tmp_path / "a"), save_tiny(tmp_path / "b", seed=1)
    first, copied, retrained = (hub.fetch(str(folder)).revision for folder in folders)
    assert first == copied != retrained


@pytest.mark.parametrize(
    ("candidate", "taxon"),
    [
        (Candidate("Bombus terrestris"), "Insecta Hymenoptera Apidae Bombus terrestris"),
        (Candidate("bumblebee", "Bombus sp."), "Insecta Hymenoptera Apidae Bombus"),
        (Candidate("wolf", "Canis lupus lupus Linnaeus, 1758"), "Canidae Canis lupus"),
        (Candidate("lemon", "Citrus \u00d7 limon"), "Sapindales Rutaceae Citrus limon"),
        (Candidate("gannet", "Morus bassanus"), "Aves Suliformes Sulidae Morus bassanus"),
        (Candidate("mulberry", "Morus alba"), "Rosales Moraceae Morus alba"),
    ],
)
def test_taxonomic_text(candidate, taxon):
    assert taxonomic_text(candidate).endswith(f" {taxon} with common name {candidate.name}.")


@pytest.mark.parametrize(
    "candidate",
    [
        Candidate("Honda Civic"),
        Candidate("Magnolia"),
        Candidate("Vanilla slice", lineage=("food",)),
        Candidate("gannet or mulberry", "Morus"),
        Candidate("marram grass", "Ammophila arenaria", lineage=("plant", "grass")),
        Candidate("snark", "Snarkus boojum"),
    ],
)
def test_no_taxonomy_is_guessed(candidate):
    assert taxonomic_text(candidate) is None


@pytest.mark.parametrize(
    ("place", "is_bioclip"),
    [
        ("BioCLIP-2", True),
        ("models--imageomics--bioclip/snapshots/abc123", True),
        ("bioclip-trials/other", False),
    ],
)
def test_only_bioclip_reads_taxonomic_text(bioclip, images, tmp_path, place, is_bioclip):
    names = [Candidate("red fox", "Vulpes vulpes"), Candidate("rocket")]
    _, read = own_vectors(bioclip, images, [RED_FOX, sentence(names[1])])

    vectors = embed_names(encoder_of(shutil.copytree(bioclip, tmp_path / place)), names, Progress())

    assert np.allclose(vectors, read, atol=1e-3) == is_bioclip


@pytest.fixture(scope="module")
def discovered(bioclip, samples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("open-clip")
    checklist = folder / "names.csv"
    checklist.write_text(
        "name,scientific name\ncat,Felis catus\ndahlia,Dahlia pinnata\nrocket,\n", encoding="utf-8"
    )
    options = ["--encoder", f"local-dir:{bioclip}", "--names", checklist, "--method", "findr"]
    outcome = command("discover", samples, "--out", folder / "run", *options, "--views", 1)
    return folder / "run", outcome.succeeded()


def test_discover_and_predict_agree_and_say_that_nothing_is_calibrated(
    discovered, samples, tmp_path
):
    run, outcome = discovered
    predicted = command("predict", run, samples, "--output", tmp_path / "labels.csv").succeeded()

    assert {row["label"] for row in rows(run).values()} <= {"cat", "dahlia", "rocket"}
    assert table(tmp_path / "labels.csv") == table(run / "labels.csv")
    for text in (outcome.err, predicted.err, (run / "index.html").read_text(encoding="utf-8")):
        assert text.count("never calibrated for tiny-BioCLIP") == 1


def test_the_default_encoder_has_no_such_caveat(sample_run):
    assert "never calibrated" not in (sample_run.run / "index.html").read_text(encoding="utf-8")


def test_the_default_method_names_from_the_lexicon(bioclip, samples, run):
    watcher = Watcher()
    result = finename.discover(samples, run, encoder=str(bioclip), progress=watcher)

    assert watcher.tasks["Embedding names"] > 0
    for labels in (result.labels, finename.predict(run, samples)):
        assert all(label.label and 0 <= label.confidence <= 1 for label in labels)


def test_a_learned_run_needs_no_caveat_and_is_explained(bioclip, run, tmp_path):
    random = np.random.default_rng(0)
    for name, colour in {"lemon": (200, 200, 40), "plum": (90, 30, 120)}.items():
        (tmp_path / "photos" / name).mkdir(parents=True)
        for number in range(3):
            pixels = (colour + random.uniform(0, 55, (48, 64, 3))).astype(np.uint8)
            Image.fromarray(pixels).save(tmp_path / "photos" / name / f"{number}.jpg")

    learned = command("learn", tmp_path / "photos", "--out", run, "--encoder", bioclip)
    predicted = command("predict", run, tmp_path / "photos", "--output", tmp_path / "labels.csv")
    command("explain", run, "plum/0.jpg", "--output", tmp_path / "why.json").succeeded()

    assert "never calibrated" not in learned.succeeded().err + predicted.succeeded().err
    assert np.max(json.loads((tmp_path / "why.json").read_bytes())["heat"]) == 1
