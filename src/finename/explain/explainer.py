"""Why a photo has its class, and not another."""

from collections.abc import Sequence
from itertools import islice
from threading import Lock

import numpy as np
from scipy import ndimage

from finename.arrays import Floats, unit
from finename.explain.case import Case
from finename.explain.contrast import Contrast, contrast_of, rival_of
from finename.explain.examples import Examples
from finename.explain.explanation import Contender, Exemplar, Explanation, Leads, Traits
from finename.explain.foreground import Foreground
from finename.explain.heat import SIDE, Heat, Tracers, blurred_at, box_around, covered_by, peaks
from finename.explain.notes import notes_on
from finename.explain.traits.marking import Locator, marked_traits
from finename.explain.traits.pairs import TraitFinder
from finename.labelling.labels.current import CurrentLabels
from finename.labelling.opened import OpenRun
from finename.labelling.views.cautions import cautions
from finename.metrics.faithfulness import peak, top_share
from finename.models.encoders.patches import PatchEncoder, Patches
from finename.models.encoders.tracing import Box, Trace

_MOST_REGIONS = 3
_EXEMPLARS = 2
_NEAREST = 8
# The side of a region's box, as a share of its photo's short side.
_REACH = 0.3
# A lesser peak is a region if it has this much of the highest one's heat.
_LEAST_PEAK = 0.35
# Of the photo, for `Leads.without_regions`.
_HOTTEST = 0.2

_Point = tuple[float, float]


class Explainer:
    """Loads its models on first use, and keeps them. Threads that share it take turns."""

    def __init__(self, opened: OpenRun, traits: TraitFinder | None = None) -> None:
        self._photos, self._traits = opened.photos, traits
        self._tracers = Tracers(opened.photos)
        self._patches = PatchEncoder(opened.photos.engine)
        self._turn = Lock()

    def explain(
        self, opened: OpenRun, current: CurrentLabels, case: Case, against: int | None = None
    ) -> Explanation:
        """`opened` is the same run as it is now. `against` is a class's id."""
        examples = Examples(opened, current, case)
        pair = case.label.class_id, rival_of(opened, current, case, against)
        contrast = contrast_of(opened, current, case, pair[1])
        with self._turn:
            traces = self._tracers(case.image) if contrast else []
            heat = (
                _heat(traces, contrast.slope(case.vector)) if contrast else np.zeros((SIDE, SIDE))
            )
            points = peaks(heat, _MOST_REGIONS, apart=0.8 * _REACH, least=_LEAST_PEAK)
            boxes = [box_around(point, case.image.size, _REACH) for point in points]
            leads = self._leads(contrast, case, heat, boxes) if contrast else None
            patches = self._patches(case.image)
            exemplars = [self._exemplars(examples, each, patches, points) for each in pair]
            traits = self._guesses(current, case, pair, traces, patches)

        classes = [current.classes[each] for each in pair]
        confidences = dict([(pair[0], case.label.confidence), *case.label.runners_up])
        own, other = (
            Contender(c.id, c.name, confidences.get(c.id), len(examples.standing_for(c.id)), shown)
            for c, shown in zip(classes, exemplars, strict=True)
        )
        reviewed = current.reviewed.get(-1 if case.row is None else case.row)
        rows = {record.path: current.main_row(record) for record in opened.photos.records}
        context = case.context_notes
        return Explanation(
            file=case.subject.photo.path,
            photo_id=case.subject.digest,
            in_run=case.row is not None,
            status=case.label.status,
            label=own,
            against=other,
            notes=notes_on(case, current, pair[1]) + cautions(opened.settings, classes),
            reviewed_by=reviewed.reviewers if reviewed else (),
            changed_from=context.changed_from,
            changed_by=context.changed_by,
            decisive_frames=context.decisive_frames,
            decisive_photos=[
                examples.described(rows[file]) for file in context.decisive_frames if file in rows
            ],
            leads=leads,
            regions=boxes,
            traits=traits,
            nearest=examples.nearest(_NEAREST),
            heat=heat.tolist(),
        )

    def _leads(self, contrast: Contrast, case: Case, heat: Floats, boxes: Sequence[Box]) -> Leads:
        boxed, hottest = covered_by(boxes, case.image.size), top_share(heat, _HOTTEST)
        altered = [blurred_at(case.image, each) for each in (boxed, ~boxed, hottest, ~hottest)]
        leads = contrast.leads(self._photos.embed(altered)).tolist()
        return Leads(
            whole_photo=contrast.lead(case.vector),
            without_boxes=leads[0],
            boxes_only=leads[1],
            without_regions=leads[2],
            regions_only=leads[3],
            usual=contrast.usual,
            measured_by=contrast.measured_by,
        )

    def _exemplars(
        self, examples: Examples, class_id: int, own: Patches, points: Sequence[_Point]
    ) -> list[Exemplar]:
        found = []
        for row, image in islice(examples.exemplars(class_id), _EXEMPLARS):
            patches = self._patches(image)
            matches = [match(own, point, patches) for point in points]
            boxes = [box_around(point, image.size, _REACH) for point, _ in matches]
            found.append(Exemplar(examples.described(row), boxes, [cos for _, cos in matches]))
        return found

    def _guesses(
        self,
        current: CurrentLabels,
        case: Case,
        pair: tuple[int, int],
        traces: Sequence[Trace],
        patches: Patches,
    ) -> Traits | None:
        if self._traits is None:
            return Traits("", 0, [], [])
        if (found := self._traits.of_pair(current, *pair, leave_out=case.row)) is None:
            return None
        cells = traces[0].cell_vectors if traces else None
        locator = None if cells is None else Locator(cells, Foreground.of(patches))
        wording = self._traits.wording
        return marked_traits(found, pair, case.vector, case.image.size, locator, wording)


def _heat(traces: Sequence[Trace], slope: Floats) -> Floats:
    heat = Heat.of(traces, slope).for_first
    scaled: Floats = np.maximum(heat, 0) / max(heat.max(), 1e-12)
    return scaled.round(3)


def match(own: Patches, point: _Point, other: Patches) -> tuple[_Point, float]:
    """The point of `other` that is most like `point`, both in shares, and their cosine."""
    rows, columns, _ = own.tokens.shape
    part = _with_surroundings(own)[int(point[1] * rows), int(point[0] * columns)]
    cosines = _with_surroundings(other) @ part
    return peak(cosines), float(cosines.max())


def _with_surroundings(patches: Patches) -> Floats:
    """A lone cell of fur matches fur anywhere."""
    return unit(ndimage.gaussian_filter(patches.tokens, (0.7, 0.7, 0), mode="nearest"))
