"""Where an explanation is written."""

import json
from pathlib import Path

from PIL import Image

from finename.errors import FinenameError
from finename.evidence.explanation import Explanation
from finename.evidence.page import write_explanation
from finename.labelling.run_photos import RunPhotos
from finename.run.folder import is_run
from finename.tables.atomic import replacing

_RUNS_OWN = {"index.html", "summary.json", "audit.html", "audit.json"}


def check_output(output: Path) -> None:
    """Refuse, before any model is loaded, a destination that cannot be meant."""
    if output.is_dir() or output.suffix.lower() not in (".html", ".htm", ".json"):
        raise FinenameError(f"Give --output a file that ends in .html or .json, not {output}.")
    if output.name.lower() in _RUNS_OWN and is_run(output.parent):
        raise FinenameError(f"{output} belongs to the run: give --output another name.")


def write(output: Path, explanation: Explanation, image: Image.Image, photos: RunPhotos) -> None:
    if output.suffix.lower() != ".json":
        write_explanation(output, explanation, image, photos)
        return
    with replacing(output) as temporary:
        temporary.write_text(json.dumps(explanation.as_json(), indent=2) + "\n", encoding="utf-8")
