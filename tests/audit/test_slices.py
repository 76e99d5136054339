import numpy as np
import pytest
from audit.audits import audit, worries, written
from PIL import Image, ImageEnhance
from toy_runs import toy_run

from finename.audit.checks.slices import weak_by_looks

PHOTOS = 1200


def slices(tmp_path, columns, wrong):
    """The slices of a model that is `wrong` on those photos."""
    files, true = [f"{number}.jpg" for number in range(PHOTOS)], np.arange(PHOTOS) % 6
    said = zip(files, (true + wrong) % 6, strict=True)
    cells = zip(files, true, *columns.values(), strict=True)
    truth = written(tmp_path / "truth.csv", ["file", "label", *columns], cells)
    predictions = written(tmp_path / "model.csv", ["file", "label"], said)
    return audit(predictions, "--truth", truth, out=tmp_path)["slices"]


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def columns(random):
    return {
        "site": random.choice(list("ABCD"), PHOTOS),
        "season": random.choice(["wet", "dry", "NA"], PHOTOS),
        "depth": random.uniform(0, 100, PHOTOS).round(1),
        "note": [f"photo {number}" for number in range(PHOTOS)],
    }


def test_columns_that_have_nothing_to_do_with_the_errors_give_no_slice(tmp_path, columns, random):
    found = slices(tmp_path, columns, random.random(PHOTOS) < 0.2)
    assert found["weak"] == found["unnamed"] == []
    assert {each["column"] for each in found["all"]} == {"site", "season", "depth"}
    assert found["worst_group"] == min(found["all"], key=lambda each: each["accuracy"]["value"])


def test_the_far_end_of_a_number_is_one_slice(tmp_path, columns, random):
    wrong = random.random(PHOTOS) < np.where(columns["depth"] > 95, 0.7, 0.1)
    found = slices(tmp_path, columns, wrong)
    assert [(each["column"], each["value"][:2]) for each in found["weak"]] == [("depth", "95")]
    assert found["unnamed"] == []


def test_a_slice_that_two_columns_make_is_found(tmp_path, columns, random):
    inside = (columns["site"] == "B") & (columns["season"] == "wet")
    found = slices(tmp_path, columns, random.random(PHOTOS) < np.where(inside, 0.6, 0.05))
    assert [(each["value"], each["photos"]) for each in found["unnamed"]] == [
        ("wet and B", inside.sum())
    ]


def test_photos_of_a_like_look_that_fail_are_found_with_no_column(random):
    classes, is_odd = random.integers(20, size=600), random.random(600) < 0.15
    looks = 3 * np.eye(40)[classes] + random.standard_normal((600, 40)) / 4
    looks[is_odd, -1] += 2
    wrong = random.random(600) < np.where(is_odd, 0.6, 0.1)
    (found,) = weak_by_looks(looks, classes, wrong)
    assert is_odd[found.inside].mean() > 0.8
    assert weak_by_looks(looks, classes, random.permutation(wrong)) == {}


def test_the_photos_own_brightness_and_camera_are_columns(tmp_path):
    def exif(number):
        tags = Image.Exif()
        tags[0x0110] = "old" if number % 5 == 0 else "new"
        return tags

    made = toy_run(tmp_path, {"wren": 50, "rook": 50}, exif=exif)
    dark = list(made.truth)[::5]
    for file in dark:
        with Image.open(made.photos / file) as photo:
            ImageEnhance.Brightness(photo).enhance(0.2).save(made.photos / file)
    cells = [(f, int((kind == "wren") != (f in dark))) for f, kind in made.truth.items()]
    figures = audit(made.run, "--truth", written(tmp_path / "t.csv", ["file", "label"], cells))
    weak = {each["column"]: each["photos"] for each in figures["slices"]["weak"]}
    assert weak["camera"] == 20
    assert weak["brightness"] in (20, 21)
    assert 'The 20 photos with "camera: old" do badly' in worries(figures)
