"""How the labels stand up to changes that are aimed at the classifier, and too small to see."""

from functools import partial

import numpy as np
from PIL import Image

from finename.arrays import Floats
from finename.audit.audited import sample_of
from finename.audit.findings import Gallery, Section, Severity, Strip, Table, Worry, with_interval
from finename.audit.protocols.corruptions import as_picture, as_shares
from finename.audit.protocols.relabelling import Relabeller
from finename.methods.diagnostics.attacks import fgsm, loss_slope, pgd, random_signs
from finename.metrics.intervals import share
from finename.metrics.significance import difference
from finename.models.encoders.tracing import PixelGradients

SAMPLE = 30
# In levels of an 8-bit channel.
_RADIUS = 4
_STEPS = 10
_SHOWN = 3
_TITLES = {"unaltered": "Unaltered", "noise": "Random noise", "fgsm": "FGSM", "pgd": "PGD"}


def attacks_section(relabeller: Relabeller, sample: int = SAMPLE) -> Section:
    photos, rows = relabeller.opened.photos, sample_of(relabeller.scored_rows, sample)
    # A closer look repeats a checkpoint, and its crop has no gradient.
    checkpoints = list(dict.fromkeys(encoder.checkpoint for encoder in photos.embedder.encoders))
    gradients = PixelGradients(checkpoints, photos.engine.device, photos.engine.way_back)
    results, strips = [], list[Strip]()
    with relabeller.audited.progress.task("Attacking photos", len(rows)) as advance:
        for row, picture in relabeller.pictures(rows):
            # A photo that is wrong already counts as wrong under every attack.
            results.append(np.zeros(len(_TITLES), dtype=bool))
            if relabeller.relabel([picture])[0] == (wanted := relabeller.wanted[row]):
                pictures = _attacked(relabeller, gradients, row, picture)
                labels = np.array([wanted, *relabeller.relabel(pictures)])
                results[-1] = labels == wanted
                if len(strips) < _SHOWN:
                    each = zip([picture, *pictures], _TITLES.values(), labels, strict=True)
                    shown = [relabeller.shown(row, *one) for one in each]
                    strips.append(Strip(relabeller.audited.files[row], shown))
            advance(1)
    right, count = dict(zip(_TITLES, np.transpose(results), strict=True)), len(results)
    scores = {name: share(int(each.sum()), count) for name, each in right.items()}
    beyond = {name: difference(right["noise"], right[name]) for name in ("fgsm", "pgd")}
    worry = (
        f"Someone who can alter the photos can change their labels unseen: PGD at {_RADIUS}/255 "
        f"turns {with_interval(beyond['pgd'])} more of them than random noise does."
    )
    return Section(
        "attacks",
        "Attacks",
        {"photos": count, "measure": relabeller.measure, "norm": "inf", "radius": _RADIUS / 255}
        | {"steps": _STEPS, **scores, "loss_beyond_noise": beyond},
        [Worry(Severity.NOTE, worry)] if beyond["pgd"].low > 0 else [],
        [
            f"A seeded sample of {count:,} photos was attacked at a short side of "
            f"{relabeller.side} pixels, on values from 0 to 1, within an L-infinity radius of "
            f"{_RADIUS}/255. PGD takes {_STEPS} steps from a random start. Each result was rounded "
            "to 8 bits and labelled by the run's classifier. A stronger attack may do more harm.",
            Table(
                ("Change", relabeller.measure.capitalize(), "Lost beyond random noise"),
                [
                    (
                        title,
                        with_interval(scores[n]),
                        with_interval(beyond[n]) if n in beyond else "",
                    )
                    for n, title in _TITLES.items()
                ],
            ),
            *([Gallery("Attacked photos", strips)] if strips else []),
        ],
    )


def _attacked(
    relabeller: Relabeller, gradients: PixelGradients, row: int, picture: Image.Image
) -> list[Image.Image]:
    is_own = relabeller.columns == relabeller.wanted[row]
    unaltered = relabeller.opened.photos.vectors[row]

    def slope_at(vector: Floats) -> Floats:
        """The columns of a closer look, where there is one, are held as they were."""
        whole = np.concatenate([vector, unaltered[len(vector) :]])
        return loss_slope(relabeller.model.scores, is_own, whole)[: len(vector)]

    gradient = partial(gradients, slope_at=slope_at)
    pixels, radius, random = as_shares(picture), _RADIUS / 255, np.random.default_rng(row)
    return [
        as_picture(random_signs(pixels, radius, random)),
        as_picture(fgsm(pixels, gradient, radius)),
        as_picture(pgd(pixels, gradient, radius, _STEPS, random)),
    ]
