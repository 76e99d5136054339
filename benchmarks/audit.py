"""Whether the audit's intervals hold, and whether it finds what is really wrong."""

from typing import Any

import numpy as np
from scipy.stats import spearmanr

from benchmarks import audit_faults, table
from benchmarks.audit_runs import audited_with_truth
from benchmarks.audit_spot_checks import spot_checks
from benchmarks.photo_sets import DATA, NAMES
from finename.audit.audited import Audited, Truth
from finename.audit.checks.class_shapes import may_be_one, may_be_two
from finename.audit.checks.cohesion import stability


def main() -> None:
    checks = (spot_checks, audit_faults.shuffled_metadata, _shapes)
    columns = []
    for name in NAMES:
        with audited_with_truth(DATA / name) as real:
            columns.append({key: value for check in checks for key, value in check(*real).items()})
    table.header("", *NAMES)
    for title in columns[0]:
        table.row(title, *(column[title] for column in columns))
    print("", *audit_faults.altered_photos(DATA / "pets"), sep="\n")


def _shapes(audited: Audited, truth: Truth) -> dict[str, object]:
    """What the checks that need no truth say, held against the truth."""
    assert audited.looks is not None
    ids = [each.id for each in audited.predictions.classes]
    counts = np.zeros((len(ids), len(truth.names)))
    np.add.at(counts, (audited.labels[truth.rows], truth.labels), 1)
    held = dict(zip(ids, counts, strict=True))
    pairs: Any = may_be_one(audited, audited.looks).figures["pairs"]
    split: Any = may_be_two(audited, audited.looks).figures["classes"]
    judged: Any = stability(audited, audited.looks).figures["classes"]

    def share_kinds(first: int, second: int) -> bool:
        shared = np.minimum(held[first], held[second]).sum()
        return bool(shared >= 0.4 * min(held[first].sum(), held[second].sum()))

    def holds_two(own: int) -> bool:
        return bool(np.sort(held[own])[-2] >= max(3, 0.25 * held[own].sum()))

    def overlap(own: int) -> float:
        return float((held[own] / (held[own].sum() + counts.sum(axis=0) - held[own])).max())

    rightly_one = sum(share_kinds(*pair["ids"]) for pair in pairs)
    rightly_two = sum(holds_two(each["id"]) for each in split)
    rho = spearmanr([(each["stability"], overlap(each["id"])) for each in judged]).statistic
    return {
        '"May be one": pairs that do share a kind': f"{rightly_one} of {len(pairs)}",
        '"May be two": classes that do hold two': f"{rightly_two} of {len(split)}",
        "Classes that hold two, in all": sum(map(holds_two, ids)),
        "Stability against overlap with the truth (Spearman)": f"{rho:.2f}",
    }
