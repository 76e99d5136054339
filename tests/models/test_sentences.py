import pytest

from finename import Progress
from finename.audit.truth import name_cosines


def test_names_are_as_alike_as_sentence_transformers_finds_them():
    """The figures are from that library's own `encode`, with all-mpnet-base-v2."""
    found = ["Barbeton Daisy", "Greater Swiss mountain dog", "Æbleskiver (små)", "WREN"]
    true = ["gerbera", "Appenzeller", "Barbeton Daisy", "wren"]
    expected = [0.3307, 0.217, 0.185, 1]
    assert name_cosines(found, true, Progress()) == pytest.approx(expected, abs=5e-4)
