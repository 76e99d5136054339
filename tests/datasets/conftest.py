import pytest


@pytest.fixture
def root(tmp_path):
    folder = tmp_path / "set"
    folder.mkdir()
    return folder


@pytest.fixture
def write(root):
    """Put files under `root`. No reader opens a photo, so any bytes will do for one."""

    def write_files(*paths, text="photo"):
        for path in paths:
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text, encoding="utf-8")
        return root / paths[0]

    return write_files


@pytest.fixture
def voc():
    """The XML of PASCAL VOC for some boxes."""
    edges = "<xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax>"
    one = f"<object><name>dog</name><bndbox>{edges}</bndbox></object>"
    return lambda *boxes: f"<annotation>{''.join(one.format(*box) for box in boxes)}</annotation>"
