import json
import shutil
from contextlib import closing

import pytest
from as_a_user import command, table
from scripted_expert import flags, sample_in
from toy_runs import toy_run

from finename.run.folder import Run

SECRET = "Quixotl"
CLASSES = {
    "chelsea.png": "tabby cat",
    "coffee.png": "espresso",
    "motorcycle_left.png": "motorcycle",
}


@pytest.fixture
def dataset(samples, tmp_path):
    """Class folders whose test photos are copies of the training ones, with one more motorcycle."""
    root = tmp_path / SECRET
    files = [(split, file, label) for split in ("train", "test") for file, label in CLASSES.items()]
    for split, file, label in [*files, ("test", "motorcycle_right.png", "motorcycle")]:
        (root / split / label).mkdir(parents=True, exist_ok=True)
        shutil.copy(samples / file, root / split / label / f"{SECRET}-{file}")
    return root


def experiment(dataset, out, *more):
    return command("experiment", dataset, "--out", out, "--views", 0, *more)


def methods(out):
    return {row["method"]: row for row in table(out / "experiment.csv")}


def test_every_prompt_is_run_blind_and_no_reply_is_paid_for_twice(dataset, run, server):
    outcome = experiment(dataset, run, *flags(server)).succeeded()

    rows = methods(run)
    prompts = ["findr-bare", "findr-category", "findr-expert"]
    assert list(rows) == ["k-means", "zero-shot", *prompts, "default"]
    for method in ("zero-shot", *prompts):
        assert (rows[method]["cacc"], rows[method]["sacc"]) == ("1.0", "1.0")
        assert 0.4 < float(rows[method]["cacc_low"]) < 0.6  # Four photos prove little.
    assert (rows["k-means"]["cacc"], rows["k-means"]["sacc"]) == ("1.0", "")
    assert "make up to 20 calls" in outcome.err
    assert "expert prompt" in outcome.out

    asked = [(request.prompt, *request.images) for request in server.requests]
    assert 10 <= len(asked) == len(set(asked)) <= 20
    assert {sample_in(request) for request in server.requests} == set(CLASSES)
    for word in (SECRET, *CLASSES.values()):
        assert not any(word in request.prompt for request in server.requests)

    before = (run / "experiment.json").read_bytes()
    experiment(dataset, run, *flags(server)).succeeded()
    assert len(server.requests) == len(asked)
    assert (run / "experiment.json").read_bytes() == before


def test_a_recording_stands_in_for_the_prompts_and_aliases_count_apart(dataset, run):
    said = {"tabby cat": "tabby cat", "espresso": "espresso", "motorcycle": "motorbike"}
    files = {
        path.relative_to(dataset).as_posix(): path.parent.name for path in dataset.rglob("*.png")
    }
    replies = [{"file": file, "names": [said[label]]} for file, label in files.items()]
    (dataset / "replies.jsonl").write_text("\n".join(map(json.dumps, replies)), encoding="utf-8")
    (dataset / "test/broken.jpg").write_bytes(b"broken")
    lines = [f"{f},{label},{f.split('/')[0]},{said[label]}" for f, label in files.items()]
    truth = dataset / "truth.csv"
    lines = ["file,label,split,aliases", *lines, "test/broken.jpg,espresso,test,"]
    truth.write_text("\n".join(lines), encoding="utf-8")

    experiment(dataset, run, "--truth", truth, "--replies", dataset / "replies.jsonl").succeeded()

    record = json.loads((run / "experiment.json").read_bytes())
    findr = record["methods"][2]
    assert (findr["method"], findr["cacc"], findr["sacc_aliases"]) == ("findr-recorded", 1, 1)
    assert 0.8 < findr["sacc"] < 0.99
    assert record["test_photos"] == 4
    assert [method["classes"] for method in record["methods"]] == [3] * 4
    assert "need --lmm, and were not run" in record["notes"][-2]
    assert "test/broken.jpg" in record["notes"][-1]
    given = {row["truth"]: row["findr-recorded"] for row in table(run / "experiment-labels.csv")}
    assert {label: name.lower() for label, name in given.items()} == said


def test_codes_for_labels_change_nothing_that_is_discovered(dataset, tmp_path):
    def discovered(out):
        experiment(dataset, out).succeeded()
        rows = table(out / "experiment-labels.csv")
        return {row["file"].split("/")[-1]: (row["findr-lexicon"], row["default"]) for row in rows}

    with_names = discovered(tmp_path / "names")
    for number, label in enumerate(CLASSES.values()):
        for split in ("train", "test"):
            (dataset / split / label).rename(dataset / split / str(number))

    assert discovered(tmp_path / "codes") == with_names
    rows = methods(tmp_path / "codes")
    assert list(rows) == ["k-means", "findr-lexicon", "default"]
    assert {row["sacc"] for row in rows.values()} == {""}


def test_a_dry_run_or_too_small_a_budget_asks_and_writes_nothing(dataset, run, server):
    assert "up to 20 calls" in experiment(dataset, run, *flags(server), "--dry-run").succeeded().err
    refusal = experiment(dataset, run, *flags(server), "--max-calls", 19).refusal()
    assert "may need 20 calls" in refusal
    assert not server.requests
    assert not run.exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--per-class", 0], "--per-class must be at least 1"),
        (["--seed", -1], "--seed must be from 0"),
        (["--lmm", "a", "--replies", "b"], "not both"),
    ],
)
def test_bad_settings_are_refused(dataset, run, arguments, message):
    assert message in experiment(dataset, run, *arguments).refusal()
    assert not run.exists()


def test_nothing_is_written_among_the_photos(dataset):
    assert "among the photos" in experiment(dataset, dataset / "test").refusal()


def test_no_method_learns_from_a_persons_answers(dataset, run):
    with closing(Run(run / "experiment-run")) as reviewed:
        reviewed.answers.record("someone", "chosen", {})
    assert "has been reviewed" in experiment(dataset, run).refusal()


def test_the_results_of_another_dataset_are_not_replaced(dataset, tmp_path):
    toy_run(tmp_path).run.rename(tmp_path / "experiment-run")
    assert "an experiment on other photos" in experiment(dataset, tmp_path).refusal()
