import gc
import signal
import sys
import time
from contextlib import suppress
from typing import Annotated

from typer import Option

from finename.cli.options import MovedPhotos, Reviewer, RunFolder


def review(
    run: RunFolder,
    port: Annotated[
        int,
        Option(metavar="N", min=0, max=65535, show_default=False, help="Default: the run's own."),
    ] = 0,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    reviewer: Reviewer = None,
    photos: MovedPhotos = None,
) -> None:
    """Check and correct a run's labels in the browser."""
    import webbrowser

    from finename.cli.terminal import TerminalProgress
    from finename.failures import plain_errors
    from finename.paths import typed_path
    from finename.review.serving import serving

    run = typed_path(run)
    with (
        plain_errors(run),
        serving(run, TerminalProgress(), port=port, reviewer=reviewer, photos=photos) as address,
        suppress(KeyboardInterrupt),
    ):
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        _put_answers_first()
        print(f"Review at {address}\nEach answer is saved at once. Ctrl+C stops.", flush=True)
        if not no_browser:
            webbrowser.open(address)
        while True:
            time.sleep(60)


def _put_answers_first() -> None:
    # An answer needs the interpreter dozens of times, and waits this long for a refit each time.
    sys.setswitchinterval(0.0002)
    # The collector would stop every thread to walk through a large run's records.
    gc.freeze()
