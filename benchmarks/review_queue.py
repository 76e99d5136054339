"""Photos with their true name, as the truth answers the queue's questions."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import table
from benchmarks.reviewer import reviewing_a_copy
from benchmarks.sightings import EVERY_SET, discovered
from finename.curation.queue import Question, next_questions, outlook

_MARKS, _ANSWERS_A_REFIT, _GOAL = (0, 10, 25, 50, 100), 5, 95


def main() -> None:
    table.header(
        *("True name, %, after", *map(str, _MARKS), f"{_MARKS[-1]} at random"),
        *(f"Answers to {_GOAL}%", "Wrong at the end", "Expected"),
    )
    for name in EVERY_SET:
        with TemporaryDirectory() as scratch:
            run = discovered(name, Path(scratch))
            (shares, *left), at_random = curve(run, name), curve(run, name, by_queue=False)[0]
        reached = np.flatnonzero(shares >= _GOAL)
        table.row(
            *(name, *(float(shares[mark // _ANSWERS_A_REFIT]) for mark in _MARKS)),
            *(float(at_random[-1]), int(reached[0]) * _ANSWERS_A_REFIT if len(reached) else ""),
            *left,
        )


def curve(run: Path, name: str, *, by_queue: bool = True) -> tuple[np.ndarray, int, int]:
    """The share after every few answers. Then the subjects still wrong, and the page's estimate."""
    with reviewing_a_copy(run, name) as reviewer:
        opened, shares = reviewer.opened, [reviewer.are_right()[reviewer.photos].mean()]
        by_chance = iter(np.random.default_rng(0).permutation(reviewer.photos).tolist())
        for _ in range(_MARKS[-1] // _ANSWERS_A_REFIT):
            questions = (
                next_questions(opened.current_labels(), opened.photos.vectors, _ANSWERS_A_REFIT)
                if by_queue
                else [Question("photo", (next(by_chance),)) for _ in range(_ANSWERS_A_REFIT)]
            )
            for question in questions:
                reviewer.answer(question)
            # The curve of the random answers is only read at its end.
            if by_queue or len(shares) == _MARKS[-1] // _ANSWERS_A_REFIT:
                reviewer.wait_for_the_refit()
            shares.append(reviewer.are_right()[reviewer.photos].mean())
        current = opened.current_labels()
        wrong = ~reviewer.are_right() & ~current.is_vacant & ~current.is_deleted
        return 100 * np.array(shares), int(wrong.sum()), round(outlook(current).expected_wrong)
