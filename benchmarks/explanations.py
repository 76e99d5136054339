"""Whether the regions of an explanation are those that the classifier uses, on photos of pets."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit

import finename
from benchmarks import table
from benchmarks.photo_sets import DATA
from finename.cli.terminal import TerminalProgress
from finename.explain.case import case_of_row
from finename.explain.contrast import contrast_of, rival_of
from finename.explain.explainer import Explainer
from finename.explain.heat import SIDE, Heat, Tracers, blurred_at, covered_by
from finename.labelling.opened import OpenRun, open_run
from finename.metrics import significance
from finename.metrics.faithfulness import is_hit, mean_gain, peak, top_share
from finename.metrics.intervals import Estimate
from finename.tables.reader import read_table

PHOTOS = 100
# The same read from either end, so that one random order serves deletion and insertion.
SHARES = (1 / 3, 2 / 3)
# The harder controls cost two more passes, so only some photos get them.
_HARDER_EVERY = 2
_RANDOM_CELLS = 14
_TIMED = 5
_BOXED = 20
HEAD = ("head_xmin", "head_ymin", "head_xmax", "head_ymax")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        run = finename.discover(DATA / "pets", Path(folder), progress=TerminalProgress()).run
        with open_run(run, TerminalProgress()) as opened:
            time_explanations(opened)
            report(list(measure(opened)))
            check_boxes(opened)


def time_explanations(opened: OpenRun) -> None:
    """A first round loads the models."""
    explainer, seconds = Explainer(opened), []
    for row in [*range(_TIMED)] * 2:
        started = time.perf_counter()
        current = opened.current_labels()
        explainer.explain(opened, current, case_of_row(opened, current, row))
        seconds.append(time.perf_counter() - started)
    warm = seconds[_TIMED:]
    print(f"One explanation takes {np.median(warm):.1f} seconds, and {max(warm):.1f} at most.")


def heads(opened: OpenRun) -> dict[int, np.ndarray]:
    """The head's box, in shares, by row. The method was chosen on discovery photos: not these."""
    rows = read_table(DATA / "pets" / "labels.csv", ["file", "split", *HEAD])
    boxes = {
        row.cells["file"]: np.array([float(row.cells[edge]) for edge in HEAD])
        for row in rows
        if row.cells["split"] == "test"
    }
    return {
        row: boxes[record.path] / ([record.width, record.height] * 2)
        for row, record in enumerate(opened.photos.records)
        if record.path in boxes
    }


def measure(opened: OpenRun) -> Iterator[dict[str, Any]]:
    """For each photo, the label's lead over the runner-up as parts of it are blurred."""
    photos, current, tracers = opened.photos, opened.current_labels(), Tracers(opened.photos)
    random = np.random.default_rng(0)
    central = top_share(-np.hypot(*(np.indices((SIDE, SIDE)) - (SIDE - 1) / 2)), SHARES[0])
    for number, (row, head) in enumerate(list(heads(opened).items())[:PHOTOS]):
        case = case_of_row(opened, current, row)
        image, vector = case.image, case.vector
        contrast = contrast_of(opened, current, case, rival_of(opened, current, case))
        if contrast is None:
            continue
        heat = Heat.of(tracers(image), contrast.slope(vector))
        shuffled = random.random((_RANDOM_CELLS, _RANDOM_CELLS))
        hidden = {
            "deletion": [top_share(heat.for_first, share) for share in SHARES],
            "insertion": [~top_share(heat.for_first, share) for share in SHARES],
            "random": [top_share(shuffled, share) for share in SHARES],
        }
        if number % _HARDER_EVERY == 0:
            hidden["centre"] = [central]
            hidden["runner-up"] = [top_share(heat.for_second, SHARES[0])]
        yield {
            name: contrast.leads(photos.embed([blurred_at(image, mask) for mask in masks])).tolist()
            for name, masks in hidden.items()
        } | {
            "whole": contrast.lead(vector),
            "hits": [is_hit(peak(heat.for_first), head), is_hit((0.5, 0.5), head)],
        }


def report(measured: list[dict[str, Any]]) -> None:
    got = {name: np.array([m[name] for m in measured if name in m]) for name in measured[0]}
    table.header("", "Photos", "Explanation", "Control", "Difference (95%)")
    shares = {name: 100 * expit(leads) for name, leads in got.items()}
    for unit, scores in (("lead", got), ("share of the pair, %", shares)):
        for name in ("deletion", "insertion"):
            means = (scores[order].mean(axis=1) for order in (name, "random"))
            _compare(f"{name.capitalize()} against random order: {unit}", *means)
    deleted = got["deletion"][::_HARDER_EVERY, 0]
    for name in ("centre", "runner-up"):
        _compare(f"Deleting a third, against the {name}'s: lead", deleted, got[name][:, 0])
    own, centre = got["hits"].T
    gain = Estimate(*(100 * each for each in significance.difference(own, centre)))
    title = "Pointing game on the head, against the centre point, %"
    table.row(title, len(own), 100 * own.mean(), 100 * centre.mean(), _shown(gain))
    print(f"\nThe mean lead on the whole photo is {got['whole'].mean():.1f}.")


def check_boxes(opened: OpenRun) -> None:
    """The page's own test, beside the same boxes shifted at random. Leads are in % of the usual."""
    explainer, current, random = (
        Explainer(opened),
        opened.current_labels(),
        np.random.default_rng(0),
    )
    found = []
    for row in range(_BOXED):
        case = case_of_row(opened, current, row)
        why = explainer.explain(opened, current, case)
        contrast = contrast_of(opened, current, case, why.against.class_id)
        if contrast and why.leads and why.leads.usual:
            boxed = covered_by(why.regions, case.image.size)
            shifted = np.roll(boxed, random.integers(boxed.shape), axis=(0, 1))
            controls = opened.photos.embed([blurred_at(case.image, shifted), case.image])
            leads = [why.leads.whole_photo, why.leads.without_boxes, *contrast.leads(controls)]
            found.append(100 * np.array(leads) / why.leads.usual)
    whole, without, control, again = np.transpose(found)
    table.header("", "Photos", "Explanation", "Control", "Difference (95%)")
    _compare("Blurring the boxes, against shifted ones: % of the usual lead", without, control)
    print(f"\nThe mean on the whole photo is {whole.mean():.0f}%.")
    print(f"Embedding it again moves that by {np.abs(again - whole).mean():.1f} points.")


def _compare(title: str, own: np.ndarray, control: np.ndarray) -> None:
    table.row(title, len(own), own.mean(), control.mean(), _shown(mean_gain(own, control)))


def _shown(gain: Estimate) -> str:
    return f"{gain.value:+.1f} ({gain.low:+.1f} to {gain.high:+.1f})"
