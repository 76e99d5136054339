"""Quizzes as files: those from elsewhere, malformed ones, and large ones."""

import codecs
import tracemalloc

import numpy as np
import pytest
from as_a_user import command
from PIL import Image
from quiz.toy_quiz import encoded, photo_of, picture, read_tsv, write_tsv

from finename.errors import FinenameError
from finename.quiz.formats.tsv_reader import QuizFile
from finename.quiz.questions import prompt

ROW = {
    **{"index": 7, "question": 'Which "bird"\tis\nthis?', "hint": "It hunts at night."},
    **{"A": "owl", "B": "jay", "C": "wren", "D": "", "answer": "A"},
    **{"l2-category": "birds", "x": "12", "image": encoded(picture(0), "PNG"), "split": "dev"},
}


def test_a_question_from_elsewhere_gets_vlmevalkits_default_prompt(tmp_path):
    file = QuizFile(write_tsv(tmp_path / "foreign.tsv", [ROW]))

    (question,) = file.quiz.questions

    assert prompt(question, "plain") == (
        'Hint: It hunts at night.\nQuestion: Which "bird"\tis\nthis?\n'
        "Options:\nA. owl\nB. jay\nC. wren\n"
        "Please select the correct answer from the options above. \n"
    )
    assert file.jpeg(question).startswith(b"\xff\xd8")


def test_a_row_may_borrow_a_photo_and_stored_rotations_are_not_more_questions(tmp_path):
    rows = [
        ROW | {"index": 8, "question": "Again?", "image": "7.0"},
        ROW,
        ROW | {"index": 1_000_007, "A": "jay", "B": "wren", "C": "owl", "answer": "C", "image": 7},
        ROW | {"index": 2_000_007, "question": "Another?", "image": f"['{ROW['image']}']"},
    ]

    file = QuizFile(write_tsv(tmp_path / "foreign.tsv", rows))

    assert [each.index for each in file.quiz.questions] == ["8", "7", "2000007"]
    assert len(set(map(file.jpeg, file.quiz.questions))) == 1


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace('"', "").rstrip().encode(),
        lambda text: "\n\n".join([text.splitlines()[0], *text.splitlines()[:0:-1]]).encode(),
    ],
    ids=["Windows", "UTF-16", "unquoted", "reordered"],
)
def test_a_quiz_saved_another_way_is_the_same_quiz(quiz, resave):
    digest, photos = QuizFile(quiz).quiz.digest, {r["index"]: photo_of(r) for r in read_tsv(quiz)}
    quiz.write_bytes(resave(quiz.read_text(encoding="utf-8")))

    file = QuizFile(quiz)

    assert file.quiz.digest == digest
    assert {each.index: file.jpeg(each) for each in file.quiz.questions} == photos


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"answer": "D"}, 'the answer "D" is not one of A, B, C'),
        ({"answer": ""}, "the answer is empty"),
        ({"index": 7}, "the index 7 is also that of row 2"),
        ({"B": "", "C": ""}, "there are fewer than two options"),
        ({"image": "99"}, 'the image "99" is not the index of a row that has a photo'),
        ({"image": "?" * 80}, "the image is not base64"),
        ({"image": "AAAA" * 20}, "the image is unusable"),
        ({"image": "A" * 32_767}, "a spreadsheet has cut the image short"),
        ({"image": str([ROW["image"]] * 2)}, "there are several images"),
        ({"finename_format": 2}, "this is format 2"),
    ],
)
def test_a_malformed_row_is_refused_by_its_number(tmp_path, change, cause):
    good = ROW | {"finename_format": ""}
    path = write_tsv(tmp_path / "bad.tsv", [good, good | {"index": 8} | change])

    refusal = command("quiz", "run", path, "--lmm", "some/model").refusal()

    assert refusal.startswith(f"{path}, row 4: {cause}")
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: b"", "found no column for index, question, A, B, answer, image"),
        (lambda data: data.replace(b'"image"', b'"image_path"'), "found no column for image"),
        (lambda data: data.partition(b"\n")[0], "there are no questions below the header"),
        (lambda data: data[:-200], "row 22: the image is"),
        (lambda data: data.rstrip() + b"\tmore", "row 22: there are more cells than headings"),
        (lambda data: data + b"\xff\xfe", "this is not UTF-8 text"),
    ],
)
def test_a_malformed_file_is_refused(quiz, damage, cause):
    quiz.write_bytes(damage(quiz.read_bytes()))

    assert cause in command("quiz", "run", quiz, "--lmm", "some/model").refusal()


def test_a_photo_is_never_taken_from_a_file_that_has_changed(quiz):
    file = QuizFile(quiz)
    write_tsv(quiz, read_tsv(quiz)[:1])

    with pytest.raises(FinenameError, match="changed while it was in use"):
        file.jpeg(file.quiz.questions[-1])


def test_the_photos_of_a_large_quiz_are_never_all_in_memory(tmp_path):
    noise = np.random.default_rng(0).integers(256, size=(160, 160, 3), dtype=np.uint8)
    row = ROW | {"question": "Which?", "image": encoded(Image.fromarray(noise))}
    path = write_tsv(tmp_path / "large.tsv", [row | {"index": index} for index in range(150)])

    tracemalloc.start()
    file = QuizFile(path)
    file.jpeg(file.quiz.questions[-1])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert len(file.quiz.questions) == 150
    assert peak < path.stat().st_size / 2
