"""Runs of generated photos under a tiny real encoder, so that altered pixels change the vectors."""

from contextlib import closing

import numpy as np
import pytest

import finename
from finename.labelling.labels.judging import judge
from finename.labelling.opened import open_run
from finename.methods.discovery.findr import CoupledClassifier
from finename.run.classes import PhotoClass
from finename.run.classifier import Classifier
from finename.run.folder import Run


@pytest.fixture
def fitted(tiny_clip, tmp_path, run):
    """Gives a run of the class folders in `photos`, whose classifier takes the nearest mean."""

    def fit(photos):
        (tmp_path / "names.txt").write_text("thing\n", encoding="utf-8")
        settings = {"method": "findr", "views": 0, "names": tmp_path / "names.txt"}
        finename.discover(photos, run, encoder=str(tiny_clip), **settings)
        with open_run(run, finename.Progress()) as opened:
            folders = [record.path.partition("/")[0] for record in opened.photos.records]
            vectors, digests = opened.photos.vectors, opened.photos.digests
            spaces = opened.first_classifier.spaces
        names, labels = np.unique(folders, return_inverse=True)
        means = np.array([vectors[labels == each].mean(axis=0) for each in range(len(names))])
        # The encoder's vectors lie close together, so their common part serves as a bias.
        centre = means.mean(axis=0)
        apart = means - centre
        bias = apart @ centre + (apart**2).sum(axis=1) / 2
        model = CoupledClassifier(100 * (apart - np.outer(bias, centre) / (centre @ centre)))
        classes = [PhotoClass(id=10 + n, name=name) for n, name in enumerate(names.tolist())]
        with closing(Run(run)) as stored:
            judged = zip(digests, judge(model.label(vectors), classes), strict=True)
            saved = Classifier(spaces, classes, model).to_bytes()
            stored.fits.publish(stored.fits.latest(), saved, classes, judged, {})
        return run

    return fit
