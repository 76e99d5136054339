"""The built-in traits, which are general to each sort of subject."""

import tomllib
from functools import cache
from importlib.resources import files

from finename.evidence.traits.trait import Trait

CREDIT = "the built-in list, which a model wrote"


@cache
def traits_by_subject() -> dict[str, list[Trait]]:
    listed = tomllib.loads((files("finename.evidence.traits") / "general.toml").read_text("utf-8"))
    return {
        subject: [trait for aspect in aspects for trait in _traits(*aspect)]
        for subject, aspects in listed.items()
    }


def _traits(part: str, phrase: str, values: str) -> list[Trait]:
    texts = [phrase.format(value) for value in values.split(", ")]
    return [Trait(text, part, tuple(other for other in texts if other != text)) for text in texts]
