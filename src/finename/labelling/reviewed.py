"""The photos of a run that people have labelled, as a labelled set."""

from pathlib import Path

from finename.datasets.labelled import LabelledPhoto, LabelledSet
from finename.datasets.labels import are_names
from finename.datasets.notes import left_out
from finename.errors import FinenameError
from finename.labelling.judging import LEAST_CONFIDENCE
from finename.labelling.opened import open_run
from finename.naming.candidate import PLAIN
from finename.progress import Progress


def reviewed_set(run_folder: Path, moved_photos: str | None = None) -> LabelledSet:
    with open_run(run_folder, Progress(), photos=moved_photos, only_to_read=True) as opened:
        standing, records = opened.standing(), opened.photos.records
    if (root := opened.photos.folder.local_path) is None:
        raise FinenameError(f"The photos of {run_folder} are not in a folder on this machine.")
    photos, aliases, unsettled = [], {}, []
    for row, agreed in standing.reviewed.items():
        if row != standing.main_row(records[row]):
            continue
        own = standing.classes[int(standing.class_ids[row])]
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
