import io
import shutil
from collections import Counter
from contextlib import closing

import numpy as np
import pytest
from as_a_user import command
from PIL import Image
from quiz.toy_quiz import BREEDS, build, photo_of, picture, read_tsv, scores, write_class_folders
from toy_runs import toy_run

import finename
from finename.curation.curator import Curator
from finename.models import hub
from finename.run.folder import Run


def own_cosines(clip, rows):
    """Straight from transformers: (photos, BREEDS)."""
    from transformers import AutoProcessor, CLIPModel

    inputs = AutoProcessor.from_pretrained(clip)(
        text=[f"a photo of a {name.lower()}." for name in BREEDS],
        images=[Image.open(io.BytesIO(photo_of(row))) for row in rows],
        padding=True,
        return_tensors="pt",
    )
    output = CLIPModel.from_pretrained(clip)(**inputs)
    return (output.image_embeds @ output.text_embeds.T).detach().numpy()


def test_each_photo_gets_five_options_with_the_answers_balanced(quiz):
    rows = read_tsv(quiz)

    assert [row["index"] for row in rows] == [str(number) for number in range(21)]
    assert len({row["file"] for row in rows}) == 21
    assert sorted(Counter(row["answer"] for row in rows).values()) == [4, 4, 4, 4, 5]
    for row in rows:
        assert len({row[letter] for letter in "ABCDE"} & set(BREEDS)) == 5
        assert row[row["answer"]] == row["category"] == row["file"].partition("/")[0]
        assert row["miner"] == "random"


def test_the_wrong_options_are_those_nearest_to_each_photo(breeds, clip, tmp_path):
    rows = read_tsv(build(breeds, tmp_path / "quiz.tsv", "--encoder", clip))

    for row, cosines in zip(rows, own_cosines(clip, rows), strict=True):
        is_offered = np.isin(BREEDS, [row[letter] for letter in "ABCDE"])
        wrong = cosines[is_offered & (np.array(BREEDS) != row["category"])]
        assert wrong.min() > cosines[~is_offered].max() - 1e-3  # The cache has half precision.
    assert {(row["miner"], row["miner_revision"]) for row in rows} == {
        ("tiny-clip", hub.fetch(str(clip)).revision)
    }


def test_the_miner_scores_its_top_1_over_all_classes_exactly(breeds, clip, tmp_path, out):
    # Labelled so that the miner, whose weights are random, is right about every third photo.
    rows = read_tsv(build(breeds, tmp_path / "all.tsv"))
    ranked = np.argsort(-own_cosines(clip, rows), axis=1)
    places = [0 if number % 3 == 0 else 1 + number // 3 % 6 for number in range(21)]
    labels = [BREEDS[order[place]] for order, place in zip(ranked, places, strict=True)]
    lines = [f"{row['file']},{label}" for row, label in zip(rows, labels, strict=True)]
    truth, quiz = tmp_path / "truth.csv", tmp_path / "quiz.tsv"
    truth.write_text("\n".join(["file,label", *lines]), encoding="utf-8")

    built = command("quiz", "build", breeds, "--truth", truth, "--encoder", clip, "--output", quiz)
    command("quiz", "run", quiz, "--encoder", clip, "--mode", "circular").succeeded()

    assert "gets 7 right over all classes" in built.out
    found = scores(out, tmp_path / "quiz.tiny-clip.replies")
    assert [float(row["exact"]) for row in found.values()] == [7 / 21, 7 / 21]
    assert "The miner is handicapped" in (out / "quiz.html").read_text(encoding="utf-8")


def test_a_seed_freezes_the_quiz_and_its_control_has_the_same_photos(breeds, clip, tmp_path):
    def built(name, *options):
        return read_tsv(build(breeds, tmp_path / f"{name}.tsv", "--per-class", 2, *options))

    def asked(rows):
        return [(row["file"], row["answer"]) for row in rows]

    first = built("first")

    assert Counter(row["category"] for row in first) == dict.fromkeys(BREEDS, 2)
    assert built("again") == first
    assert asked(built("hard", "--encoder", clip)) == asked(first)
    assert asked(built("other", "--seed", 1)) != asked(first)


def test_the_papers_preset_takes_the_test_split_and_its_miner(breeds, clip, tmp_path, monkeypatch):
    for split in ("train", "test"):
        shutil.copytree(breeds, tmp_path / "set" / split)
    stand_in = hub.fetch(str(clip))  # The real one is 1.7 GB.
    monkeypatch.setattr(
        hub, "find", lambda model, _: hub.Checkpoint(model, clip, stand_in.revision)
    )
    quiz = tmp_path / "quiz.tsv"

    command("quiz", "build", tmp_path / "set", "--preset", "paper", "--output", quiz).succeeded()

    assert {(row["file"].partition("/")[0], row["miner"]) for row in read_tsv(quiz)} == {
        ("test", "laion/CLIP-ViT-L-14-laion2B-s32B-b82K")
    }


def test_a_run_gives_the_labels_that_were_reviewed_and_no_others(finished_run, tmp_path):
    quiz = tmp_path / "quiz.tsv"
    assert "review" in command("quiz", "build", finished_run, "--output", quiz).refusal()
    with closing(Run(finished_run)) as run:
        curator, reviewed = Curator(run, "Ada"), {}
        for file, name in zip(run.files.present(), BREEDS[:5], strict=False):
            curator.label([file.digest], [curator.class_named(name).id], "chosen")
            reviewed[file.path] = name

    build(finished_run, quiz)

    assert {row["file"]: row["category"] for row in read_tsv(quiz)} == reviewed


def test_a_run_whose_photos_moved_is_told_where_they_are(tmp_path):
    toy, quiz = toy_run(tmp_path, dict.fromkeys(BREEDS[:5], 1)), tmp_path / "quiz.tsv"
    with closing(Run(toy.run)) as run:
        for class_id, file in enumerate(run.files.present(), start=1):
            Curator(run, "Ada").label([file.digest], [class_id], "chosen")
    moved = toy.photos.rename(tmp_path / "moved")

    def refusal(*arguments):
        return command("quiz", "build", *arguments, "--output", quiz).refusal()

    assert "with --photos" in refusal(toy.run)
    assert "folder of photos instead" in refusal(toy.run, "--truth", toy.truth_table)
    assert "--photos is for a run" in refusal(moved, "--photos", moved)
    build(toy.run, quiz, "--photos", moved)
    assert {row["file"]: row["category"] for row in read_tsv(quiz)} == toy.truth


def test_a_quiz_replaces_only_another_that_was_built_here(breeds, quiz, tmp_path):
    truth = tmp_path / "labels.tsv"
    truth.write_text("file\tlabel\n" + "".join(f"{n}/0.jpg\t{n}\n" for n in BREEDS), "utf-8")
    before = truth.read_bytes()
    options = ["--truth", truth, "--negatives", "random", "--output", truth]

    assert "choose another --output" in command("quiz", "build", breeds, *options).refusal()
    assert truth.read_bytes() == before
    assert len(read_tsv(build(breeds, quiz, "--truth", truth))) == len(BREEDS)


def test_two_spellings_of_a_name_are_never_two_options(tmp_path):
    photos = write_class_folders(tmp_path / "photos", [*BREEDS[:4], "Grey Owl", "gray-owl"], 2)

    rows = read_tsv(build(photos, tmp_path / "quiz.tsv"))

    assert len(rows) == 12
    assert len({row[letter] for row in rows for letter in "ABCDE"}) == 5


def test_a_broken_photo_is_left_out_and_shifts_no_other(tmp_path):
    photos = write_class_folders(tmp_path / "photos")
    for number, path in enumerate(sorted(photos.glob("*/*.jpg"))):
        picture(number, 400).save(path)  # Large enough to be read in threads.
    (photos / "Pug/0.jpg").write_bytes((photos / "Pug/0.jpg").read_bytes()[:-900])
    (photos / "Pug/1.jpg").write_bytes(b"not a photo")
    quiz = tmp_path / "quiz.tsv"

    said = command("quiz", "build", photos, "--negatives", "random", "--output", quiz).succeeded()

    assert said.out.count("Left out Pug/") == 2
    assert len(read_tsv(quiz)) == 19
    assert all(photo_of(row) == (photos / row["file"]).read_bytes() for row in read_tsv(quiz))


def test_fewer_than_five_classes_are_refused_and_the_old_quiz_stays(quiz, tmp_path):
    before = quiz.read_bytes()
    photos = write_class_folders(tmp_path / "few", BREEDS[:4], 1)

    refusal = command("quiz", "build", photos, "--output", quiz).refusal()

    assert refusal == f"A quiz needs at least 5 classes, and the photos in {photos} have 4."
    assert quiz.read_bytes() == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--output", "quiz.csv"], "must name a .tsv file"),
        (["--output", "quiz.tsv", "--question", " "], "must not be empty"),
        (["--output", "quiz.tsv", "--negatives", "random", "--encoder", "x"], "need none"),
        (["--output", "quiz.tsv", "--preset", "paper"], "test"),
    ],
)
def test_options_that_cannot_work_are_refused(breeds, tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)

    assert cause in command("quiz", "build", breeds, *options).refusal()
    assert not list(tmp_path.iterdir())


def test_a_folder_whose_name_starts_with_a_tilde_is_a_folder(breeds, tmp_path, monkeypatch):
    shutil.copytree(breeds, tmp_path / "~photos")
    monkeypatch.chdir(tmp_path)

    build("~photos", "~quiz.tsv")

    assert len(read_tsv(tmp_path / "~quiz.tsv")) == 21


def test_a_quiz_is_built_run_and_scored_from_python(breeds, server, tmp_path):
    quiz = tmp_path / "quiz.tsv"

    built = finename.build_quiz(breeds, quiz, negatives="random", per_class=1)
    tally = finename.run_quiz(quiz, lmm="expert", lmm_url=server.url)
    (score,) = finename.score_quiz(tally.replies, tmp_path / "scores")

    assert built.questions == len(read_tsv(quiz)) == len(BREEDS)
    assert (score.model, score.mode, score.asked) == ("expert", "plain", len(BREEDS))
    with pytest.raises(finename.FinenameError, match="`mode` is 'plain' or"):
        finename.run_quiz(quiz, lmm="expert", mode="deaf")
