"""All that shapes a run's labels, besides its photos.

Each setting is declared once, as a field of `Settings`. Its flag, its help, its Python keyword, its
checks and its part in the digest all follow from that. `--help` imports this, so it stays light.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import Field, asdict, dataclass, fields, replace
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self, get_args, get_origin

from annotated_types import Interval

from finename.errors import FinenameError
from finename.models import defaults, hub
from finename.paths import typed_path
from finename.subjects import SubjectMode

Method = Literal["default", "findr"]
Prompt = Literal["bare", "category", "expert"]
Rule = Literal["votes", "mean"]

_SOURCES = ("lmm", "lmm_url", "replies", "names")


@dataclass(frozen=True)
class Option:
    """How a user gives a setting, and what it bears on."""

    help: str
    metavar: str | None = None
    # Where it is not the setting's name.
    flag: str | None = None
    # It is stored as an absolute path.
    is_path: bool = False
    # "labels" leaves the classes as they are, and a fit takes new "subjects" as it takes new
    # photos. Those for "findr" and an "lmm" bear on the fit too, and on none without those.
    bears_on: Literal["fit", "findr", "lmm", "subjects", "labels"] = "fit"


@dataclass(frozen=True)
class Settings:
    """In the order of `--help`. A run stores them under these names."""

    lmm: Annotated[
        str | None, Option("Ask this LMM for names: at --lmm-url, or else run it here.", "MODEL")
    ] = None
    lmm_url: Annotated[
        str | None,
        Option("A chat-completions endpoint. It is sent the photos to be named.", "URL"),
    ] = None
    replies: Annotated[
        str | None, Option("Take names from recorded replies.", "FILE", is_path=True)
    ] = None
    names: Annotated[
        str | None, Option("Take names from your own checklist.", "FILE", is_path=True)
    ] = None
    about: Annotated[
        str | None, Option('What the photos are of, as "weeds in Denmark".', "TEXT")
    ] = None
    # Stored as its code.
    region: Annotated[str | None, Option("The country or continent of the photos.", "PLACE")] = None
    # That run may have gone since.
    from_run: Annotated[
        str | None,
        Option("Start from an earlier run's classes and answers.", "RUN", "--from", is_path=True),
    ] = None

    # None is "auto", except for FiNDR.
    subjects: Annotated[
        SubjectMode | None,
        Option(
            "Find the subjects, label whole frames, or decide from a sample.", bears_on="subjects"
        ),
    ] = None
    boxes: Annotated[
        str | None,
        Option(
            "Take the subjects from MegaDetector's JSON, COCO or a CSV.",
            "FILE",
            is_path=True,
            bears_on="subjects",
        ),
    ] = None
    box_threshold: Annotated[
        float | None,
        Interval(ge=0, le=1),
        Option("The least confidence of a box in --boxes.", "P", bears_on="subjects"),
    ] = None
    detector: Annotated[
        str | None,
        Option("A transformers detector, by id or folder.", "MODEL", bears_on="subjects"),
    ] = None
    closer_look: Annotated[
        bool,
        Option("Also embed each subject and its parts.  [default: if the subjects are small]"),
    ] = False

    # The minutes without a class at a station, after which it is a new detection in `events.csv`.
    event_gap: Annotated[
        float,
        Interval(ge=0, le=525_600),
        Option("The gap that parts two detections.", "MINUTES", bears_on="labels"),
    ] = 30.0
    context: Annotated[
        str | None,
        Option(
            "A table of each photo's date, place and other columns.",
            "FILE",
            is_path=True,
            bears_on="labels",
        ),
    ] = None
    ranges: Annotated[
        str | None,
        Option("A checklist by region and season.", "FILE", is_path=True, bears_on="labels"),
    ] = None
    # For these two None is on, except for FiNDR, which stays as it was published.
    prior: Annotated[
        bool | None, Option("Let place, date and tables sway labels.", bears_on="labels")
    ] = None
    bursts: Annotated[bool | None, Option("Give each burst one label.", bears_on="labels")] = None

    method: Annotated[Method, Option("findr is the published baseline.")] = "default"
    max_calls: Annotated[int, Interval(ge=0, le=10**7), Option("The most LMM calls.", "N")] = 1000
    exact: Annotated[bool, Option("Use no approximation made for speed.")] = False
    encoder: Annotated[
        str, Option("A CLIP-style transformers model, by id or folder.", "MODEL")
    ] = defaults.ENCODER
    seed: Annotated[
        int, Interval(ge=0, le=2**32 - 1), Option("For samples and random crops.", "N")
    ] = 0
    prompt: Annotated[
        Prompt, Option("How much of the profile the LMM is given.", bears_on="lmm")
    ] = "expert"
    temperature: Annotated[
        float, Interval(ge=0, le=2), Option("The endpoint's temperature.", "T", bears_on="lmm")
    ] = 0.0

    rule: Annotated[Rule, Option("FiNDR: how names are refined.", bears_on="findr")] = "votes"
    keep: Annotated[
        int | None,
        Interval(ge=1, le=10**6),
        Option("FiNDR: names to keep.  [default: as votes would]", "N", bears_on="findr"),
    ] = None
    text_weight: Annotated[
        float,
        Interval(ge=0, le=1),
        Option("FiNDR: the text's part in coupling.", "W", bears_on="findr"),
    ] = 0.7
    views: Annotated[
        int,
        Interval(ge=0, le=100),
        Option("FiNDR: random crops of each photo.", "N", bears_on="findr"),
    ] = 10

    # A digest of the labels that `learn` was given. The run holds the labels themselves.
    given: str | None = None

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
        for name, declared in DECLARED.items():
            if declared.option.is_path and given.get(name) is not None:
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
        for name in _bearing_on("subjects", "labels", *(() if self.lmm else ("lmm",))):
            described.pop(name, None)
        if not (self.lmm or self.replies):
            described.pop("max_calls", None)
        for name in ("replies", "names"):
            if name in described and Path(described[name]).is_file():
                with Path(described[name]).open("rb") as file:
                    described[name] = hashlib.file_digest(file, "sha256").hexdigest()
        return hashlib.sha256(json.dumps(described, sort_keys=True).encode()).hexdigest()

    def _check(self, given: Mapping[str, Any]) -> None:
        for name, declared in DECLARED.items():
            declared.check(getattr(self, name))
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
        stray = [DECLARED[name].flag for name in _bearing_on("findr") if name in given]
        if stray and self.method != "findr":
            raise FinenameError(f"{stray[0]} is a setting of --method findr alone.")


class Declared(NamedTuple):
    """What `Settings` says of one that users can give."""

    flag: str
    # Without None.
    type: Any
    default: object
    option: Option
    bounds: Interval | None

    @classmethod
    def of(cls, field: Field[Any]) -> Self:
        stored, *bounds, option = get_args(field.type)
        own = get_args(stored)[0] if type(None) in get_args(stored) else stored
        flag = option.flag or f"--{field.name.replace('_', '-')}"
        return cls(flag, own, field.default, option, bounds[0] if bounds else None)

    def check(self, value: Any) -> None:  # noqa: ANN401
        if value is None:
            return
        if (choices := get_args(self.type)) and value not in choices:
            raise FinenameError(f"{self.flag} must be {' or '.join(choices)}, not {value!r}.")
        if (bounds := self.bounds) and not bounds.ge <= value <= bounds.le:
            raise FinenameError(
                f"{self.flag} must be from {bounds.ge} to {bounds.le:,}, not {value}."
            )


DECLARED = {
    field.name: Declared.of(field)
    for field in fields(Settings)
    if get_origin(field.type) is Annotated
}


def _bearing_on(*steps: str) -> list[str]:
    return [name for name, declared in DECLARED.items() if declared.option.bears_on in steps]


def _absolute_if_folder(model: str) -> str:
    folder = typed_path(model)
    return str(folder.resolve()) if folder.is_dir() else model
