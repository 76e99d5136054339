import pytest

from finename.photos.loader import open_photo


@pytest.fixture
def opened(tmp_path):
    """Write bytes to a file, and open it as a photo."""

    def write_and_open(data, name="photo.jpg"):
        (tmp_path / name).write_bytes(data)
        return open_photo(tmp_path / name)

    return write_and_open
