import shutil
from contextlib import closing

import pytest
from as_a_user import command
from toy_runs import toy_run, toy_survey

from finename import Progress
from finename.curation.curator import Curator
from finename.labelling.opened import open_run
from finename.run.folder import Run


class Exporter:
    """A toy run of the test's own, with the means to change it and export it."""

    def __init__(self, toy, folder):
        self.run, self.photos, self.truth, self.out = toy.run, toy.photos, toy.truth, folder / "out"

    def __call__(self, format_, *options, output=None):
        output = output or self.out
        return command("export", self.run, "--format", format_, "--output", output, *options)

    def answer(self, file, *names, reviewer="Ann"):
        with closing(Run(self.run)) as run:
            curator = Curator(run, reviewer)
            class_ids = [curator.class_named(name).id for name in names]
            curator.label([self.record(file).digest], class_ids, "chosen")

    def answer_box(self, file, place, *names):
        """`place` is 0 for the largest subject."""
        with self.opened() as opened:
            subjects = [each for each in opened.photos.subjects if each.photo.path == file]
            curator = Curator(opened.run, "Ann")
            class_ids = [curator.class_named(name).id for name in names]
            curator.label([subjects[place].digest], class_ids, "chosen")

    def draw(self, file, box, name):
        with closing(Run(self.run)) as run:
            curator = Curator(run, "Ann")
            curator.draw(self.record(file), box, [curator.class_named(name).id])

    def rename(self, class_id, name):
        with closing(Run(self.run)) as run:
            Curator(run, "Ann").rename(class_id, name, ())

    def record(self, file):
        with closing(Run(self.run)) as run:
            return next(each for each in run.files.present() if each.path == file)

    def save(self, *records):
        with closing(Run(self.run)) as run:
            run.files.save(records)

    def lose(self, *files):
        """The run forgets the files, as it does when they have gone. Gives their records."""
        records = list(map(self.record, files))
        with closing(Run(self.run)) as run:
            run.files.mark_missing(files)
        return records

    def copy(self, file, path, **changes):
        (self.photos / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(self.photos / file, self.photos / path)
        self.save(self.record(file)._replace(path=path, **changes))

    def add_failure(self, path):
        (self.photos / path).write_bytes(b"")
        self.save(self.record("0000.jpg")._replace(path=path, digest=None, failure="empty file"))

    def opened(self):
        return open_run(self.run, Progress(), device="cpu")


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    return toy_run(tmp_path_factory.mktemp("toy"))


@pytest.fixture
def export(toy, tmp_path):
    """Its photos 0 to 11 are wrens, 12 to 21 robins, 22 to 29 rooks, then jays and magpies."""
    return _own_copy(toy, tmp_path)


@pytest.fixture
def export_of(tmp_path):
    """Of a toy run with two photos of each class, which has the fields that are given for it."""

    def make(described, **settings):
        toy = toy_run(tmp_path, dict.fromkeys(described, 2), described=described, **settings)
        return Exporter(toy, tmp_path)

    return make


@pytest.fixture(scope="session")
def made_survey(tmp_path_factory):
    return toy_survey(tmp_path_factory.mktemp("survey"))


@pytest.fixture
def survey(made_survey, tmp_path):
    """Of the frames in `toy_runs.SURVEY`."""
    return _own_copy(made_survey, tmp_path)


def _own_copy(toy, tmp_path):
    exporter = Exporter(toy, tmp_path)
    exporter.run = shutil.copytree(toy.run, tmp_path / "run")
    exporter.photos = shutil.copytree(toy.photos, tmp_path / "photos")
    with closing(Run(exporter.run)) as run:
        run.found_photos_at(str(exporter.photos.resolve()))
    return exporter
