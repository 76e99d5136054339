import errno
import shutil
from pathlib import Path, PureWindowsPath

import pytest
from as_a_user import contents
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from torchvision.datasets import ImageFolder
from toy_videos import write_video

from finename.export.safe_names import folder_names, path_key
from finename.run.classes import PhotoClass


def labels(folder):
    """As a trainer reads them, by file name."""
    dataset = ImageFolder(folder)
    assert all(image.mode == "RGB" for image, _ in dataset)
    return {Path(path).name: dataset.classes[number] for path, number in dataset.samples}


@pytest.mark.parametrize("files", ["copy", "link", "jpeg"])
def test_image_folder_reads_every_photo_with_its_label(export, files):
    export.add_failure("broken.jpg")
    export.answer("0000.jpg")
    before = contents(export.photos)
    assert "no known class: 0000.jpg" in export("folders", "--files", files).succeeded().err
    assert labels(export.out) == {f: name for f, name in export.truth.items() if f != "0000.jpg"}
    assert (export.out / "wren/0001.jpg").is_symlink() == (files == "link")
    assert contents(export.photos) == before


def test_both_sides_number_their_classes_alike(export):
    export.answer("0000.jpg", "albatross")
    assert "albatross" in export("folders", "--test-share", 0.25).succeeded().err
    train, test = (ImageFolder(export.out / side) for side in ("train", "test"))
    assert train.class_to_idx == test.class_to_idx
    assert labels(export.out / "set-aside") == {"0000.jpg": "albatross"}
    assert len(train) + len(test) == 39


def test_awkward_names_make_safe_folders(export, tmp_path):
    for class_id, name in enumerate(["Ram C/V", "..", "CON", "ram c:v", "../../é" * 20], start=1):
        export.rename(class_id, name)
    export.copy("0012.jpg", "a/b.jpg")
    export.copy("0013.jpg", "A_b.jpg")
    export("folders").succeeded()
    assert {each.name for each in tmp_path.iterdir()} == {"run", "photos", "out"}
    read = labels(export.out)
    assert {"Ram C_V (1)", "_", "_CON", "ram c_v (4)"} < set(read.values())
    assert read["A_b.jpg"] == read["a_b (2).jpg"] == "_"


AWKWARD = st.sampled_from(["a", "A", "a (1)", "a (2)", "a.", "nul.txt", "é", "e\u0301", "COM1 "])


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(AWKWARD | st.text(), max_size=8))
def test_any_names_make_distinct_folders_that_windows_accepts(names):
    folders = folder_names(PhotoClass(id=n, name=name) for n, name in enumerate(names)).values()
    assert len(set(map(path_key, folders))) == len(names)
    for folder in folders:
        assert PureWindowsPath(folder).parts == (folder,)
        assert not PureWindowsPath(folder).is_reserved()
        assert folder == folder.strip(". ")


def test_a_later_export_moves_our_files_and_leaves_the_users(export):
    export("folders").succeeded()
    untouched = (export.out / "rook/0022.jpg").stat().st_ino
    shutil.copy(export.photos / "0039.jpg", export.out / "wren/mine.jpg")
    (export.out / "jay/.DS_Store").touch()
    export.answer("0000.jpg", "robin")
    export.rename(4, "blue jay")
    export("folders").succeeded()
    expected = {file: name.replace("jay", "blue jay") for file, name in export.truth.items()}
    assert labels(export.out) == expected | {"0000.jpg": "robin", "mine.jpg": "wren"}
    assert (export.out / "rook/0022.jpg").stat().st_ino == untouched


def test_an_edited_copy_is_neither_replaced_nor_removed_unasked(export):
    export("folders").succeeded()
    edited = export.out / "wren/0000.jpg"
    edited.write_bytes(b"retouched")
    assert "0000.jpg is not as an export left it" in export("folders").refusal()
    export.answer("0000.jpg", "robin")
    export("folders", "--overwrite").succeeded()
    assert edited.read_bytes() == b"retouched"


def test_the_last_copy_of_a_photo_is_kept(export):
    export("folders").succeeded()
    export.answer("0000.jpg", "robin")
    export.lose("0001.jpg")
    for file in ("0000.jpg", "0001.jpg"):
        (export.photos / file).unlink()
    notes = export("folders").succeeded().err
    assert "originals are gone: wren/0000.jpg and 1 more" in notes
    assert "cannot be read: 0000.jpg" in notes
    assert labels(export.out) == export.truth


def test_a_folder_in_use_is_written_to_only_when_asked(export, tmp_path):
    (export.out / "wren").mkdir(parents=True)
    (export.out / "wren/notes.txt").write_text("mine", encoding="utf-8")
    assert "holds other files" in export("folders").refusal()
    export("folders", "--overwrite").succeeded()
    assert (export.out / "wren/notes.txt").read_text(encoding="utf-8") == "mine"
    assert "a folder of its own" in export("folders", "--overwrite", output=tmp_path).refusal()


def test_an_export_that_filled_the_disk_goes_on(export, monkeypatch):
    copy = shutil.copyfile

    def filling(source, target):
        copy(source, target)
        if source.endswith("0020.jpg"):
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(shutil, "copyfile", filling)
        assert "disk is full" in export("folders").refusal()
    assert len(labels(export.out)) == 20
    export("folders").succeeded()
    assert labels(export.out) == export.truth


def test_where_links_fail_files_are_copied(export, monkeypatch):
    def unprivileged(*_):
        raise OSError(errno.EPERM, "A required privilege is not held")

    monkeypatch.setattr(Path, "symlink_to", unprivileged)
    export("folders", "--files", "link").succeeded()
    assert labels(export.out) == export.truth


def test_a_video_is_copied_as_it_is_or_as_a_jpeg(export):
    write_video(export.photos / "clip.mp4", [Image.new("RGB", (64, 48), "white")] * 3)
    export.save(export.lose("0000.jpg")[0]._replace(path="clip.mp4"))
    assert "--files jpeg" in export("folders").succeeded().err
    assert (export.out / "wren/clip.mp4").is_file()
    assert "--files jpeg" not in export("folders", "--files", "jpeg").succeeded().err
    assert labels(export.out)["clip.jpg"] == "wren"
    assert not (export.out / "wren/clip.mp4").exists()
