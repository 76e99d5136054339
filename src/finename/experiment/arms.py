"""The methods compared: those that discover names, and two that are told some of the truth."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
from sklearn.cluster import KMeans

from finename.arrays import Floats, unit
from finename.labelling.fitters.namers import most_calls
from finename.labelling.settings import Prompt, Settings
from finename.methods.discovery.findr import CoupledClassifier
from finename.methods.verdicts import Model
from finename.models.encoders.encoder import TextEncoder
from finename.naming.candidate import Candidate
from finename.naming.sentences import embed_names
from finename.progress import Progress

_NO_LIMIT = 10**7

_MOST_RESTARTS = 10
_CENTRES_IN_ALL = 2000  # Ten restarts of iNaturalist's 10,000 classes would cost too much.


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


def k_means(discovery: Floats, class_count: int, seed: int) -> Model:
    """A photo goes to the centre with which it has the largest cosine."""
    restarts = min(_MOST_RESTARTS, max(1, _CENTRES_IN_ALL // class_count))
    clusters = KMeans(class_count, n_init=restarts, random_state=seed)
    return CoupledClassifier(unit(clusters.fit(discovery).cluster_centers_.astype(np.float32)))


def zero_shot(names: Sequence[str], encoder: TextEncoder, progress: Progress) -> Model:
    """With the same sentences as FiNDR's names get, so that only the names differ."""
    return CoupledClassifier(embed_names(encoder, list(map(Candidate, names)), progress))
