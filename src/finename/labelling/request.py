"""What a user asks of `discover` or `learn`, and the settings that follow from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from finename.embedding.placement import Placement
from finename.errors import FinenameError
from finename.labelling.fitters.given import GivenLabels
from finename.labelling.fitters.inheriting import Inheritance
from finename.labelling.fitters.namers import Sources
from finename.labelling.settings import Settings
from finename.paths import typed_path
from finename.photos.folder import Folder
from finename.progress import Progress
from finename.run.folder import Run


@dataclass(frozen=True)
class Request:
    folder: Folder
    out: Path
    # The settings that the user gave. The rest are the run's, or the defaults.
    asked: Mapping[str, Any]
    progress: Progress
    placement: Placement = field(default_factory=Placement)
    # `--refit`: without the run's classes and settings.
    afresh: bool = False
    concurrency: int = 4
    # For `learn`, whose digest of them is among the settings.
    given: GivenLabels | None = None

    def settings(self, run: Run | None) -> Settings:
        if (latest := run.fits.latest() if run else None) is None:
            asked = self.inheritance.with_settings(self.asked) if self.inheritance else self.asked
            return Settings().overridden(asked)
        stored = Settings(**latest.settings)
        # The examples from an earlier run mean nothing to other encoders than their own.
        kept = ("encoder", "method", "closer_look") if self.asked.get("from_run") else ()
        afresh = Settings(**{name: getattr(stored, name) for name in kept})
        settings = (afresh if self.afresh else stored).overridden(self.asked)
        if settings.from_run not in (None, stored.from_run):
            raise FinenameError(f"--from starts a new run, and {self.out} is one: change --out.")
        return settings

    @cached_property
    def inheritance(self) -> Inheritance | None:
        """Only a run's first fit may ask for this."""
        source = self.asked.get("from_run")
        return Inheritance.of(typed_path(source), self.progress) if source else None

    def sources(self, settings: Settings) -> Sources:
        has_crops = settings.method == "findr" and settings.views > 0
        engine = self.placement.engine(self.progress, exact=settings.exact, embeds_here=has_crops)
        return Sources(settings, engine, self.concurrency, self.progress)
