"""Runs the methods on part of a set, as `discover` and `predict` do, with no run folder."""

from dataclasses import dataclass, field
from functools import cache

import numpy as np

from benchmarks.photo_sets import DATA, PhotoSet, embedder, engine
from finename.embedding.run_photos import RunPhotos
from finename.labelling.fitters.class_ids import ClassIds
from finename.labelling.fitters.default.method import DefaultFitter
from finename.labelling.fitters.findr import FindrFitter
from finename.labelling.fitters.fit import Earlier, Fit
from finename.labelling.fitters.namers import Sources
from finename.labelling.labels.judging import judge
from finename.labelling.settings import Settings
from finename.methods.discovery.tuning import Tuning
from finename.methods.verdicts import Verdicts
from finename.models import defaults
from finename.naming.lexicon import Lexicon
from finename.photos.folder import LocalFolder
from finename.progress import Progress
from finename.run.classes import PhotoClass
from finename.subjects.tracks import Tracks


@dataclass(frozen=True)
class Labels:
    """One entry for each photo of a set."""

    classes: list[PhotoClass]
    confidence: np.ndarray
    status: np.ndarray
    safe_names: list[str]

    @property
    def ids(self) -> np.ndarray:
        return np.array([each.id for each in self.classes])


@dataclass(frozen=True)
class Fitted:
    fit: Fit
    settings: Settings
    calls: int
    # Each fitted photo's row in the fit, by its digest.
    rows: dict[str | None, int] = field(repr=False)

    def labels(self, photos: PhotoSet) -> Labels:
        """As `discover` gave them."""
        rows = np.array([self.rows[record.digest] for record in photos.records])
        return self._judged(self.fit.verdicts[rows])

    def predict(self, photos: PhotoSet) -> Labels:
        contents = [record.content for record in photos.records]
        vectors = embedder(self.settings.method, photos.exact).vectors(contents)
        return self._judged(self.fit.model.label(vectors))

    def as_earlier(self, photos: RunPhotos) -> Earlier:
        rows = np.array([self.rows.get(record.digest, -1) for record in photos.records])
        places = np.where(rows < 0, -1, self.fit.verdicts.classes[rows, 0])
        return Earlier(
            self.fit.model, self.fit.classes, places, self.fit.verdicts.confidence[rows, 0]
        )

    def _judged(self, verdicts: Verdicts) -> Labels:
        judged = list(judge(verdicts, self.fit.classes))
        return Labels(
            [self.fit.classes[place] for place in verdicts.classes[:, 0].tolist()],
            verdicts.confidence[:, 0],
            np.array([each.status for each in judged]),
            [each.safe_name for each in judged],
        )


@cache
def lexicon(exact: bool = False) -> Lexicon:
    checkpoint = engine(exact).checkpoint(defaults.ENCODER)
    return Lexicon(checkpoint, cache(lambda: engine(exact).text_encoder(checkpoint)), Progress())


def fit(
    photos: PhotoSet, tuning: Tuning | None = None, after: Fitted | None = None, **asked: object
) -> Fitted:
    """`asked` are settings, as `discover` takes them."""
    settings, quiet, names = Settings().overridden(asked), Progress(), lexicon(photos.exact)
    cached = embedder(settings.method, photos.exact)
    sources = Sources(settings, engine(photos.exact), 1, quiet)
    tracks = Tracks.of_whole_photos(photos.records, cached.vectors)
    leads = RunPhotos(
        LocalFolder(DATA), photos.records, tracks.subjects, lambda: cached, sources.engine, quiet
    )
    namer, ids = sources.namer(leads, names), ClassIds(after.fit.classes if after else ())
    if settings.method == "findr":
        made = FindrFitter(namer, names, ids, quiet, settings, leads).fit(tracks)
    else:
        fitter = DefaultFitter(namer, names, ids, quiet, tuning=tuning or Tuning())
        made = fitter.fit(tracks, after.as_earlier(leads) if after else None)
    rows = {record.digest: row for row, record in enumerate(leads.records)}
    return Fitted(made, settings, namer.calls, rows)
