"""Makes a run's next fit, and publishes it."""

from dataclasses import asdict
from functools import cache

import numpy as np

from finename.labelling.class_ids import ClassIds, with_former_ids
from finename.labelling.collection import Collection
from finename.labelling.context.sequences import at_clearest_frames
from finename.labelling.default.fitting import DefaultMethod
from finename.labelling.default.sampling import SAMPLE_PHOTOS
from finename.labelling.embedding import Embedder
from finename.labelling.findr_fit import fit_findr
from finename.labelling.fit import Earlier
from finename.labelling.judging import judge
from finename.labelling.learned.fitting import fit_learned
from finename.labelling.learned.given import GivenLabels
from finename.labelling.learned.storing import store_given
from finename.labelling.settings import Settings
from finename.labelling.sources import Sources
from finename.labelling.spaces import spaces_of
from finename.methods.partition import FREE
from finename.models.engine import Engine
from finename.naming.lexicon import Lexicon
from finename.progress import Progress
from finename.run.classifier import Classifier, FeatureSpace
from finename.run.files import fingerprint
from finename.run.fits import FitRecord
from finename.run.folder import Run


def refit(
    run: Run,
    photos: Collection,
    embedder: Embedder,
    engine: Engine,
    sources: Sources,
    settings: Settings,
    progress: Progress,
    *,
    inputs: str,
    keep_classes: bool,
    given: GivenLabels | None,
) -> None:
    spaces = spaces_of(embedder.encoders)
    checkpoint = embedder.encoders[0].checkpoint
    lexicon = Lexicon(checkpoint, cache(lambda: engine.text_encoder(checkpoint)), progress)
    photos.records = at_clearest_frames(photos.records, embedder.vectors, lexicon)
    namer, former = sources.namer(photos, lexicon), run.fits.classes()
    ids = ClassIds(former.values())
    earlier = _earlier(run, photos, spaces) if keep_classes else None
    if settings.given:
        if given:
            store_given(run, given, photos, lexicon, ids, progress)
        fit = fit_learned(
            run, photos, embedder.widths(photos.records[0].content), lexicon, progress
        )
    elif settings.method == "findr":
        fit = fit_findr(photos, namer, lexicon, settings, earlier, ids, progress)
    else:
        limit = None if settings.exact else SAMPLE_PHOTOS
        fit = DefaultMethod(namer, lexicon, ids, progress, settings.seed, limit).fit(
            photos, earlier
        )
    digests = [record.digest or "" for record in photos.records]
    last_ids = list(map(run.fits.last_class_ids().get, digests))
    classes = with_former_ids(fit.classes, fit.verdicts.classes[:, 0].tolist(), last_ids, former)
    run.fits.publish(
        FitRecord(
            asdict(settings), inputs, fingerprint(photos.records), namer.calls, namer.failed_calls
        ),
        Classifier(spaces, classes, fit.model).to_bytes(),
        classes,
        zip(digests, judge(fit.verdicts, classes), strict=True),
        {digests[photo]: naming for photo, naming in fit.namings.items()},
    )


def _earlier(run: Run, photos: Collection, spaces: list[FeatureSpace]) -> Earlier | None:
    """None where an encoder's weights have changed, since its old vectors then mean nothing."""
    classifier = Classifier.from_bytes(run.fits.classifier() or b"", run.folder)
    if [space.revision for space in classifier.spaces] != [space.revision for space in spaces]:
        return None
    place_of = {each.id: place for place, each in enumerate(classifier.classes)}
    labels, namings = run.weighings.by_looks(run.fits.labels()), run.fits.namings()
    digests = [record.digest or "" for record in photos.records]
    # An `unknown` photo's class is only a guess, which the next fit is free to better.
    settled = {digest: label for digest, label in labels.items() if label.status != "unknown"}
    if (latest := run.fits.latest()) and latest.failed_calls:
        # The LMM is asked only about new classes, so those that got no reply must be found again.
        answered = {labels[digest].class_id for digest in namings}
        settled = {digest: label for digest, label in settled.items() if label.class_id in answered}
    stored = list(map(settled.get, digests))
    return Earlier(
        classifier.model,
        classifier.classes,
        np.array([place_of[label.class_id] if label else FREE for label in stored]),
        np.array([label.confidence if label else 0.0 for label in stored]),
        {photo: namings[digest] for photo, digest in enumerate(digests) if digest in namings},
    )
