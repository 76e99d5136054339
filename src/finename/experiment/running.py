"""The `experiment` job. Running it again resumes it: vectors are cached, and replies stored."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from finename.datasets.folder import ChosenPhotos
from finename.datasets.labelled import LabelledSet
from finename.embedding.placement import Placement
from finename.errors import FinenameError
from finename.experiment.arms import Arm, arms, k_means, zero_shot
from finename.experiment.drawing import Draw, draw
from finename.experiment.examining import Examiner
from finename.experiment.results import Attempt, Results, score_all, write_results
from finename.labelling.discovering import discover
from finename.labelling.opened import is_same_collection
from finename.labelling.predicting import load_classifier
from finename.labelling.request import Request
from finename.labelling.settings import Settings
from finename.models.engine import Engine
from finename.naming.namers.recording import read_recording
from finename.progress import Progress
from finename.run.classes import PhotoClass
from finename.run.folder import Run, check_free, is_run

# Every arm is fitted in this one run, in turn, so that they share its replies.
RUN = "experiment-run"


@dataclass(frozen=True)
class Plan:
    photos: Draw
    arms: Sequence[Arm]
    most_calls: int
    notes: Sequence[str]

    @property
    def settings(self) -> Settings:
        """Those of the default method, whose first encoder is also that of the others."""
        return self.arms[-1].settings


@dataclass(frozen=True)
class Experiment:
    """`asked` holds the settings that the user gave, as `discover` takes them."""

    labelled: LabelledSet
    out: Path
    asked: Mapping[str, Any]
    progress: Progress
    per_class: int
    max_calls: int
    device: str = "auto"
    concurrency: int = 4

    def plan(self) -> Plan:
        """Say what lies ahead, without reading a photo or writing a file."""
        chosen, stand_ins = arms(self.asked)
        settings = chosen[-1].settings
        recorded = read_recording(Path(settings.replies)) if settings.replies else {}
        photos = draw(self.labelled, self.per_class, settings.seed, recorded)
        notes = [*self.labelled.notes, *photos.notes, *stand_ins]
        calls = sum(arm.most_calls(len(photos.discovery)) for arm in chosen)
        self.progress.note(
            f"{self.labelled.layout}: {len(photos.labels):,} classes, {len(photos.discovery):,} "
            f"unlabelled photos to discover from, and {len(photos.test):,} to test on."
        )
        for note in notes:
            self.progress.note(note)
        if settings.lmm:
            self.progress.note(
                f"The {len(chosen)} methods that ask {settings.lmm} make up to {calls:,} calls in "
                "all, less any whose reply is stored."
            )
        return Plan(photos, chosen, calls, notes)

    def run(self) -> Results:
        plan = self.plan()
        self._check_out(ChosenPhotos(self.labelled.root, plan.photos.discovery))
        if plan.most_calls > max(self.max_calls, 0):
            raise FinenameError(
                f"The experiment may need {plan.most_calls:,} calls: allow them with --max-calls, "
                "or lower --per-class."
            )
        # Before the long work on the test photos, since this is what an endpoint can break.
        discovered = [self._discover(arm, plan.photos) for arm in plan.arms]

        settings, root = plan.settings, self.labelled.root
        engine = Engine(self.progress, device=self.device, exact=settings.exact)
        encoders = [engine.encoder(engine.checkpoint(model)) for model in settings.encoders]
        discovery = Examiner(root, plan.photos.discovery, encoders[:1], self.progress)
        attempts = [*self._baselines(plan, discovery, engine), *discovered]
        test = Examiner(root, plan.photos.test, encoders, self.progress)
        scores, unscored = score_all(attempts, test, self.labelled, self.progress)
        notes = [*discovery.notes, *test.notes, *unscored]
        for note in notes:
            self.progress.note(note)
        results = Results(
            self.labelled.layout,
            settings,
            plan.arms[0].settings.views,
            self.per_class,
            discovery.photos,
            test.photos,
            scores,
            [*plan.notes, *notes],
        )
        write_results(results, self.out)
        return results

    def _check_out(self, drawn: ChosenPhotos) -> None:
        if not is_run(self.out / RUN):
            check_free(self.out, self.labelled.root)
            return
        with closing(Run(self.out / RUN, only_to_read=True)) as run:
            if run.answers.last_action():
                raise FinenameError(
                    f"{run.folder} has been reviewed, and no method may learn from a person's "
                    "answers: choose another --out."
                )
            if run.photo_folder not in (None, drawn.location) and not is_same_collection(
                drawn, drawn.scan(), run.files.present()
            ):
                raise FinenameError(
                    f"{self.out} holds an experiment on other photos ({run.photo_folder}): "
                    "choose another --out."
                )

    def _discover(self, arm: Arm, photos: Draw) -> Attempt:
        self.progress.note(f"{arm.title}:")
        request = Request(
            ChosenPhotos(self.labelled.root, photos.discovery),
            self.out / RUN,
            arm.asked,
            self.progress,
            Placement(self.device),
            afresh=True,
            concurrency=self.concurrency,
        )
        result = discover(request)
        classifier = load_classifier(result.run).classifier
        return Attempt(
            arm.key,
            arm.title,
            classifier.model,
            classifier.classes,
            encoder_count=len(classifier.spaces),
            lmm_calls=result.lmm_calls,
            failed_calls=result.failed_calls,
        )

    def _baselines(self, plan: Plan, discovery: Examiner, engine: Engine) -> list[Attempt]:
        labels, settings = plan.photos.labels, plan.settings
        vectors = discovery.vectors()
        count = min(len(labels), len(vectors))
        clusters = [PhotoClass(id=n, name=f"cluster {n + 1}") for n in range(count)]
        model = k_means(vectors, count, settings.seed)
        attempts = [
            Attempt("k-means", "k-means, true class count", model, clusters, has_names=False)
        ]
        if self.labelled.has_names:
            reader = engine.text_encoder(engine.checkpoint(settings.encoder))
            model = zero_shot(labels, reader, self.progress)
            classes = [PhotoClass(id=n, name=label) for n, label in enumerate(labels)]
            attempts.append(Attempt("zero-shot", "Zero-shot, true names", model, classes))
        return attempts
