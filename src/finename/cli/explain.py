from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from finename.cli.options import Device, MovedPhotos, RunFolder


def explain(
    run: RunFolder,
    photo: Annotated[
        str, Argument(metavar="PHOTO", help="Any photo's path, or a file as labels.csv has it.")
    ],
    output: Annotated[
        Path, Option(metavar="FILE.html", help="Where to write the page, or FILE.json for JSON.")
    ],
    against: Annotated[
        str | None, Option(metavar="CLASS", help="Compare with this class, not the runner-up.")
    ] = None,
    subject: Annotated[
        int, Option(metavar="N", help="Which of the photo's subjects, as subjects.csv lists them.")
    ] = 1,
    traits: Annotated[
        str | None,
        Option(metavar="FILE", help="Guess at the traits in this table, or at `built-in` ones."),
    ] = None,
    lmm: Annotated[
        str | None,
        Option(metavar="MODEL", help="Ask this LMM for traits: at --lmm-url, or else run it here."),
    ] = None,
    lmm_url: Annotated[
        str | None,
        Option(metavar="URL", help="A chat-completions endpoint. It is sent two photos."),
    ] = None,
    photos: MovedPhotos = None,
    device: Device = "auto",
) -> None:
    """Show what a photo's label rests on, beside the runner-up."""
    from finename.cli.report import say
    from finename.cli.terminal import TerminalProgress
    from finename.curation.class_names import typed_class
    from finename.explain.case import find_case
    from finename.explain.explainer import Explainer
    from finename.explain.page import check_output, write
    from finename.explain.summary import summary
    from finename.explain.traits.sources import trait_finder
    from finename.failures import check_writable, plain_errors
    from finename.labelling.opened import open_run
    from finename.paths import typed_path

    run, output, progress = typed_path(run), typed_path(output), TerminalProgress()
    with plain_errors(output):
        check_output(output)
        check_writable(output, "--output")
        # Only an LMM's reply is stored.
        with open_run(run, progress, photos=photos, device=device, only_to_read=not lmm) as opened:
            current = opened.current_labels()
            rival = None if against is None else typed_class(current, against).id
            finder = trait_finder(opened, traits, lmm, lmm_url)
            case = find_case(opened, current, photo, subject)
            with progress.task("Weighing the evidence", None):
                explanation = Explainer(opened, finder).explain(opened, current, case, rival)
            write(output, explanation, case.image, opened.photos)
    say(f"{explanation.file}: {explanation.label.name}, and not {explanation.against.name}.")
    on_label, *on_picture = summary(explanation)
    for sentence in (on_label, *explanation.notes, *on_picture):
        say(sentence)
    say(f"The evidence is in {output}.")
