"""All that comes before the models, on toy runs."""

import numpy as np
import pytest
from as_a_user import command, rows
from PIL import ExifTags, Image
from toy_runs import toy_run

from finename import Progress
from finename.curation.curator import Curator
from finename.explain.case import find_case
from finename.explain.contrast import contrast_of, rival_of
from finename.explain.examples import Examples
from finename.explain.notes import notes_on
from finename.labelling.opened import open_run
from finename.tables.writer import write_csv


@pytest.fixture
def toy(tmp_path):
    return toy_run(tmp_path)


@pytest.fixture
def opened(toy):
    with open_run(toy.run, Progress(), device="cpu") as opened:
        yield opened


def test_a_photo_is_found_by_its_path_its_listed_file_or_a_copy(toy, opened, tmp_path):
    (tmp_path / "copy.jpg").write_bytes((toy.photos / "0013.jpg").read_bytes())
    for typed in (toy.photos / "0013.jpg", "0013.jpg", ".\\0013.jpg", tmp_path / "copy.jpg"):
        case = find_case(opened, opened.current_labels(), str(typed))
        assert opened.photos.records[case.row].path == case.subject.photo.path == "0013.jpg"


def test_neither_the_photo_nor_a_truncated_or_lost_one_is_an_exemplar(toy, opened):
    own, truncated, lost, *others = toy.files_of("jay")
    records, current = opened.photos.records, opened.current_labels()
    subjects = opened.photos.subjects
    row = [each.path for each in records].index(truncated)
    subjects[row] = subjects[row]._replace(photo=records[row]._replace(truncated=True))
    (toy.photos / lost).unlink()
    case = find_case(opened, current, own)
    company = Examples(opened, current, case)
    assert sorted(records[row].path for row, _ in company.exemplars(case.label.class_id)) == others
    assert {each.photo.file for each in company.nearest(4)} == {lost, *others}


def test_the_slope_is_the_gradient_of_the_classifiers_own_margin(opened):
    current = opened.current_labels()
    case = find_case(opened, current, "0000.jpg")
    weights = opened.first_classifier.model.weights
    contrast = contrast_of(opened, current, case, 3)
    assert contrast.slope(case.vector) == pytest.approx(weights[0] - weights[2], abs=0.01)


def test_a_persons_label_is_explained_against_the_models(toy, opened):
    curator, case = (
        Curator(opened.run, "Ann"),
        find_case(opened, opened.current_labels(), "0000.jpg"),
    )
    curator.label([case.subject.digest], [curator.class_named("dunnock").id], "chosen")
    current = opened.current_labels()
    case = find_case(opened, current, "0000.jpg")
    assert current.classes[rival := rival_of(opened, current, case)].name == "wren"
    assert notes_on(case, current, rival)[0] == "This label is from Ann. The model said wren."
    assert contrast_of(opened, current, case, rival) is None

    other = find_case(opened, current, "0001.jpg").subject.digest
    curator.label([other], [curator.class_named("dunnock").id], "chosen")
    assert contrast_of(opened, opened.current_labels(), case, rival).measured_by == "likeness"


def test_a_reviewer_who_chose_another_class_is_not_credited_with_the_label(opened):
    digest = find_case(opened, opened.current_labels(), "0000.jpg").subject.digest
    for reviewer, class_ids in {"Ann": [2], "Bo": [3], "Cy": [2], "Di": []}.items():
        Curator(opened.run, reviewer).label([digest], class_ids, "chosen")
    current = opened.current_labels()
    assert notes_on(find_case(opened, current, "0000.jpg"), current, 1)[:3] == [
        "This label is from Ann, Cy. The model said wren.",
        "Bo chose another class.",
        "Di could not tell its class.",
    ]


def test_the_usual_lead_is_the_median_of_the_other_photos_each_for_its_own_class(opened):
    current, weights = opened.current_labels(), opened.first_classifier.model.weights
    case = find_case(opened, current, "0000.jpg")
    signs = np.array([{1: 1, 3: -1}.get(each, 0) for each in current.class_ids])
    signs[case.row] = 0
    leads = signs * (opened.photos.vectors @ (weights[0] - weights[2]))
    usual = contrast_of(opened, current, case, 3).usual
    assert usual == pytest.approx(np.median(leads[signs != 0]), abs=0.001)


def test_a_label_that_its_context_changed_is_explained_against_the_one_before(tmp_path):
    toy = toy_run(tmp_path, dict.fromkeys(["wren", "robin", "rook", "jay"], 30), noise=5)
    sites = [(file, f"site {'abcd'[int(file[:4]) // 30]}") for file in toy.truth]
    write_csv(tmp_path / "sites.csv", ["file", "site"], sites)
    options = ("--out", toy.run, "--device", "cpu", "--context", tmp_path / "sites.csv")
    command("discover", toy.photos, *options).succeeded()
    changed = next(row for row in rows(toy.run).values() if row["changed_by"])
    with open_run(toy.run, Progress(), device="cpu") as opened:
        current = opened.current_labels()
        case = find_case(opened, current, changed["file"])
        rival = rival_of(opened, current, case)
        assert current.classes[rival].name == changed["changed_from"]
        assert contrast_of(opened, current, case, rival).lead(case.vector) < 0
        assert changed["changed_by"] in notes_on(case, current, rival)[0]


def test_a_burst_names_its_decisive_frames_and_gives_no_exemplars(tmp_path):
    def exif(number):
        block = Image.Exif()
        if number < 3:
            block[ExifTags.Base.Model] = "Trail camera"
            taken = f"2024:05:01 06:00:0{number}"
            block.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = taken
        return block

    toy = toy_run(tmp_path, exif=exif, seed=8)
    command("discover", toy.photos, "--out", toy.run, "--device", "cpu", "--bursts").succeeded()
    with open_run(toy.run, Progress(), device="cpu") as opened:
        current = opened.current_labels()
        case = find_case(opened, current, "0001.jpg")
        first = case.context_notes.decisive_frames[0]
        assert f"decided in burst 1, by {first}" in notes_on(case, current, 2)[0]
        nearest = {each.photo.file for each in Examples(opened, current, case).nearest(9)}

        curator = Curator(opened.run, "Ann")
        burst = [find_case(opened, current, f"000{n}.jpg").subject.digest for n in range(3)]
        curator.label(burst, [curator.class_named("ostrich").id], "chosen")
        current = opened.current_labels()
        case = find_case(opened, current, "0001.jpg")
        assert "burst" not in " ".join(notes_on(case, current, 1))
        assert contrast_of(opened, current, case, 1) is None
    assert nearest == set(toy.files_of("wren")[3:])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["9999.jpg"], "neither a file nor a photo"),
        (["photos"], "is a folder"),
        (["truth.csv"], "cannot be read"),
        (["0000.jpg", "--against", "wren"], "is this photo's label"),
        (["0000.jpg", "--against", "robbin"], 'the nearest is "robin"'),
        (["0000.jpg", "--traits", "none.csv"], "none.csv"),
        (["0000.jpg", "--traits", "truth.csv", "--lmm", "any"], "not both"),
        (["0000.jpg", "--lmm-url", "http://127.0.0.1"], "--lmm"),
        (["0000.jpg", "--output", "photos/0001.jpg"], ".html or .json"),
        (["0000.jpg", "--output", "run/index.html"], "belongs to the run"),
    ],
)
def test_a_mistake_gets_one_sentence(toy, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    options = ("--output", "why.html", "--device", "cpu")
    assert cause in command("explain", "run", *options, *arguments).refusal()
    assert not (tmp_path / "why.html").exists()
