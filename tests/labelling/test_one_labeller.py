"""`predict` on a run's own photos, against the run's `labels.csv`."""

import pytest
from as_a_user import rows
from PIL import Image
from PIL.ExifTags import IFD, Base
from toy_runs import toy_run

import finename
from finename.curation.curator import Curator
from finename.labelling.opened import open_run
from finename.labelling.teaching import catch_up

KINDS = dict.fromkeys(("wren", "robin", "rook", "jay"), 30)


def in_pairs_by_season(number):
    exif = Image.Exif()
    month, minute, second = 1 + 3 * (number // 30), number % 30 // 2, number % 2
    exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = f"2021:{month:02d}:01 10:{minute:02d}:0{second}"
    return exif


@pytest.mark.parametrize("part", ["", "classifier.safetensors"])
def test_they_agree_in_every_column_before_and_after_answers(tmp_path, part):
    made = toy_run(tmp_path, KINDS, noise=6, exif=in_pairs_by_season)
    finename.discover(made.photos, made.run, bursts=True)

    def predicted():
        finename.predict(made.run / part, made.photos, tmp_path / "labels.csv", exact=True)
        return rows(tmp_path)

    before = rows(made.run)
    assert any(row["changed_by"] for row in before.values())
    assert predicted() == before

    with open_run(made.run, finename.Progress(), device="cpu") as opened:
        curator = Curator(opened.run, "Ann")
        for each in opened.photos.subjects[::4]:
            named = curator.class_named(made.truth[each.photo.path])
            curator.label([each.digest], [named.id], "chosen")
        curator.merge([curator.class_named("jay").id], curator.class_named("rook").id)
        catch_up(opened)

    after = rows(made.run)
    assert any(
        after[f]["label"] != before[f]["label"] and not after[f]["reviewed_by"] for f in after
    )
    assert predicted() == after
