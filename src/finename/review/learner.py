"""Follows the answers in the background: refits to them, and writes the run's views again."""

import gc
import logging
import time
from collections import defaultdict
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Lock, Thread
from typing import Self

import numpy as np
from threadpoolctl import threadpool_limits

from finename.embedding.run_photos import RunPhotos
from finename.errors import FinenameError, first_clause
from finename.failures import plain_errors
from finename.labelling.labels.current import CurrentLabels
from finename.labelling.opened import OpenRun, edition_of, open_run
from finename.labelling.teaching import catch_up, is_behind, refit_to_answers
from finename.machine import cores
from finename.naming.lexicon import lexicon_index
from finename.progress import Progress
from finename.run.refits import Refit

_TICK = 0.2
# In seconds without an answer. One refit then serves a burst of them.
_REFIT_AFTER = 0.4
# A person who never pauses is still learnt from.
_LONGEST_WAIT = 4.0
_REFITS_REMEMBERED = 50


def views_delay(photos: int) -> float:
    """The seconds without an answer after which the views are written. No refit runs meanwhile."""
    return 3 + photos / 5000


def learnt_to(opened: OpenRun) -> int:
    """The last action that the classifier knows of."""
    return opened.refit.last_action if opened.refit else 0


class Learner:
    """Has a connection of its own. It watches the database, and so sees other programs' work."""

    def __init__(self, path: Path, photos: str | None, progress: Progress) -> None:
        self._path, self._progress = path, progress
        self._closer = ExitStack()
        self.opened = self._closer.enter_context(open_run(path, progress, photos=photos))
        """Replaced when a `discover` has changed the run, or a box is drawn or undone."""
        self.openings = 0
        self.photo_of_gone: dict[str, str] = {}
        """By the digest of each subject that the run has lost since, that of its photo."""
        self.moves: list[Moves] = []
        """Of the latest refits, the oldest first."""
        self._opening = Lock()
        # The learner's thread closes these, as it may still be at work on one.
        self._replaced: list[ExitStack] = []
        self.problem: str | None = None
        """Why the last attempt to learn failed. The next answer brings another."""
        self._loaded: RunPhotos | None = None
        # The last action that the views show. A killed server may have left any of them out.
        self._written = 0
        self._seen: tuple[object, int] | None = None
        self._changed_at = self._learnt_at = 0.0
        self._stopping = Event()
        self._thread = Thread(target=self._follow, name="learner", daemon=True)
        self._thread.start()

    def has_vectors_of(self, photos: RunPhotos) -> bool:
        return photos is self._loaded

    def follow_drawing(self) -> None:
        """Take in a box that was just drawn or undone, without waiting for a refit to end."""
        # The learner's own thread meets the same failure, and tells of it.
        with suppress(FinenameError), plain_errors(self._path), self._opening:
            self._open_again()

    def finish(self) -> None:
        """Stop, and leave the run's files up to date."""
        self._stopping.set()
        self._thread.join()
        self._close_replaced()
        with self._closer:
            if self._written != self.opened.run.answers.last_action():
                with self._progress.task("Writing the labels", None):
                    catch_up(self.opened)

    def _follow(self) -> None:
        # One core is left for the answers and the browser.
        threadpool_limits(max(1, cores() - 1), user_api="blas")
        while not self._stopping.is_set():
            try:
                with plain_errors(self._path):
                    self._step()
            except FinenameError as error:
                if self.problem != str(error):
                    self._progress.note(str(error))
                self.problem = str(error)
            except Exception as error:  # A thread that died would fail without a word.
                self.problem = f"Learning failed: {first_clause(error)}."
                logging.getLogger("finename").exception("Learning failed.")
            self._stopping.wait(_TICK)

    def _step(self) -> None:
        self._close_replaced()
        run, now = self.opened.run, time.monotonic()
        if (latest := (edition_of(run), run.answers.last_action())) != self._seen:
            self._seen, self._changed_at, self.problem = latest, now, None
        if self.problem:
            return
        if self.opened.is_outdated():
            # The `discover` may be only half done.
            with run.fitting(self._progress), self._opening:
                if self.opened.is_outdated():
                    self._open_again()
        opened, quiet = self.opened, now - self._changed_at
        if self._loaded is not opened.photos:
            lexicon_index()  # Or the first new name would wait for it.
            _ = opened.photos.vectors
            self._loaded = opened.photos
        elif is_behind(opened):
            if quiet > _REFIT_AFTER or now - self._learnt_at > _LONGEST_WAIT:
                with opened.run.fitting(self._progress):
                    self._refit(opened)
                self._learnt_at = time.monotonic()
        else:
            if self._written != latest[1] and quiet > views_delay(len(opened.photos)):
                _write_views(opened)
                self._written = latest[1]
            self._learnt_at = time.monotonic()

    def _refit(self, opened: OpenRun) -> None:
        before, since = opened.current_labels(), learnt_to(opened)
        refit_to_answers(opened)
        moves = Moves.between(before, opened.current_labels(), since, learnt_to(opened))
        # Requests read the old list meanwhile. The older of these may still tell of an empty class.
        older = [each for each in self.moves[:-_REFITS_REMEMBERED] if each.emptied]
        self.moves = [*older, *self.moves[-_REFITS_REMEMBERED:], moves]

    def _open_again(self) -> None:
        # The old one is closed only afterwards, so that a failure leaves the page working.
        closer, old = ExitStack(), self.opened
        new = closer.enter_context(open_run(self._path, self._progress))
        new.refit = new.refit or _carried_over(old, new)
        gone = (each for each in old.photos.subjects if each.digest not in new.photos.row_of)
        self.photo_of_gone.update({each.digest: each.photo.digest or "" for each in gone})
        if new.fit_id != old.fit_id:
            self.moves = []
        self._replaced.append(self._closer)
        self.opened, self._closer, self._written = new, closer, 0
        self.openings += 1

    def _close_replaced(self) -> None:
        with self._opening:
            while self._replaced:
                self._replaced.pop().close()


@dataclass(frozen=True)
class Moves:
    # The refit was the first to know of the actions after `since`, up to and with `until`.
    since: int
    until: int
    # By the ids of the class that they left and of the one that they joined, the most first.
    digests: dict[tuple[int, int], list[str]]
    # The classes that it left without a photo.
    emptied: list[int]

    @classmethod
    def between(cls, before: CurrentLabels, after: CurrentLabels, since: int, until: int) -> Self:
        # A merge that was made during the refit moves nothing.
        old, new = after.classes.resolve_all(before.class_ids), after.class_ids
        moved = defaultdict(list)
        is_open = ~before.is_reviewed & ~after.is_reviewed
        for row in np.flatnonzero(is_open & (old != new)).tolist():
            moved[int(old[row]), int(new[row])].append(after.subjects[row].digest)
        digests = dict(sorted(moved.items(), key=lambda each: -len(each[1])))
        emptied = {left for left, _ in digests} - after.counts.keys()
        return cls(since, until, digests, sorted(emptied))


def _carried_over(old: OpenRun, new: OpenRun) -> Refit | None:
    """So that no label falls back to the fit's own between a drawn box and the refit to it."""
    if not old.refit or old.fit_id != new.fit_id:
        return None
    if old.refit.last_action >= new.run.answers.last_correction():  # No refit would replace it.
        return None
    were = np.array([old.photos.row_of.get(digest, -1) for digest in new.photos.digests])
    verdicts, kept = new.weighing.verdicts[np.arange(len(were))], np.flatnonzero(were >= 0)
    verdicts[kept] = old.refit.verdicts[were[kept]]
    return old.refit._replace(verdicts=verdicts)


def _write_views(opened: OpenRun) -> None:
    # The collector would stop every thread, for 0.2 s at a time, to walk through 100,000 labels.
    gc.disable()
    try:
        catch_up(opened)
    finally:
        gc.enable()
