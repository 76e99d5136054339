"""The `predict` job: label new photos with a run's classifier."""

import os
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np

from finename.errors import FinenameError
from finename.labelling.collection import Collection
from finename.labelling.context.grounds import grounds_by_digest, with_grounds
from finename.labelling.context.photo_table import facts_of
from finename.labelling.context.sequences import Sequences
from finename.labelling.context.tables import Tables
from finename.labelling.context.weighing import weigh
from finename.labelling.embedding import Embedder
from finename.labelling.intake import check_readable, find_files, take_in
from finename.labelling.judging import judge
from finename.labelling.passes import label_in_chunks
from finename.labelling.placement import Placement
from finename.labelling.results import Label, label_files
from finename.labelling.settings import Settings
from finename.labelling.spaces import encoders_of
from finename.methods.prior import Prior
from finename.methods.teaching import TaughtClassifier
from finename.photos.folder import Folder
from finename.photos.formats import PHOTO_EXTENSIONS, VIDEO_EXTENSIONS
from finename.progress import Progress
from finename.run.classifier import Classifier, classifier_of
from finename.run.folder import CLASSIFIER, Run, is_run


def load_classifier(source: Path) -> Classifier:
    """From a run folder, or from a classifier file that was copied out of one."""
    if is_run(source):
        with closing(Run(source, only_to_read=True)) as run:
            return classifier_of(run)
    file = source / CLASSIFIER if source.is_dir() else source
    if not file.is_file():
        raise FinenameError(f"{source} is neither a run folder nor a classifier file.")
    return Classifier.from_bytes(file.read_bytes(), file)


def check_output(output: Path) -> None:
    """Refuse, before the long work, a destination that cannot be meant."""
    if output.is_dir():
        raise FinenameError(f"{output} is a folder: give --output the name of a CSV file.")
    kept = PHOTO_EXTENSIONS | VIDEO_EXTENSIONS | {".sqlite", ".safetensors"}
    if output.is_file() and output.suffix.lower() in kept:
        raise FinenameError(f"The labels would replace {output}: give --output another name.")
    nearest = next(path for path in (output, *output.absolute().parents) if path.exists())
    if not os.access(nearest, os.W_OK) or (nearest != output and not nearest.is_dir()):
        raise FinenameError(f"{output} cannot be written: give --output another place.")


def predict(
    classifier: Classifier,
    folder: Folder,
    placement: Placement,
    progress: Progress,
    *,
    encoder: str | None,
    exact: bool,
    asked: Mapping[str, Any] = MappingProxyType({}),
) -> list[Label]:
    """`encoder` says where the first encoder's folder is now, if it has moved.

    `asked` may hold the settings `context`, `prior` and `bursts`.
    """
    placement.check()
    files, settings = find_files(folder), _settings_of(classifier).overridden(asked)
    tables = Tables(folder, files, progress)
    tables.check(settings)
    classes = {each.id: each for each in classifier.classes}
    engine = placement.photo_engine(placement.engine(progress, exact=exact), progress)
    with closing(Embedder(encoders_of(classifier.spaces, engine, encoder))) as embedder:
        with placement.reader(embedder, exact=exact) as read:
            known = take_in(folder, files, {}, read, lambda batch: None, progress)
        records = [known[file.path] for file in files]
        check_readable(records, folder)
        photos = Collection(folder, records, embedder)
        verdicts = label_in_chunks(classifier.model, photos, np.arange(len(photos)), progress)
        digests = [record.digest or "" for record in photos.records]
        verdicts = verdicts.renumbered(np.array([each.id for each in classifier.classes]))
        by_looks = dict(zip(digests, judge(verdicts, classes), strict=True))
        weighing = weigh(
            Sequences(classifier, photos.records, embedder.vectors),
            by_looks,
            facts_of(photos.records, records, tables.entries(settings)),
            Prior() if settings.prior is False else classifier.prior,
            joins_bursts=settings.joins_bursts,
        )
    has_checklist = any(each.source == "checklist" for each in classifier.classes)
    labels = label_files(records, by_looks | weighing.labels, classes, has_checklist=has_checklist)
    grounds = grounds_by_digest(weighing.influences, records, lambda id_: classes[id_].name)
    return with_grounds(labels, records, grounds)


def _settings_of(classifier: Classifier) -> Settings:
    """As far as they bear on weighing."""
    model = classifier.model
    kind = (model.first if isinstance(model, TaughtClassifier) else model).kind
    return Settings(method="findr" if kind == "findr" else "default", bursts=classifier.bursts)
