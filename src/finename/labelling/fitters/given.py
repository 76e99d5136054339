"""The labels that `learn` is given, some of which may be soft."""

import hashlib
import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Self

from finename.datasets.labelled import LabelledSet
from finename.errors import FinenameError
from finename.run.class_book import class_key

_WEIGHTED = re.compile(r"(.+?)\s*\((\d+(?:[.,]\d+)?|[.,]\d+)\s*%?\)")
_OR = re.compile(r"\s+or\s+", re.IGNORECASE)


@dataclass(frozen=True)
class GivenLabels:
    # By file: its share in each class, by name.
    shares: Mapping[str, Mapping[str, float]]
    aliases: Mapping[str, tuple[str, ...]]
    lineages: Mapping[str, tuple[str, ...]]

    @classmethod
    def of(cls, labelled: LabelledSet) -> Self:
        spellings = {class_key(label): label for label in labelled.labels}
        by_label = {}
        for label in labelled.labels:
            weights = _weights(label, spellings)
            if not (total := sum(weight for _, weight in weights)):
                raise FinenameError(f'The label "{label}" gives no class any share.')
            by_label[label] = shares = dict[str, float]()
            for name, weight in filter(lambda pair: pair[1], weights):
                usual = spellings.setdefault(class_key(name), name)
                shares[usual] = shares.get(usual, 0) + weight / total
        given = cls(
            {photo.file: by_label[photo.label] for photo in labelled.photos},
            labelled.aliases,
            labelled.lineages,
        )
        if len(given.names) < 2:
            raise FinenameError(f'There must be two classes to learn, not only "{given.names[0]}".')
        return given

    @property
    def names(self) -> list[str]:
        return sorted({name for shares in self.shares.values() for name in shares})

    def digest(self) -> str:
        return hashlib.sha256(json.dumps(vars(self), sort_keys=True).encode()).hexdigest()


def _weights(label: str, keys: Collection[str]) -> list[tuple[str, float]]:
    """Of "wren | robin" or "wren (0.7) | robin (0.3)". "or" parts only names that stand alone."""
    parts = [part.strip() for part in label.split("|") if part.strip()]
    if len(parts) == 1 and all(class_key(part) in keys for part in _OR.split(label)):
        parts = _OR.split(label)
    # A number in brackets may belong to the name, as in "Golf (2012)".
    weighted = [None if class_key(part) in keys else _WEIGHTED.fullmatch(part) for part in parts]
    if not any(weighted):
        return [(part, 1.0) for part in parts]
    if not all(weighted):
        raise FinenameError(f'The label "{label}" gives a share for only some of its classes.')
    return [(each[1], float(each[2].replace(",", "."))) for each in weighted if each]
