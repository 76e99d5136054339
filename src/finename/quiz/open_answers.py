"""Reads which class a reply named, when it was offered no options."""

from collections import defaultdict
from collections.abc import Sequence

from finename.models.lmm import Reply
from finename.naming.lexicon import lexicon_index
from finename.naming.parsing import parse_naming
from finename.naming.spelling import name_key
from finename.quiz.questions import QuizQuestion


class ClassFinder:
    """Knows a quiz's classes by their own names, the quiz's aliases and the lexicon's."""

    def __init__(self, questions: Sequence[QuizQuestion]) -> None:
        names = sorted({name for each in questions for name in each.options.values()})
        self._by_own_name = {name_key(name): name for name in names}
        self._by_alias: defaultdict[str, set[str]] = defaultdict(set)
        self._by_entry: defaultdict[int, set[str]] = defaultdict(set)
        for each in questions:
            for alias in each.aliases:
                self._by_alias[name_key(alias)].add(each.label)
        for name in names:
            for entry in lexicon_index().find(name):
                self._by_entry[entry].add(name)

    def named_in(self, reply: Reply) -> str | None:
        """The class that `reply` names, or else the name that it gives, if it gives one."""
        if not reply.truncated and (whole := self._class_called(reply.text)):
            return whole
        said = parse_naming(reply.text, truncated=reply.truncated).names
        return (self._class_called(said[0]) or said[0]) if said else None

    def _class_called(self, name: str) -> str | None:
        key = name_key(name)
        if key in self._by_own_name:
            return self._by_own_name[key]
        found = lexicon_index().find(name)
        classes = self._by_alias.get(key) or {c for at in found for c in self._by_entry.get(at, ())}
        # A name that several classes share, as breeds do their Latin one, names none of them.
        return next(iter(classes)) if len(classes) == 1 else None
