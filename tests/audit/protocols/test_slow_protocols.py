import shutil

import numpy as np
import pytest
from as_a_user import command
from audit.protocols.scenes import audited, scene, worries, write_classes
from PIL import Image
from toy_runs import toy_run

from finename.arrays import unit
from finename.audit.protocols.corruptions import CORRUPTIONS, SEVERITIES, as_shares, corrupted
from finename.methods.diagnostics.attacks import fgsm, loss_slope, pgd, random_signs
from finename.models import hub
from finename.models.encoders.tracing import PixelGradients
from finename.models.encoders.transformers_encoder import TorchEncoder

FRUIT = {"lemon": "yellow", "plum": "blue"}


def test_aimed_changes_turn_labels_that_noise_of_the_same_size_does_not(fitted, tmp_path):
    close = {"lemon": (200, 200, 40), "lime": (190, 210, 40)}
    run = fitted(write_classes(tmp_path / "photos", close, count=3))

    found = audited(run, "--protocol", "attacks", "--sample", 4)["attacks"]

    assert (found["photos"], found["norm"], found["radius"]) == (4, "inf", 4 / 255)
    assert found["unaltered"]["value"] == found["noise"]["value"] == 1
    assert found["pgd"]["value"] <= found["fgsm"]["value"] < 0.5


def test_attacks_stay_within_their_radius_and_the_range_of_pixels():
    random = np.random.default_rng(0)
    pixels, uphill = random.choice([0, 0.5, 1], (6, 6, 3)), random.standard_normal((6, 6, 3))
    best = (pixels + 0.1 * np.sign(uphill)).clip(0, 1)

    assert fgsm(pixels, lambda _: uphill, 0.1) == pytest.approx(best)
    assert pgd(pixels, lambda _: uphill, 0.1, 10, random) == pytest.approx(best)
    assert np.abs(random_signs(pixels, 0.1, random) - pixels)[pixels == 0.5] == pytest.approx(0.1)


def test_the_gradient_is_that_of_the_cross_entropy_through_the_real_preprocessing(tiny_clip):
    import torch

    checkpoint, random = hub.find(str(tiny_clip), None), np.random.default_rng(0)
    encoder, weights = TorchEncoder(checkpoint, "cpu", exact=True), random.standard_normal((24, 3))
    picture, seen = scene("olive", 0), []

    def loss(pixels):
        prepared = encoder.prepare(255 * torch.from_numpy(pixels).permute(2, 0, 1))
        logits = torch.from_numpy(unit(encoder.embed([prepared])) @ weights)
        return torch.nn.functional.cross_entropy(logits, torch.tensor([0])).item()

    def slope_at(vector):
        seen.append(vector)
        return loss_slope(lambda vectors: vectors @ weights, np.arange(3) == 0, vector)

    pixels = as_shares(picture)
    gradient = PixelGradients([checkpoint], "cpu")(pixels, slope_at)

    assert seen[0] == pytest.approx(unit(encoder.embed([encoder.prepare(picture)]))[0], abs=0.02)
    step = 1e-3 * np.sign(gradient)
    # The cross-entropy is the softplus of the log odds.
    expected = (1 - np.exp(-loss(pixels))) * (gradient * step).sum()
    assert (loss(pixels + step) - loss(pixels - step)) / 2 == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("corruption", CORRUPTIONS)
def test_each_severity_does_more_damage(corruption, samples):
    with Image.open(min(samples.iterdir())) as photo:
        picture = photo.convert("RGB").resize((128, 96))
    altered = [corrupted(picture, corruption, severity) for severity in SEVERITIES]

    mild, middling, severe = (np.abs(as_shares(a) - as_shares(picture)).mean() for a in altered)
    assert 0 < mild < middling < severe


def test_classes_told_apart_by_colour_survive_blur_but_not_lost_contrast(fitted, tmp_path):
    photos = write_classes(tmp_path / "photos", {"lemon": "yellow", "olive": "olive"}, count=2)
    run = fitted(photos)

    found = audited(run, "--protocol", "Corruptions", "--truth", photos)["corruptions"]

    assert (found["photos"], found["measure"]) == (4, "accuracy")
    assert found["unaltered"]["value"] == found["blur"]["1"]["value"] == 1
    assert found["contrast"]["5"]["value"] < 1

    for photo in photos.glob("*/*.png"):
        photo.write_bytes(b"")
    assert "can no longer be read" in command("audit", run, "--protocol", "corruptions").refusal()


def test_another_folder_is_scored_by_the_runs_own_match(fitted, tmp_path):
    photos = write_classes(tmp_path / "photos", FRUIT)
    shifted = {"Lemons": "yellow", "plum": "gold", "lime": "lime"}
    other = write_classes(tmp_path / "shop", shifted, seed=1)
    shutil.copy(photos / "plum" / "0.png", other / "plum" / "copy.png")
    run = fitted(photos)

    figures = audited(run, "--truth", photos, "--other-photos", other)

    found = figures["cross_domain"]
    assert (found["photos"], found["photos_of_other_classes"]) == (15, 5)
    assert [found[key]["value"] for key in ("home", "accuracy", "loss")] == [1, 0.5, 0.5]
    assert found["oscr"]["value"] <= 0.5
    assert "on the photos in shop" in worries(figures, "cross_domain")[0]["text"]
    by_name = audited(run, "--other-photos", other)["cross_domain"]
    assert (by_name["accuracy"], by_name.get("home")) == (found["accuracy"], None)
    assert "the run's own" in command("audit", run, "--other-photos", photos).refusal()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--protocol", "attack"], "not 'attack'"),
        (["--protocol", "attacks", "--sample", 0], "at least 1, not 0"),
        (["--sample", 5], "--sample needs"),
        (["--other-truth", "truth.csv"], "needs --other-photos"),
        (["--other-photos", "nowhere"], "nowhere"),
    ],
)
def test_a_bad_option_is_refused_before_the_run_is_opened(options, cause, run):
    assert cause in command("audit", run, *options).refusal()


def test_a_table_has_no_classifier_to_attack(tmp_path):
    table = toy_run(tmp_path).truth_table

    assert "need a run" in command("audit", table, "--protocol", "attacks").refusal()
