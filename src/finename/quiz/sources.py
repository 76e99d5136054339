"""Where a quiz's labelled photos come from."""

from pathlib import Path

from finename.datasets.cells import are_names
from finename.datasets.labelled import LabelledPhoto, LabelledSet, left_out
from finename.datasets.reading import read_labelled
from finename.errors import FinenameError
from finename.labelling.labels.judging import LEAST_CONFIDENCE
from finename.labelling.opened import open_run
from finename.naming.candidate import PLAIN
from finename.progress import Progress
from finename.run.folder import is_run


def read_source(
    source: Path, truth: Path | None, split: str | None, moved_photos: str | None
) -> LabelledSet:
    """A run gives only the labels that people reviewed: the rest are one more model's opinion."""
    if not is_run(source):
        if moved_photos:
            raise FinenameError(f"--photos is for a run whose photos moved, and {source} is none.")
        return read_labelled(source, truth, split)
    if truth:
        raise FinenameError(f"{source} is a run: with --truth, give the folder of photos instead.")
    return _reviewed_set(source, moved_photos).select(split)


def _reviewed_set(run_folder: Path, moved_photos: str | None) -> LabelledSet:
    with open_run(run_folder, Progress(), photos=moved_photos, only_to_read=True) as opened:
        current, records = opened.current_labels(), opened.photos.records
    if (root := opened.photos.folder.local_path) is None:
        raise FinenameError(f"The photos of {run_folder} are not in a folder on this machine.")
    photos, aliases, unsettled = [], {}, []
    for row, agreed in current.reviewed.items():
        if row != current.main_row(records[row]):
            continue
        own = current.classes[int(current.class_ids[row])]
        is_settled = max(agreed.shares.values(), default=0) >= LEAST_CONFIDENCE
        if is_settled and not own.is_unnamed and own.source != PLAIN:
            photos.append(LabelledPhoto(records[row].path, own.name))
            if others := tuple(filter(None, (own.scientific_name, *own.aliases))):
                aliases[own.name] = others
        else:
            unsettled.append(records[row].path)
    if not photos:
        raise FinenameError(
            f"No photo of {run_folder} has a reviewed label: review some, or give the folder of "
            "photos with --truth."
        )
    notes = left_out("reviewed photos that have no one named class", sorted(unsettled))
    photos.sort(key=lambda photo: photo.file)
    has_names = are_names(photo.label for photo in photos)
    return LabelledSet(root, "reviewed labels", photos, aliases, notes, has_names=has_names)
