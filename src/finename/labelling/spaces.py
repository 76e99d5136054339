"""The encoders whose vectors a saved classifier takes."""

from collections.abc import Sequence
from pathlib import Path

from finename.errors import FinenameError
from finename.models.closer_look import CloserLook
from finename.models.encoder import Encoder
from finename.models.engine import Engine
from finename.run.classifier import FeatureSpace


def spaces_of(encoders: Sequence[Encoder]) -> list[FeatureSpace]:
    return [
        FeatureSpace(e.checkpoint.model, e.checkpoint.revision, e.recipe, isinstance(e, CloserLook))
        for e in encoders
    ]


def have_same_weights(spaces: Sequence[FeatureSpace], others: Sequence[FeatureSpace]) -> bool:
    return [space.revision for space in spaces] == [space.revision for space in others]


def encoders_of(
    spaces: Sequence[FeatureSpace], engine: Engine, first_moved_to: str | None = None
) -> list[Encoder]:
    first, *others = spaces
    return [_encoder(engine, first, first_moved_to), *(_encoder(engine, s, None) for s in others)]


def _encoder(engine: Engine, space: FeatureSpace, moved_to: str | None) -> Encoder:
    if space.closer_look:
        return CloserLook(engine)
    model = moved_to or space.model
    if Path(model).is_absolute() and not Path(model).is_dir():
        raise FinenameError(f"The encoder is no longer in {model}: say where it is with --encoder.")
    checkpoint = engine.checkpoint(model, space.revision)
    if checkpoint.revision != space.revision:
        raise FinenameError(
            f"{model} does not hold the weights that this classifier was made with."
        )
    return engine.encoder(checkpoint)
