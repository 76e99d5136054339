"""Whether the shortcut check flags a planted border, and leaves the clean pair alone."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

import finename
from benchmarks import table
from benchmarks.photo_sets import DATA, engine, load
from benchmarks.protocols import audited
from finename.audit.protocols.running import Asked, protocol_sections
from finename.explain.foreground import Foreground
from finename.models.encoders.patches import PatchEncoder
from finename.tables.reader import read_table
from finename.tables.writer import write_csv

# The set, the class that gets the border and its look-alike, the colour, and the border's width
# as a share of the short side.
_PAIRS = (
    ("pets", ("Birman", "Ragdoll"), "red", 0.1),
    ("dogs", ("Eskimo Dog", "Siberian Husky"), "red", 0.1),
    ("dogs", ("Norfolk Terrier", "Norwich Terrier"), "red", 0.1),
    ("pets", ("American Pit Bull Terrier", "Staffordshire Bull Terrier"), "blue", 0.05),
)
_HEAD_PHOTOS = 100


def main() -> None:
    planted()
    subjects()


def planted() -> None:
    table.header("Pair", "Border", "Right with the border moved", "Pull", "Flagged")
    for name, pair, colour, width in _PAIRS:
        with TemporaryDirectory() as scratch:
            clean, first, second = (
                _folder(Path(scratch, str(number)), name, pair, bordered, _painter(colour, width))
                for number, bordered in enumerate((None, *pair))
            )
            for folder, border in ((clean, "none"), (first, f"{colour}, {width:.0%}")):
                run = finename.learn(folder, truth=folder / "truth.csv", out=f"{folder}-run").run
                table.row(" and ".join(pair), border, _right(run, second), *_findings(run, pair))


def subjects() -> None:
    """The control is a central ellipse of the same area as each mask."""
    edges = [f"head_{edge}" for edge in ("xmin", "ymin", "xmax", "ymax")]
    patches, covered = PatchEncoder(engine(False)), []
    for row in list(read_table(DATA / "pets" / "labels.csv", ["file", *edges]))[:_HEAD_PHOTOS]:
        with Image.open(DATA / "pets" / row.cells["file"]) as photo:
            mask = np.asarray(Foreground.of(patches(photo.convert("RGB"))).mask(photo.size)) > 0
        down, across = (np.linspace(-1, 1, length) ** 2 for length in mask.shape)
        distances = np.add.outer(down, across)
        central = distances <= np.quantile(distances, mask.mean())
        left, top, right, bottom = (int(row.cells[edge]) for edge in edges)
        head = np.s_[top:bottom, left:right]
        covered.append([mask.mean(), mask[head].mean(), central[head].mean()])
    table.header("Photo in the mask", "Head box in the mask", "Head box in the control")
    table.row(*(100 * np.mean(covered, axis=0)).tolist())


def _painter(colour: str, width: float) -> Callable[[Image.Image], None]:
    def paint(photo: Image.Image) -> None:
        whole = (0, 0, photo.width - 1, photo.height - 1)
        ImageDraw.Draw(photo).rectangle(whole, outline=colour, width=round(width * min(photo.size)))

    return paint


def _folder(
    target: Path,
    name: str,
    pair: tuple[str, str],
    bordered: str | None,
    paint: Callable[[Image.Image], None],
) -> Path:
    photos, truth = load(name), []
    photos = photos[np.isin(photos.truth, pair)]
    target.mkdir()
    for record, label in zip(photos.records, photos.truth.tolist(), strict=True):
        with Image.open(DATA / record.path) as opened:
            photo = opened.convert("RGB")
        if label == bordered:
            paint(photo)
        truth.append((f"{Path(record.path).stem}.png", label))
        photo.save(target / truth[-1][0], compress_level=1)
    write_csv(target / "truth.csv", ["file", "label"], truth)
    return target


def _right(run: Path, folder: Path) -> str:
    """Shows how far the classifier has come to depend on the border."""
    rows = read_table(folder / "truth.csv", ["file", "label"])
    truth = {row.cells["file"]: row.cells["label"] for row in rows}
    right = sum(each.label == truth[each.file] for each in finename.predict(run, folder))
    return f"{right} of {len(truth)}"


def _findings(run: Path, pair: tuple[str, str]) -> tuple[str, str]:
    with audited(run) as each:
        figures: Any = protocol_sections(each, Asked(["shortcuts"]))[0].figures
    classes = sorted(figures["classes"], key=lambda each: pair.index(each["name"]))
    pulls = " and ".join(f"{100 * each['pull'].value:.0f}" for each in classes)
    return pulls, " and ".join("yes" if each["flagged"] else "no" for each in classes)
