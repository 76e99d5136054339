import shutil
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image
from toy_videos import brightening, write_video

from finename.photos import limits
from finename.photos.folder import open_folder
from finename.photos.loader import PhotoError, open_photo


def grey(photo):
    return np.asarray(photo.pixels()).mean()


@pytest.mark.parametrize("extension", [".mp4", ".MOV", ".avi", ".mkv", ".mts", ".mpg", ".wmv"])
def test_frames_are_spread_over_the_video_and_are_the_same_singly(tmp_path, extension):
    video = open_photo(write_video(tmp_path / f"clip{extension}", brightening(151)))
    assert np.allclose(video.frames, 250 + 500 * np.arange(12), atol=80)
    in_turn = [grey(still) for still in video.stills()]
    assert np.allclose(in_turn, 20 + 215 * np.array(video.frames) / 6000, atol=5)
    assert [grey(video.at(time)) for time in video.frames] == in_turn
    assert grey(video) == in_turn[6]


@pytest.mark.parametrize(("count", "rate", "sampled"), [(1, 25, 1), (25, 25, 8), (100, 1, 32)])
def test_the_number_of_frames_is_bounded(tmp_path, count, rate, sampled):
    video = open_photo(write_video(tmp_path / "clip.mp4", brightening(count), rate=rate))
    assert len(video.frames) == len(list(video.stills())) == sampled


def test_a_phone_held_upright_gives_upright_frames(tmp_path):
    stored = Image.new("RGB", (64, 48))
    stored.paste("white", (0, 0, 32, 48))
    path = tmp_path / "clip.mov"
    write_video(path, [stored] * 3, adjust=lambda stream: stream.set_display_rotation(-90))
    pixels = np.asarray(open_photo(path).pixels())
    assert pixels.shape == (64, 48, 3)
    assert pixels[:28].min() > 200  # A clockwise turn takes the left to the top.


def test_wide_pixels_are_made_square(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)

    video = open_photo(write_video(tmp_path / "clip.mp4", brightening(3), adjust=widen))
    assert video.pixels().size == (video.width, video.height) == (96, 48)


def test_tags_give_time_and_place_and_leave_it_the_same_video(tmp_path):
    tags = {"creation_time": "2021-05-03T06:07:08Z", "location": "-33.8600+151.2100/"}
    tagged = open_photo(write_video(tmp_path / "a.mp4", brightening(9), tags=tags))
    bare = open_photo(write_video(tmp_path / "b.mp4", brightening(9)))
    assert tagged.taken_at == "2021-05-03T06:07:08Z"
    assert (tagged.latitude, tagged.longitude) == pytest.approx((-33.86, 151.21), abs=1e-3)
    assert (bare.taken_at, bare.latitude) == (None, None)
    assert tagged.digest == bare.digest
    assert open_photo(write_video(tmp_path / "c.mp4", brightening(10))).digest != bare.digest


@pytest.mark.parametrize(
    ("tags", "time"),
    [
        ({"com.apple.quicktime.creationdate": "2024-05-31T20:44:38-0500"}, "20:44:38-05:00"),
        ({"com.samsung.android.utc_offset": "-0430"}, "21:14:38-04:30"),
    ],
)
def test_a_phone_gives_its_video_a_zone(tmp_path, tags, time):
    tags = tags | {"creation_time": "2024-06-01T01:44:38Z"}
    options = {"movflags": "use_metadata_tags"}
    path = write_video(tmp_path / "a.mp4", brightening(3), tags=tags, options=options)
    assert open_photo(path).taken_at == f"2024-05-31T{time}"


def test_a_video_that_breaks_off_is_read_as_far_as_it_goes(tmp_path):
    noise = np.random.default_rng(0).integers(0, 255, (40, 48, 64, 3), dtype=np.uint8)
    path = write_video(tmp_path / "clip.avi", list(map(Image.fromarray, noise)))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    video = open_photo(path)
    assert video.truncated
    assert len(list(video.stills())) == 8
    assert max(video.frames) < 800


def only_sound(path):
    with av.open(path, "w") as container:
        stream = container.add_stream("aac", rate=8000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 4096), np.float32), "fltp", "mono")
        frame.sample_rate = 8000
        container.mux([*stream.encode(frame), *stream.encode()])


def playlist(path):
    write_video(path.with_name("other.mkv"), brightening(3))
    path.write_text("ffconcat version 1.0\nfile other.mkv\n", encoding="utf-8")


def without_its_end(path):
    path.write_bytes(write_video(path, brightening(30)).read_bytes()[:900])


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda path: path.touch(), "empty file"),
        (lambda path: path.write_bytes(b"not a film" * 99), "not a video in a known format"),
        (without_its_end, "cut short"),
        (playlist, "not a video in a known format"),
        (only_sound, "no pictures"),
    ],
)
def test_an_unreadable_video_says_why(tmp_path, make, reason):
    make(tmp_path / "clip.mp4")
    with pytest.raises(PhotoError, match=reason):
        open_photo(tmp_path / "clip.mp4")


def test_a_video_has_its_own_limit_of_size(tmp_path, monkeypatch):
    path = write_video(tmp_path / "clip.mp4", brightening(3))
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1)
    assert open_photo(path).frames
    monkeypatch.setattr(limits, "MAX_VIDEO_BYTES", 1)
    with pytest.raises(PhotoError, match="larger than the limit"):
        open_photo(path)


def test_a_video_at_a_url_is_the_same_video(tmp_path):
    path = write_video(tmp_path / "clip.mp4", brightening(20))
    shutil.make_archive(tmp_path / "all", "zip", tmp_path, "clip.mp4")
    folder = open_folder(f"zip://::file://{tmp_path / 'all.zip'}")
    assert [file.path for file in folder.scan()] == ["clip.mp4"]
    assert folder.open("clip.mp4") == open_photo(path)
    assert grey(folder.open("clip.mp4")) == grey(open_photo(path))
