from typing import Annotated, Literal

from typer import Argument


def cache(
    action: Annotated[Literal["show", "clear"], Argument(help="What to do.")] = "show",
) -> None:
    """Show or clear the cache of vectors, boxes and converted models. That breaks no run."""
    from finename.cli.report import say
    from finename.failures import plain_errors
    from finename.models.cache import cache_folder, clear, part_sizes

    with plain_errors(cache_folder()):
        sizes = part_sizes()
        if action == "clear":
            clear()
            say(f"Cleared {sum(sizes.values()) / 1e6:,.1f} MB from {cache_folder()}.")
            return
    say(f"The cache is in {cache_folder()}.")
    for part, size in sizes.items():
        say(f"  {part}: {size / 1e6:,.1f} MB")
    say("Downloaded models are in the Hugging Face cache, which this leaves alone.")


def fetch(
    models: Annotated[
        list[str] | None,
        Argument(metavar="[MODEL]...", help="Hub ids of other encoders, detectors or LMMs."),
    ] = None,
) -> None:
    """Download the default encoders and detector, and any other models named, for use offline."""
    from finename.cli.report import say
    from finename.cli.terminal import TerminalProgress
    from finename.failures import plain_errors
    from finename.models import defaults
    from finename.models.cache import cache_folder
    from finename.models.engine import Engine

    engine = Engine(TerminalProgress())
    with plain_errors(cache_folder()):
        usual = [defaults.ENCODER, defaults.SECOND_ENCODER, defaults.DETECTOR]
        for model in dict.fromkeys([*usual, *(models or [])]):
            say(f"{model} is in {engine.checkpoint(model).folder}.")
