"""All that shapes a run's labels, besides its photos."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any, Literal, Self

from finename.errors import FinenameError
from finename.models import defaults, hub
from finename.paths import typed_path
from finename.run.subjects import SubjectMode

Method = Literal["default", "findr"]
Prompt = Literal["bare", "category", "expert"]
Rule = Literal["votes", "mean"]

_SOURCES = ("lmm", "lmm_url", "replies", "names")
_FILES = ("replies", "names", "context", "ranges", "boxes", "from_run")
# These act on the labels of a fit, so a change to them leaves its classes as they are.
_WEIGHING = ("context", "ranges", "prior", "bursts")
# These decide the subjects, which a fit takes as it takes new photos.
_SEARCHING = ("subjects", "boxes", "box_threshold", "detector")
_FINDR_ONLY = ("rule", "keep", "text_weight", "views")
_LMM_ONLY = ("prompt", "temperature")
_CHOICES = {
    "method": ("default", "findr"),
    "prompt": ("bare", "category", "expert"),
    "rule": ("votes", "mean"),
    "subjects": ("auto", "find", "whole"),
}
_RANGES = {
    "max_calls": (0, 10**7),
    "seed": (0, 2**32 - 1),
    "temperature": (0, 2),
    "keep": (1, 10**6),
    "text_weight": (0, 1),
    "views": (0, 100),
    "box_threshold": (0, 1),
    "event_gap": (0, 525_600),
}


@dataclass(frozen=True)
class Settings:
    method: Method = "default"
    encoder: str = defaults.ENCODER
    exact: bool = False
    seed: int = 0
    lmm: str | None = None
    lmm_url: str | None = None
    # Absolute paths.
    replies: str | None = None
    names: str | None = None
    about: str | None = None
    max_calls: int = 1000
    prompt: Prompt = "expert"
    temperature: float = 0.0
    rule: Rule = "votes"
    keep: int | None = None
    text_weight: float = 0.7
    views: int = 10
    # Absolute paths.
    context: str | None = None
    ranges: str | None = None
    # None is on, except for FiNDR, which stays as it was published.
    prior: bool | None = None
    bursts: bool | None = None
    # A digest of the labels that `learn` was given. The run holds the labels themselves.
    given: str | None = None
    closer_look: bool = False
    # None is "auto", except for FiNDR.
    subjects: SubjectMode | None = None
    # An absolute path.
    boxes: str | None = None
    box_threshold: float | None = None
    detector: str | None = None
    # The minutes without a class at a station, after which it is a new detection in `events.csv`.
    event_gap: float = 30.0
    # The code of a country or a continent.
    region: str | None = None
    # The absolute path of the run that this one started from, which may have gone since.
    from_run: str | None = None

    @property
    def subject_mode(self) -> SubjectMode:
        usual: SubjectMode = "whole" if self.method == "findr" else "auto"
        return "find" if self.boxes else self.subjects or usual

    @property
    def encoders(self) -> list[str]:
        return [self.encoder] if self.method == "findr" else [self.encoder, defaults.SECOND_ENCODER]

    @property
    def tables(self) -> tuple[str | None, str | None]:
        return self.context, self.ranges

    @property
    def learns_prior(self) -> bool:
        is_usual = self.method != "findr" or self.context is not None
        return is_usual if self.prior is None else self.prior

    @property
    def joins_bursts(self) -> bool:
        return self.method != "findr" if self.bursts is None else self.bursts

    def overridden(self, asked: Mapping[str, Any]) -> Self:
        """With each of `asked` that is not None. Naming any source of names drops the others."""
        given = {name: value for name, value in asked.items() if value is not None}
        if given.keys() & set(_SOURCES):
            given = dict.fromkeys(_SOURCES) | given
        if "boxes" in given:
            given = {"subjects": None, "detector": None} | given
        elif given.keys() & {"subjects", "detector"}:
            given = {"boxes": None, "box_threshold": None} | given
        if given.get("detector") and self.subjects == "whole":
            given = {"subjects": "find"} | given
        if given.get("prior") is False:
            given = {"context": None, "ranges": None} | given
        elif self.prior is False and given.keys() & {"context", "ranges"}:
            given = {"prior": None} | given
        for name in _FILES:
            if given.get(name) is not None:
                given[name] = str(typed_path(given[name]).resolve())
        for name in ("encoder", "detector", *(() if given.get("lmm_url") else ("lmm",))):
            if given.get(name):
                given[name] = _absolute_if_folder(hub.bare_id(str(given[name])))
        if "region" in given:
            from finename.naming.regions import find_region

            given["region"] = find_region(given["region"]).code if given["region"] else None
        settings = replace(self, **given)
        settings._check(given)
        return settings

    def digest(self) -> str:
        """Equal for settings that give the same fit. A list counts by its content.

        Defaults are left out, so that adding a setting leaves the digests of stored runs valid.
        """
        usual = asdict(type(self)())
        described = {name: value for name, value in asdict(self).items() if value != usual[name]}
        for name in (*_WEIGHING, *_SEARCHING, "event_gap", *(() if self.lmm else _LMM_ONLY)):
            described.pop(name, None)
        if not (self.lmm or self.replies):
            described.pop("max_calls", None)
        for name in ("replies", "names"):
            if name in described and Path(described[name]).is_file():
                with Path(described[name]).open("rb") as file:
                    described[name] = hashlib.file_digest(file, "sha256").hexdigest()
        return hashlib.sha256(json.dumps(described, sort_keys=True).encode()).hexdigest()

    def _check(self, given: Mapping[str, Any]) -> None:
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in (*choices, None):
                raise FinenameError(f"{_flag(name)} must be {' or '.join(choices)}, not {value!r}.")
        for name, (least, most) in _RANGES.items():
            if (value := getattr(self, name)) is not None and not least <= value <= most:
                raise FinenameError(f"{_flag(name)} must be from {least} to {most:,}, not {value}.")
        if self.lmm_url is not None and not self.lmm:
            raise FinenameError("--lmm-url needs --lmm, the name of the model to ask there.")
        if self.lmm and self.replies:
            raise FinenameError("Give --lmm or --replies, not both.")
        discovering = given.keys() & {"lmm", "lmm_url", "replies", "about", "region", "from_run"}
        discovering = {name for name in discovering if given[name] is not None}
        if self.given and (
            self.method != "default" or discovering or ("names" in given and "given" not in given)
        ):
            raise FinenameError("This run learns from given labels: add --refit to discover anew.")
        if self.boxes and (self.subjects == "whole" or self.detector):
            raise FinenameError("--boxes leaves no use for --subjects whole or --detector.")
        if self.box_threshold is not None and not self.boxes:
            raise FinenameError("--box-threshold needs --boxes, the file whose boxes it sifts.")
        if given.get("detector") and self.subjects == "whole":
            raise FinenameError("--subjects whole leaves no use for --detector.")
        if self.prior is False and any(self.tables):
            raise FinenameError("--no-prior leaves no use for --context or --ranges.")
        if self.method == "findr" and given.get("region"):
            raise FinenameError("--method findr stays as it was published, and takes no --region.")
        if self.method != "findr" and (stray := [name for name in _FINDR_ONLY if name in given]):
            raise FinenameError(f"{_flag(stray[0])} is a setting of --method findr alone.")


def settings_among(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Picks the settings out of a function's arguments."""
    return {each.name: arguments[each.name] for each in fields(Settings) if each.name in arguments}


def _absolute_if_folder(model: str) -> str:
    folder = typed_path(model)
    return str(folder.resolve()) if folder.is_dir() else model


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
