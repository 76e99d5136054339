"""The `export` job."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from finename.errors import FinenameError
from finename.export.destination import check_files, remembering
from finename.export.formats import (
    camtrap_dp,
    coco,
    darwin_core,
    folders,
    label_studio,
    megadetector,
    parquet,
    sidecars,
    tagged,
    xlsx,
)
from finename.export.options import WITH_BOXES, Files, Format, Options
from finename.export.selection import Item, Selection, select
from finename.failures import plain_errors
from finename.labelling.opened import OpenRun, open_run
from finename.labelling.views.label_table import write_labels
from finename.progress import Progress
from finename.run.folder import can_change

_TABLES = (Format.CSV, Format.XLSX, Format.DARWIN_CORE, Format.PARQUET, *WITH_BOXES)
_FOLDER_CHECKS = {
    Format.FOLDERS: folders.check,
    Format.XMP: sidecars.check,
    Format.TAGGED: tagged.check,
}


@dataclass(frozen=True)
class Exported:
    # Copies of a photo count once.
    photos: int
    classes: int
    # In the formats that hold them.
    boxes: int
    # The photos on each side of the split, if there is one.
    sides: dict[str, int]


def export_run(
    run: Path, output: Path, options: Options, progress: Progress, *, photos: str | None = None
) -> Exported:
    """`photos` says where the run's photo folder is now, if it has moved."""
    only_to_read, needs_photos = not can_change(run), options.format not in _TABLES
    with (
        plain_errors(output),
        open_run(
            run, progress, photos=photos, only_to_read=only_to_read, needs_photos=needs_photos
        ) as opened,
    ):
        if needs_photos:
            _check_present(opened)
        files = _checked_files(opened, output, options)
        selection = select(opened, options)
        with remembering(opened, files):
            written = _WRITERS[options.format](selection, output)
    sides = {item.record.digest: item.side for item in written}
    classes = len({item.own.id for item in written})
    has_boxes = options.format in WITH_BOXES or options.files == Files.CROP
    boxes = {item.row for item in written if has_boxes and selection.subject(item).box}
    return Exported(len(sides), classes, len(boxes), dict(Counter(filter(None, sides.values()))))


def _check_present(opened: OpenRun) -> None:
    """A drive that is not mounted leaves an empty folder in its place."""
    root, files = opened.photos.folder.local_path, opened.photos.files
    if root and not any((root / file.path).exists() for file in files if file.digest):
        raise FinenameError(
            f"None of the run's photos is in {root}: mount their drive, or say where they are "
            "with --photos."
        )


def _checked_files(opened: OpenRun, output: Path, options: Options) -> list[Path]:
    """Refuse before the long work. A folder keeps its own record, so it gives no files."""
    is_folder = options.format in (*_FOLDER_CHECKS, Format.CAMTRAP_DP)
    if is_folder and output.exists() and not output.is_dir():
        raise FinenameError(f"{output} is a file: give --output the name of a folder.")
    if options.format in _FOLDER_CHECKS:
        _FOLDER_CHECKS[options.format](opened, output, options)
        return []
    if options.format == Format.PARQUET:
        parquet.check_installed()
    files = [output]
    if options.format == Format.CAMTRAP_DP:
        files = camtrap_dp.checked_files(opened, output, options)
    if options.format == Format.LABEL_STUDIO and not output.is_dir():
        files.append(label_studio.config_path(output))
    check_files(opened, files, overwrite=options.overwrite)
    return files


def _write_csv(selection: Selection, output: Path) -> list[Item]:
    splits = {item.record.path: item.side for item in selection.items if item.side}
    write_labels(output, selection.labels, splits)
    return selection.items


# Each gives back what it wrote.
_WRITERS: dict[Format, Callable[[Selection, Path], list[Item]]] = {
    Format.CSV: _write_csv,
    Format.XLSX: xlsx.write,
    Format.FOLDERS: folders.write,
    Format.XMP: sidecars.write,
    Format.TAGGED: tagged.write,
    Format.DARWIN_CORE: darwin_core.write,
    Format.PARQUET: parquet.write,
    Format.LABEL_STUDIO: label_studio.write,
    Format.MEGADETECTOR: megadetector.write,
    Format.COCO: coco.write,
    Format.CAMTRAP_DP: camtrap_dp.write,
}
