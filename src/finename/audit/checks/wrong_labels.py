"""True labels that the photos themselves speak against."""

import numpy as np

from finename.arrays import Floats
from finename.audit.audited import Audited, Truth
from finename.audit.findings import Gallery, Section, Severity, Shown, Strip, Worry, counted
from finename.methods.diagnostics import cohesion

# By how much another class must be nearer than the photo's own, as a difference of cosines.
_MARGIN = 0.05
# From here on the model need not agree, as it may have been trained on the wrong label.
_WIDE_MARGIN = 0.2
_SHOWN = 6


def wrong_labels(audited: Audited, truth: Truth, looks: Floats) -> Section:
    key, title = "wrong_labels", "Suspected wrong labels"
    if len(truth.names) < 2:
        return Section(key, title, {"suspects": []}, blocks=["The truth has only one class."])
    sharp = cohesion.sharpened(looks[truth.rows], truth.labels)
    rivals, doubts = cohesion.rivals(sharp, truth.labels)
    models = truth.partners[audited.predictions.labels[truth.rows]]
    places = np.flatnonzero(doubts > np.where(models == rivals, _MARGIN, _WIDE_MARGIN))
    places = places[np.argsort(-doubts[places], kind="stable")]

    suspects = []
    strips: list[Strip] = []
    for place in places.tolist():
        photo, rival = truth.photos[place], truth.names[rivals[place]]
        suspects.append({"file": photo.file, "label": photo.label, "looks_like": rival})
        if len(strips) < _SHOWN:
            photos = [Shown(truth.rows[place], f"Labelled {photo.label}", is_marked=True)]
            for own, count in ((rivals[place], 2), (truth.labels[place], 1)):
                others = np.setdiff1d(np.flatnonzero(truth.labels == own), place)
                clearest = others[np.argsort(doubts[others])[:count]]
                photos += [Shown(truth.rows[each], truth.names[own]) for each in clearest]
            strips.append(Strip(f"{rival}?", photos, photo.file))
    worries, text = [], "No true label is suspect."
    if suspects:
        worry = (
            f"{counted(len(suspects), 'photo looks', 'photos look')} more like another true class "
            "than like the one in the truth. Each has a wrong label, or is only hard."
        )
        worries.append(Worry(Severity.WARNING, worry))
        text = f"{worry} The clearest come first, framed, and `audit.json` lists them all."
    judged = np.isfinite(doubts)
    columns = {"label_doubt": dict(zip(truth.rows[judged], doubts[judged].round(4), strict=True))}
    return Section(
        key, title, {"suspects": suspects}, worries, [text, Gallery("", strips)], columns
    )
