import numpy as np
import pytest
from audit.protocols.scenes import audited, scene, worries, write_classes
from PIL import Image, ImageDraw, ImageOps
from toy_runs import toy_run

from finename.audit.protocols.backgrounds import inside_frame
from finename.metrics.shortcuts import background_pull


def test_classes_that_differ_only_by_a_border_are_flagged(fitted, tmp_path):
    colours = {"framed": "yellow", "bare": "yellow"}
    run = fitted(write_classes(tmp_path / "photos", colours, borders=["framed"]))

    figures = audited(run, "--protocol", "shortcuts")

    found = figures["shortcuts"]
    assert {each["name"] for each in found["classes"] if each["flagged"]} == set(colours)
    assert (found["same_class"]["value"], found["rival"]["value"]) == (1, 0)
    assert [each["severity"] for each in worries(figures, "shortcuts")] == ["serious"]
    assert "Own background: framed" in (run / "audit.html").read_text("utf-8")


def test_classes_that_differ_by_their_subjects_are_not(fitted, tmp_path):
    photos = write_classes(tmp_path / "photos", {"lemon": "yellow", "plum": "blue"})

    figures = audited(fitted(photos), "--protocol", "shortcuts", "--sample", 5, "--truth", photos)

    found = figures["shortcuts"]
    assert [each["flagged"] for each in found["classes"]] == [False]
    assert (found["photos"], found["measure"], found["rival"]["value"]) == (5, "accuracy", 1)
    assert not worries(figures, "shortcuts")


def test_a_run_of_small_classes_says_that_nothing_was_checked(tmp_path):
    run = toy_run(tmp_path, {"wren": 6, "jay": 4}).run

    figures = audited(run, "--protocol", "shortcuts")

    assert "needs two classes of at least 5 photos" in worries(figures, "shortcuts")[0]["text"]


@pytest.mark.parametrize(
    ("pull", "shared_shift", "found"), [(0.4, 1, 1), (0.4, 0, 0.05), (0.1, 1, 0.05)]
)
def test_a_pull_counts_only_if_it_is_large_and_the_backgrounds_have_something_in_common(
    pull, shared_shift, found
):
    random, p_values = np.random.default_rng(0), []
    for _ in range(200):
        lost, shifts = random.normal(20 * pull, 2, 10), random.normal(shared_shift, 1, (10, 50))
        p_values.append(background_pull(lost, 20, shifts).p_value)

    assert np.mean(np.less(p_values, 0.05)) == pytest.approx(found, abs=0.04)


def test_a_frame_is_found_through_jpeg_and_a_plain_backdrop_is_no_frame(tmp_path):
    ImageOps.expand(scene("yellow", 0), (0, 16, 8, 16), "black").save(tmp_path / "barred.jpg")
    product = Image.new("RGB", (96, 96), "white")
    ImageDraw.Draw(product).circle((48, 48), 30, "blue")

    with Image.open(tmp_path / "barred.jpg") as barred:
        assert inside_frame(barred) == pytest.approx((0, 17, 95, 111), abs=1)
    assert inside_frame(product) == inside_frame(scene("yellow", 0)) == (0, 0, 96, 96)
