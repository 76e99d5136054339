"""The result of a run's latest fit, before any answer is laid over it."""

from collections import Counter
from collections.abc import Mapping, Sequence

from finename.labelling.context.grounds import grounds_by_digest, with_grounds
from finename.labelling.results import Changes, Result, label_files
from finename.labelling.settings import Settings
from finename.run.files import FileRecord
from finename.run.fits import StoredLabel
from finename.run.folder import Run


def result_of_fit(
    run: Run, records: Sequence[FileRecord], before: Mapping[str, StoredLabel], settings: Settings
) -> Result:
    labels, classes, latest = run.fits.labels(), run.fits.classes(), run.fits.latest()
    counts = Counter(label.class_id for label in labels.values())
    largest_first = sorted(counts, key=lambda class_id: (-counts[class_id], class_id))
    old_classes = {label.class_id for label in before.values()}
    changes = Changes(
        new_photos=len(labels.keys() - before.keys()),
        missing_photos=len(before.keys() - labels.keys()),
        moved_photos=sum(before[d].class_id != labels[d].class_id for d in before if d in labels),
        new_classes=tuple(class_id for class_id in largest_first if class_id not in old_classes),
    )
    rows = label_files(records, labels, classes, has_checklist=bool(settings.names))
    grounds = grounds_by_digest(run.weighings.influences(), records, lambda id_: classes[id_].name)
    return Result(
        run=run.folder,
        labels=with_grounds(rows, records, grounds),
        classes=[classes[class_id] for class_id in largest_first],
        counts=dict(counts),
        lmm_calls=latest.lmm_calls if latest else 0,
        failed_calls=latest.failed_calls if latest else 0,
        changes=changes if before else None,
    )
