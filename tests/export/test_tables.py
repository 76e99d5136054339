import json
import sys

import numpy as np
import openpyxl
import pyarrow.parquet as pq
import pytest
from as_a_user import command, rows, table


def test_csv_has_every_file_with_the_machines_label_beside_the_persons(export):
    export.add_failure("broken.jpg")
    export.answer("0000.jpg", "=HYPERLINK(1)")
    assert "40 photos in 6 classes" in export("csv").succeeded().out
    written = {row["file"]: row for row in table(export.out)}
    assert written["broken.jpg"]["status"] == "failed"
    assert written["0001.jpg"] == rows(export.run)["0001.jpg"]
    answered = [written["0000.jpg"][column] for column in ("label", "machine_label", "reviewed_by")]
    assert answered == ["'=HYPERLINK(1)", "wren", "Ann"]


@pytest.mark.parametrize("name", ["=HYPERLINK(1)", "Cigüeña", "3-5", "007", "<r>x</r>", "{=A1}"])
def test_a_workbook_has_the_rows_of_the_csv_and_its_text_stays_text(export, name):
    export.add_failure("=broken.jpg")
    export.answer("0000.jpg", name)
    book = export.out.with_suffix(".xlsx")
    assert "40 photos in 6 classes" in export("xlsx", output=book).succeeded().out
    header, *cells = openpyxl.load_workbook(book).active.rows
    columns = [cell.value for cell in header]
    written = {row[0].value: dict(zip(columns, row, strict=True)) for row in cells}
    assert (len(written), columns) == (41, list(rows(export.run)["0001.jpg"]))
    label, confidence = written["0000.jpg"]["label"], written["0001.jpg"]["confidence"]
    assert (label.value, label.data_type) == (name, "s")
    assert confidence.value == float(rows(export.run)["0001.jpg"]["confidence"])
    assert written["=broken.jpg"]["status"].value == "failed"


@pytest.mark.parametrize("format_", ["csv", "xlsx"])
def test_our_own_table_is_imported_though_file_names_start_with_a_space(export, format_):
    for file, path in (("0012.jpg", " 0000.jpg"), ("0022.jpg", " rook/ a.jpg")):
        export.copy(file, path)
    export(format_).succeeded()
    command("answers", export.run, "--import", export.out, "--all-rows").succeeded()
    labels = {file: row["label"] for file, row in rows(export.run).items() if row["reviewed_by"]}
    expected = {"0000.jpg": "wren", " 0000.jpg": "robin", " rook/ a.jpg": "rook"}
    assert expected.items() <= labels.items()


def test_filters_leave_out_the_unsure_the_unreviewed_and_the_failures(export):
    assert "No photo has a reviewed label" in export("csv", "--reviewed-only").refusal()
    export.add_failure("broken.jpg")
    export.answer("0000.jpg", "rook")
    export.answer("0001.jpg", "rook", "jay")
    export.answer("0002.jpg")

    def files(*options):
        export("csv", *options).succeeded()
        return {row["file"] for row in table(export.out)}

    assert files("--reviewed-only") == {"0000.jpg", "0001.jpg"}
    assert files("--reviewed-only", "--min-confidence", 1) == {"0000.jpg"}
    assert files("--min-confidence", 0.6) == export.truth.keys() - {"0001.jpg", "0002.jpg"}


@pytest.mark.parametrize(
    ("format_", "options", "cause"),
    [
        ("csv", ["--min-confidence", 80], "from 0 to 1, not 80"),
        ("csv", ["--min-confidence", "nan"], "from 0 to 1"),
        ("csv", ["--test-share", 0], "between 0 and 1"),
        ("csv", ["--seed", 1], "needs --test-share"),
        ("csv", ["--test-share", 0.2, "--seed", -1], "--seed goes from 0"),
        ("xmp", ["--test-share", 0.2], "only with --format csv or xlsx or folders or parquet"),
        ("csv", ["--coordinates"], "only with --format darwin-core"),
    ],
)
def test_options_that_cannot_be_meant_are_refused(export, format_, options, cause):
    assert cause in export(format_, *options).refusal()
    assert not export.out.exists()


def test_pyarrow_reads_labels_and_embeddings(export):
    export.copy("0012.jpg", "again/ロビン.jpg")
    export.add_failure("broken.jpg")
    export.answer("0000.jpg", "rook", "jay")
    export("parquet", "--test-share", 0.25).succeeded()
    read = pq.read_table(export.out)
    written = {row["file"]: row for row in read.to_pylist()}
    labels = {file: row["label"] for file, row in written.items()}
    assert labels == export.truth | {"0000.jpg": "rook", "again/ロビン.jpg": "robin"}
    assert [(each["label"], each["share"]) for each in written["0000.jpg"]["soft_label"]] == [
        ("rook", 0.5),
        ("jay", 0.5),
    ]
    assert {row["split"] for row in written.values()} == {"train", "test"}
    with export.opened() as opened:
        for file in filter(lambda file: file.digest, opened.photos.files):
            vector = opened.photos.vectors[opened.photos.row_of[file.digest]]
            assert np.array_equal(written[file.path]["embedding"], vector)
    assert "siglip2" in json.loads(read.schema.metadata[b"finename.encoders"])[0]["model"]


def test_a_missing_pyarrow_names_the_extra(export, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "finename[parquet]" in export("parquet").refusal()


def occurrences(export, *options):
    outcome = export("darwin-core", *options).succeeded()
    return {row["associatedMedia"]: row for row in table(export.out)}, outcome.err


def test_darwin_core_withholds_coordinates_unless_asked(export):
    place = {"taken_at": "2024-05-01T06:00:00+02:00", "latitude": -33.5, "longitude": 0.00001}
    export.copy("0000.jpg", "original.jpg", **place)  # The other copy has lost its metadata.
    export.answer("0000.jpg", "Laysan albatross")
    written, notes = occurrences(export)
    assert len(written) == len({row["occurrenceID"] for row in written.values()}) == 40
    assert "-33.5" not in export.out.read_text(encoding="utf-8")
    assert "eventDate, which --date gives to the photos that lack it: 0001.jpg and 38 more" in notes
    expected = {
        "basisOfRecord": "MachineObservation",
        "eventDate": "2024-05-01T06:00:00+02:00",
        "scientificName": "Phoebastria immutabilis",
        "kingdom": "Animalia",
        "class": "Aves",
        "family": "Diomedeidae",
        "genus": "Phoebastria",
        "taxonRank": "species",
        "identifiedBy": "Ann",
        "identificationVerificationStatus": "verified",
        "informationWithheld": "coordinates withheld",
    }
    assert expected.items() <= written["original.jpg"].items()

    export.answer("0000.jpg", "wren")
    located = occurrences(export, "--coordinates")[0]["original.jpg"]
    assert (located["decimalLatitude"], located["decimalLongitude"]) == ("-33.500000", "0.000010")
    assert located["occurrenceID"] == written["original.jpg"]["occurrenceID"]


def test_darwin_core_puts_no_doubtful_species_on_record(export):
    export.answer("0000.jpg", "Laysan albatross", "rook")
    export.answer("0001.jpg", "Border collie")
    export.answer("0002.jpg", "not a subject")
    export.answer("0003.jpg")
    for file, second in (("0012.jpg", 0), ("0013.jpg", 1), ("0014.jpg", 9)):
        time = f"2024-05-01T06:00:0{second}"
        export.save(export.record(file)._replace(taken_at=time, camera="trap"))
    written, notes = occurrences(export)
    unsure = written["0000.jpg"]
    assert (unsure["scientificName"], unsure["vernacularName"]) == ("Aves", "bird")
    assert unsure["identificationVerificationStatus"] == "unverified"
    assert written["0001.jpg"]["scientificName"] == "Canis lupus familiaris"
    assert export.truth.keys() - written.keys() == {"0002.jpg", "0003.jpg"}
    assert "no known subject: 0002.jpg and 1 more" in notes
    first, second, later = (written[f"001{last}.jpg"]["eventID"] for last in "234")
    assert first == second != later
