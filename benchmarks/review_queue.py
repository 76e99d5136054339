"""Errors left as the truth answers for an expert: from the queue, and about random photos."""

import sys
from contextlib import suppress
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory

import numpy as np
from matplotlib.figure import Figure
from scipy.optimize import linear_sum_assignment

import finename
from benchmarks import table
from benchmarks.photo_sets import DATA, load
from finename.curation.curator import Curator
from finename.curation.queue import CLASS_QUESTION_COST, Question, next_questions
from finename.errors import FinenameError
from finename.labelling.opened import OpenRun, open_run
from finename.labelling.teaching import learn_from_answers
from finename.metrics.matching import matched
from finename.pages import plots
from finename.progress import Progress

ANSWERS, SEEDS = 100, 10
_ANSWERS_A_REFIT = 5
_CURVES = Path(__file__).parents[1] / "docs" / "queue.svg"


class _Expert:
    """Knows the truth. A kind's class is the one that stands for it, or else a new one."""

    def __init__(self, opened: OpenRun, name: str) -> None:
        photos = load(name)
        by_digest = {r.digest: label for r, label in zip(photos.records, photos.truth, strict=True)}
        self.truth = np.array([by_digest[each.digest] for each in opened.photos.records])
        self._opened, self._curator = opened, Curator(opened.run, "truth")
        kinds, kind_of = np.unique(self.truth, return_inverse=True)
        ids, place_of = np.unique(opened.standing().class_ids, return_inverse=True)
        together = np.zeros((len(kinds), len(ids)))
        np.add.at(together, (kind_of, place_of), 1)
        pairs = zip(*linear_sum_assignment(together, maximize=True), strict=True)
        self._class_of = {kinds[k]: int(ids[c]) for k, c in pairs if together[k, c]}

    def errors(self) -> int:
        return int((~matched(self._opened.standing().class_ids, self.truth)).sum())

    def answer(self, question: Question) -> None:
        first, *others = question.about
        if question.kind == "photo":
            digests = [self._opened.photos.digests[first]]
            self._curator.label(digests, [self._class_for(self.truth[first])], "queue")
        elif question.kind == "name":
            self._name(first, self._usual_kind(first))
        elif self._usual_kind(first) == self._usual_kind(others[0]):
            self._curator.merge(others, first)
        else:
            self._curator.keep_apart(first, others[0])

    def _class_for(self, kind: str) -> int:
        if kind not in self._class_of:
            self._class_of[kind] = self._curator.class_named(f"true {kind}").id
        return self._class_of[kind]

    def _name(self, class_id: int, kind: str) -> None:
        own = self._class_of.setdefault(kind, class_id)
        with suppress(FinenameError):  # They are one class already.
            self._curator.merge([class_id], own)
        self._curator.rename(own, f"true {kind}", [])

    def _usual_kind(self, class_id: int) -> str:
        members = self._opened.standing().class_ids == class_id
        kinds, counts = np.unique(self.truth[members], return_counts=True)
        return str(kinds[counts.argmax()])


def curve(run: Path, name: str, seed: int, *, by_queue: bool) -> list[int]:
    """The errors left after every few answers. The seed has the expert skip one question in ten."""
    random = np.random.default_rng(seed)
    with (
        TemporaryDirectory() as scratch,
        open_run(copytree(run, Path(scratch, "run")), Progress()) as opened,
    ):
        expert, skipped, spent = _Expert(opened, name), list[Question](), 0
        by_chance = (
            Question("photo", (row,)) for row in random.permutation(len(opened.photos)).tolist()
        )
        errors = [expert.errors()]
        while spent < ANSWERS:
            due = len(errors) * _ANSWERS_A_REFIT
            ranked = (
                next_questions(opened.standing(), opened.photos.vectors, 30, skipped)
                if by_queue
                else by_chance
            )
            for question in ranked:
                cost = 1 if question.kind == "photo" else CLASS_QUESTION_COST
                if random.random() < 0.1:
                    skipped.append(question)
                elif spent + cost <= ANSWERS:
                    expert.answer(question)
                    if (spent := spent + cost) >= due:
                        break
            learn_from_answers(opened)
            errors.append(expert.errors())
    return errors


def main() -> None:
    table.header("Set", "Errors", "Removed by the queue", "Removed at random", "Ratio")
    curves = {}
    for name in ("dogs", "grocery"):
        with TemporaryDirectory() as scratch:
            run = finename.discover(DATA / name, scratch).run
            curves[name] = np.array(
                [
                    [curve(run, name, seed, by_queue=by_queue) for seed in range(SEEDS)]
                    for by_queue in (True, False)
                ]
            )
        removed = curves[name][..., 0] - curves[name][..., -1]
        means = [f"{each.mean():.1f} ± {each.std(ddof=1):.1f}" for each in removed]
        ratio = removed[0].mean() / removed[1].mean()
        table.row(name, int(curves[name][0, 0, 0]), *means, f"{ratio:.2f}")
    _draw(curves)
    print(f"\nThe curves are in {_CURVES}.", file=sys.stderr)


@plots.styled
def _draw(curves: dict[str, np.ndarray]) -> None:
    figure = Figure((plots.WIDTH, 3), layout="constrained")
    for axes, (name, arms) in zip(figure.subplots(1, len(curves)), curves.items(), strict=True):
        answers = _ANSWERS_A_REFIT * np.arange(arms.shape[2])
        for arm, title, colour in zip(
            arms, ("queue", "random"), (plots.BLUE, plots.ORANGE), strict=True
        ):
            axes.plot(answers, arm.mean(axis=0), color=colour, label=title)
            axes.fill_between(
                answers, arm.min(axis=0), arm.max(axis=0), color=colour, alpha=0.15, lw=0
            )
        axes.set(title=name, xlabel="Answers", ylabel="Photos wrong", ylim=0)
        axes.legend()
    figure.savefig(_CURVES, metadata={"Date": None, "Creator": None})
