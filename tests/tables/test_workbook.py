"""Every reader of a table takes a workbook, and the CSV that Excel saves on Windows."""

import csv
import zipfile
from datetime import date, datetime, time

import as_a_user
import openpyxl
import pytest
from as_a_user import command
from toy_runs import toy_run

from finename.audit.inputs import read_predictions
from finename.context.photo_table import read_photo_table
from finename.context.range_table import read_range_table
from finename.datasets.truth_table import match_truth_table
from finename.errors import FinenameError
from finename.explain.traits.sources import TraitTable
from finename.export.formats.deployments import read_deployments
from finename.naming.checklist import read_checklist
from finename.quiz.formats.model_table import read_model_table
from finename.run.files import FileRecord
from finename.subjects.box_files.finder import read_boxes
from finename.tables import workbook
from finename.tables.reader import Row, read_table

FILES = ["Peñón/a.jpg", "Peñón/b.jpg"]
A, B = FILES
PHOTOS = [FileRecord(file, 1, 1, digest=file, taken_at="2024-05-03T10:00:00") for file in FILES]


def saved(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def predictions(path):
    files, said = read_predictions(path)
    return files, said.classes, said.probabilities.tolist()


READERS = {
    "checklist": (read_checklist, [["Cigüeña blanca"], ["Gull, Herring"], [747]]),
    "context": (
        lambda path: read_photo_table(path, path.parent, FILES)[0].by_file,
        [
            ["file", "date", "lat", "lon", "height"],
            [A, date(2024, 5, 3), 55.68, -3.5, 1200],
            [B, datetime(2024, 4, 5, 14, 30), 0.00001, 12, 2.5],
        ],
    ),
    "ranges": (read_range_table, [["name", "region", "from", "to"], ["Ñandú", "Perú", 11, 2]]),
    "truth": (
        lambda path: match_truth_table(path, FILES, path.parent).photos,
        [["file", "label", "x", "y", "w", "h"], [A, "Ñandú", 1, 2.5, 30, 40], [B, 17, 0, 0, 9, 9]],
    ),
    "predictions": (predictions, [["file", "label", "score"], [A, "Ñandú", 0.875], [B, "é", 1]]),
    "boxes": (
        lambda path: list(read_boxes(path, None, FILES).find(PHOTOS)),
        [["file", "x", "y", "width", "height"], [A, 0.125, 0, 0.5, 1]],
    ),
    "deployments": (
        lambda path: read_deployments(path, PHOTOS, "photos"),
        [
            ["station", "lat", "lon", "start", "start time", "end", "time zone"],
            ["Peñón", 9.1, -79.8, date(2024, 5, 1), time(9, 30), datetime(2024, 6, 2, 8), -5],
        ],
    ),
    "traits": (lambda path: TraitTable(path)._by_class, [["class", "trait"], ["Ñandú", "grisé"]]),
    "models": (read_model_table, [["model", "general"], ["modèle", 61.25]]),
}


@pytest.mark.parametrize(("read", "rows"), READERS.values(), ids=READERS)
def test_a_workbook_and_windows_csv_read_as_utf_8_does(tmp_path, read, rows):
    def as_csv(encoding, delimiter):
        with (tmp_path / "table").open("w", encoding=encoding, newline="") as file:
            csv.writer(file, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
        return read(tmp_path / "table")

    expected = as_csv("utf-8", ",")
    assert as_csv("cp1252", ";") == expected
    assert read(saved(tmp_path / "table", data=rows)) == expected


def test_answers_new_names_and_a_spot_check_come_from_workbooks(tmp_path):
    run, path = toy_run(tmp_path).run, tmp_path / "t.xlsx"
    saved(path, data=[["class", "new name"], [1, "Chochín"]])
    command("rename", run, "--table", path).succeeded()
    saved(path, data=[["file", "label"], ["0012.jpg", "Chochín"]])
    command("answers", run, "--import", path).succeeded()
    assert (
        as_a_user.rows(run)["0000.jpg"]["label"]
        == as_a_user.rows(run)["0012.jpg"]["label"]
        == "Chochín"
    )

    command("audit", run, "--draw", 30).succeeded()
    drawn = [row["file"] for row in as_a_user.table(run / "spot-check-1.csv")]
    saved(path, data=[["file", "answer"], *([file, "sí"] for file in drawn)])
    command("audit", run, "--answers", path).succeeded()
    assert all(as_a_user.rows(run)[file]["reviewed_by"] for file in drawn)


def test_rows_keep_the_numbers_that_the_sheet_shows(tmp_path):
    rows = [
        ["Survey"],
        [],
        [None, "file", "label"],
        [None, "a", "two\nlines"],
        [None, "b", 0.1 + 0.2],
    ]
    assert read_table(saved(tmp_path / "t.xlsx", data=rows), ["file", "label"]) == [
        Row(4, {"file": "a", "label": "two\nlines"}),
        Row(5, {"file": "b", "label": "0.3"}),
    ]


def test_the_sheet_with_the_header_is_read_and_two_are_refused(tmp_path):
    table = [["name"], ["Wren"]]
    path = saved(tmp_path / "t.xlsx", notes=[["Counted in May"]], birds=table)
    assert read_table(path, ["name"]) == [Row(2, {"name": "Wren"})]
    with pytest.raises(FinenameError, match='the sheets "may" and "june" could both be meant'):
        read_table(saved(path, may=table, june=table), ["name"])
    book = openpyxl.load_workbook(path)
    book["may"].sheet_state = "hidden"
    book.save(path)
    assert len(read_table(path, ["name"])) == 1


def test_a_merged_cell_stands_for_each_of_its_rows(tmp_path):
    path = saved(tmp_path / "t.xlsx", data=[["file", "label"], ["a", "Wren"], ["b"]])
    book = openpyxl.load_workbook(path)
    book["data"].merge_cells("B2:B3")
    book.save(path)
    assert [row.cells["label"] for row in read_table(path, ["file", "label"])] == ["Wren"] * 2


def test_an_opendocument_sheet_is_read(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{cell.format(n)}</table:table-row>" for n in ("name", "Émeu"))
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="a">{rows}</table:table>')
    assert [each.name for each in read_checklist(tmp_path / "t.ods")] == ["Émeu"]


@pytest.mark.parametrize(("name", "cause"), [("t.numbers", "Numbers"), ("t.DOCX", "Word")])
def test_another_document_is_refused_as_what_it_is(tmp_path, name, cause):
    (tmp_path / name).write_bytes(b"PK\3\4")
    with pytest.raises(FinenameError, match=rf"a {cause} document; save it as \.xlsx"):
        read_checklist(tmp_path / name)


def test_a_workbook_past_the_limits_is_refused(tmp_path, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "name"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(FinenameError, match="limit"):
        read_checklist(tmp_path / "t.xlsx")
    monkeypatch.setattr(workbook, "MOST_UNPACKED_BYTES", 1000)
    with pytest.raises(FinenameError, match="it unpacks to over"):
        read_checklist(tmp_path / "t.xlsx")
