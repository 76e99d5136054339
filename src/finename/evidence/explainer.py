"""Why a photo has its class, and not another."""

from collections.abc import Sequence
from itertools import islice
from threading import Lock
from typing import Any

import numpy as np

from finename.arrays import Floats
from finename.evidence.case import Case, case_of_row
from finename.evidence.company import Company
from finename.evidence.contrast import contrast_of
from finename.evidence.explanation import Contender, Exemplar, Explanation, Leads, Traits
from finename.evidence.heat import box_around, peaks, with_and_without
from finename.evidence.matching import match
from finename.evidence.notes import notes_on
from finename.evidence.regions import Regions, Tracers
from finename.evidence.rival import rival_of
from finename.evidence.subject import Subject
from finename.evidence.traits.locating import Locator
from finename.evidence.traits.marking import marked_traits
from finename.evidence.traits.pairs import TraitFinder
from finename.evidence.traits.trait import TraitSource
from finename.labelling.cautions import cautions
from finename.labelling.opened import OpenRun
from finename.labelling.standing import Standing
from finename.models.patches import PatchEncoder, Patches
from finename.models.tracing import Trace

_MOST_REGIONS = 3
_EXEMPLARS = 2
_NEAREST = 8
# The side of a region's box, as a share of its photo's short side.
_REACH = 0.3
# A lesser peak is a region if it has this much of the highest one's heat.
_LEAST_PEAK = 0.35


class Explainer:
    """Loads its models on first use, and keeps them. Threads that share it take turns."""

    def __init__(self, opened: OpenRun, traits: TraitSource | None = None) -> None:
        self._tracers = Tracers(opened.photos)
        self._patches = PatchEncoder(opened.photos.engine)
        self._traits = TraitFinder(opened.photos, traits, opened.progress)
        self._turn = Lock()

    def json_of(self, opened: OpenRun, row: int, against: int | None = None) -> dict[str, Any]:
        """The explanation of one of the run's photos, with the keys of `Explanation`."""
        standing = opened.standing()
        return self.explain(opened, standing, case_of_row(opened, standing, row), against).as_json()

    def explain(
        self, opened: OpenRun, standing: Standing, case: Case, against: int | None = None
    ) -> Explanation:
        """`opened` is the same run as it is now. `against` is a class's id."""
        company = Company(opened, standing, case)
        pair = case.label.class_id, rival_of(opened, standing, case, against)
        contrast = contrast_of(opened, standing, case, pair[1])
        with self._turn:
            traces, patches = self._tracers(case.image), self._patches(case.image)
            heat = _scaled(Regions.of(traces, contrast.slope(case.vector)).for_first)
            points = peaks(heat, _MOST_REGIONS, apart=0.8 * _REACH, least=_LEAST_PEAK)
            only, without = contrast.leads(opened.photos.embed(with_and_without(case.image, heat)))
            own, other = (self._exemplars(company, each, patches, points) for each in pair)
            traits = self._marked(standing, case, pair, traces[0], patches)

        confidences = dict([(pair[0], case.label.confidence), *case.label.runners_up])
        reviewed = standing.reviewed.get(-1 if case.row is None else case.row)
        rows = {record.path: standing.main_row(record) for record in opened.photos.records}
        grounds = case.grounds
        return Explanation(
            file=case.subject.photo.path,
            photo_id=case.subject.digest,
            in_run=case.row is not None,
            status=case.label.status,
            label=Contender(pair[0], standing.classes[pair[0]].name, confidences[pair[0]], own),
            against=Contender(
                pair[1], standing.classes[pair[1]].name, confidences.get(pair[1]), other
            ),
            notes=notes_on(case, standing)
            + cautions(opened.settings, [standing.classes[each] for each in pair]),
            reviewed_by=reviewed.reviewers if reviewed else (),
            changed_from=grounds.changed_from,
            changed_by=grounds.changed_by,
            decisive_frames=grounds.decisive_frames,
            decisive_photos=[
                company.described(rows[file]) for file in grounds.decisive_frames if file in rows
            ],
            leads=Leads(
                contrast.lead(case.vector), float(without), float(only), contrast.measured_by
            ),
            regions=[box_around(point, case.image.size, _REACH) for point in points],
            traits=traits,
            nearest=company.nearest(_NEAREST),
            heat=heat.tolist(),
        )

    def _exemplars(
        self, company: Company, class_id: int, own: Patches, points: Sequence[tuple[float, float]]
    ) -> list[Exemplar]:
        found = []
        for row, image in islice(company.exemplars(class_id), _EXEMPLARS):
            patches = self._patches(image)
            matches = [match(own, point, patches) for point in points]
            boxes = [box_around(point, image.size, _REACH) for point, _ in matches]
            found.append(Exemplar(company.described(row), boxes, [cos for _, cos in matches]))
        return found

    def _marked(
        self, standing: Standing, case: Case, pair: tuple[int, int], trace: Trace, patches: Patches
    ) -> Traits | None:
        if (found := self._traits.of_pair(standing, *pair, leave_out=case.row)) is None:
            return None
        cells = trace.cell_vectors
        locator = None if cells is None else Locator(cells, Subject.of(patches))
        wording = self._traits.wording
        return marked_traits(found, pair, case.vector, case.image.size, locator, wording)


def _scaled(heat: Floats) -> Floats:
    scaled: Floats = np.maximum(heat, 0) / max(heat.max(), 1e-12)
    return scaled.round(3)
