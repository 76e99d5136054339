from typing import Annotated

from typer import Argument


def fetch(
    models: Annotated[
        list[str] | None,
        Argument(metavar="[MODEL]...", help="Hub ids of other encoders, detectors or LMMs."),
    ] = None,
) -> None:
    """Download the default encoders and detector, and any other models named, for use offline."""
    from finename.cli.report import say
    from finename.cli.terminal import TerminalProgress
    from finename.labelling.failures import plain_errors
    from finename.models import defaults
    from finename.models.cache import cache_folder
    from finename.models.engine import Engine

    engine = Engine(TerminalProgress())
    with plain_errors(cache_folder()):
        usual = [defaults.ENCODER, defaults.SECOND_ENCODER, defaults.DETECTOR]
        for model in dict.fromkeys([*usual, *(models or [])]):
            say(f"{model} is in {engine.checkpoint(model).folder}.")
