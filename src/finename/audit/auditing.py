"""The audit: every check that the input allows, in the order of the page."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from finename.arrays import Mask
from finename.audit.audited import Audited
from finename.audit.checks.accuracy import accuracy
from finename.audit.checks.calibration import calibration
from finename.audit.checks.class_shapes import may_be_one, may_be_two
from finename.audit.checks.class_sizes import class_sizes
from finename.audit.checks.cohesion import outliers, stability
from finename.audit.checks.duplicates import find_duplicates, leaks, near_duplicates
from finename.audit.checks.mistakes import mistakes
from finename.audit.checks.slice_columns import trait_columns
from finename.audit.checks.slices import slices
from finename.audit.checks.trust_card import trust_card
from finename.audit.checks.wrong_labels import wrong_labels
from finename.audit.findings import Section
from finename.audit.inputs import audited_run, audited_table
from finename.audit.protocols.running import Asked, protocol_sections
from finename.audit.report import PHOTOS, Report, write_report
from finename.audit.spot_check import spot_check
from finename.audit.truth import match_truth, read_truth
from finename.errors import FinenameError
from finename.failures import check_writable, plain_errors
from finename.labelling.opened import open_run
from finename.progress import Progress
from finename.run.folder import can_change

# Where the audit of a table goes. That of a run goes into the run.
USUAL_FOLDER = Path("finename-audit")


@dataclass(frozen=True, kw_only=True)
class Request:
    # A run folder, or a table of predictions.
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
    if request.protocols and not source.is_dir():
        raise FinenameError("--protocol and --other-photos need a run, whose classifier they ask.")
    if request.traits and not (request.truth and source.is_dir()):
        raise FinenameError("--traits slices the accuracy of a run, so it needs one and --truth.")
    folder = request.out or (source if source.is_dir() else USUAL_FOLDER)
    for given in filter(None, (source, request.truth)):
        if given.resolve() == (folder / PHOTOS).resolve():
            raise FinenameError(f"The audit would replace {given}: choose another --out.")
    with plain_errors(folder):
        check_writable(folder, "--out")
        if not source.is_dir():
            with audited_table(source, request.photos, request.device, progress) as (table, notes):
                return _report(request, table, folder, notes)
        with open_run(
            source,
            progress,
            photos=request.photos,
            device=request.device,
            only_to_read=not can_change(source),
        ) as opened:
            current = opened.current_labels()
            return _report(request, audited_run(opened, current), folder, [], current.is_given)


def _report(
    request: Request, audited: Audited, folder: Path, notes: list[str], is_given: Mask | None = None
) -> Report:
    if request.truth:
        labelled = read_truth(audited, request.truth, request.source)
        audited = replace(audited, truth=match_truth(audited, labelled, request.split, is_given))
        notes = [*notes, *labelled.notes]
    with audited.progress.task("Auditing", None):
        report = Report(folder, list(_sections(request, audited, is_given)), notes)
    write_report(report, audited, request.source.resolve().name)
    return report


def _sections(request: Request, audited: Audited, is_given: Mask | None) -> Iterator[Section]:
    truth, looks = audited.truth, audited.looks
    if truth:
        yield accuracy(audited, truth, is_given)
    if audited.opened:
        yield spot_check(audited, audited.opened)
    if truth:
        yield calibration(audited, truth.scored)
        yield mistakes(audited, truth.scored)
        opened, traits = audited.opened, request.traits
        by_traits = trait_columns(opened, traits) if opened and traits else []
        yield slices(audited, truth.scored, by_traits)
    yield class_sizes(audited)
    duplicates = find_duplicates(audited)
    if looks is not None:
        yield from (
            check(audited, looks) for check in (may_be_one, may_be_two, stability, outliers)
        )
        yield near_duplicates(audited, duplicates)
    yield from protocol_sections(audited, request.protocols)
    yield trust_card(audited)
    if truth and looks is not None:
        yield wrong_labels(audited, truth, looks)
    if truth:
        yield leaks(audited, truth.labelled.photos, duplicates)
