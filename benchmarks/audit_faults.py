"""Faults planted in real data, and whether the audit finds them."""

import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageEnhance, ImageOps

from benchmarks.audit_runs import audited_with_truth
from finename.audit.audited import Audited, SliceColumn, Truth
from finename.audit.checks.duplicates import find_duplicates
from finename.audit.checks.slice_columns import photo_columns, truth_columns
from finename.audit.checks.slices import (
    Search,
    cut_by,
    slices_by_name,
    weak_by_column,
    weak_by_two_columns,
)

SHUFFLES = 200
_DARK_SHARE, _DARKNESS, _COPIES = 0.15, 0.03, 8
_ALTERATIONS: dict[str, Callable[[Image.Image], Image.Image]] = {
    "saved at quality 60": lambda photo: photo,
    "shrunk to 70%": lambda photo: ImageOps.scale(photo, 0.7),
    "brightened": lambda photo: ImageEnhance.Brightness(photo).enhance(1.2),
    "trimmed by 5% a side": lambda photo: ImageOps.crop(photo, min(photo.size) // 20),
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
            search = Search.of(audited, truth, photo_columns(audited, truth))
            worries = slices_by_name(audited, search).worries
            groups = find_duplicates(audited).groups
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
