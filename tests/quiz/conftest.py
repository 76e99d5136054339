import pytest
from quiz.toy_quiz import build, write_class_folders
from tiny_models import save_tiny_clip


@pytest.fixture(scope="session")
def breeds(tmp_path_factory):
    """Three photos of each of seven classes, which no test may change."""
    return write_class_folders(tmp_path_factory.mktemp("breeds"))


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    return save_tiny_clip(tmp_path_factory.mktemp("models") / "tiny-clip", seed=0)


@pytest.fixture
def quiz(breeds, tmp_path):
    """The test's own quiz of 21 questions."""
    return build(breeds, tmp_path / "pets.tsv")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "scores"
