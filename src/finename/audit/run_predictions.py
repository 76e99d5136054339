"""A run, as the checks need it."""

import numpy as np

from finename.audit.audited import Audited, Predictions
from finename.curation.spot_check import DEPTH
from finename.labelling.opened import OpenRun
from finename.labelling.standing import Standing


def audited_run(opened: OpenRun, standing: Standing) -> Audited:
    """A reviewed photo is scored by what the machine said, before it learnt from any answer."""
    ranking = opened.ranking(standing, DEPTH)
    ids = np.setdiff1d(np.union1d(ranking.classes, standing.class_ids), [-1])
    ranked = np.where(ranking.classes < 0, -1, np.searchsorted(ids, ranking.classes))
    classes = [standing.classes[class_id] for class_id in ids.tolist()]
    return Audited(
        files=[record.path for record in opened.photos.records],
        row_of={file.path: standing.main_row(file) for file in opened.photos.files if file.digest},
        predictions=Predictions(classes, ranked, ranking.confidence),
        labels=np.searchsorted(ids, standing.class_ids),
        progress=opened.progress,
        photos=opened.photos,
        opened=opened,
    )
