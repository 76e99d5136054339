"""A random sample for a person to check, and what their answers say of the whole run."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from itertools import compress

import numpy as np

from finename.arrays import Ints, Mask
from finename.errors import FinenameError
from finename.labelling.labels.consensus import consensus
from finename.labelling.labels.current import CurrentLabels
from finename.labelling.opened import OpenRun
from finename.methods.verdicts import Verdicts
from finename.metrics.intervals import Estimate, share_of_population, share_once_mended
from finename.run.answers import Action, Answer, Shares
from finename.run.class_book import ClassBook
from finename.run.folder import Run
from finename.run.spot_checks import Draw
from finename.run.subjects import DRAWN

USUAL_SIZE, LARGEST_SIZE = 100, 2000
# The classes that are ranked for each photo. No prediction set is larger.
DEPTH = 50


@dataclass(frozen=True)
class SpotCheck:
    """As it stood when it was read. Answer with `Curator.label(..., drawn="spot check")`."""

    # Its class ids have come through the merges that were made before it was finished.
    draw: Draw
    # Of the drawn subjects as they stood at the draw, with people's corrections.
    labels: Ints
    # By digest: the mean of what the reviewers said. It is empty where none could tell.
    answers: Mapping[str, Shares]
    # The digests whose label may not follow the check's answer.
    contested: frozenset[str] = frozenset()
    # Whether anything but its own answers has changed the labels, so that it speaks of the past.
    is_stale: bool = False
    # Whether a correction has followed its last answer, after which nothing changes its figures.
    is_closed: bool = False

    @property
    def size(self) -> int:
        return len(self.draw.digests)

    @property
    def is_of_frames(self) -> bool:
        return self.draw.boxes is not None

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
        """Whether the label was right at the draw, for each photo up to the last with an answer.

        None is undecided: a photo that was passed over, that nobody could tell, or whose label is
        one of several that were given.
        """
        return self._marks_of(self.labels)

    @cached_property
    def machine_marks(self) -> list[bool | None]:
        """The same, of the label that the machine gave, even where a person had corrected it."""
        return self._marks_of(self.draw.ranked[:, 0])

    @property
    def accuracy(self) -> Estimate | None:
        """Of the whole run's labels as the check leaves them. It is provisional while photos wait.

        Hard photos are the ones that get passed over, so the interval lets every undecided photo
        be right, or be wrong.
        """
        return self.accuracy_after(self.size)

    def accuracy_after(self, photos: int) -> Estimate | None:
        """By the first so many. The check's answers become labels, which mends those it finds."""
        marks = self.marks[:photos]
        if (at_the_draw := self._share_right(marks)) is None:
            return None
        told = [self.draw.digests[i] for i in range(len(marks)) if self.true_ids[i] is not None]
        gain = len(told) - marks.count(True)
        # An "either" leaves a label that may be right.
        least, most = gain - len(self.contested.intersection(told)), marks.count(False)
        return share_once_mended(at_the_draw, self.draw.population, gain, least, most)

    @property
    def machine_accuracy(self) -> Estimate | None:
        """Of the machine's own labels, as if no photo had been corrected by hand."""
        return self._share_right(self.machine_marks)

    def _marks_of(self, labels: Ints) -> list[bool | None]:
        marks: list[bool | None] = []
        reached = 0
        for digest, label, true in zip(
            self.draw.digests, labels.tolist(), self.true_ids, strict=True
        ):
            said = self.answers.get(digest)
            is_open = not said or (true is None and label in said)
            marks.append(None if is_open else label == true)
            reached = reached if said is None else len(marks)
        return marks[:reached]

    def _share_right(self, marks: Sequence[bool | None]) -> Estimate | None:
        if (undecided := marks.count(None)) == len(marks):
            return None
        return share_of_population(marks.count(True), len(marks), self.draw.population, undecided)


def unit_of(opened: OpenRun, *, of_frames: bool = False) -> str:
    """What a check of this run counts."""
    is_searched = any(each.outcome != "whole" for each in opened.photos.subjects)
    return "subject" if is_searched and not of_frames else "photo"


def draw_spot_check(
    opened: OpenRun, size: int = USUAL_SIZE, seed: int | None = None, *, of_frames: bool = False
) -> SpotCheck:
    """Start a check, which ends any earlier one. A run with fewer subjects is checked whole.

    With `of_frames`, a run with boxes is checked by the rows of `labels.csv`, empty ones too.
    """
    of_frames = of_frames and unit_of(opened) == "subject"
    if not 1 <= size <= LARGEST_SIZE:
        limit = f"{LARGEST_SIZE:,} {unit_of(opened, of_frames=of_frames)}s"
        raise FinenameError(f"A spot check takes from 1 to {limit}, not {size:,}.")
    # Read first, so that an answer which the labels may have missed makes the check stale.
    last_action = opened.run.answers.last_action()
    current = opened.current_labels()
    # The labels that `learn` was given are no work of the machine's.
    rows = np.flatnonzero((_main if of_frames else _found)(current) & ~current.is_given)
    if not len(rows):
        raise FinenameError("Every photo of the run came with its label, so none is left to check.")
    chosen = np.random.default_rng(seed).permutation(rows)[:size]
    ranking = opened.ranking(current, DEPTH, chosen)
    draw = Draw(
        made_at=datetime.now(UTC).isoformat(timespec="seconds"),
        fit_id=opened.fit_id,
        learnt_to=opened.refit.last_action if opened.refit else 0,
        after_action=last_action,
        population=len(rows),
        digests=[opened.photos.digests[row] for row in chosen],
        ranked=ranking.classes,
        probabilities=ranking.confidence,
        class_ids=np.unique([each.id for each in opened.classifier().classes]),
        labels=current.class_ids[chosen],
        boxes=_boxes_in_frames(current, chosen) if of_frames else None,
    )
    opened.run.spot_checks.add(draw)
    return _as_of(opened.run, draw, last_action)


def _found(current: CurrentLabels) -> Mask:
    """Vacant frames are many and easy, and would hide the mistakes among the subjects."""
    is_found = np.array([not s.is_vacant and s.found_by != DRAWN for s in current.subjects])
    if not is_found.any():
        raise FinenameError("No subject was found in the run, so there is none to check.")
    return is_found


def _main(current: CurrentLabels) -> Mask:
    mains = [rows[0] for rows in current.rows_by_photo.values()]
    return np.isin(np.arange(len(current.subjects)), mains)


def _boxes_in_frames(current: CurrentLabels, rows: Ints) -> Ints:
    frames = (current.rows_by_photo[current.subjects[row].photo.digest or ""] for row in rows)
    return np.array([current.is_present[own].sum() for own in frames])


def current_spot_check(run: Run) -> SpotCheck | None:
    checks = spot_checks(run)
    return checks[0] if checks else None


def spot_checks(run: Run) -> list[SpotCheck]:
    """The latest, and then each earlier one that was finished, the newest first."""
    checks: list[SpotCheck] = []
    until = run.answers.last_action()
    for draw in reversed(run.spot_checks.all()):
        check = _as_of(run, draw, until)
        if not checks or not check.waiting:
            checks.append(check)
        until = min(until, draw.after_action)
    return checks


def _as_of(run: Run, draw: Draw, until: int) -> SpotCheck:
    """Only answers that were given through it count, whatever was said elsewhere."""
    start, digests = draw.after_action, draw.digests
    closed_by = _closing_action(run.answers.actions(start, until), set(digests))
    end = closed_by - 1 if closed_by else until
    # A later fit can make namesakes, which would change a finished check.
    book = ClassBook(run.fits.classes(), run.answers.edits(until=end), joins_namesakes=False)

    def agreed(said: Iterable[Answer]) -> dict[str, Shares]:
        merged = (each._replace(shares=book.resolve_shares(each.shares)) for each in said)
        return {digest: each.shares for digest, each in consensus(merged).items()}

    answers = agreed(
        run.answers.in_force(drawn="spot check", after=start, until=end, about=digests)
    )
    leading = {digest: next(iter(shares)) for digest, shares in answers.items() if shares}
    # Another person's answer may outweigh the check's.
    contested = {
        each.digest
        for each in run.answers.in_force(until=end, about=digests)
        if each.shares and each.digest in leading
        if leading[each.digest] not in book.resolve_shares(each.shares)
    }
    if draw.boxes is not None:
        # With its main box deleted, a frame takes the label of the next.
        crowded = leading.keys() & compress(digests, draw.boxes > 1)
        contested |= {digest for digest in crowded if book[leading[digest]].is_nothing}
    if (labels := draw.labels) is None:
        earlier = agreed(run.answers.in_force(until=start, about=digests))
        machine = zip(digests, draw.ranked[:, 0].tolist(), strict=True)
        labels = np.array([next(iter(earlier.get(each, ())), label) for each, label in machine])
    frozen = Verdicts(draw.ranked, draw.probabilities, np.zeros(len(digests), dtype=bool))
    merged, class_ids = book.merged(frozen), np.unique(book.resolve_all(draw.class_ids))
    return SpotCheck(
        draw._replace(ranked=merged.classes, probabilities=merged.confidence, class_ids=class_ids),
        book.resolve_all(labels),
        answers,
        frozenset(contested),
        is_stale=run.spot_checks.is_refitted(draw) or run.answers.last_correction(start) > start,
        is_closed=closed_by is not None,
    )


def _closing_action(actions: Iterable[Action], drawn: set[str]) -> int | None:
    """The first correction that found the check finished. Until then a slip can be put right."""
    checked_in: dict[int | None, list[str]] = {}
    answers = Counter[str]()
    for action in actions:
        if action.drawn != "spot check":
            if len(answers) == len(drawn):
                return action.number
        elif action.undoes:
            answers -= Counter(checked_in.get(action.undoes))
        else:
            checked_in[action.number] = [each for each in action.checked if each in drawn]
            answers.update(checked_in[action.number])
    return None
