import sys
import uuid

import fsspec
import pytest

import finename
from finename import FinenameError
from finename.embedding.reading import failed_for_now, read_file
from finename.photos import limits
from finename.photos.folder import LocalFolder, open_folder
from finename.photos.loader import PhotoError, open_photo
from finename.samples import sample_photos

TREE = [
    *("a.JPG", "a.nef", "alone.cr2", "notes.txt", "deep/er/b.png", "odd [1].jpg"),
    *(".hidden.jpg", ".git/c.jpg", "deep/@eaDir/d.jpg", "run/finename.sqlite", "run/e/f.jpg"),
    "run2/g.jpg",
]


@pytest.fixture
def bucket():
    """The URL of a folder in an object store that lives in memory."""
    url = f"memory://{uuid.uuid4().hex}"
    yield url
    if (store := fsspec.filesystem("memory")).exists(url):
        store.rm(url, recursive=True)


def put(url, data=b"x"):
    with fsspec.open(url, "wb") as file:
        file.write(data)


def test_lists_what_a_local_folder_lists(bucket, tmp_path):
    for path in TREE:
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_bytes(b"x")
        put(f"{bucket}/{path}")
    put(f"{bucket}-next-door/h.jpg")

    def listed(folder):
        return [(file.path, file.size, file.twin_of) for file in folder.scan()]

    expected = listed(LocalFolder(tmp_path))
    assert ("a.nef", 1, "a.JPG") in expected
    assert listed(open_folder(bucket)) == expected
    assert listed(open_folder(f"{bucket}/")) == expected
    assert listed(open_folder(tmp_path.as_uri())) == expected


def test_a_file_looks_changed_only_once_it_is_written_again(bucket):
    put(f"{bucket}/a.jpg")
    before = open_folder(bucket).scan()
    assert open_folder(bucket).scan() == before
    put(f"{bucket}/a.jpg", b"yy")
    assert open_folder(bucket).scan() != before


def test_opens_the_same_photo(bucket):
    sample = sample_photos()[-1]
    put(f"{bucket}/a.jpg", sample.read_bytes())
    remote, local = open_folder(bucket).open("a.jpg"), open_photo(sample)
    assert remote == local
    assert remote.pixels(100).tobytes() == local.pixels(100).tobytes()


def test_an_empty_file_fails_alone(bucket):
    put(f"{bucket}/a.jpg", b"")
    with pytest.raises(PhotoError, match="empty file"):
        open_folder(bucket).open("a.jpg")


def test_a_failed_download_is_tried_again_by_the_next_run(bucket):
    put(f"{bucket}/a.jpg")
    folder = open_folder(bucket)
    [file] = folder.scan()
    fsspec.filesystem("memory").rm(f"{bucket}/a.jpg")
    assert failed_for_now(read_file(folder, file, [], lambda content: False).record)


def test_a_huge_file_is_not_downloaded(bucket, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1)
    put(f"{bucket}/a.jpg", b"xx")
    assert "larger than" in open_folder(bucket).scan()[0].problem


@pytest.mark.parametrize(
    ("path", "complaint"),
    [("absent", "does not exist"), ("a.jpg", "is a file"), ("run", "is a run folder")],
)
def test_refuses_what_is_no_folder_of_photos(bucket, path, complaint):
    put(f"{bucket}/a.jpg")
    put(f"{bucket}/run/finename.sqlite")
    with pytest.raises(FinenameError, match=complaint):
        open_folder(f"{bucket}/{path}").scan()


@pytest.mark.parametrize(
    "url",
    [
        "memory://ann:hunter2@photos/x",
        "memory://ann:hunter2/more@photos",
        "simplecache::memory://ann:hunter2@photos",
        "memory://photos?se=2030&sig=hunter2",
    ],
)
def test_a_password_is_refused_and_not_repeated(url):
    with pytest.raises(FinenameError, match="holds a password") as refusal:
        open_folder(url)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("url", ["memory://ann@photos:22/x", "memory://photos:8000/icons@2x"])
def test_a_user_name_or_a_port_is_no_password(url):
    assert open_folder(url).location == url


def test_an_unknown_scheme_is_named():
    with pytest.raises(FinenameError, match="nosuch"):
        open_folder("nosuch://photos")


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "fsspec.core", None)
    with pytest.raises(FinenameError, match=r"finename\[ray\]"):
        open_folder("memory://photos")


def test_no_run_is_written_among_the_photos_of_a_file_url(tmp_path):
    assert open_folder(tmp_path.as_uri()).local_path == tmp_path.resolve()


def test_discover_gives_the_labels_of_a_local_folder(bucket, samples, sample_run, run):
    for sample in samples.iterdir():
        put(f"{bucket}/{sample.name}", sample.read_bytes())
    assert finename.discover(bucket, run).labels == sample_run.labels
    assert len(list(run.rglob("*.jpg"))) == len(list(sample_run.run.rglob("*.jpg")))
