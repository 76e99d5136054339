"""Why a photo has its class, and not another."""

from collections.abc import Sequence
from itertools import islice
from threading import Lock
from typing import Any

import numpy as np
from scipy import ndimage

from finename.arrays import Floats, unit
from finename.explain.case import Case, case_of_row
from finename.explain.contrast import contrast_of, rival_of
from finename.explain.examples import Examples
from finename.explain.explanation import Contender, Exemplar, Explanation, Leads, Traits
from finename.explain.foreground import Subject
from finename.explain.heat import Regions, Tracers, box_around, peaks, with_and_without
from finename.explain.traits.marking import Locator, marked_traits
from finename.explain.traits.pairs import TraitFinder
from finename.explain.traits.trait import TraitSource
from finename.labelling.labels.current import CurrentLabels
from finename.labelling.labels.judging import is_name_doubted
from finename.labelling.opened import OpenRun
from finename.labelling.views.cautions import cautions
from finename.metrics.faithfulness import peak
from finename.models.encoders.patches import PatchEncoder, Patches
from finename.models.encoders.tracing import Trace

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
        current = opened.current_labels()
        return self.explain(opened, current, case_of_row(opened, current, row), against).as_json()

    def explain(
        self, opened: OpenRun, current: CurrentLabels, case: Case, against: int | None = None
    ) -> Explanation:
        """`opened` is the same run as it is now. `against` is a class's id."""
        examples = Examples(opened, current, case)
        pair = case.label.class_id, rival_of(opened, current, case, against)
        contrast = contrast_of(opened, current, case, pair[1])
        with self._turn:
            traces, patches = self._tracers(case.image), self._patches(case.image)
            heat = _scaled(Regions.of(traces, contrast.slope(case.vector)).for_first)
            points = peaks(heat, _MOST_REGIONS, apart=0.8 * _REACH, least=_LEAST_PEAK)
            only, without = contrast.leads(opened.photos.embed(with_and_without(case.image, heat)))
            own, other = (self._exemplars(examples, each, patches, points) for each in pair)
            traits = self._marked(current, case, pair, traces[0], patches)

        confidences = dict([(pair[0], case.label.confidence), *case.label.runners_up])
        reviewed = current.reviewed.get(-1 if case.row is None else case.row)
        rows = {record.path: current.main_row(record) for record in opened.photos.records}
        context = case.context_notes
        return Explanation(
            file=case.subject.photo.path,
            photo_id=case.subject.digest,
            in_run=case.row is not None,
            status=case.label.status,
            label=Contender(pair[0], current.classes[pair[0]].name, confidences[pair[0]], own),
            against=Contender(
                pair[1], current.classes[pair[1]].name, confidences.get(pair[1]), other
            ),
            notes=notes_on(case, current)
            + cautions(opened.settings, [current.classes[each] for each in pair]),
            reviewed_by=reviewed.reviewers if reviewed else (),
            changed_from=context.changed_from,
            changed_by=context.changed_by,
            decisive_frames=context.decisive_frames,
            decisive_photos=[
                examples.described(rows[file]) for file in context.decisive_frames if file in rows
            ],
            leads=Leads(
                contrast.lead(case.vector), float(without), float(only), contrast.measured_by
            ),
            regions=[box_around(point, case.image.size, _REACH) for point in points],
            traits=traits,
            nearest=examples.nearest(_NEAREST),
            heat=heat.tolist(),
        )

    def _exemplars(
        self, examples: Examples, class_id: int, own: Patches, points: Sequence[tuple[float, float]]
    ) -> list[Exemplar]:
        found = []
        for row, image in islice(examples.exemplars(class_id), _EXEMPLARS):
            patches = self._patches(image)
            matches = [match(own, point, patches) for point in points]
            boxes = [box_around(point, image.size, _REACH) for point, _ in matches]
            found.append(Exemplar(examples.described(row), boxes, [cos for _, cos in matches]))
        return found

    def _marked(
        self,
        current: CurrentLabels,
        case: Case,
        pair: tuple[int, int],
        trace: Trace,
        patches: Patches,
    ) -> Traits | None:
        if (found := self._traits.of_pair(current, *pair, leave_out=case.row)) is None:
            return None
        cells = trace.cell_vectors
        locator = None if cells is None else Locator(cells, Subject.of(patches))
        wording = self._traits.wording
        return marked_traits(found, pair, case.vector, case.image.size, locator, wording)


def match(
    own: Patches, point: tuple[float, float], other: Patches
) -> tuple[tuple[float, float], float]:
    """The point of `other` that is most like `point`, both in shares, and their cosine."""
    rows, columns, _ = own.tokens.shape
    part = _with_surroundings(own)[int(point[1] * rows), int(point[0] * columns)]
    cosines = _with_surroundings(other) @ part
    return peak(cosines), float(cosines.max())


def notes_on(case: Case, current: CurrentLabels) -> list[str]:
    own, notes = current.classes[case.label.class_id], []
    if case.row is not None and (reviewed := current.reviewed.get(case.row)):
        who = ", ".join(reviewed.reviewers)
        machine = current.classes[int(current.machine.classes[case.row, 0])]
        if current.is_given[case.row]:
            notes.append("This label was given. The model learnt from it, which flatters its lead.")
        elif not reviewed.shares:
            notes.append(f"{who} could not tell its class, so this is the model's best guess.")
        elif machine.id == own.id:
            notes.append(f"This label is from {who}, and the model agrees.")
        else:
            notes.append(f"This label is from {who}. The model said {machine.name}.")
    elif case.label.status == "unknown":
        notes.append("The photo is probably of none of the run's classes. This one is the nearest.")
    if case.subject.is_vacant:
        notes.append(
            "No subject was found in this frame. That decides its label, and not the looks that "
            "are compared here."
        )
    notes += case.context_notes.sentences
    if case.subject.photo.frame is not None:
        notes.append(
            f"The picture is the video's frame at {case.subject.photo.frame / 1000:.1f} seconds."
        )
    if case.subject.photo.truncated:
        notes.append("The file is truncated, so part of the picture is missing.")
    if own.is_unnamed:
        notes.append("No name fits this class, which was found by its looks.")
    elif is_name_doubted(own):
        why = f" ({own.doubt})" if own.doubt else ""
        notes.append(f"The class's name is in doubt{why}: it is {own.name_confidence:.0%} sure.")
    return notes


def _scaled(heat: Floats) -> Floats:
    scaled: Floats = np.maximum(heat, 0) / max(heat.max(), 1e-12)
    return scaled.round(3)


def _with_surroundings(patches: Patches) -> Floats:
    """A lone cell of fur matches fur anywhere."""
    return unit(ndimage.gaussian_filter(patches.tokens, (0.7, 0.7, 0), mode="nearest"))
