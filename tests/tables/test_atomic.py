import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from finename.tables.atomic import replacing

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs modes, links and pipes")


def write(path, data):
    with replacing(path) as temporary:
        temporary.write_bytes(data)


def test_the_old_file_stays_until_the_new_one_is_complete(tmp_path):
    path = tmp_path / "new folder" / ("a" * 250 + ".csv")
    write(path, b"old")
    with replacing(path) as temporary:
        temporary.write_bytes(b"new")
        assert (path.read_bytes(), temporary.suffix) == (b"old", ".csv")
    assert path.read_bytes() == b"new"
    assert list(path.parent.iterdir()) == [path]


def test_killed_writers_leave_nothing_after_the_next_write(tmp_path):
    path = tmp_path / "labels.csv"
    code = (
        "import os, pathlib, sys; from finename.tables.atomic import replacing\n"
        "with replacing(pathlib.Path(sys.argv[1])) as t: t.write_bytes(b'half'); os._exit(9)"
    )
    for _ in range(2):
        assert subprocess.run([sys.executable, "-c", code, path], check=False).returncode == 9
    assert not path.exists()
    write(path, b"whole")
    assert list(tmp_path.iterdir()) == [path]


def test_writers_of_one_path_do_not_mix(tmp_path):
    path = tmp_path / "labels.csv"

    def write_slowly(byte):
        with replacing(path) as temporary, temporary.open("ab", buffering=0) as file:
            for _ in range(200):
                file.write(bytes([byte]))
        return path.read_bytes()

    with ThreadPoolExecutor(4) as pool:
        for data in pool.map(write_slowly, range(24)):
            assert data == data[:1] * 200
    assert list(tmp_path.iterdir()) == [path]


@posix_only
def test_permissions_are_the_usual_ones_or_those_of_the_old_file(tmp_path):
    usual, path = tmp_path / "usual", tmp_path / "labels.csv"
    usual.touch()
    write(path, b"first")
    assert path.stat().st_mode == usual.stat().st_mode
    path.chmod(0o640)
    write(path, b"second")
    assert path.stat().st_mode & 0o777 == 0o640


@posix_only
def test_a_link_is_written_through(tmp_path):
    (tmp_path / "link").symlink_to("real")
    write(tmp_path / "link", b"new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_bytes() == b"new"


@posix_only
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        write(tmp_path / "pipe", b"rows")
        assert pipe.read() == b"rows"
