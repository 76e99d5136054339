"""How often a spot check's interval holds the accuracy of the labels that it leaves."""

from collections.abc import Sequence
from itertools import compress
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
            truth = _truth(name, photos)
            for of_frames in (True, False) if name == "rainforest" else (True,):
                for title, answers in (("0", 0), ("200", 200), ("all", None)):
                    copy = copytree(run, Path(scratch, f"{title} {of_frames}"))
                    with open_run(copy, Progress()) as opened:
                        figures = _measured(opened, truth, answers, of_frames=of_frames)
                    table.row(name if of_frames else f"{name}, its boxes", title, *figures)


def _truth(name: str, photos: Path) -> dict[str, str]:
    """By the path within `photos`."""
    rows = (row.cells for row in read_table(DATA / name / "labels.csv", ["file", "label"]))
    return {
        (DATA / name / row["file"]).relative_to(photos).as_posix(): (
            EMPTY if row["label"] == "empty" else row["label"]
        )
        for row in rows
    }


def _measured(
    opened: OpenRun, truth: dict[str, str], answers: int | None, *, of_frames: bool
) -> list[float]:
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
    whole = draw_spot_check(opened, LARGEST_SIZE, seed=0, of_frames=of_frames)
    assert whole.size == whole.draw.population
    true_ids = np.array([true_id[each] for each in whole.draw.digests])
    boxes = np.zeros(whole.size) if whole.draw.boxes is None else whole.draw.boxes
    stays_wrong = (boxes > 1) & (true_ids == id_of.get(EMPTY, -1))

    def checked(chosen: Ints) -> tuple[SpotCheck, float]:
        """The finished check that drew only those places, and the share right that it leaves."""
        own = [whole.draw.digests[place] for place in chosen.tolist()]
        draw = whole.draw._replace(digests=own, ranked=whole.draw.ranked[chosen])
        said = {each: {true_id[each]: 1.0} for each in own}
        is_right = whole.labels == true_ids
        is_right[chosen] = ~stays_wrong[chosen]
        contested = frozenset(compress(own, stays_wrong[chosen]))
        return SpotCheck(draw, whole.labels[chosen], said, contested), float(is_right.mean())

    machine, draws = (whole.draw.ranked[:, 0] == true_ids).mean(), []
    for seed in range(DRAWS):
        check, right = checked(np.random.default_rng(seed).permutation(whole.size)[:USUAL_SIZE])
        labels, alone = check.accuracy, check.machine_accuracy
        assert labels
        assert alone
        holds = labels.low <= right <= labels.high, alone.low <= machine <= alone.high
        draws.append([right, holds[0], labels.high - labels.low, machine, holds[1]])

    # Those draws skip the database, so one more goes all the way to the file.
    drawn = draw_spot_check(opened, USUAL_SIZE, seed=1, of_frames=of_frames).draw.digests
    answer(drawn, "spot check")
    check, right = checked(np.array(list(map(whole.draw.digests.index, drawn))))
    stored = current_spot_check(opened.run)
    assert stored
    assert stored.accuracy == check.accuracy
    assert not of_frames or _right_in_file(opened, truth, id_of) == right
    return [100 * float(each) for each in np.mean(draws, axis=0)]


def _right_in_file(opened: OpenRun, truth: dict[str, str], id_of: dict[str, int]) -> float:
    """Copies of a photo count once."""
    rows = (row.cells for row in read_table(opened.run.folder / LABELS, ["file", "class_id"]))
    ids = {row["file"]: int(row["class_id"]) for row in rows}
    files = {record.path for record in opened.photos.records}
    return sum(ids[file] == id_of[truth[file]] for file in files) / len(files)
