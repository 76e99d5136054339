from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from finename.cli.options import Device, MovedPhotos, RunFolder
from finename.errors import FinenameError
from finename.plurals import counted

if TYPE_CHECKING:
    from finename.labelling.labels.current import CurrentLabels
    from finename.labelling.opened import OpenRun

_SHOWN = 20
_COLUMNS = ("file", "score", "label", "class_id", "status", "x", "y", "width", "height")


def search(
    run: RunFolder,
    words: Annotated[
        list[str] | None, Argument(metavar="WORDS", help='What to look for: "birds in flight".')
    ] = None,
    like: Annotated[
        str | None,
        Option(metavar="PHOTO", help="Any photo's path, or a file as labels.csv has it."),
    ] = None,
    within: Annotated[
        str | None, Option(metavar="NAME", help="Only this class, or a group such as woodpeckers.")
    ] = None,
    best: Annotated[
        int | None, Option(metavar="N", help="The N sharpest and largest shots of each class.")
    ] = None,
    top: Annotated[
        int | None, Option(metavar="N", help=f"How many. Default: {_SHOWN}, or all with --output.")
    ] = None,
    output: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Where to write them, the best first.")
    ] = None,
    photos: MovedPhotos = None,
    device: Device = "auto",
) -> None:
    """Find a run's photos by words or by an example, or the best shots of each class."""
    from finename import search as searching
    from finename.cli.report import say
    from finename.cli.terminal import TerminalProgress
    from finename.export.destination import check_place
    from finename.failures import plain_errors
    from finename.labelling.opened import open_run
    from finename.paths import typed_path
    from finename.tables.writer import write_csv

    typed = " ".join(words) if words else None
    run, output = typed_path(run), output and typed_path(output)
    if best is not None and (typed, like, top) != (None, None, None):
        raise FinenameError("--best goes with --within, and not with words, --like or --top.")
    if output and (output.suffix.lower() != ".csv" or output.is_dir()):
        raise FinenameError(f"{output} is not a CSV file: give --output a name that ends in .csv.")
    if top is None and not output and (typed, like) != (None, None):
        top = _SHOWN
    with (
        plain_errors(output or run),
        open_run(
            run,
            TerminalProgress(),
            photos=photos,
            device=device,
            only_to_read=True,
            needs_photos=False,
        ) as opened,
    ):
        if output:
            check_place(opened, output)
        current = opened.current_labels()
        if best is None:
            hits = searching.search(
                opened, words=typed, like=like, within=within, top=top, current=current
            )
            rows = _described(current, [(hit.row, hit.score) for hit in hits])
        else:
            among = None if within is None else searching.rows_within(current, within)
            rows = _best(opened, current, searching.best_shots(opened, current, best, among))
        if output:
            columns = _COLUMNS if best is None else (*_COLUMNS, "sharpness", "size")
            write_csv(output, columns, rows, path_columns=["file"])
            return say(f"{output} lists {counted(len(rows), 'photo')}.")
    for file, score, label, _, status, *_ in rows:
        say(f"{score:.3f}  {file}  {label}{'' if status == 'ok' else f' ({status})'}")
    return None


def _best(opened: "OpenRun", current: "CurrentLabels", rows: list[int]) -> list[list[object]]:
    from finename.embedding.shots import measure_shots

    shots = measure_shots(opened.photos, rows, opened.progress)
    described = _described(current, [(row, shots[row].merit) for row in rows])
    return [
        [*cells, round(shots[row].sharpness, 4), round(shots[row].size, 4)]
        for row, cells in zip(rows, described, strict=True)
    ]


def _described(current: "CurrentLabels", scores: list[tuple[int, float]]) -> list[list[object]]:
    """The `_COLUMNS` of each row."""
    import numpy as np

    from finename.labelling.labels.judging import judge
    from finename.photos.boxes import WHOLE_FRAME

    rows, book = np.array([row for row, _ in scores], dtype=int), current.classes
    labels = judge(current.verdicts[rows], book.living, current.is_reviewed[rows])
    return [
        [
            *(current.subjects[row].photo.path, round(score, 4)),
            *(book[label.class_id].name, label.class_id, label.status),
            *(current.subjects[row].box or WHOLE_FRAME),
        ]
        for (row, score), label in zip(scores, labels, strict=True)
    ]
