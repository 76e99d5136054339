import shutil
from contextlib import closing

import pytest
from as_a_user import command, contents, table

from finename.run.folder import Run

FILE_FORMATS = ["csv", "darwin-core", "parquet", "label-studio"]


@pytest.mark.parametrize("format_", FILE_FORMATS)
def test_only_an_untouched_export_is_replaced_unasked(export, format_):
    export(format_).succeeded()
    first = export.out.read_bytes()
    export.answer("0000.jpg", "rook")
    export(format_).succeeded()
    assert export.out.read_bytes() != first

    edited = export.out.read_bytes() + b"my own notes"
    export.out.write_bytes(edited)
    assert "add --overwrite" in export(format_).refusal()
    assert export.out.read_bytes() == edited
    export(format_, "--overwrite").succeeded()
    assert export.out.read_bytes() != edited


def test_an_edited_labelling_config_is_kept(export):
    config = export.out.with_name("out.config.xml")
    config.write_text("<View/>", encoding="utf-8")
    assert "out.config.xml" in export("label-studio").refusal()
    assert not export.out.exists()


@pytest.mark.parametrize("format_", [*FILE_FORMATS, "folders", "xmp"])
def test_nothing_is_written_among_the_photos_or_over_the_run(export, format_, tmp_path):
    (tmp_path / "shortcut").symlink_to(export.photos)
    before = contents(export.photos), contents(export.run)
    for output in ("photos/new", "shortcut/new", "photos/0000.jpg", "run/labels.csv", "run"):
        export(format_, "--overwrite", output=tmp_path / output).refusal()
    assert (contents(export.photos), contents(export.run)) == before
    export(format_).succeeded()
    assert contents(export.photos) == before[0]


def test_a_picture_is_never_replaced(export, tmp_path):
    picture = shutil.copy(export.photos / "0000.jpg", tmp_path / "holiday.JPG")
    assert "would replace" in export("csv", "--overwrite", output=picture).refusal()


def test_a_run_among_the_photos_can_hold_its_exports(export):
    export.run = shutil.move(export.run, export.photos / "finename-run")
    export("csv", output=export.run / "all.csv").succeeded()
    assert len(table(export.run / "all.csv")) == 40


def test_moved_photos_are_found_again(export, tmp_path):
    moved = export.photos.rename(tmp_path / "moved")
    assert "--photos" in export("folders").refusal()
    export("folders", "--photos", moved).succeeded()
    assert (export.out / "wren/0000.jpg").read_bytes() == (moved / "0000.jpg").read_bytes()


def test_what_is_not_a_run_is_refused(tmp_path):
    arguments = ("--format", "csv", "--output", tmp_path / "a.csv")
    assert "not a run folder" in command("export", tmp_path, *arguments).refusal()


def test_photos_at_a_url_can_be_exported_as_jpegs(export, tmp_path):
    archive = shutil.make_archive(tmp_path / "season", "zip", tmp_path, "photos")
    with closing(Run(export.run)) as run:
        run.found_photos_at(f"zip://photos::{archive}")
    assert "--files jpeg" in export("folders").refusal()
    export("folders", "--files", "jpeg").succeeded()
    assert len(list(export.out.glob("*/*.jpg"))) == 40
