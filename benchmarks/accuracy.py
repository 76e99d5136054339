"""cACC and sACC on each set's test photos, for each method and source of names."""

import numpy as np

from benchmarks import scores, table
from benchmarks.fitting import Fitted, Labels, fit
from benchmarks.photo_sets import NAMES, PhotoSet, load

_RUNS = [("default", False), ("default", True), ("findr", False), ("findr", True)]


def main() -> None:
    sets = list(map(load, NAMES))
    table.header("cACC / sACC", *NAMES)
    for method, with_replies in _RUNS:
        for whole in (True, False):
            title = f"{method}, {'replies' if with_replies else 'no key'}, "
            cells = (_cell(each, method, with_replies, whole) for each in sets)
            table.row(title + ("whole" if whole else "split"), *cells)
    _details(sets, with_replies=False)
    _details([each for each in sets if each.replies], with_replies=True)


def _cell(photos: PhotoSet, method: str, with_replies: bool, whole: bool) -> str:
    if with_replies and not photos.replies:
        return ""
    replies = photos.replies if with_replies else None
    # With no replies, FiNDR's discovery set is 500 photos, whose views would triple the time here.
    views = 0 if method == "findr" and whole and not replies else None
    fitted = fit(photos if whole else photos.discovery, method=method, replies=replies, views=views)
    labels = fitted.labels(photos.test) if whole else fitted.predict(photos.test)
    sacc = 100 * scores.name_cosines(labels, photos.test).mean()
    return f"{scores.cacc(labels, photos.test):.1f} / {sacc:.1f}"


def _details(sets: list[PhotoSet], *, with_replies: bool) -> None:
    table.header(
        f"default, {'replies' if with_replies else 'no key'}, whole",
        *("cACC", "sACC", "true name", "true name if `ok`", "`ok`", "unnamed", "classes", "calls"),
    )
    for photos in sets:
        fitted = fit(photos, replies=photos.replies if with_replies else None)
        table.row(photos.name, *_figures(fitted, fitted.labels(photos.test), photos.test))


def _figures(fitted: Fitted, labels: Labels, test: PhotoSet) -> list[object]:
    named_right, is_ok = scores.has_true_name(labels, test), labels.status == "ok"
    return [
        scores.with_interval(scores.right(labels, test), test),
        scores.with_interval(scores.name_cosines(labels, test), test),
        scores.with_interval(named_right, test),
        float(100 * named_right[is_ok].mean()),
        float(100 * is_ok.mean()),
        float(100 * np.mean([each.is_unnamed for each in labels.classes])),
        f"{len(set(fitted.fit.verdicts.classes[:, 0]))} of {len(test.classes)}",
        fitted.calls,
    ]
