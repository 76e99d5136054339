"""Tells whether a run's labels must be weighed again, and imports little to do so."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from finename.context.bursts import station_of
from finename.labelling.settings import Settings
from finename.run.files import FileRecord
from finename.tables.text import read_lines


def weighing_inputs(files: Sequence[FileRecord], settings: Settings) -> str:
    """A digest of all that a weighing depends on besides the fit. Empty where there is nothing."""
    known = sorted(
        repr((file.digest, file.taken_at, file.latitude, file.longitude, file.camera, file.frame))
        for file in files
        if file.taken_at or file.latitude is not None or file.frames
    )
    if not (known or any(settings.tables)) and settings.bursts is None:
        return ""
    stations = {(station_of(file), file.digest) for file in files if file.taken_at}
    if len({station for station, _ in stations}) > 1:
        known += sorted(map(repr, stations))
    context, ranges = (path and read_lines(Path(path)) for path in settings.tables)
    paths = [(file.path, file.digest) for file in files] if context else []
    inputs = [known, context, ranges, paths, settings.bursts, settings.learns_prior]
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()
