"""What an export calls a subject: no more than is sure, in the language of the user's checklist."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from finename.curation.class_names import checklist_of
from finename.export.safe_names import xml_text
from finename.export.selection import Item, Selection
from finename.export.taxa import sure_path, taxon_at
from finename.naming.candidate import CHECKLIST
from finename.naming.lexicon import lexicon_index

BEST_SHOT = "best shot"


class Keywords(NamedTuple):
    flat: list[str]
    # Each from broad to narrow.
    paths: list[tuple[str, ...]]


class Wording:
    def __init__(self, selection: Selection) -> None:
        self._selection = selection

    def path(self, item: Item) -> tuple[str, ...]:
        """The lexicon's words are English, so under another language they give way to Latin."""
        own, path = item.own, sure_path(item.own, item.label)
        if not self._is_foreign:
            return path
        said = []
        for depth, level in enumerate(path, start=1):
            is_name = depth > len(own.lineage)
            if (is_name and own.source != "lexicon") or level in self._listed.values():
                said.append(level)
            elif taxon := taxon_at(own, depth):
                said.append(self._listed.get(taxon.name.casefold(), taxon.name))
            elif is_name:
                said.append(level)
        return tuple(dict.fromkeys(said))

    def keywords(self, photo: Item | None) -> Keywords:
        """For the photo's own label and for each subject in it. None has none."""
        flat, paths, marks = list[str](), list[tuple[str, ...]](), list[tuple[str, ...]]()
        for item in self._named(photo) if photo else ():
            if path := self.path(item):
                flat += [path[-1], *_latin(item)]
                paths.append(path)
            if item.label.status != "ok":
                marks.append((item.label.status,))
            if item.row in self._selection.marked:
                marks.append((BEST_SHOT,))
        flat += [BEST_SHOT] if (BEST_SHOT,) in marks else []
        levels = (tuple(map(xml_text, each)) for each in (*paths, *marks))
        return Keywords(list(dict.fromkeys(map(xml_text, flat))), list(dict.fromkeys(levels)))

    def _named(self, photo: Item) -> Sequence[Item]:
        own = [photo] if self._selection.passes[photo.row] else []
        return own + self._selection.subjects_in(photo)

    @cached_property
    def _is_foreign(self) -> bool:
        """Whether the lexicon knows most of the listed kinds only by their Latin."""
        classes = self._selection.current.classes.living.values()
        names = [each.name for each in classes if each.source == CHECKLIST and each.lineage]
        return 2 * sum(not lexicon_index().find(name) for name in names) > len(names)

    @cached_property
    def _listed(self) -> dict[str, str]:
        """The checklist's names, by their Latin in lower case."""
        return {
            latin.casefold().removesuffix(" spp.").removesuffix(" sp."): each.name
            for each in checklist_of(self._selection.opened.run)
            for latin in [each.scientific_name or each.name]
        }


def _latin(item: Item) -> list[str]:
    """iNaturalist takes its taxon from this. A breed or a product has none."""
    if not item.own.scientific_name:
        return []
    if item.label.status == "ok":
        return [item.own.scientific_name]
    taxon = taxon_at(item.own, len(sure_path(item.own, item.label)))
    return [taxon.name] if taxon else []
