"""Toy runs, whose classifier errs, so that context has mistakes to mend."""

import shutil

import numpy as np
import pytest
import safetensors.numpy
from as_a_user import command, imports_of, rows, table
from toy_runs import toy_run

import finename
from finename.curation.curator import Curator
from finename.labelling.opened import open_run
from finename.tables.writer import write_csv

KINDS = {"wren": 30, "robin": 30, "rook": 30, "jay": 30}
SITES = dict(zip(KINDS, ["Hedge", "Garden", "Field", "Oak wood"], strict=True))


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return toy_run(tmp_path_factory.mktemp("toy"), KINDS, noise=5)


@pytest.fixture
def run(made, tmp_path):
    return shutil.copytree(made.run, tmp_path / "run")


def again(made, run, *options):
    return command("discover", made.photos, "--out", run, "--device", "cpu", *options)


def right(labels, made):
    return sum(labels[file]["label"] == kind for file, kind in made.truth.items())


def sites(made, path, *, without=()):
    listed = [(file, SITES[kind]) for file, kind in made.truth.items() if file not in without]
    write_csv(path, ["file", "Site"], listed)
    return path


def test_a_column_mends_labels_and_says_so(made, run, tmp_path):
    before, unlisted = rows(run), list(made.truth)[::10]
    again(made, run, "--context", sites(made, tmp_path / "t.csv", without=unlisted)).succeeded()
    after = rows(run)
    assert right(after, made) >= right(before, made) + 5
    assert [after[file] for file in unlisted] == [before[file] for file in unlisted]
    changed = {file for file in after if after[file]["label"] != before[file]["label"]}
    assert changed == {file for file, row in after.items() if row["changed_by"]}
    for file in changed:
        assert after[file]["changed_from"] == before[file]["label"]
        assert after[file]["changed_by"] == f"the site ({SITES[made.truth[file]].lower()})"

    with open_run(run, finename.Progress(), device="cpu") as opened:
        notes = opened.current_labels().context_notes
        digest = next(each.digest for each in opened.photos.files if each.path in changed)
    (sentence,) = notes[digest].sentences
    assert sentence.startswith(f"It would be {before[min(changed)]['label']}, but for the site")


def test_useless_context_changes_nothing_and_no_prior_undoes_the_useful(made, run, tmp_path):
    before, random = rows(run), np.random.default_rng(0)
    useless = [
        (
            file,
            f"2021-{random.integers(1, 13):02d}-05",
            *random.uniform(40, 60, 2),
            file,
            number % 3,
        )
        for number, file in enumerate(made.truth)
    ]
    write_csv(tmp_path / "t.csv", ["file", "date", "lat", "lon", "id", "observer"], useless)
    again(made, run, "--context", tmp_path / "t.csv").succeeded()
    assert rows(run) == before

    sites(made, tmp_path / "t.csv")  # The run remembers the table, and sees the edit.
    again(made, run).succeeded()
    assert rows(run) != before
    again(made, run, "--no-prior").succeeded()
    assert rows(run) == before


def test_a_column_of_true_labels_is_not_used(made, run):
    before = rows(run)
    assert "holds answers" in again(made, run, "--context", made.truth_table).succeeded().err
    assert rows(run) == before


@pytest.mark.slow
def test_an_unchanged_run_with_a_table_stays_light(made, run, tmp_path):
    again(made, run, "--context", sites(made, tmp_path / "t.csv")).succeeded()
    before = rows(run)
    assert not imports_of("discover", made.photos, "--out", run) & {"openvino", "torch", "av"}
    assert rows(run) == before


def test_predict_uses_the_prior_in_the_classifier_file(made, run, tmp_path):
    context, output = sites(made, tmp_path / "t.csv"), tmp_path / "out.csv"
    again(made, run, "--context", context).succeeded()

    def predicted(*options):
        source = run / "classifier.safetensors"
        arguments = (source, made.photos, "--output", output, "--exact", "--device", "cpu")
        command("predict", *arguments, *options).succeeded()
        return {row["file"]: row for row in table(output)}

    weighed, bare = predicted("--context", context), predicted()
    assert bare == rows(made.run)
    assert right(weighed, made) >= right(bare, made) + 5
    assert any(row["changed_by"].startswith("the site") for row in weighed.values())


def test_the_prior_follows_a_merge(made, run, tmp_path):
    context = sites(made, tmp_path / "t.csv")
    again(made, run, "--context", context).succeeded()
    with open_run(run, finename.Progress(), device="cpu") as opened:
        Curator(opened.run, "Ann").merge([3], 4)
    again(made, run).succeeded()
    labels = finename.predict(run, made.photos, context=context, exact=True, device="cpu")
    assert {label.label for label in labels} == {"wren", "robin", "jay"}
    to_jay = [each.file for each in labels if each.changed_by and each.label == "jay"]
    assert "rook" in {made.truth[file] for file in to_jay}


def test_exif_places_are_learned_and_the_classifier_keeps_no_exact_one(tmp_path, exif):
    stored = []
    for offset in (0.01, 0.2):

        def place(number, offset=offset):
            return exif(place=(10 + 10 * (number // 30) + offset, 20 + offset))

        toy = toy_run(tmp_path / str(offset), KINDS, noise=5, exif=place)
        weighed = rows(toy.run)
        assert {row["changed_by"] for row in weighed.values()} == {"", "the place"}
        stored.append(safetensors.numpy.load_file(toy.run / "classifier.safetensors"))
        again(toy, toy.run, "--no-prior").succeeded()
        assert right(weighed, toy) >= right(rows(toy.run), toy) + 5
    assert stored[0].keys() == stored[1].keys()
    assert all(np.array_equal(stored[0][name], stored[1][name]) for name in stored[0])


def test_a_checklist_by_region_and_season(made, run, tmp_path):
    seen = {"wren": "2020-12-24", "robin": "2021-07-01", "rook": "2021-01-02", "jay": "2021-06-09"}
    regions = {"wren": "North", "robin": "North", "rook": "South", "jay": "South"}
    listed = [(file, seen[kind], regions[kind]) for file, kind in made.truth.items()]
    write_csv(tmp_path / "t.csv", ["file", "date", "region"], listed)
    ranges = [("Wrens", "north", "Nov-Feb"), ("robin", "north", "5-8"), ("rook", "south", "12-1")]
    ranges += [("jay", "south", "Jun"), ("dodo", "south", "")]
    write_csv(tmp_path / "r.csv", ["species", "region", "months"], ranges)
    before = rows(run)
    again(made, run, "--ranges", tmp_path / "r.csv").succeeded()
    assert rows(run) == before
    again(made, run, "--context", tmp_path / "t.csv").succeeded()
    assert right(rows(run), made) >= right(before, made) + 5
    assert any("the ranges" in row["changed_by"] for row in rows(run).values())


def test_a_bad_table_is_refused_before_any_work(made, tmp_path):
    write_csv(tmp_path / "t.csv", ["file", "date"], [("0000.jpg", ""), ("0001.jpg", "2021-02-30")])
    refusal = again(made, tmp_path / "new", "--context", tmp_path / "t.csv").refusal()
    assert refusal.endswith('t.csv, row 3: the date "2021-02-30" does not exist.')
    assert not (tmp_path / "new").exists()
