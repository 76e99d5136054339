"""Makes the source of traits that the options ask for."""

from pathlib import Path

from finename.errors import FinenameError
from finename.evidence.traits.asking import AskedTraits
from finename.evidence.traits.table import TraitTable
from finename.evidence.traits.trait import TraitSource
from finename.labelling.opened import OpenRun
from finename.labelling.settings import Settings
from finename.labelling.sources import make_lmm
from finename.models.caller import Caller
from finename.paths import typed_path


def trait_source(
    opened: OpenRun, table: Path | None, lmm: str | None, lmm_url: str | None
) -> TraitSource | None:
    """For one pair of classes. None stands for the built-in list."""
    if table and (lmm or lmm_url):
        raise FinenameError("Give either --traits or --lmm, not both.")
    if table:
        return TraitTable(typed_path(table))
    settings = Settings().overridden({"lmm": lmm, "lmm_url": lmm_url})
    if (model := make_lmm(settings, opened.photos.engine, concurrency=1)) is None:
        return None
    where = f"at {lmm_url}, which is sent a photo of each class" if lmm_url else "here"
    opened.progress.note(f"One question will go to {lmm} {where}, unless its reply is stored.")
    caller = Caller(model, opened.run.replies, max_calls=1)
    return AskedTraits(str(lmm), caller, opened.photos, opened.progress)
