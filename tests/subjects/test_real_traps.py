"""The plain command on real camera-trap frames."""

import shutil
from pathlib import Path

import pytest
from as_a_user import Watcher, table
from real_photos import real_set

import finename
from finename.metrics.matching import matched

pytestmark = pytest.mark.slow

# A bird, an ocelot, a coati and a deer, which the test of motion uses too.
SEQUENCES = ("8", "32", "40", "64")


@pytest.fixture
def truth(tmp_path):
    """By file, of the frames that it copies to the folder `trap`."""
    rainforest = real_set("rainforest")
    (tmp_path / "trap").mkdir()
    chosen = [r for r in table(rainforest / "labels.csv") if r["sequence"] in SEQUENCES]
    for row in chosen:
        shutil.copy(rainforest / row["file"], tmp_path / "trap")
    return {Path(row["file"]).name: row["label"] for row in chosen}


def test_a_trap_needs_no_option_and_loses_no_animal(truth, tmp_path, run):
    watcher = Watcher()

    labels = finename.discover(tmp_path / "trap", run, progress=watcher).labels

    assert any("found by motion" in note for note in watcher.notes)
    animals = [each for each in labels if truth[each.file] != "empty"]
    empties = [each for each in labels if truth[each.file] == "empty"]
    assert all(each.label != "empty frame" for each in animals)
    assert sum(each.subjects > 0 for each in animals) >= 0.9 * len(animals)
    assert sum(each.subjects == 0 for each in empties) > len(empties) / 2
    assert (
        matched([each.class_id for each in animals], [truth[e.file] for e in animals]).mean() > 0.7
    )
    assert finename.predict(run, tmp_path / "trap") == labels
