"""The methods that discover names, as the settings that `discover` is given for each."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, get_args

from finename.labelling.settings import Prompt, Settings
from finename.labelling.sources import most_calls

_NO_LIMIT = 10**7


@dataclass(frozen=True)
class Arm:
    """`key` names it in the files, and `title` for people."""

    key: str
    title: str
    asked: Mapping[str, Any]

    @property
    def settings(self) -> Settings:
        return Settings().overridden(self.asked)

    def most_calls(self, photos: int) -> int:
        return most_calls(self.settings, photos) if self.settings.lmm else 0


def arms(asked: Mapping[str, Any]) -> tuple[list[Arm], list[str]]:
    """The arms that `asked` allows, and a note on what stands in for those that it does not."""
    # An arm that ran out of calls, or saw crops, would no longer follow the published protocol.
    common = {**asked, "max_calls": _NO_LIMIT, "subjects": "whole"}
    findr = {**common, "method": "findr"}
    default = {**common, "views": None}
    if Settings().overridden(findr).lmm:
        prompts = [
            Arm(f"findr-{prompt}", f"FiNDR, {prompt} prompt", findr | {"prompt": prompt})
            for prompt in get_args(Prompt)
        ]
        return [*prompts, Arm("default", "Default method, with the LMM", default)], []
    key, source = (
        ("recorded", "recorded replies")
        if asked.get("replies")
        else ("lexicon", "built-in lexicon")
    )
    note = (
        "FiNDR's bare, category and expert prompts need --lmm, and were not run: "
        f"in their place, FiNDR ran once with names from the {source}."
    )
    return [
        Arm(f"findr-{key}", f"FiNDR, {source}", findr),
        Arm("default", f"Default method, {source}", default),
    ], [note]
