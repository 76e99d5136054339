"""The fast path's accuracy beside that of `--exact`, and a classifier moved between them."""

import numpy as np

from benchmarks import scores, table
from benchmarks.fitting import fit
from benchmarks.photo_sets import NAMES, load


def main() -> None:
    table.header("cACC", *NAMES, "mean")
    paths = {"default": False, "`--exact`": True}
    for title, exact in paths.items():
        sets = [load(name, exact) for name in NAMES]
        _row(f"{title}, whole", [scores.cacc(fit(s).labels(s.test), s.test) for s in sets])
    for fit_title, fit_exact in paths.items():
        fitted = [fit(load(name, fit_exact).discovery) for name in NAMES]
        for title, exact in paths.items():
            tests = [load(name, exact).test for name in NAMES]
            figures = [scores.cacc(f.predict(t), t) for f, t in zip(fitted, tests, strict=True)]
            _row(f"split: fitted on {fit_title}, predicted on {title}", figures)


def _row(title: str, figures: list[float]) -> None:
    table.row(title, *figures, float(np.mean(figures)))
