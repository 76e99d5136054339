import json

import pytest

from finename.errors import FinenameError
from finename.naming.namers import recording
from finename.naming.namers.recording import read_recording, write_recording
from finename.naming.parsing import Naming

ROW = '{"file": "dogs/å.jpg", "names": ["Beagle"]}'


@pytest.fixture
def path(tmp_path):
    return tmp_path.resolve() / "replies.jsonl"


def test_a_recording_round_trips_with_relative_paths(tmp_path):
    root = tmp_path.resolve()
    namings = {
        root / "photos" / 'ugle, "柴".jpg': Naming(("Barn owl", "Owl"), "Tyto alba", "a\nb\u2028c"),
        root / "photos" / "blur.jpg": Naming((), None, "No idea."),
    }
    path = root / "run" / "replies.jsonl"
    path.parent.mkdir()
    write_recording(path, namings)
    assert read_recording(path) == namings
    first = json.loads(path.read_bytes().splitlines()[0])
    assert first == {"file": "../photos/blur.jpg", "names": [], "reply": "No idea."}


@pytest.mark.parametrize(
    "content",
    [
        ROW.encode(),
        f"\r\n{ROW}\r\n  \r\n".encode("utf-8-sig"),
        f"{ROW}\r\n".encode("utf-16"),
        f"{ROW}\n".encode("utf-8-sig") * 2,
        ROW.encode("cp1252"),
        ROW.replace("/", "\\\\").encode(),
        ROW.replace('["Beagle"]', '"beagles", "reply": null, "seconds": 2').encode(),
    ],
)
def test_every_way_of_saving_a_row_reads_the_same(path, content):
    path.write_bytes(content)
    assert read_recording(path) == {path.parent / "dogs" / "å.jpg": Naming(("Beagle",), None, "")}


def test_rows_for_one_photo_pool_their_names(path):
    path.write_text(f"{ROW}\n{ROW.replace('Beagle', 'Harrier')}", encoding="utf-8")
    assert [naming.names for naming in read_recording(path).values()] == [("Beagle", "Harrier")]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b'{"file": "a.jpg", "nam', "not one whole JSON object"),
        (b'["a.jpg"]', "must be one JSON object"),
        (b"[", "no list, comment or code fence"),
        (b"// Dogs", "no list, comment or code fence"),
        (b"```jsonl", "no list, comment or code fence"),
        (b'{"names": ["Pug"]}', "needs `file`"),
        (b'{"file": "a.jpg", "reply": "Pug"}', "needs `names`"),
        (b'{"file": "a.jpg", "names": [1]}', "needs `names`"),
        (b'{"file": "a.jpg", "names": [], "reply": 1}', "must be strings"),
    ],
)
def test_a_malformed_row_gets_its_line_and_cause(path, row, cause):
    path.write_bytes(f"{ROW}\n\n".encode() + row)
    with pytest.raises(FinenameError, match=f"Line 3 of .*{cause}"):
        read_recording(path)


def test_a_missing_empty_or_oversized_recording_is_refused(path, monkeypatch):
    with pytest.raises(FinenameError, match="cannot be read"):
        read_recording(path)
    path.write_bytes(b"\n")
    with pytest.raises(FinenameError, match="holds no replies"):
        read_recording(path)
    monkeypatch.setattr(recording, "MAX_BYTES", 2**20)
    path.write_bytes(b" " * (2**20 + 1))
    with pytest.raises(FinenameError, match="limit of 1 MiB"):
        read_recording(path)
