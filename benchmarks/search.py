"""How many of a search's first 20 photos are of the group that its words name.

The groups are model-written, from the sets' true labels. Each has at least 20 photos.
"""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import finename
from benchmarks import table
from benchmarks.photo_sets import DATA
from finename.labelling.opened import OpenRun, open_run
from finename.progress import Progress
from finename.search import search
from finename.tables.reader import read_table

_TOP = 20
# For each set, the words and a pattern for the true labels that they mean.
_GROUPS = {
    "dogs": {
        "terriers": "terrier|airedale|cairn|dinmont|boston bull",
        "spaniels": "spaniel|clumber|brittany",
        "retrievers": "retriever",
        "hounds": "hound|beagle|basenji|bluetick|borzoi|redbone|saluki|whippet|ridgeback",
        "setters": "setter",
        "poodles": "poodle",
        "schnauzers": "schnauzer",
        "corgis": "cardigan|pembroke",
        "mastiffs": "mastiff",
        "sled dogs": "husky|malamute|eskimo|samoyed",
    },
    "grocery": {
        "apples": "delicious|granny smith|pink lady|royal gala",
        "pears": "anjou|conference|kaiser",
        "melons": "melon|cantaloupe",
        "citrus fruit": "^(lemon|lime|orange|red grapefruit|satsumas)$",
        "peppers": "pepper",
        "tomatoes": "tomato",
        "potatoes": "potato",
        "juice": "juice|tropicana",
        "milk": "milk",
        "yoghurt": "ghurt",
    },
    "flowers": {
        "lilies": "lily",
        "orchids": "orchid|cattleya",
        "poppies": "poppy",
        "irises": "iris",
        "dahlias": "dahlia|llandaff",
        "thistles": "thistle|artichoke",
        "daisies": "daisy|osteospermum|gazania",
        "marigolds": "marigold",
        "primroses": "primrose|primula",
        "geraniums": "geranium|pelargonium",
    },
}


def main() -> None:
    table.header(
        *("Set", "Groups", "Precision in the top 20", "Worst", "Chance"),
        *("Groups that --within knows", "Its precision", "Its recall"),
    )
    for name, groups in _GROUPS.items():
        rows = read_table(DATA / name / "labels.csv", ["file", "label"])
        truth = {row.cells["file"]: row.cells["label"].lower() for row in rows}
        meant = {
            words: {file for file, label in truth.items() if re.search(pattern, label)}
            for words, pattern in groups.items()
        }
        with TemporaryDirectory() as scratch:
            finename.discover(DATA / name, Path(scratch, "run"))
            with open_run(Path(scratch, "run"), Progress()) as opened:
                table.row(name, len(groups), *_by_words(opened, meant), *_by_group(opened, meant))


def _by_words(opened: OpenRun, meant: dict[str, set[str]]) -> tuple[float, str, float]:
    precisions = {
        words: 100 * np.mean([hit.file in files for hit in search(opened, words=words, top=_TOP)])
        for words, files in meant.items()
    }
    worst = min(precisions, key=precisions.__getitem__)
    chance = 100 * np.mean(list(map(len, meant.values()))) / len(opened.photos.files)
    return np.mean(list(precisions.values())), f"{worst}: {precisions[worst]:.0f}", chance


def _by_group(opened: OpenRun, meant: dict[str, set[str]]) -> tuple[int, float, float]:
    shares = []
    for words, files in meant.items():
        try:
            found = {hit.file for hit in search(opened, within=words)}
        except finename.FinenameError:
            continue
        shares.append([len(found & files) / len(each) for each in (found, files)])
    precision, recall = 100 * np.mean(shares, axis=0)
    return len(shares), precision, recall
