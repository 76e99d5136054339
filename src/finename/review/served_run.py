"""What the requests of one server share."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from copy import copy
from threading import Lock
from typing import TYPE_CHECKING, Annotated

from fastapi import Depends, Request

from finename.arrays import Floats
from finename.curation.curator import Curator
from finename.embedding.run_photos import RunPhotos
from finename.errors import FinenameError
from finename.failures import plain_errors
from finename.labelling.opened import OpenRun
from finename.review.claims import Claims
from finename.review.learner import Learner, learnt_to
from finename.review.snapshot import Frames, Snapshot
from finename.run.folder import Run

if TYPE_CHECKING:
    from finename.explain.explainer import Explainer


class NotReadyError(FinenameError):
    """The page asks again in a moment."""


class ServedRun:
    """Storing an answer shares no lock and no connection with anything slow."""

    def __init__(self, learner: Learner, reviewer: str | None) -> None:
        self.learner = learner
        self.folder = learner.opened.run.folder
        self._writer, self._writer_lock = Run(self.folder), Lock()
        self.reviewer = Curator(self._writer, reviewer).reviewer
        """Whom a tab answers as, until it is given another name."""
        self.claims, self.spot_check_claims = Claims(), Claims()
        self._snapshot: tuple[tuple[RunPhotos, str], Snapshot] | None = None
        self._snapshot_lock = Lock()
        self._frames: tuple[RunPhotos, Frames] | None = None
        self._explainer: tuple[RunPhotos, Explainer] | None = None
        self._explainer_lock = Lock()

    @contextmanager
    def writing(self) -> Iterator[Run]:
        with self._writer_lock, plain_errors(self.folder):
            yield self._writer

    @contextmanager
    def reading(self) -> Iterator[OpenRun]:
        """The learner's fit and latest refit, on a connection that no other thread has."""
        with plain_errors(self.folder), closing(Run(self.folder)) as run:
            opened = copy(self.learner.opened)
            opened.run = run
            yield opened

    def snapshot(self) -> Snapshot:
        """With every answer that has been acknowledged."""
        with self._snapshot_lock, self.reading() as opened:
            last_action = opened.run.answers.last_action()
            version = opened.photos, version_of(opened)
            if not self._snapshot or self._snapshot[0] != version:
                snapshot = Snapshot(
                    opened, opened.current_labels(), last_action, self.frames(opened)
                )
                self._snapshot = version, snapshot
            return self._snapshot[1]

    def frames(self, opened: OpenRun) -> Frames:
        known = self._frames
        if not known or known[0] is not opened.photos:
            gone, joins_bursts = self.learner.photo_of_gone, opened.settings.joins_bursts
            frames = Frames(opened.photos, gone, joins_bursts=joins_bursts)
            known = self._frames = opened.photos, frames
        return known[1]

    def vectors(self, snapshot: Snapshot) -> Floats:
        if self.learner.has_vectors_of(snapshot.photos):
            return snapshot.photos.vectors
        if problem := self.learner.problem:
            raise FinenameError(problem)
        raise NotReadyError("The photos' vectors are still being read.")

    def explainer(self, opened: OpenRun) -> "Explainer":
        """One for as long as the run stays open, since it keeps its models."""
        from finename.explain.explainer import Explainer  # Slow to import.

        with self._explainer_lock:
            if not self._explainer or self._explainer[0] is not opened.photos:
                self._explainer = opened.photos, Explainer(opened)
            return self._explainer[1]

    def close(self) -> None:
        with self._writer_lock:
            self._writer.close()


def version_of(opened: OpenRun) -> str:
    """Changes with every action, refit and fit."""
    return f"{opened.fit_id}.{learnt_to(opened)}.{opened.run.answers.last_action()}"


async def _served(request: Request) -> ServedRun:
    served: ServedRun = request.app.state.served
    return served


Served = Annotated[ServedRun, Depends(_served)]
