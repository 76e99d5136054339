"""Read a labelled set, whichever way it is laid out."""

from pathlib import Path

from finename.datasets.class_folders import read_class_folders
from finename.datasets.labelled import LabelledSet
from finename.datasets.truth_table import read_truth_table


def read_labelled(photos: Path, truth: Path | None = None, split: str | None = None) -> LabelledSet:
    """Read the labels of the folder `photos` from the table `truth`, or else from its layout.

    Args:
        photos: The folder, which becomes the set's `root`.
        truth: A table with `file`, `label` and perhaps `split`.
        split: The only split to read. This gives the same photos as `LabelledSet.select`, but
            spares listing the others, such as ImageNet's 1.3 million training files.

    Raises:
        FinenameError: If there are no labels, if they are ambiguous, or if `split` is not there.
    """
    labelled = read_truth_table(photos, truth) if truth else read_class_folders(photos, split)
    return labelled.select(split)
