"""The audit: every check that the input allows, in the order of the page."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from finename.audit.audited import Audited, SliceColumn, Truth
from finename.audit.checks.accuracy import accuracy
from finename.audit.checks.calibration import calibration, confidence_in_names
from finename.audit.checks.class_shapes import may_be_one, may_be_two
from finename.audit.checks.class_sizes import class_sizes
from finename.audit.checks.cohesion import outliers, stability
from finename.audit.checks.duplicates import find_duplicates, leaks, near_duplicates
from finename.audit.checks.mistakes import mistakes
from finename.audit.checks.names import how_many_wrong, statuses, which_are_wrong
from finename.audit.checks.slice_columns import photo_columns, trait_columns, truth_columns
from finename.audit.checks.slices import Search, slices_by_grouping, slices_by_name
from finename.audit.checks.trust_card import trust_card
from finename.audit.checks.wrong_labels import wrong_labels
from finename.audit.findings import Part, Section
from finename.audit.inputs import audited_run, audited_table
from finename.audit.protocols.running import Asked, protocol_sections
from finename.audit.report import PHOTOS, Report, write_report
from finename.audit.spot_check import spot_check
from finename.audit.truth import by_name, match_truth, read_truth
from finename.errors import FinenameError
from finename.failures import check_writable, plain_errors
from finename.labelling.opened import open_run
from finename.progress import Progress
from finename.run.folder import can_change, is_run

# Where the audit of a table goes. That of a run goes into the run.
USUAL_FOLDER = Path("finename-audit")
_GROUPING = (
    "Here names do not count: a class that holds all the photos of one kind, and no others, is a "
    "good group even under the wrong name."
)
_STRESS = "These test the grouping too, and not the names."


@dataclass(frozen=True, kw_only=True)
class Request:
    # A run folder, a table of labels, or a dataset's folder.
    source: Path
    truth: Path | None = None
    split: str | None = None
    photos: str | None = None
    out: Path | None = None
    device: str = "auto"
    protocols: Asked = field(default_factory=Asked)
    # A table's path, or "built-in".
    traits: str | None = None


def audit(request: Request, progress: Progress) -> Report:
    source = request.source
    if request.split and not request.truth:
        raise FinenameError("--split chooses among the photos of a truth, so it needs --truth.")
    if not source.exists():
        raise FinenameError(f"There is no run folder or table of predictions at {source}.")
    if request.protocols and not is_run(source):
        raise FinenameError("--protocol and --other-photos need a run, whose classifier they ask.")
    if request.traits and not (request.truth and is_run(source)):
        raise FinenameError("--traits slices the accuracy of a run, so it needs one and --truth.")
    folder = request.out or (source if is_run(source) else USUAL_FOLDER)
    for given in filter(None, (source, request.truth)):
        if given.resolve() == (folder / PHOTOS).resolve():
            raise FinenameError(f"The audit would replace {given}: choose another --out.")
    with plain_errors(folder):
        check_writable(folder, "--out")
        if not is_run(source):
            with audited_table(source, request.photos, request.device, progress) as (table, notes):
                return _report(request, table, folder, notes)
        with open_run(
            source,
            progress,
            photos=request.photos,
            device=request.device,
            only_to_read=not can_change(source),
        ) as opened:
            return _report(request, audited_run(opened, opened.current_labels()), folder, [])


def _report(request: Request, audited: Audited, folder: Path, notes: list[str]) -> Report:
    if request.truth:
        labelled = read_truth(audited, request.truth, request.source)
        audited = replace(audited, truth=match_truth(audited, labelled, request.split))
        notes = [*notes, *labelled.notes]
    with audited.progress.task("Auditing", None):
        report = Report(folder, [part for part in _parts(request, audited) if part.sections], notes)
    write_report(report, audited, request.source.resolve().name)
    return report


def _parts(request: Request, audited: Audited) -> Iterator[Part]:
    truth = audited.truth
    columns = _slice_columns(request, audited, truth.scored) if truth else []
    suspects = wrong_labels(audited, _way_to_review(request, audited))
    # With no truth, the suspects are among the audited labels, and so answer the first question.
    first = [None if truth else suspects, *_wrong(audited, columns)]
    yield Part("How many labels are wrong, and which?", "", list(filter(None, first)))
    grouping = list(_grouping(audited, columns))
    yield Part("Are the photos grouped rightly?", _GROUPING, grouping)
    dataset = [suspects if truth else None, *_dataset(audited)]
    yield Part("Is the dataset sound?", "", list(filter(None, dataset)))
    yield Part("Stress tests", _STRESS, protocol_sections(audited, request.protocols))


def _slice_columns(request: Request, audited: Audited, truth: Truth) -> list[SliceColumn]:
    opened, traits = audited.opened, request.traits
    by_traits = trait_columns(opened, traits) if opened and traits else []
    return [*truth_columns(audited, truth), *photo_columns(audited, truth), *by_traits]


def _way_to_review(request: Request, audited: Audited) -> list[str]:
    """The commands. Review needs a run, which `learn` makes of the labels in question."""
    labels, run = request.truth or request.source, "finename-labelled"
    if audited.opened and not request.truth:
        return [shlex.join(["finename", "review", str(labels)])]
    photos = audited.folder.location if audited.folder else "PHOTOS"
    given = [str(labels)] if labels.is_dir() else [photos, "--truth", str(labels)]
    return [shlex.join(["finename", "learn", *given, "--out", run]), f"finename review {run}"]


def _wrong(audited: Audited, columns: Sequence[SliceColumn]) -> Iterator[Section | None]:
    checked = spot_check(audited, audited.opened) if audited.opened else None
    if not audited.truth:
        yield from (checked, statuses(audited) if audited.opened else None)
        return
    truth = by_name(audited, audited.truth)
    yield how_many_wrong(audited, truth)
    yield which_are_wrong(audited, truth)
    yield confidence_in_names(audited, truth)
    yield slices_by_name(audited, Search.of(audited, truth, columns))
    yield checked


def _grouping(audited: Audited, columns: Sequence[SliceColumn]) -> Iterator[Section]:
    if truth := audited.truth:
        yield accuracy(audited, truth)
        yield mistakes(audited, truth.scored)
        yield calibration(audited, truth.scored)
        yield slices_by_grouping(Search.of(audited, truth.scored, columns))
    yield class_sizes(audited)
    if (looks := audited.looks) is not None:
        for check in (may_be_one, may_be_two, stability, outliers):
            yield check(audited, looks)


def _dataset(audited: Audited) -> Iterator[Section]:
    duplicates = find_duplicates(audited)
    if audited.looks is not None:
        yield near_duplicates(audited, duplicates)
    if audited.truth:
        yield leaks(audited, audited.truth.labelled.photos, duplicates)
    yield trust_card(audited)
