"""Real runs of the labelled sets, as the audit sees them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import finename
from finename.audit.audited import Audited, Truth
from finename.audit.inputs import audited_run
from finename.audit.truth import match_truth, read_truth
from finename.labelling.opened import open_run


@contextmanager
def audited_with_truth(photos: Path) -> Iterator[tuple[Audited, Truth]]:
    """A default `discover` of the folder, and its `labels.csv`."""
    with TemporaryDirectory() as scratch:
        run = finename.discover(photos, scratch).run
        with open_run(run, finename.Progress()) as opened:
            audited = audited_run(opened, opened.current_labels())
            truth = match_truth(audited, read_truth(audited, photos / "labels.csv", run))
            yield replace(audited, truth=truth), truth
