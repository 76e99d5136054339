"""Runs the protocols that apply."""

from finename.audit.audited import Audited
from finename.audit.findings import Section
from finename.audit.protocols.asked import Asked
from finename.audit.protocols.attacks import attacks_section
from finename.audit.protocols.corruptions import corruptions_section
from finename.audit.protocols.cross_domain import cross_domain_section
from finename.audit.protocols.likeness import few_shot_section, retrieval_section
from finename.audit.protocols.open_set import open_set_section
from finename.audit.protocols.relabelling import Relabeller
from finename.audit.shortcuts import shortcuts_section

_SLOW = {
    "shortcuts": shortcuts_section,
    "corruptions": corruptions_section,
    "attacks": attacks_section,
}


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
