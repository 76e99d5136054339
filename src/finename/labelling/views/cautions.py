"""What every page of a run says once, above its labels."""

from collections.abc import Iterable
from pathlib import Path

from finename.labelling.settings import Settings
from finename.models import defaults
from finename.run.classes import PhotoClass

_NOT_FOR_EATING = (
    "These names are no guide to what is safe to eat: deadly plants and fungi pass for edible ones."
)


def cautions(settings: Settings, classes: Iterable[PhotoClass]) -> list[str]:
    caveat = confidence_caveat(settings.encoder, is_learned=bool(settings.given))
    may_be_foraged = any(
        each.lineage[:1] in (("plant",), ("fungus",)) and "crop" not in each.lineage
        for each in classes
    )
    return [each for each in (caveat, may_be_foraged and _NOT_FOR_EATING) if each]


def confidence_caveat(encoder: str, *, is_learned: bool) -> str | None:
    """`learn` calibrates on the given labels, whatever the encoder."""
    if encoder == defaults.ENCODER or is_learned:
        return None
    return (
        f"Confidence was never calibrated for {Path(encoder).name}, so the percentages and "
        "statuses may be far off: check a sample of the labels before you rely on them."
    )
