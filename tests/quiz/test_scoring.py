import re
import shutil
import sqlite3
from contextlib import closing
from html import unescape
from pathlib import Path

import pytest
from as_a_user import command, table
from quiz.toy_quiz import answered, ask, build, knows, offered, read_tsv, scores, write_tsv
from scripted_endpoint import ScriptedEndpoint, answer, error

from finename.metrics.intervals import share
from finename.quiz.formats.model_table import model_key, read_model_table
from finename.quiz.formats.tsv_reader import QuizFile

STORED = Path(__file__).with_name("stored")


def errs_on(*labels):
    def reply(request, row):
        if row["category"] not in labels:
            return knows(request, row)
        return offered(request)[min(offered(request).keys() - {row["category"]})]

    return reply


def page_text(out):
    page = (out / "quiz.html").read_text(encoding="utf-8")
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", page)).split())


def test_every_outcome_is_counted_apart_from_the_replies_alone(quiz, out):
    def reply(request, row):
        letter = row["answer"]
        return {
            "Beagle": f" {letter}\n",
            "Bengal": f"The answer is {letter}.",
            "Cocker Spaniel": answer(
                f"Answer: {letter}. It has" + " very" * 200, finish_reason="length"
            ),
            "English Cocker Spaniel": "B" if letter == "A" else "A",
            "Maine Coon": "=1+1, or so I think",
            "Persian": answer("Let me think" + " hard" * 200, finish_reason="length"),
            "Pug": error(400, "Content refused."),
        }[row["category"]]

    # One at a time, since each reply that is under way before the room grows is asked for again.
    replies = answered(quiz, reply, "--concurrency", 1)
    quiz.unlink()

    said = command("quiz", "score", replies, "--out", out).succeeded()

    (row,) = table(out / "quiz-scores.csv")
    outcomes = ("right", "wrong", "unparsed", "truncated", "failed")
    assert [int(row[each]) for each in outcomes] == [9, 3, 3, 3, 3]
    for reading, right in (("exact", 3), ("lenient", 9)):
        assert tuple(float(row[reading + end]) for end in ("", "_low", "_high")) == share(right, 21)
    # The first reply that was still thinking was asked for again, with more room.
    assert (row["prompt_tokens"], row["completion_tokens"]) == ("1900", "190")
    assert "Truncated Failed Tokens model 21 3 3 3 3 2,090" in " ".join(said.out.split())
    assert "has moved or changed" in said.err
    assert "'=1+1, or so I think" in {each["reply"] for each in table(out / "quiz-replies.csv")}


def test_models_are_compared_question_by_question(quiz, out):
    weak = answered(quiz, errs_on("Pug", "Persian", "Bengal"), model="weak")

    scores(out, weak, answered(quiz, knows, model="strong"))

    (test,) = table(out / "quiz-tests.csv")
    assert (test["model"], test["other_model"]) == ("strong", "weak")
    assert (float(test["gap"]), float(test["p"])) == pytest.approx((9 / 21, 2 / 2**9))
    missed = [row for row in table(out / "quiz-classes.csv") if row["right"] == "0"]
    assert [row["label"] for row in missed] == ["Bengal", "Persian", "Pug"]
    assert "strong is ahead of weak" in page_text(out)
    assert "Pug taken for Beagle" in page_text(out)
    assert 'title="Pug: Pug/' in (out / "quiz.html").read_text(encoding="utf-8")


def test_a_tie_is_called_one_and_chance_is_shown(quiz, out):
    replies = [
        answered(quiz, errs_on("Pug"), "--mode", "circular", model="one"),
        answered(quiz, errs_on("Pug"), model="other"),
    ]

    said = command("quiz", "score", *replies, "--out", out).succeeded()

    for text in (page_text(out), " ".join(said.out.split())):
        assert "one ties with other" in text
        assert "ahead" not in text.lower()
    assert "chance lenient exact" in page_text(out)
    # Each question has five options.
    assert "guessing at random gets 20%, and 0.032% where every rotation" in page_text(out)


def test_a_favourite_letter_shows(quiz, out):
    scores(out, answered(quiz, lambda request, row: "B"))

    assert re.search(
        r"Letter bias .* model 0\.0 .*? 100\.0 84\.5 to 100\.0 .* <0\.001", page_text(out)
    )


def test_the_mean_over_datasets_leaves_out_the_random_control(breeds, tmp_path, out):
    def mined(name, *options):
        quiz = build(breeds, tmp_path / f"{name}.tsv", *options)
        return write_tsv(quiz, [row | {"miner": "clip"} for row in read_tsv(quiz)])

    replies = [
        answered(mined("large"), knows),
        answered(mined("small", "--per-class", 1), errs_on("Pug")),
        answered(build(breeds, tmp_path / "control.tsv", "--seed", 1), errs_on("Pug", "Bengal")),
        answered(tmp_path / "small.tsv", knows, model="latecomer"),
    ]

    mean = scores(out, *replies)["Mean of large, small", "model", "plain"]

    assert float(mean["lenient"]) == pytest.approx((1 + 6 / 7) / 2)
    assert float(mean["lenient_low"]) < float(mean["lenient"]) < float(mean["lenient_high"])
    assert "did not take every quiz: latecomer." in page_text(out)


def test_a_table_of_models_sets_each_beside_its_encoder_and_general_scores(quiz, clip, out):
    weaknesses = ["Pug", "Persian", "Bengal"]
    replies = [answered(quiz, errs_on(*weaknesses[:n]), model=f"lmm-{n}") for n in range(4)]
    command("quiz", "run", quiz, "--encoder", clip).succeeded()
    models = quiz.with_name("models.csv")
    models.write_text(
        "Model;Vision encoder;MMMU;MMStar;Remarks\n"
        "org/LMM-0;Tiny-CLIP;70,5;89,5;new\nlmm-1;siglip;80%;60%\nlmm-2;;60;60\nlmm-3;;55;45\n",
        encoding="utf-8",
    )
    replies.append(quiz.with_name("pets.tiny-clip.replies"))

    said = command("quiz", "score", *replies, "--models", models, "--out", out).succeeded()

    assert re.search(r"beside its own vision encoder .*? lmm-0 tiny-clip chance", page_text(out))
    assert "the mean of MMMU, MMStar. The correlation is 1.00" in page_text(out)
    assert "no replies from siglip, the encoder of lmm-1" in said.err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("model,MME\nlmm,1800\n", '"1800" under MME is not a score from 0 to 100'),
        ('model,MME\nlmm,"1,800"\n', '"1,800" under MME is not a score from 0 to 100'),
        ("model,general\nmodel,50\norg/Model,60\n", "row 3: this model is also in row 2"),
        ("model\nlmm\n", "no model has an encoder, or a score"),
    ],
)
def test_a_doubtful_table_of_models_is_refused(tmp_path, out, text, cause):
    (tmp_path / "models.csv").write_text(text, encoding="utf-8")
    options = ["--models", tmp_path / "models.csv", "--out", out]

    assert cause in command("quiz", "score", STORED / "format-1.replies", *options).refusal()


def test_a_dash_in_the_table_is_no_value_and_accents_match_in_either_form(tmp_path):
    path = tmp_path / "models.csv"
    path.write_text("model,encoder,MMMU\nE\u0301ole,N/A,48\nlmm,clip,\u2013\n", encoding="utf-8")

    models = read_model_table(path)

    assert (models.encoders, models.general) == ({"lmm": "clip"}, {model_key("org/\xc9ole"): 48})


def test_text_from_a_quiz_or_a_model_stays_text_on_the_page(quiz, out):
    markup = "<script>alert(1)</script>\"'><b $\\frac$"
    rows = [
        row | {column: markup + row[column] for column in (*"ABCDE", "file", "miner")}
        for row in read_tsv(quiz)
    ]
    replies = quiz.with_name("replies")
    answered(write_tsv(quiz, rows), lambda *_: "A", "--output", replies, model="<script>$x_$")

    scores(out, replies)

    assert "<script" not in (out / "quiz.html").read_text(encoding="utf-8")
    assert f"taken for {markup}" in page_text(out)
    assert page_text(out).count("<script>$x_$") > 3


def test_replies_to_another_quiz_are_refused(quiz, breeds, tmp_path, out):
    replies = answered(quiz, knows, "--max-calls", 1)
    other = build(breeds, tmp_path / "other" / quiz.name, "--seed", 1)

    for given in (other, answered(other, knows, "--max-calls", 1)):
        refusal = command("quiz", "score", replies, given, "--out", out).refusal()
        assert "holds replies to another quiz" in refusal
    assert not out.exists()


def test_only_the_quiz_that_moved_need_be_given(quiz, breeds, tmp_path, out):
    other = build(breeds, tmp_path / "other.tsv", "--seed", 1)
    replies = [answered(each, knows, "--max-calls", 1) for each in (quiz, other)]

    said = command("quiz", "score", *replies, quiz.rename(tmp_path / "moved.tsv"), "--out", out)

    assert "has moved" not in said.succeeded().err
    assert {"pets", "other"} < {row["quiz"] for row in table(out / "quiz-scores.csv")}


def test_replies_are_never_kept_under_a_name_that_could_not_be_scored(quiz, tmp_path):
    with ScriptedEndpoint(lambda request: answer("A")) as server:
        refusal = ask(quiz, server, "--output", tmp_path / "replies.tsv").refusal()

    assert "not kept as a .tsv file" in refusal
    assert not server.requests


def test_a_file_that_is_not_replies_of_a_known_format_is_refused(quiz, tmp_path, out):
    def refusal(path):
        return command("quiz", "score", path, "--out", out).refusal()

    def changed(statement):
        path = shutil.copy(STORED / "format-1.replies", tmp_path)
        with closing(sqlite3.connect(path)) as database, database:
            database.execute(statement)
        return path

    assert "not just the quiz" in refusal(quiz)
    assert "There is no file of replies" in refusal(tmp_path / "missing")
    assert "not a file that `quiz run` wrote" in refusal(quiz.rename(tmp_path / "text"))
    assert "is damaged" in refusal(changed("UPDATE heading SET json = '{'"))
    assert "upgrade finename" in refusal(changed("PRAGMA user_version = 2"))


def test_the_first_released_formats_still_open(tmp_path, out):
    folder = shutil.copytree(STORED, tmp_path / "stored")

    found = scores(out, folder / "format-1.replies", folder / "format-1.tsv")

    outcomes = ("right", "wrong", "unparsed", "truncated", "failed")
    assert {mode: [int(row[each]) for each in outcomes] for (*_, mode), row in found.items()} == {
        "plain": [1, 1, 1, 1, 1],
        "circular": [1, 1, 1, 1, 1],
        "blind": [1, 4, 0, 0, 0],
        "open": [5, 0, 0, 0, 0],
    }
    assert QuizFile(folder / "format-1.tsv").quiz.miner == "random"
    assert "<img" in (out / "quiz.html").read_text(encoding="utf-8")
