"""What a new run takes over from an old one: its classes, and examples of each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from finename.arrays import Ints, Mask
from finename.embedding.embedder import have_same_weights
from finename.errors import FinenameError
from finename.labelling.labels.judging import LEAST_CONFIDENCE
from finename.labelling.opened import open_run
from finename.labelling.predicting import load_classifier
from finename.methods.verdicts import Verdicts
from finename.progress import Progress
from finename.run.classes import GIVEN, REVIEWER, PhotoClass
from finename.run.classifier import FeatureSpace
from finename.run.examples import ANSWERED_A_CLASS, TYPICAL_A_CLASS, Examples, first_of_each
from finename.run.folder import is_run
from finename.run.saved import SavedClassifier


@dataclass(frozen=True)
class Inheritance:
    spaces: Sequence[FeatureSpace]
    classes: Sequence[PhotoClass]
    examples: Examples

    @classmethod
    def of(cls, source: Path, progress: Progress) -> Self:
        """From a run folder or a classifier file."""
        saved = load_classifier(source)
        book, taught = saved.corrections.book, saved.corrections.taught
        if len(saved.classifier.typical):
            answered = [taught.answered] if taught else []
            known = Examples.joined([*answered, saved.classifier.inherited])
            typical = _as_they_stand(saved)
        else:
            known, typical = _embedded_again(source, progress)
        known, typical = (
            replace(each, class_ids=book.resolve_all(each.class_ids)) for each in (known, typical)
        )
        # The machine's word is needed only for a class of which people have said little.
        ids, counts = np.unique(known.class_ids, return_counts=True)
        is_needed = ~np.isin(typical.class_ids, ids[counts >= TYPICAL_A_CLASS // 2])
        is_needed &= ~_are_corrected(typical, known)
        examples = Examples.joined([known, typical[np.flatnonzero(is_needed)]])
        examples = examples[first_of_each(examples.class_ids, ANSWERED_A_CLASS)]
        classes = [book[each] for each in np.unique(examples.class_ids).tolist()]
        # As a person's, a name keeps any namesake that the new run finds in its class.
        classes = [replace(c, source=REVIEWER) if c.source == GIVEN else c for c in classes]
        return cls(saved.classifier.spaces, classes, examples)

    def with_settings(self, asked: Mapping[str, Any]) -> dict[str, Any]:
        """Adds those under which new photos get vectors like the examples'."""
        whole = [space for space in self.spaces if not space.closer_look]
        needed = {
            "encoder": whole[0].model,
            "method": "default" if len(whole) > 1 else "findr",
            "closer_look": len(whole) < len(self.spaces),
        }
        if asked.get("method") not in (None, needed["method"]):
            raise FinenameError(f"The run given to --from needs --method {needed['method']}.")
        return needed | {name: value for name, value in asked.items() if value is not None}

    def check_fits(self, spaces: Sequence[FeatureSpace]) -> None:
        if not have_same_weights(self.spaces, spaces):
            raise FinenameError(
                f"The run given to --from was made with other weights ({self.spaces[0].model}): "
                "leave out --encoder or --from."
            )


def typical_rows(verdicts: Verdicts, among: Mask) -> Ints:
    """Some of each class. Rows follow content, so its first sure ones are a fair sample."""
    doubt = np.maximum(LEAST_CONFIDENCE - verdicts.confidence[:, 0], 0)
    rows = np.flatnonzero(among & ~verdicts.unknown)
    rows = rows[np.argsort(doubt[rows], kind="stable")]
    return rows[first_of_each(verdicts.classes[rows, 0], TYPICAL_A_CLASS)]


def _as_they_stand(saved: SavedClassifier) -> Examples:
    """The fit's typical subjects, in the classes that later answers have moved them to."""
    classifier, taught = saved.classifier, saved.corrections.taught
    typical = classifier.typical
    if not taught:
        return typical
    sure = Verdicts.joined([Verdicts.sure_of(each, LEAST_CONFIDENCE) for each in typical.class_ids])
    now = taught.lesson.label(typical.vectors, classifier.in_own_order(sure))
    return replace(typical, class_ids=taught.class_ids[now.classes[:, 0]])


def _are_corrected(typical: Examples, known: Examples) -> Mask:
    """Which of `typical` a person has put in another class."""

    def pairs(examples: Examples) -> Iterator[tuple[bytes, int]]:
        vectors = (vector.tobytes() for vector in examples.vectors.astype(np.float16))
        return zip(vectors, examples.class_ids.tolist(), strict=True)

    said = dict(pairs(known))
    return np.array([said.get(vector, id_) != id_ for vector, id_ in pairs(typical)], dtype=bool)


def _embedded_again(source: Path, progress: Progress) -> tuple[Examples, Examples]:
    """Up to format 2 a run kept no examples, so they come from the cache or from its photos."""
    if not is_run(source):
        raise FinenameError(f"{source} holds no examples: give --from its run folder.")
    with open_run(source, progress, only_to_read=True, needs_photos=False) as opened:
        current = opened.current_labels()
        is_shown = current.is_present & ~current.is_vacant & ~current.verdicts.unknown
        answered = np.flatnonzero(is_shown & current.is_reviewed)
        typical = typical_rows(current.verdicts, is_shown & ~current.is_reviewed)
        every = Examples(current.class_ids, opened.photos.vectors)
    return every[answered], every[typical]
