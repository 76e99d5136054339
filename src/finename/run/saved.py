"""The classifier that a run hands out: that of its fit, with all that people have added since."""

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import islice
from typing import Any, NamedTuple, Self

import numpy as np

from finename.errors import FinenameError
from finename.photos.boxes import Box
from finename.run.answers import Answer, ClassEdit
from finename.run.class_book import ClassBook
from finename.run.classes import PhotoClass, class_from_json
from finename.run.classifier import Classifier, reading
from finename.run.files import FileRecord, one_per_photo
from finename.run.fits import StoredLabel, stored_label
from finename.run.folder import Run
from finename.run.refits import Taught
from finename.run.subjects import Boxed, Search, Subject

_DUMPED_AT_ONCE = 100


class Corrections(NamedTuple):
    """What people have said, and what that has taught."""

    book: ClassBook
    answers: Sequence[Answer] = ()
    taught: Taught | None = None


@dataclass(frozen=True)
class SavedClassifier:
    """It remembers the run's own photos, since a model cannot judge fairly what it was made of."""

    classifier: Classifier
    corrections: Corrections
    # By `_photo_key`, and by the subject's digest.
    searches: Mapping[str, Search] = field(default_factory=dict)
    by_looks: Mapping[str, StoredLabel] = field(default_factory=dict)

    @classmethod
    def of(cls, run: Run) -> Self:
        """As it stands."""
        with run.unchanging():
            stored, refit, files = run.fits.classifier(), run.refits.latest(), run.files.present()
            answers, book, searches = run.answers.in_force(), run.class_book(), run.searches.all()
            by_looks = run.weighings.by_looks(run.fits.labels())
        if stored is None:
            raise FinenameError(f"The run in {run.folder} has no classifier yet: finish discover.")
        own = {_photo_key(p): searches.get(p.digest or "", Search()) for p in one_per_photo(files)}
        corrections = Corrections(book, answers, refit.taught if refit else None)
        return cls(Classifier.from_bytes(stored, run.folder), corrections, own, by_looks)

    def search_of(self, photo: FileRecord) -> Search | None:
        """None for a photo that the run has not seen, or has seen turned another way."""
        return self.searches.get(_photo_key(photo))

    def known_of(self, subjects: Iterable[Subject]) -> dict[str, StoredLabel]:
        """By digest, the labels by looks of those that the run saw just so."""
        return {
            each.digest: self.by_looks[each.digest]
            for each in subjects
            if each.digest in self.by_looks and (search := self.search_of(each.photo))
            if any(each.box == own.box for own in search.boxes)
            or (each.box is None and each.outcome == search.outcome)
        }

    def with_classes(self, plain: Iterable[PhotoClass]) -> Self:
        """With those of the `plain` classes that it lacks, as one made of whole frames does."""
        classes, (book, answers, taught) = self.classifier.classes, self.corrections
        if not (new := [each for each in plain if each.id not in {own.id for own in classes}]):
            return self
        book = ClassBook({each.id: each for each in new} | dict(book.described), book.edits)
        return replace(
            self,
            classifier=replace(self.classifier, classes=[*classes, *new]),
            corrections=Corrections(book, answers, taught),
        )

    def to_bytes(self) -> bytes:
        book, answers, taught = self.corrections
        described = {
            "classes": list(map(asdict, book.described.values())),
            "edits": [(*e[:3], e.description and asdict(e.description)) for e in book.edits],
            "answers": [(each.digest, [*each.shares.items()], *each[2:]) for each in answers],
        }
        packer = zlib.compressobj(level=1)
        text = _json_in_parts(described, searches=self.searches, by_looks=self.by_looks)
        packed = b"".join([*(packer.compress(part.encode()) for part in text), packer.flush()])
        arrays: dict[str, Any] = {"run": np.frombuffer(packed, dtype=np.uint8)}
        if taught:
            arrays |= taught.arrays("taught_ids")
        return self.classifier.to_bytes(arrays)

    @classmethod
    def from_bytes(cls, data: bytes, origin: object) -> Self:
        """`origin` is named in errors."""
        with reading(data, origin) as arrays:
            classifier = Classifier.from_arrays(arrays)
            if "run" not in arrays:  # Up to format 2, corrections were part of the model.
                book = ClassBook({each.id: each for each in classifier.classes}, ())
                return cls(classifier, Corrections(book))
            run, taught = json.loads(zlib.decompress(arrays["run"].tobytes())), None
            if "taught_ids" in arrays:
                taught = Taught.from_arrays(arrays, "taught_ids")
            book = ClassBook(
                {each["id"]: class_from_json(each) for each in run["classes"]},
                [ClassEdit._make((*e[:3], e[3] and class_from_json(e[3]))) for e in run["edits"]],
            )
            answers = [Answer(digest, dict(said), *rest) for digest, said, *rest in run["answers"]]
            return cls(
                classifier,
                Corrections(book, answers, taught),
                {key: _search(*each) for key, each in run["searches"].items()},
                {digest: stored_label(*each) for digest, each in run["by_looks"].items()},
            )


def _json_in_parts(small: Mapping[str, Any], **large: Mapping[str, Any]) -> Iterator[str]:
    """One object with the keys of both. That of a large run would take a gigabyte as one text."""
    yield json.dumps(small).removesuffix("}")
    for key, mapping in large.items():
        yield f', "{key}": {{'
        items, separator = iter(mapping.items()), ""
        while some := dict(islice(items, _DUMPED_AT_ONCE)):
            yield separator + json.dumps(some)[1:-1]
            separator = ", "
        yield "}"
    yield "}"


def _photo_key(photo: FileRecord) -> str:
    return f"{photo.digest}/{photo.orientation}"


def _search(inputs: str, outcome: Any, chance: float, boxes: list[Any]) -> Search:  # noqa: ANN401
    own = (Boxed(digest, frame, Box(*box), *rest) for digest, frame, box, *rest in boxes)
    return Search(inputs, outcome, chance, tuple(own))
