"""Runs the protocols that apply, and the slow ones that a user has asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Self

from finename.audit.audited import Audited
from finename.audit.findings import Section
from finename.audit.protocols.attacks import attacks_section
from finename.audit.protocols.corruptions import corruptions_section
from finename.audit.protocols.cross_domain import cross_domain_section
from finename.audit.protocols.likeness import few_shot_section, retrieval_section
from finename.audit.protocols.open_set import open_set_section
from finename.audit.protocols.relabelling import Relabeller
from finename.audit.protocols.shortcuts import shortcuts_section
from finename.datasets.labelled import LabelledSet
from finename.datasets.reading import read_labelled
from finename.errors import FinenameError
from finename.paths import typed_path

_SLOW = {
    "shortcuts": shortcuts_section,
    "corruptions": corruptions_section,
    "attacks": attacks_section,
}

NAMES = tuple(_SLOW)


@dataclass(frozen=True)
class Asked:
    names: Sequence[str] = ()
    # None leaves each protocol its own number of photos.
    sample: int | None = None
    # For the cross-domain protocol.
    other: LabelledSet | None = None

    @classmethod
    def read(
        cls,
        names: Sequence[str] = (),
        sample: int | None = None,
        other_photos: str | PathLike[str] | None = None,
        other_truth: str | PathLike[str] | None = None,
    ) -> Self:
        """From the options, so that a bad one is refused before any long work."""
        typed = [part.strip().lower() for name in names for part in name.split(",")]
        if unknown := [name for name in typed if name not in NAMES]:
            raise FinenameError(f"--protocol must be {' or '.join(NAMES)}, not {unknown[0]!r}.")
        if other_truth and not other_photos:
            raise FinenameError("--other-truth needs --other-photos, the folder that it labels.")
        if sample is not None and not (typed or other_photos):
            raise FinenameError("--sample needs --protocol or --other-photos.")
        if sample is not None and sample < 1:
            raise FinenameError(f"--sample must be at least 1, not {sample}.")
        truth = typed_path(other_truth) if other_truth else None
        other = read_labelled(typed_path(other_photos), truth) if other_photos else None
        return cls([name for name in NAMES if name in typed], sample, other)

    def __bool__(self) -> bool:
        return bool(self.names or self.other)


def protocol_sections(audited: Audited, asked: Asked) -> list[Section]:
    """The slow ones that are `asked` for, and then the quick ones, which need a truth."""
    opened, truth = audited.opened, audited.truth
    if opened is None:
        return []
    sections: list[Section | None] = []
    if asked:
        relabeller, sample = Relabeller(audited, opened), [asked.sample] if asked.sample else []
        if asked.other:
            sections.append(cross_domain_section(relabeller, asked.other, *sample))
        sections += [_SLOW[name](relabeller, *sample) for name in asked.names]
    if truth:
        vectors = opened.photos.vectors
        with audited.progress.task("Running the protocols", None):
            sections.append(open_set_section(opened, truth))
            sections += [few_shot_section(vectors, truth), retrieval_section(vectors, truth)]
    return [section for section in sections if section]
