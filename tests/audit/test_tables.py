"""Any model's predictions, in place of a run."""

import numpy as np
import pytest
from as_a_user import command
from audit.audits import audit, worries, written
from scipy.special import softmax
from sklearn.metrics import log_loss, top_k_accuracy_score

from finename.audit.inputs import read_predictions

CLASSES = [f"class {number}" for number in range(8)]


def test_a_table_of_probabilities_scores_as_scikit_learn_does(tmp_path, monkeypatch):
    random, files = np.random.default_rng(0), [f"{number}.jpg" for number in range(200)]
    true = random.integers(8, size=200)
    probabilities = softmax(random.standard_normal((200, 8)) + 2 * np.eye(8)[true], axis=1)
    cells = ([file, *row] for file, row in zip(files, probabilities, strict=True))
    model = written(tmp_path / "model.csv", ["file", *CLASSES], cells)
    labels = zip(files, np.take(CLASSES, true), strict=True)
    truth = written(tmp_path / "truth.csv", ["file", "label"], labels)

    figures = audit(model, "--truth", truth, out=tmp_path / "out")
    assert figures["top1"] == top_k_accuracy_score(true, probabilities, k=1)
    assert figures["top5"] == top_k_accuracy_score(true, probabilities, k=5)
    assert figures["nll"] == pytest.approx(log_loss(true, probabilities), abs=1e-5)
    assert figures["temperature"] < 1

    monkeypatch.chdir(tmp_path)
    command("audit", model).succeeded()
    assert (tmp_path / "finename-audit" / "audit.html").is_file()


@pytest.mark.parametrize(
    "text",
    [
        "file,wren,rook\na.jpg,0.8,0.2\nb.jpg,0.4,0.6",
        ",file,p_wren,p_rook,seconds\n0,a.jpg,0.8,0.2,3\n1,b.jpg,0.4,0.6,1",
        "file,label,wren,rook\nc.jpg,0,,\na.jpg,1,0.8,0.2\nb.jpg,1,0.4,0.6",
        "Image;label;wren;rook\na.jpg;rook;0,8;0,2\nb.jpg;rook;0,4;0,6",
        "path,label,prob\na.jpg,rook,20%\nb.jpg,Rook,60%\na.jpg,wren,80%\nb.jpg,wren,40%\nc.jpg,,",
    ],
)
def test_every_shape_of_table_reads_the_same(tmp_path, text):
    (path := tmp_path / "model.csv").write_text(text)
    files, read = read_predictions(path)
    assert files == ["a.jpg", "b.jpg"]
    assert np.take(read.names, read.ranked).tolist() == [["wren", "rook"], ["rook", "wren"]]
    assert read.probabilities.tolist() == [[0.8, 0.2], [0.6, 0.4]]


def test_a_table_that_holds_its_own_truth_and_no_confidence(tmp_path):
    cells = [("a.jpg", "1", "1"), ("b.jpg", "2", "1"), ("c.jpg", "2", "2"), ("d.jpg", "2", "2")]
    both = written(tmp_path / "both.csv", ["file", "label", "prediction"], cells)
    figures = audit(both, "--truth", both, out=tmp_path)
    assert (figures["top1"], figures["top5"], figures["ece"]) == (0.75, None, None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,wren,rook\na.jpg,2.5,-1", "logits need a softmax"),
        ("file,wren,rook\na.jpg,#DIV/0!,0\nb.jpg,1,0\nc.jpg,0,1", 'row 2: "#DIV/0!" is not'),
        ("file,label,wren,rook\na.jpg,rook,2.5,-1", "logits need a softmax"),
        ("file,label,logit_0,logit_1\na.jpg,1,2.5,-1", "logits need a softmax"),
        ("file,label,wren,rook\na.jpg,rook,80,20", '"80" is not a probability'),
        ("file,wren,rook\na.jpg,0.9,0.8", "add up to 1.70"),
        ("file,label,confidence\na.jpg,wren,87", '"87" is not a probability'),
        ("file,label\na.jpg,wren\na.jpg,rook", 'listed twice, as "wren" and "rook"'),
        ("file,label,confidence\na.jpg,wren,0.5\nb.jpg,rook,", "b.jpg has no confidence"),
        ("file,note\na.jpg,blurred", 'no "label" column'),
    ],
)
def test_an_ambiguous_table_is_refused(tmp_path, text, cause):
    (path := tmp_path / "model.csv").write_text(text)
    assert cause in command("audit", path, "--out", tmp_path).refusal()


def test_a_prediction_is_read_beside_logits(tmp_path):
    (path := tmp_path / "model.csv").write_text("file,label,pred,wren,rook\na.jpg,rook,wren,3,-1")
    assert read_predictions(path)[1].names == ["wren"]


def test_a_truth_of_one_photo_a_class_is_not_taken_at_its_word(tmp_path):
    files, names = [f"{number}.jpg" for number in range(8)], [f"{n}" for n in range(8)]
    model = written(tmp_path / "model.csv", ["file", "label"], zip(files, "abcdefgh", strict=True))
    cells = zip(files, names, files, "x" * 8, strict=True)
    truth = written(tmp_path / "truth.csv", ["file", "label", "source", "site"], cells)
    figures = audit(model, "--truth", truth, out=tmp_path / "out")
    assert (figures["cacc"], figures["top1"]) == (1, 0)
    assert "cACC may be up to 100 points too high" in worries(figures)
    assert "no name can be checked" in worries(figures)
    # Neither a column with a value for each photo, nor one with a single value, makes subgroups.
    assert figures["trust_card"]["bias_and_fairness"]["rating"] == "Low"


def test_the_page_keeps_a_backtick_in_a_name_and_the_nines_of_a_confidence(tmp_path):
    cells = [("a.jpg", "0", 0.9994), ("b.jpg", "`I`iwi", 0.999973)]
    model = written(tmp_path / "model.csv", ["file", "label", "confidence"], cells)
    truth = written(tmp_path / "truth.csv", ["file", "label"], [("a.jpg", "0"), ("b.jpg", "1")])
    audit(model, "--truth", truth, out=tmp_path)
    page = (tmp_path / "audit.html").read_text(encoding="utf-8")
    assert "(`I`iwi and 0)" in page
    assert "0.999973 or more" in page


def test_the_audit_never_replaces_its_own_input(tmp_path):
    path = written(tmp_path / "audit.csv", ["file", "label"], [("a.jpg", "wren")])
    assert "would replace" in command("audit", path, "--out", tmp_path).refusal()
