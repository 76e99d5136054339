"""How the labels stand up to noise, blur and other everyday damage.

The damage is that of ImageNet-C (Hendrycks and Dietterich, arXiv 1903.12261).
"""

import io
from collections.abc import Callable
from itertools import product

import numpy as np
from PIL import Image, ImageFilter

from finename.arrays import Floats
from finename.audit.audited import sample_of
from finename.audit.findings import (
    Gallery,
    Section,
    Severity,
    Shown,
    Strip,
    Table,
    Worry,
    with_interval,
)
from finename.audit.protocols.relabelling import Relabeller
from finename.metrics.intervals import mean_share, share
from finename.metrics.significance import difference

SAMPLE = 100
_WORRYING_LOSS = 0.05
SEVERITIES = (1, 3, 5)


def corruptions_section(relabeller: Relabeller, sample: int = SAMPLE) -> Section:
    rows, cases = sample_of(relabeller.scored_rows, sample), list(product(CORRUPTIONS, SEVERITIES))
    results, shown = [], list[Shown]()
    with relabeller.audited.progress.task("Corrupting photos", len(rows)) as advance:
        for row, picture in relabeller.pictures(rows):
            pictures = [picture, *(corrupted(picture, *case) for case in cases)]
            labels = relabeller.relabel(pictures)
            results.append(labels == relabeller.wanted[row])
            if results[-1][0] and not shown:
                shown = [
                    relabeller.shown(row, each, f"Severity {severity}", label)
                    for (_, severity), each, label in zip(
                        cases, pictures[1:], labels[1:], strict=True
                    )
                ]
            advance(1)
    clean, *others = np.transpose(results)
    right, count, measure = dict(zip(cases, others, strict=True)), len(clean), relabeller.measure
    scores = {case: share(int(each.sum()), count) for case, each in right.items()}
    unaltered, overall = share(int(clean.sum()), count), mean_share(np.mean(others, axis=0))
    losses = {name: difference(clean, right[name, SEVERITIES[0]]) for name in CORRUPTIONS}
    steps = len(SEVERITIES)
    strips = [Strip(name, shown[n * steps :][:steps]) for n, name in enumerate(CORRUPTIONS)]
    return Section(
        "corruptions",
        "Corruptions",
        {"photos": count, "measure": measure, "unaltered": unaltered, "mean": overall}
        | {name: {str(level): scores[name, level] for level in SEVERITIES} for name in CORRUPTIONS},
        [
            Worry(
                Severity.WARNING,
                f"Even the mildest {name} corruption costs {with_interval(loss)} of the photos "
                "their label.",
            )
            for name, loss in losses.items()
            if loss.low > _WORRYING_LOSS
        ],
        [
            f"A seeded sample of {count:,} photos was damaged as in ImageNet-C, at a short side of "
            f"{relabeller.side} pixels, and labelled again by the run's classifier. "
            f"{measure.capitalize()}: {with_interval(unaltered)} unaltered, and "
            f"{with_interval(overall)} over the whole table.",
            Table(
                ("Corruption", *(f"Severity {level}" for level in SEVERITIES)),
                [(n, *(with_interval(scores[n, s]) for s in SEVERITIES)) for n in CORRUPTIONS],
            ),
            *([Gallery("One photo under each", strips)] if shown else []),
        ],
    )


def as_shares(picture: Image.Image) -> Floats:
    """(height, width, 3), from 0 to 1."""
    return np.asarray(picture, dtype=np.float32) / 255


def as_picture(shares: Floats) -> Image.Image:
    return Image.fromarray(np.rint(255 * shares.clip(0, 1)).astype(np.uint8))


def _noise(picture: Image.Image, deviation: float) -> Image.Image:
    shares = as_shares(picture)
    return as_picture(shares + np.random.default_rng(0).normal(0, deviation, shares.shape))


def _blur(picture: Image.Image, deviation: float) -> Image.Image:
    return picture.filter(ImageFilter.GaussianBlur(deviation))


def _contrast(picture: Image.Image, factor: float) -> Image.Image:
    shares = as_shares(picture)
    mean = shares.mean(axis=(0, 1))
    return as_picture(mean + factor * (shares - mean))


def _jpeg(picture: Image.Image, quality: float) -> Image.Image:
    encoded = io.BytesIO()
    picture.save(encoded, "JPEG", quality=int(quality))
    return Image.open(encoded).convert("RGB")


def _pixelation(picture: Image.Image, scale: float) -> Image.Image:
    small = (round(picture.width * scale), round(picture.height * scale))
    return picture.resize(small, Image.Resampling.BOX).resize(picture.size, Image.Resampling.BOX)


# With the strength at each of `SEVERITIES`.
_CORRUPTIONS: dict[str, tuple[Callable[[Image.Image, float], Image.Image], tuple[float, ...]]] = {
    "noise": (_noise, (0.08, 0.18, 0.38)),
    "blur": (_blur, (1, 3, 6)),
    "contrast": (_contrast, (0.4, 0.2, 0.05)),
    "jpeg": (_jpeg, (25, 15, 7)),
    "pixelation": (_pixelation, (0.6, 0.4, 0.25)),
}
CORRUPTIONS = tuple(_CORRUPTIONS)


def corrupted(picture: Image.Image, corruption: str, severity: int) -> Image.Image:
    corrupt, strengths = _CORRUPTIONS[corruption]
    return corrupt(picture, strengths[SEVERITIES.index(severity)])
