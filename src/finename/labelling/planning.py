"""What a `discover` would cost, without doing any of it."""

from contextlib import closing
from dataclasses import dataclass

from finename.embedding.intake import changed, find_files
from finename.labelling.fitters.findr import LIST_DISCOVERY_PHOTOS
from finename.labelling.fitters.namers import most_calls
from finename.labelling.request import Request
from finename.labelling.settings import Settings
from finename.machine import cores
from finename.models import defaults, hub
from finename.photos.limits import MAX_FRAMES
from finename.photos.scan import is_video
from finename.run.folder import Run, check_free, is_run

# Seconds of one core for each photo and encoder, roughly, on a recent x86 processor.
_INT8_SECONDS, _FP32_SECONDS, _GPU_SECONDS = 0.055, 0.35, 0.02


@dataclass(frozen=True)
class Plan:
    settings: Settings
    files: int
    to_read: int
    most_calls: int
    seconds: float
    # The models that are not on this machine, with their size in bytes where that is known.
    downloads: dict[str, int | None]
    # The same of the detector, which is fetched only if some photo calls for it.
    possible_downloads: dict[str, int | None]


def plan(request: Request) -> Plan:
    files = find_files(request.folder)
    check_free(request.out, request.folder.local_path)
    unread, is_current = files, False
    if is_run(request.out):
        with closing(Run(request.out, only_to_read=True)) as run:
            settings, latest = request.settings(run), run.fits.latest()
            if latest and latest.inputs == settings.digest():
                unread = changed(files, {each.path: each for each in run.files.present()})
                is_current = not (unread or request.afresh or latest.failed_calls)
    else:
        settings = request.settings(None)
    sources = request.sources(settings)

    calls = most_calls(settings, len(files)) if settings.lmm else len(sources.recording)
    calls = 0 if is_current else min(calls, settings.max_calls)
    pictures = sum(MAX_FRAMES if is_video(f.path) and not f.twin_of else 1 for f in unread)
    embeddings = pictures * len(settings.encoders)
    if settings.method == "findr" and not is_current:
        embeddings += settings.views * min(len(files), calls or LIST_DISCOVERY_PHOTOS)
    is_fast = not settings.exact and settings.encoder == defaults.ENCODER
    on_cpu = _INT8_SECONDS if is_fast else _FP32_SECONDS
    each = on_cpu if sources.engine.device == "cpu" else _GPU_SECONDS
    local_lmm = [settings.lmm] if settings.lmm and settings.lmm_url is None else []
    may_detect = unread and settings.subject_mode != "whole" and not settings.boxes
    return Plan(
        *(settings, len(files), len(unread), calls, embeddings * each / cores()),
        downloads=_absent([*settings.encoders, *local_lmm]),
        possible_downloads=_absent([settings.detector or defaults.DETECTOR] if may_detect else []),
    )


def _absent(models: list[str]) -> dict[str, int | None]:
    return {model: defaults.DOWNLOAD_BYTES.get(model) for model in models if not hub.find(model)}
