"""Faults planted in real data, and whether the audit finds them."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from PIL import Image, ImageEnhance, ImageOps
from sklearn.metrics import roc_auc_score

from benchmarks.audit_runs import audited_with_truth
from finename.arrays import unit
from finename.audit.audited import Audited, SliceColumn, Truth
from finename.audit.checks.duplicates import find_duplicates
from finename.audit.checks.slice_columns import photo_columns, truth_columns
from finename.audit.checks.slices import (
    cut_by,
    slices,
    weak_by_column,
    weak_by_two_columns,
)
from finename.audit.checks.wrong_labels import wrong_labels
from finename.audit.truth import match_truth
from finename.methods.partition import membership

SWAPS, SHUFFLES = 10, 200
_DARK_SHARE, _DARKNESS, _COPIES = 0.15, 0.03, 8
_ALTERATIONS: dict[str, Callable[[Image.Image], Image.Image]] = {
    "saved at quality 60": lambda photo: photo,
    "shrunk to 70%": lambda photo: ImageOps.scale(photo, 0.7),
    "brightened": lambda photo: ImageEnhance.Brightness(photo).enhance(1.2),
    "trimmed by 5% a side": lambda photo: ImageOps.crop(photo, min(photo.size) // 20),
}


def swapped_labels(audited: Audited, truth: Truth) -> dict[str, object]:
    """5% of the photos get the label of the class that looks most like their own."""
    assert audited.looks is not None
    means = unit(membership(truth.labels).T @ audited.looks[truth.rows])
    look_alike = (means @ means.T - 2 * np.eye(len(means))).argmax(axis=1)
    figures = []
    for seed in range(SWAPS):
        count = len(truth.rows)
        is_swapped = np.random.default_rng(seed).permutation(count) < round(0.05 * count)
        labels = np.where(is_swapped, look_alike[truth.labels], truth.labels)
        pairs = zip(truth.photos, labels, strict=True)
        photos = [replace(photo, label=truth.names[label]) for photo, label in pairs]
        noisy = match_truth(audited, replace(truth.labelled, photos=photos))
        section = wrong_labels(audited, noisy, audited.looks)
        doubts = [section.columns["label_doubt"][row] for row in truth.rows]
        suspects: Any = section.figures["suspects"]
        is_listed = np.isin([photo.file for photo in photos], [each["file"] for each in suspects])
        auroc = roc_auc_score(is_swapped, doubts)
        figures.append([auroc, is_listed[is_swapped].mean(), is_swapped[is_listed].mean()])
    auroc, recall, precision = np.array(figures).T
    return {
        "Swapped labels: AUROC (worst seed)": f"{auroc.mean():.3f} ({auroc.min():.3f})",
        "Swapped labels that are listed": 100 * recall.mean(),
        "Listed labels that were swapped": 100 * precision.mean(),
    }


def shuffled_metadata(audited: Audited, truth: Truth) -> dict[str, object]:
    """Every real column, and three made-up ones, each shuffled by itself."""
    random, count = np.random.default_rng(0), len(audited.files)
    columns = [*truth_columns(audited, truth), *photo_columns(audited, truth)]
    columns += [SliceColumn(f"{n}", list(map(str, np.arange(count) % n))) for n in (2, 5, 20)]
    reported = 0
    for _ in range(SHUFFLES):
        cuts = list(filter(None, (cut_by(c, random.permutation(truth.rows)) for c in columns)))
        searches = (weak_by_column, weak_by_two_columns)
        reported += any(search(cuts, ~truth.right) for search in searches)
    return {f"Shuffles of the metadata, of {SHUFFLES}, that report a slice": reported}


def altered_photos(source: Path) -> list[str]:
    """Some photos are darkened and others copied with a change, and all is discovered anew."""
    with TemporaryDirectory() as scratch:
        folder = shutil.copytree(source, Path(scratch, "photos"), copy_function=shutil.copyfile)
        for each in (folder, *filter(Path.is_dir, folder.rglob("*"))):
            each.chmod(0o700)
        files = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.jpg"))
        files = np.random.default_rng(0).permutation(files).tolist()
        dark = [files.pop() for _ in range(round(_DARK_SHARE * len(files)))]
        for file in dark:
            photo = Image.open(source / file).convert("RGB")
            ImageEnhance.Brightness(photo).enhance(_DARKNESS).save(folder / file)
        copied = {name: [files.pop() for _ in range(_COPIES)] for name in _ALTERATIONS}
        for name, alter in _ALTERATIONS.items():
            for file in copied[name]:
                photo = alter(Image.open(source / file).convert("RGB"))
                photo.save(folder / f"{file}.copy.jpg", quality=60 if "60" in name else 90)
        with audited_with_truth(folder) as (audited, truth):
            worries, groups = slices(audited, truth).worries, find_duplicates(audited).groups
            right = truth.right[np.isin([photo.file for photo in truth.photos], dark)]
    found = {file for group in groups for file in group if f"{file}.copy.jpg" in group}
    return [
        f"{len(dark)} darkened photos, {right.mean():.1%} right",
        *(f"Reported: {worry.text}" for worry in worries),
        *(
            f"Copies {name}: {len(found & {*own})} of {_COPIES} found"
            for name, own in copied.items()
        ),
        f"Other groups of duplicates: {len(groups) - len(found)}",
    ]
