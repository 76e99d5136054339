"""A random sample for a person to check, and what their answers say of the whole run."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

import numpy as np

from finename.errors import FinenameError
from finename.labelling.consensus import consensus
from finename.labelling.opened import OpenRun
from finename.methods.verdicts import Verdicts
from finename.metrics.intervals import Estimate
from finename.metrics.sampling import share_of_population
from finename.run.answers import Shares
from finename.run.folder import Run
from finename.run.spot_checks import Draw
from finename.run.subjects import DRAWN

USUAL_SIZE, LARGEST_SIZE = 100, 2000
# The classes that are ranked for each photo. No prediction set is larger.
DEPTH = 50


@dataclass(frozen=True)
class SpotCheck:
    """As it stood when it was read. Answer with `Curator.label(..., drawn="spot check")`."""

    # Its class ids have come through their merges.
    draw: Draw
    # By digest: the mean of what the reviewers said. It is empty where none could tell.
    answers: Mapping[str, Shares]
    # Whether the machine's labels have changed since, so that it speaks only of the earlier ones.
    is_stale: bool

    @property
    def size(self) -> int:
        return len(self.draw.digests)

    @property
    def waiting(self) -> list[str]:
        """The digests of the subjects that have no answer. Show them in this order."""
        return [digest for digest in self.draw.digests if digest not in self.answers]

    @cached_property
    def true_ids(self) -> list[int | None]:
        """For each photo, the class that has more than half of what was said, if any has."""
        said = (self.answers.get(digest, {}) for digest in self.draw.digests)
        return [next((c for c, share in each.items() if share > 0.5), None) for each in said]

    @cached_property
    def marks(self) -> list[bool | None]:
        """Whether the frozen label was right, for each photo up to the last that has an answer.

        None is undecided: a photo that was passed over, that nobody could tell, or whose label is
        one of several that were given.
        """
        marks: list[bool | None] = []
        labels, reached = self.draw.ranked[:, 0].tolist(), 0
        for digest, label, true_id in zip(self.draw.digests, labels, self.true_ids, strict=True):
            said = self.answers.get(digest)
            is_open = not said or (true_id is None and label in said)
            marks.append(None if is_open else label == true_id)
            reached = reached if said is None else len(marks)
        return marks[:reached]

    @cached_property
    def accuracy(self) -> Estimate | None:
        """Of the frozen labels of the whole run. It is provisional while photos are waiting.

        Hard photos are the ones that get passed over, so the interval lets every undecided photo
        be right, or be wrong.
        """
        right, undecided = self.marks.count(True), self.marks.count(None)
        if undecided == len(self.marks):
            return None
        return share_of_population(right, len(self.marks), self.draw.population, undecided)


def unit_of(opened: OpenRun) -> str:
    """What a check of this run counts."""
    is_searched = any(each.outcome != "whole" for each in opened.photos.subjects)
    return "subject" if is_searched else "photo"


def draw_spot_check(opened: OpenRun, size: int = USUAL_SIZE, seed: int | None = None) -> SpotCheck:
    """Start a check in place of any earlier one. A run with fewer subjects is checked whole."""
    if not 1 <= size <= LARGEST_SIZE:
        limit = f"{LARGEST_SIZE:,} {unit_of(opened)}s"
        raise FinenameError(f"A spot check takes from 1 to {limit}, not {size:,}.")
    standing = opened.standing()
    # Vacant frames are many and easy, and would hide the mistakes among the subjects.
    is_found = np.array([not s.is_vacant and s.found_by != DRAWN for s in standing.subjects])
    if not is_found.any():
        raise FinenameError("No subject was found in the run, so there is none to check.")
    # The labels that `learn` was given are no work of the machine's.
    rows = np.flatnonzero(is_found & ~standing.is_given)
    if not len(rows):
        raise FinenameError("Every photo of the run came with its label, so none is left to check.")
    chosen = np.random.default_rng(seed).permutation(rows)[:size]
    ranking = opened.ranking(standing, DEPTH, chosen)
    draw = Draw(
        made_at=datetime.now(UTC).isoformat(timespec="seconds"),
        fit_id=opened.fit_id,
        learnt_to=opened.refit.last_action if opened.refit else 0,
        after_action=opened.run.answers.last_action(),
        population=len(rows),
        digests=[opened.photos.digests[row] for row in chosen],
        ranked=ranking.classes,
        probabilities=ranking.confidence,
        class_ids=np.unique([each.id for each in opened.classifier().classes]),
    )
    opened.run.spot_checks.add(draw)
    return SpotCheck(draw, {}, opened.run.spot_checks.is_stale(draw))


def current_spot_check(run: Run) -> SpotCheck | None:
    """The latest. Only answers that were given through it count, whatever was said elsewhere."""
    with run.unchanging():
        if (draw := run.spot_checks.latest()) is None:
            return None
        book, is_stale = run.class_book(), run.spot_checks.is_stale(draw)
        answers = run.answers.in_force(drawn="spot check", after=draw.after_action)
    drawn = set(draw.digests)
    agreed = consensus(
        answer._replace(shares=book.resolve_shares(answer.shares))
        for answer in answers
        if answer.digest in drawn
    )
    frozen = Verdicts(draw.ranked, draw.probabilities, np.zeros(len(drawn), dtype=bool))
    merged = frozen.with_classes(book.resolve_all(draw.ranked))
    class_ids = np.unique(book.resolve_all(draw.class_ids))
    draw = draw._replace(
        ranked=merged.classes, probabilities=merged.confidence, class_ids=class_ids
    )
    return SpotCheck(draw, {digest: each.shares for digest, each in agreed.items()}, is_stale)
