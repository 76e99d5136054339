"""Pictures, names and labels that are in memory, and results that stay there."""

import io
import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from as_a_user import command, rows, table
from PIL import ExifTags, Image
from toy_runs import toy_run, toy_survey

import finename
from finename import FinenameError
from finename.models.engine import Engine

FILES = ["motorcycle_left.png", "chelsea.png", "motorcycle_right.png", "coffee.png"]


@pytest.fixture(scope="module")
def images(samples):
    return [Image.open(samples / file).convert("RGB") for file in FILES]


@pytest.fixture(scope="module")
def classifier(sample_run):
    with finename.load(sample_run.run / "classifier.safetensors") as loaded:
        yield loaded


@pytest.fixture(scope="module")
def learnt(images, tmp_path_factory):
    """From a list with a bad item, and with no label for the second motorcycle."""
    out = tmp_path_factory.mktemp("learnt") / "run"
    return finename.learn([*images, 7], ["<b>bike", "cat", None, "cup", None], out)


def unnamed(labels):
    return [replace(label, file="") for label in labels]


def test_every_form_of_a_picture_gets_the_label_that_its_run_gave(samples, sample_run, classifier):
    path = samples / "chelsea.png"
    array = np.asarray(Image.open(path))
    forms = [Image.open(path), path, str(path), path.read_bytes()]
    forms += [{"bytes": path.read_bytes(), "path": None}]
    arrays = [array, array / 255, array.transpose(2, 0, 1)]
    (own,) = [label for label in sample_run.labels if label.file == "chelsea.png"]

    labels = classifier.predict(forms)

    assert [label.file for label in labels] == ["0", str(path), str(path), "3", "4"]
    assert unnamed(labels) == unnamed([own] * len(forms))
    assert {label.class_id for label in classifier.predict(arrays)} == {own.class_id}
    assert len(classifier.predict(array)) == 1
    assert len(classifier.predict(np.stack([array, array]))) == 2
    assert classifier.predict([]) == []


def test_an_image_is_turned_upright_as_its_file_would_be(images, classifier):
    tags, file = Image.Exif(), io.BytesIO()
    tags[ExifTags.Base.Orientation] = 6
    new = images[1].crop((1, 1, 400, 300))
    new.transpose(Image.Transpose.ROTATE_90).save(file, "PNG", exif=tags)

    turned, upright = classifier.predict([Image.open(file), new])

    assert (turned.class_id, turned.confidence) == (upright.class_id, upright.confidence)


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        (None, "type NoneType is no picture: give a PIL image"),
        (b"<html>", "not an image"),
        ("nowhere.jpg", "No such file"),
        (np.zeros((9, 9, 7), np.uint8), "shape (9, 9, 7)"),
        (np.linspace(-2, 2, 300).reshape(10, 10, 3), "unnormalised"),
        (Image.new("RGB", (0, 0)), "no pixels"),
    ],
    ids=["none", "bytes", "path", "shape", "normalised", "empty"],
)
def test_a_bad_item_fails_alone_with_its_cause(samples, classifier, item, cause):
    bad, good = classifier.predict([item, samples / "coffee.png"])

    assert (bad.status, good.status != "failed") == ("failed", True)
    assert cause in bad.note
    assert classifier.predict([item]) == [bad]


def test_threads_share_one_set_of_models(images, classifier, monkeypatch):
    alone = [classifier.predict(image) for image in images]
    monkeypatch.delattr(Engine, "encoder")

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(classifier.predict, images * 2)) == alone * 2


def test_the_command_takes_single_files(samples, sample_run, tmp_path):
    for files in ([samples / "coffee.png"], [samples / "page.png", samples / "coffee.png"]):
        command("predict", sample_run.run, *files, "--output", tmp_path / "out.csv").succeeded()

        assert [(row["file"], row["label"]) for row in table(tmp_path / "out.csv")] == [
            (str(file), rows(sample_run.run)[file.name]["label"]) for file in files
        ]


def test_a_list_is_labelled_in_its_order(learnt):
    frame = learnt.to_pandas()

    assert list(frame["label"][:4]) == ["<b>bike", "cat", "<b>bike", "cup"]
    assert (frame["status"][4], frame["class_id"].dtype) == ("failed", "Int64")
    assert "type int is no picture" in frame["note"][4]
    assert list(frame.columns) == list(table(learnt.run / "labels.csv")[0])


def test_a_run_of_images_is_whole_wherever_it_moves(learnt, images, tmp_path):
    run = finename.load(shutil.copytree(learnt.run, tmp_path / "moved"))

    assert run.labels == learnt.labels
    assert unnamed(run.predict(images)) == unnamed(learnt.labels[:4])
    with pytest.raises(FinenameError, match="reordered"):
        run.answer(run.labels.to_pandas()["label"][::-1], "Ana")
    with pytest.raises(FinenameError, match="None for no label"):
        run.answer([-1, -1, "cup", -1, -1], "Ana")
    assert run.answer({2: "cup"}, "Ana") == 1
    assert run.predict(images[2])[0].label == run.labels[2].label == "cup"
    assert run.export("folders", tmp_path / "sorted", files="link") == 4
    link = next((tmp_path / "sorted" / "cat").iterdir())
    assert link.resolve().is_relative_to(run.path)
    assert Image.open(link).tobytes() == images[1].tobytes()
    assert np.isnan(run.vectors()).any(axis=1).tolist() == [False] * 4 + [True]


def test_other_images_do_not_replace_those_of_a_run(learnt, images, tmp_path):
    run = shutil.copytree(learnt.run, tmp_path / "run")
    before = sorted((run / "from-python").rglob("*"))

    with pytest.raises(FinenameError, match="is of other photos"):
        finename.learn([each.rotate(180) for each in images[:2]], ["a", "b"], run)

    assert sorted((run / "from-python").rglob("*")) == before


def test_kept_images_stay_when_they_are_given_by_path(learnt, samples, tmp_path):
    run = shutil.copytree(learnt.run, tmp_path / "run")
    paths = [*run.glob("from-python/images-*/*"), Path(shutil.copy(samples / FILES[1], tmp_path))]

    finename.discover(
        dict.fromkeys(paths).keys(), run, names=["cat", "cup"], seed=np.int64(1), refit=True
    )

    assert [path.exists() for path in paths] == [True] * 5


def test_listed_paths_stay_where_they_are(samples, run):
    paths = [samples / file for file in (*FILES, "nowhere.png", FILES[0])]

    result = finename.discover(paths, run, names=["motorcycle", "cat, tabby", "walrus"])

    assert [label.file for label in result.labels] == [path.name for path in paths]
    assert [label.label for label in result.labels[:2]] == ["motorcycle", "cat, tabby"]
    assert result.labels[4].status == "failed"
    assert "walrus" in result.not_found
    assert not list(run.glob("from-python/images*"))


@pytest.mark.parametrize(
    "truth",
    [
        lambda paths: {paths[0]: 1, "chelsea.png": 2},
        lambda paths: {0: 1, 1: 2},
        lambda paths: pd.Series([1, 2, None], index=[2, 0, 1]),
        lambda paths: pd.DataFrame({"path": paths[1::-1], "label": [2, 1]}),
        lambda paths: pd.DataFrame({"image": [Image.new("L", (1, 1))] * 3, "label": [1, 2, None]}),
        lambda paths: pd.Series([2, 1, None], index=[paths[1], paths[0], paths[2]]),
        lambda paths: pd.DataFrame({"file": [paths[1], paths[0], None], "label": [2, 1, None]}),
        lambda paths: pd.DataFrame({"file": [1, 0, None], "label": [2, 1, None]}),
    ],
    ids=[
        *("by-path", "by-position", "filtered-series", "table", "table-in-order"),
        *("series-by-path", "table-with-a-gap", "positions-with-a-gap"),
    ],
)
def test_labels_come_in_any_form(samples, run, truth):
    paths = [samples / file for file in FILES[:3]]

    result = finename.learn(paths, truth(paths), run, subjects="whole", closer_look=False)

    assert [label.label for label in result.labels] == ["1", "2", "1"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda out, some: finename.discover(3, out), "a folder, or a list of which each is a PIL"),
        (lambda out, some: finename.discover(pd.DataFrame(), out), "type DataFrame"),
        (lambda out, some: finename.discover([], out), "list of photos is empty"),
        (lambda out, some: finename.discover([3], out), "No item of the list is a photo"),
        (lambda out, some: finename.discover(some, 3), "`out` takes a path"),
        (lambda out, some: finename.discover(some, out, names=3), "a list of names"),
        (lambda out, some: finename.discover(some, out, names=[]), "`names`"),
        (lambda out, some: finename.discover(some, out, seed="1"), "`seed` takes a number"),
        (lambda out, some: finename.discover(some, out, seed=-1), "must be from 0"),
        (lambda out, some: finename.learn(some, None, out), "give its labels as truth"),
        (lambda out, some: finename.learn(some, ["a"], out), "1 labels for 2 photos"),
        (lambda out, some: finename.learn(some, {2: "a"}, out), "position 2, of only 2"),
        (lambda out, some: finename.learn(some, [None, None], out), "`truth`.*no row has a label"),
        (
            lambda out, some: finename.learn(
                some, pd.DataFrame({"file": [1, None], "label": "a"}), out
            ),
            "`truth`, row 3",
        ),
        (lambda out, some: finename.load(None), "`source` takes a path"),
    ],
)
def test_a_wrong_argument_says_what_is_accepted_and_leaves_nothing(run, call, message):
    with pytest.raises(FinenameError, match=message):
        call(run, [Image.new("RGB", (8, 8), colour) for colour in ("red", "blue")])

    assert not run.exists()


def test_results_are_short_to_print_and_show_their_photos(learnt):
    many = finename.Rows(learnt.labels * 1000)

    assert len(repr(replace(learnt, labels=many))) < 400
    assert repr(many).startswith("<5,000 rows (")
    assert len(repr(many)) < 400
    assert learnt._repr_html_().count('src="data:image/jpeg') == 3
    assert learnt.labels._repr_html_().count('src="data:image/jpeg') == 4
    assert "&lt;b&gt;bike" in learnt._repr_html_()
    assert "'label': 'cat'" in repr(asdict(learnt))
    assert pickle.loads(pickle.dumps(learnt)) == learnt


def test_a_run_gives_its_subjects_and_their_vectors(tmp_path):
    toy = toy_survey(tmp_path)

    with finename.load(toy.run) as run:
        subjects, vectors = run.subjects.to_pandas(), run.vectors("subjects")
        assert run.subjects._repr_html_().count("<img") == 12

    written = pd.read_csv(toy.run / "subjects.csv")
    assert list(subjects.columns) == list(written.columns)
    assert list(subjects["label"]) == list(written["label"])
    foxes = vectors[subjects["label"] == "fox"]
    assert (foxes @ foxes.T).min() > (foxes @ vectors[subjects["label"] == "deer"].T).max()


def test_a_run_takes_an_edited_frame_and_follows_its_folder(tmp_path):
    toy = toy_run(tmp_path)
    run, other = finename.load(toy.run), finename.load(toy.run)
    frame = other.labels.to_pandas()
    assert run.audit(toy.truth)["photos"] == len(toy.truth)
    frame.loc[0, "label"] = "robin"

    assert run.answer(frame, "Ana") == 1

    assert (other.labels[0].label, other.labels[0].reviewed_by) == ("robin", ("Ana",))
    assert run.export("csv", tmp_path / "reviewed.csv", reviewed_only=True) == 1
    assert run.export("csv", tmp_path / "jays.csv", within="jay") == len(toy.files_of("jay"))
    with pytest.raises(FinenameError, match="labels by file name, not a value of type int"):
        run.answer({0: "wren"})
    with pytest.raises(FinenameError, match=r"`format` is wrong.*'xlsx'"):
        run.export("excel", tmp_path / "labels.xlsx")
    with pytest.raises(FinenameError, match=r"no option `sure`, only .*min_confidence"):
        run.export("csv", tmp_path / "labels.csv", sure=True)


def test_a_run_is_searched_by_words_or_by_any_picture(learnt, images):
    with finename.load(learnt) as run:
        (cat,) = run.search("a cat", top=1)
        (cup,) = run.search(like=np.asarray(images[3])[9:], top=1)
        bikes = run.search(within="<b>bike").to_pandas()
        with pytest.raises(FinenameError, match="example cannot be read: not an image"):
            run.search(like=b"<html>")

    assert (cat.file, cat.label, cup.file) == ("0001.png", "cat", "0003.png")
    assert sorted(bikes["file"]) == ["0000.png", "0002.png"]


@pytest.mark.slow
def test_the_example_notebook_runs(tmp_path):
    shutil.copy(Path(__file__).parents[2] / "docs" / "example.ipynb", tmp_path)
    shown = "print(labels, labels._repr_html_())"
    program = [sys.executable, "-m", "IPython", "-c", f"%run example.ipynb\n{shown}"]
    environment = os.environ | {"IPYTHONDIR": str(tmp_path / "ipython")}

    done = subprocess.run(program, cwd=tmp_path, env=environment, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
    assert "0: red motorcycle" in done.stdout
    assert "1: failed (not an image" in done.stdout
    assert "<img" in done.stdout
    assert len(list((tmp_path / "notebook-sorted" / "red motorcycle").iterdir())) == 2
