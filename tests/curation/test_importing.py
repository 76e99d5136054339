import csv
import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from as_a_user import command, rows, table
from toy_runs import toy_run, toy_survey

from finename import Progress
from finename.curation.curator import Curator
from finename.curation.typed_answers import alternatives
from finename.labelling.opened import open_run
from finename.run.folder import Run


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return toy_run(tmp_path_factory.mktemp("toy"))


@pytest.fixture
def run(toy, tmp_path):
    return shutil.copytree(toy.run, tmp_path / "run")


def imported(run, text, *options):
    path = run.with_name("typed.txt")
    path.write_text(text if isinstance(text, str) else json.dumps(text), encoding="utf-8")
    return command("answers", run, "--import", path, *options)


def stored(run):
    """Each answer in force, as the command writes it."""
    output = run.with_name("answers.csv")
    command("answers", run, "--output", output).succeeded()
    return {(row["file"], row["reviewer"]): row["label"] for row in table(output)}


def edit_labels(source, target, changes, without=()):
    edited = [row | {"label": changes.get(row["file"], row["label"])} for row in table(source)]
    with target.open("w", encoding="utf-8", newline="") as file:
        columns = [column for column in edited[0] if column not in without]
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(edited)


THREE_REVIEWERS = """file,label,reviewer
0000.jpg,wren,Ann
0000.jpg,wren,Bo
0000.jpg,rook,Cy
0012.jpg,Robin,ann
0012.jpg,robin or jay,Bo
0013.jpg,?,Bo
0014.jpg,=dunnock,Cy
0015.jpg,,Cy
"""


def test_a_table_of_several_reviewers_gives_labels_and_a_report(run):
    report = " ".join(imported(run, THREE_REVIEWERS).succeeded().out.split())
    assert "Imported 7 answers. 1 new class (=dunnock)" in report
    assert "Bo 3 2 50% Ann 2 2 50% Cy 2 1 0%" in report
    assert "4 photos reviewed, 2 shared, 0 disputed." in report
    assert "alpha is 0.29" in report  # 1 - (3 / 5) / (17 / 20)
    labels = rows(run)
    assert 0.7 < float(labels["0000.jpg"]["confidence"]) < 1
    assert labels["0013.jpg"]["status"] == "unknown"
    assert (labels["0014.jpg"]["label"], labels["0014.jpg"]["confidence"]) == ("'=dunnock", "1.0")
    assert not labels["0015.jpg"]["reviewed_by"]


def test_a_photo_is_disputed_for_as_long_as_its_label_is_unsure(run):
    def state(answers):
        report = imported(run, f"file,label,reviewer\n{answers}").succeeded().out
        stored(run)
        (disputed,) = {row["disputed"] for row in table(run.parent / "answers.csv")}
        is_listed = "0000.jpg: wren (Ann); rook (Bo)" in report
        return is_listed, disputed, rows(run)["0000.jpg"]["status"]

    assert state("0000.jpg,wren,Ann\n0000.jpg,rook,Bo") == (True, "yes", "unsure")
    assert state("0000.jpg,wren,Cy") == (False, "no", "ok")


def test_written_answers_can_be_imported_into_another_run(toy, run, tmp_path):
    imported(run, THREE_REVIEWERS).succeeded()
    first = stored(run)
    written = table(tmp_path / "answers.csv")
    assert {row["drawn"] for row in written} == {"imported"}
    assert [row["disputed"] for row in written] == ["no"] * 7
    assert written[-1]["soft_label"] == "'=dunnock (1.000)"
    other = shutil.copytree(toy.run, tmp_path / "other" / "run")
    command("answers", other, "--import", tmp_path / "answers.csv").succeeded()
    assert stored(other) == first


def test_a_second_import_undoes_no_later_answer_or_rename(run):
    imported(run, THREE_REVIEWERS).succeeded()
    with closing(Run(run)) as opened:
        ann = Curator(opened, "Ann")
        ann.label([opened.files.present()[0].digest], [5], "chosen")
        ann.rename(2, "European robin", ())
        last = opened.answers.last_action()
    assert "Imported 0 answers, and the run had 7 already." in imported(run, THREE_REVIEWERS).out
    with closing(Run(run)) as opened:
        assert opened.answers.last_action() == last
    assert "Imported 1 answer," in imported(run, THREE_REVIEWERS.replace("rook", "jay")).out
    assert stored(run)["0000.jpg", "Cy"] == "jay"


@pytest.mark.parametrize(
    ("last_row", "cause"),
    [
        ("nowhere.jpg,wren", "row 3: the run has no file nowhere.jpg"),
        ("./0000.jpg,rook", "two answers, in row 2 and row 3"),
        ("0001.jpg,3", "row 3: 3 is the id of a class"),
        ("0001.jpg,wren?", 'row 3: "wren?" is no sure name'),
        ("0001.jpg,probably wren", "is no sure name"),
        ("0001.jpg,wren or unknown", "says that you cannot tell"),
        ("0001.jpg,#REF!", "a spreadsheet's error"),
        ("0001.jpg,#¡VALOR!", "a spreadsheet's error"),
        ("0001.jpg,Sí", "says yes or no"),
        ("0001.jpg,TRUE", "says yes or no"),
        ("0001.jpg,wern", '"wern" in row 3 may be "wren"'),
        ("0001.jpg,magp", 'may be "magpie"'),
        ("0001.jpg,dunock", 'may be "dunnock"'),
        ("0001.jpg,--", "has no letter"),
        ("0001.jpg," + "x" * 201, "row 3: a name must have"),
        ("0001.jpg,wr\x1ben", "control character"),
    ],
)
def test_one_bad_row_leaves_the_run_as_it_was(run, last_row, cause):
    before = (run / "finename.sqlite").read_bytes()
    assert cause in imported(run, f"file,label\n0000.jpg,dunnock\n{last_row}\n").refusal()
    assert (run / "finename.sqlite").read_bytes() == before


def test_a_fault_while_storing_keeps_nobodys_answers(run):
    with closing(sqlite3.connect(run / "finename.sqlite")) as database:
        database.execute(
            "CREATE TRIGGER fault BEFORE INSERT ON actions WHEN NEW.reviewer = 'Cy' "
            "BEGIN SELECT raise(ABORT, 'disk fault'); END"
        )
    assert "disk fault" in imported(run, THREE_REVIEWERS).refusal()
    assert stored(run) == {}


def test_new_classes_are_listed_apart_from_slips_before_anything_is_stored(run):
    text = "file,label\n0000.jpg,Gadwall\n0001.jpg,Mareca strepera\n0002.jpg,robbin\n"

    listed = imported(run, text, "--dry-run").succeeded().out
    assert "Would import 3 answers.\n1 new class (Gadwall).\n1 likely slip" in listed
    assert '"robbin" in row 4 may be "robin"' in listed
    assert "the other new classes are Gadwall:" in imported(run, text).refusal()
    assert stored(run) == {}

    imported(run, text, "--as-typed").succeeded()
    assert list(stored(run).values()) == ["Gadwall", "Gadwall", "robbin"]


def test_a_former_name_leads_to_its_class_until_it_is_taken_as_typed(run):
    command("merge", run, "jay", "--into", "rook").succeeded()
    command("rename", run, "wren", "Gärdsmyg").succeeded()
    text = "file,label\n0000.jpg,wren\n0030.jpg,jay\n"

    assert 'Took "jay" for "rook"' in imported(run, text).succeeded().err
    assert list(stored(run).values()) == ["Gärdsmyg", "rook"]
    imported(run, text, "--as-typed").succeeded()
    assert list(stored(run).values()) == ["Gärdsmyg", "jay"]


def test_a_name_that_was_corrected_to_another_kind_is_not_taken_for_that(run):
    command("rename", run, "rook", "Carrion Crow").succeeded()

    assert 'was a name of "Carrion Crow"' in imported(run, "file,label\n0000.jpg,rook").refusal()


def test_an_old_table_confirms_its_classes_though_they_have_swapped_names(run, tmp_path):
    old = shutil.copy(run / "labels.csv", tmp_path / "old.csv")
    command("rename", run, "rook", "jay", "--swap").succeeded()
    before = {file: row["label"] for file, row in rows(run).items()}

    command("answers", run, "--import", old, "--all-rows").succeeded()

    assert {file: label for (file, _), label in stored(run).items()} == before


@pytest.mark.parametrize("without", [(), ("machine_label", "reviewed_by")])
def test_only_the_changed_rows_of_a_runs_own_table_are_answers(run, tmp_path, without):
    imported(run, "file,label\n0001.jpg,jay\n", "--reviewer", "Ann").succeeded()
    edit_labels(run / "labels.csv", tmp_path / "copy.csv", {"0000.jpg": "rook"}, without)
    with closing(Run(run)) as opened:  # The copy is out of date by the time that it comes back.
        Curator(opened, "Ann").rename(4, "blue jay", ())
        Curator(opened, "Ann").merge([2], 1)
    outcome = command("answers", run, "--import", tmp_path / "copy.csv", "--reviewer", "Bo")
    assert "(39): --all-rows" in outcome.succeeded().err
    assert stored(run) == {("0000.jpg", "Bo"): "rook", ("0001.jpg", "Ann"): "blue jay"}


def test_all_rows_confirms_the_unchanged_too(toy, run):
    edit_labels(run / "labels.csv", run / "labels.csv", {"0000.jpg": "rook"})
    command("answers", run, "--import", run / "labels.csv", "--all-rows").succeeded()
    labels = {file: label for (file, _), label in stored(run).items()}
    assert labels == toy.truth | {"0000.jpg": "rook"}


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("Either wren OR rook", ("wren", "rook")),
        ("wren|rook | ", ("wren", "rook")),
        ("wren, rook, or dunnock", ("wren", "rook", "dunnock")),
        ("Gull, Herring or rook", ("Gull, Herring", "rook")),
        ("bill or invoice", ("bill or invoice",)),
        ("bill or invoice | oriole", ("bill or invoice", "oriole")),
        ("wren; rook", ("wren", "rook")),
        ("wren/rook", ("wren", "rook")),
        ("Ram C/V", ("Ram C/V",)),
        ("Unknown.", ()),
        ("???", ()),
        ("Don\N{RIGHT SINGLE QUOTATION MARK}t know", ()),
    ],
)
def test_alternatives_as_people_type_them(typed, names):
    assert alternatives(typed, {"wren", "rook", "bill or invoice"}.__contains__) == names


def annotation(by, kind="choices", name="choice", **more):
    def of(*chosen):
        result = {"from_name": name, "to_name": "img", "type": kind, "value": {kind: chosen}}
        return {"completed_by": by, "result": [result], **more}

    return of


def task(image, *annotations):
    return {"id": 7, "data": {"image": image}, "annotations": annotations}


def test_a_label_studio_project_of_the_users_own_is_read(run):
    bo = {"id": 2, "email": "bo@example.org"}
    tasks = [
        task("/data/upload/3/42d46c4c-0000.jpg", annotation(1)("rook"), annotation(bo)("jay")),
        task(
            "/data/local-files/?d=season%201/0001.jpg", annotation(1, "taxonomy")(["bird", "jay"])
        ),
        task(
            "s3://bucket/season/0002.jpg",
            annotation(1, updated_at="2024-02-01")("robin"),
            annotation(1, updated_at="2024-01-01")("rook"),
            annotation(bo, was_cancelled=True)("jay"),
        ),
        task("not-annotated.jpg"),
    ]
    imported(run, tasks).succeeded()
    assert stored(run) == {
        ("0000.jpg", "Label Studio user 1"): "rook",
        ("0000.jpg", "bo@example.org"): "jay",
        ("0001.jpg", "Label Studio user 1"): "jay",
        ("0002.jpg", "Label Studio user 1"): "robin",
    }


TWO_CONTROLS = {
    "result": annotation(1)("jay")["result"] + annotation(1, name="light")("dim")["result"]
}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ([{"image": "0000.jpg", "choice": "rook"}], 'not "JSON-MIN"'),
        ('[{"data": {"image": "00', "not valid JSON"),
        ([task("0000.jpg", annotation(1)(5))], "value.choices.0"),
        ([], "no photo of the run has an annotation"),
        ([task("other.jpg", annotation(1)("rook"))], "task 7 is not one photo of the run"),
        ([task("0000.jpg", TWO_CONTROLS)], 'both "choice" and "light"'),
    ],
)
def test_json_that_cannot_be_read_for_sure_is_refused(run, content, cause):
    assert cause in imported(run, content).refusal()


def test_written_answers_replace_no_file_of_the_users(run, tmp_path):
    (tmp_path / "mine.csv").write_text("mine", encoding="utf-8")
    outcome = imported(run, THREE_REVIEWERS, "--output", tmp_path / "mine.csv")
    assert "add --overwrite" in outcome.refusal()
    assert "no answers yet" in command("answers", run).succeeded().out


@pytest.fixture(scope="module")
def made_survey(tmp_path_factory):
    return toy_survey(tmp_path_factory.mktemp("survey"))


@pytest.fixture
def survey(made_survey, tmp_path):
    """Its ridge/04.jpg has a deer and a smaller fox."""
    return shutil.copytree(made_survey.run, tmp_path / "survey")


def subjects_in(run, file):
    rows = (row for row in table(run / "subjects.csv") if row["file"] == file)
    return [(row["label"], row["reviewed_by"]) for row in rows]


def test_an_answer_by_file_reaches_the_main_subject(survey):
    imported(
        survey, "file,label,reviewer\nridge/04.jpg,badger,Ann\nriver/07.jpg,fox,Ann"
    ).succeeded()
    assert subjects_in(survey, "ridge/04.jpg") == [("badger", "Ann"), ("fox", "")]
    assert rows(survey)["river/07.jpg"]["label"] == "fox"


def test_saying_that_a_file_is_empty_deletes_all_its_boxes(survey):
    imported(survey, "file,label\nridge/04.jpg,empty frame").succeeded()
    assert subjects_in(survey, "ridge/04.jpg") == []
    assert rows(survey)["ridge/04.jpg"]["label"] == "empty frame"


def test_a_second_import_does_not_pass_from_a_deleted_box_to_the_next(survey):
    by_file = "file,label,reviewer\nridge/04.jpg,badger,Ann"
    imported(survey, by_file).succeeded()
    with open_run(survey, Progress(), device="cpu") as opened:
        main = next(each for each in opened.photos.subjects if each.photo.path == "ridge/04.jpg")
        Curator(opened.run, "Ann").delete([main.digest])
    imported(survey, by_file).succeeded()
    assert subjects_in(survey, "ridge/04.jpg") == [("fox", "")]


def test_only_the_changed_rows_of_subjects_csv_are_answers(survey):
    text = (survey / "subjects.csv").read_text(encoding="utf-8")
    row = "ridge/04.jpg,0.1,0.5,0.2,0.25,"
    outcome = imported(survey, text.replace(f"{row}fox", f"{row}badger"), "--reviewer", "Bo")
    assert "Imported 1 answer." in outcome.succeeded().out
    assert subjects_in(survey, "ridge/04.jpg") == [("deer", ""), ("badger", "Bo")]


def test_written_answers_on_boxes_can_be_imported_into_another_run(made_survey, survey, tmp_path):
    text = (
        "file,label,reviewer,x,y,width,height\n"
        "ridge/04.jpg,badger,Ann,0.1,0.5,0.2,0.25\n"
        "ridge/04.jpg,empty frame,Bo,0.55,0.25,0.35,0.5\n"
        "river/07.jpg,badger,Ann,,,,\n"
    )
    imported(survey, text).succeeded()
    written, other = tmp_path / "answers.csv", shutil.copytree(made_survey.run, tmp_path / "other")
    command("answers", survey, "--output", written).succeeded()
    command("answers", other, "--import", written).succeeded()
    assert subjects_in(other, "ridge/04.jpg") == [("badger", "Ann")]
    assert rows(other) == rows(survey)


@pytest.mark.parametrize(
    ("box", "cause"), [("32,120,64,60", "shares of the frame"), ("0,0,0.1,0.1", "no box there")]
)
def test_an_answer_on_no_box_of_the_run_is_refused(survey, box, cause):
    text = f"file,label,x,y,width,height\nridge/04.jpg,badger,{box}"
    assert cause in imported(survey, text).refusal()
    assert stored(survey) == {}
