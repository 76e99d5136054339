"""How often a spot check's interval holds the accuracy of the labels that it leaves."""

from collections.abc import Sequence
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory

import numpy as np

import finename
from benchmarks import table
from benchmarks.photo_sets import DATA
from benchmarks.sightings import EVERY_SET
from finename.arrays import Ints
from finename.curation.curator import Curator
from finename.curation.spot_check import (
    LARGEST_SIZE,
    USUAL_SIZE,
    SpotCheck,
    current_spot_check,
    draw_spot_check,
    unit_of,
)
from finename.labelling.opened import OpenRun, open_run
from finename.labelling.teaching import catch_up
from finename.progress import Progress
from finename.run.answers import Drawn
from finename.run.classes import EMPTY
from finename.run.folder import LABELS
from finename.tables.reader import read_table

DRAWS = 5000


def main() -> None:
    table.header(
        *("Set", "Answers", "Labels right", "Interval holds it", "Its width"),
        *("Machine right", "Interval holds it"),
    )
    for name in EVERY_SET:
        photos = DATA / name / "photos" if (DATA / name / "photos").is_dir() else DATA / name
        with TemporaryDirectory() as scratch:
            run = finename.discover(photos, Path(scratch, "run")).run
            for title, answers in (("0", 0), ("200", 200), ("all", None)):
                with open_run(copytree(run, Path(scratch, title)), Progress()) as opened:
                    table.row(name, title, *_measured(opened, _truth(name, photos), answers))


def _truth(name: str, photos: Path) -> dict[str, str]:
    """By the path within `photos`."""
    rows = (row.cells for row in read_table(DATA / name / "labels.csv", ["file", "label"]))
    return {
        (DATA / name / row["file"]).relative_to(photos).as_posix(): (
            EMPTY if row["label"] == "empty" else row["label"]
        )
        for row in rows
    }


def _measured(opened: OpenRun, truth: dict[str, str], answers: int | None) -> list[float]:
    """The person answers with the true name. Every box of a frame has the frame's."""
    curator, digests = Curator(opened.run, "truth"), opened.photos.digests
    id_of = {name: curator.class_named(name).id for name in sorted(set(truth.values()))}
    true_id = {each.digest: id_of[truth[each.photo.path]] for each in opened.photos.subjects}

    def answer(chosen: Sequence[str], drawn: Drawn) -> None:
        if chosen:
            curator.label_groups((([each], [true_id[each]]) for each in chosen), drawn)
        catch_up(opened)

    order = np.random.default_rng(0).permutation(len(digests))
    answer([digests[row] for row in order[:answers]], "chosen")
    whole = draw_spot_check(opened, LARGEST_SIZE, seed=0)
    assert whole.size == whole.draw.population
    true_ids = np.array([true_id[each] for each in whole.draw.digests])
    machine, draws = (whole.draw.ranked[:, 0] == true_ids).mean(), []
    for seed in range(DRAWS):
        chosen = np.random.default_rng(seed).permutation(whole.size)[:USUAL_SIZE]
        check, is_right = _part_of(whole, chosen, true_ids), whole.labels == true_ids
        is_right[chosen] = True
        labels, own, right = check.accuracy, check.machine_accuracy, is_right.mean()
        assert labels
        assert own
        holds = labels.low <= right <= labels.high, own.low <= machine <= own.high
        draws.append([right, holds[0], labels.high - labels.low, machine, holds[1]])

    # Those draws skip the database, so one more goes all the way to the file.
    drawn = draw_spot_check(opened, USUAL_SIZE, seed=1).draw.digests
    answer(drawn, "spot check")
    chosen = np.array(list(map(whole.draw.digests.index, drawn)))
    stored, is_right = current_spot_check(opened.run), whole.labels == true_ids
    is_right[chosen] = True
    assert stored
    assert stored.accuracy == _part_of(whole, chosen, true_ids).accuracy
    assert _right_in_file(opened, whole, true_id) == is_right.sum()
    return [100 * float(each) for each in np.mean(draws, axis=0)]


def _part_of(whole: SpotCheck, chosen: Ints, true_ids: Ints) -> SpotCheck:
    """The finished check that had drawn only those places."""
    digests = [whole.draw.digests[place] for place in chosen.tolist()]
    answers = {
        each: {true: 1.0} for each, true in zip(digests, true_ids[chosen].tolist(), strict=True)
    }
    draw = whole.draw._replace(digests=digests, ranked=whole.draw.ranked[chosen])
    return SpotCheck(draw, whole.labels[chosen], answers)


def _right_in_file(opened: OpenRun, whole: SpotCheck, true_id: dict[str, int]) -> int:
    """Copies of a photo count once. A run with boxes is checked by those, which the file lacks."""
    if unit_of(opened) == "subject":
        ids = dict(zip(opened.photos.digests, opened.standing().class_ids.tolist(), strict=True))
    else:
        digest_of = {file.path: file.digest or "" for file in opened.photos.files}
        rows = read_table(opened.run.folder / LABELS, ["file", "class_id"])
        ids = {digest_of[row.cells["file"]]: int(row.cells["class_id"]) for row in rows}
    return sum(ids[each] == true_id[each] for each in whole.draw.digests)
