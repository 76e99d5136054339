"""A list of pictures that stands for a folder: paths, PIL images, arrays and encoded bytes."""

import hashlib
import io
import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

import numpy as np
from PIL import Image

from finename.paths import typed_path
from finename.photos.decoding.colour import (
    effective_profile,
    rescale,
    to_eight_bits,
    to_srgb,
    white_level,
)
from finename.photos.decoding.opening import open_image
from finename.photos.errors import PhotoError, blaming_the_file
from finename.photos.folder import LocalFolder
from finename.photos.limits import check_pixel_count
from finename.photos.loader import (
    Photo,
    open_photo,
    photo_from_bytes,
    photo_from_image,
    read_photo_file,
)
from finename.photos.scan import FoundFile, arranged, is_wanted
from finename.photos.sidecar_names import MOST_BYTES, sidecars_by_file

ACCEPTED = "a PIL image, a path, the bytes of a file, or an array of pixels"
_MODES_OF_PNG = ("1", "L", "LA", "P", "RGB", "RGBA", "I;16")
_CHANNELS = (1, 3, 4)
_EXTENSIONS = {"JPEG": ".jpg", "MPO": ".jpg", "HEIF": ".heic", "JPEG2000": ".jp2"}
# Pillow decodes an opened image on first use, and two threads must not do that at once.
_DECODING = threading.Lock()


class ListedFiles(LocalFolder):
    """Some of a folder's files. `names` has one for each item of the list, in its order."""

    def __init__(self, root: Path, names: Sequence[str], problems: Mapping[str, str]) -> None:
        super().__init__(root)
        self.names, self._problems = names, problems

    def scan(self) -> list[FoundFile]:
        photos = sorted(set(self.names) - self._problems.keys())
        files = [FoundFile(name, 0, 0, problem=cause) for name, cause in self._problems.items()]
        files += arranged(map(self._described, [*photos, *self._sidecars(photos)]))
        return sorted(files, key=lambda file: file.path)

    def _described(self, name: str) -> FoundFile:
        try:
            status = (self.local_path / name).stat()
        except OSError as error:
            return FoundFile(name, 0, 0, problem=f"cannot read the file ({error.strerror})")
        return FoundFile(name, status.st_size, status.st_mtime_ns)

    def _sidecars(self, photos: Sequence[str]) -> set[str]:
        beside: list[str] = []
        for folder in {PurePosixPath(name).parent for name in photos}:
            with suppress(OSError):
                entries = os.listdir(self.local_path / folder)  # noqa: PTH208
                beside += [str(folder / name) for name in entries if _is_sidecar(name)]
        return {each for own in sidecars_by_file(photos, beside).values() for each in own}


class InMemory:
    """Pictures that are labelled and never stored. Each is named by its position."""

    location, local_path = "the list", None

    def __init__(self, items: Sequence[object]) -> None:
        self._items, self.names = items, list(map(str, range(len(items))))

    def scan(self) -> list[FoundFile]:
        return [FoundFile(name, 0, 0) for name in self.names]

    def open(self, path: str) -> Photo:
        return photo_of(_item(self._items, int(path)))

    def read(self, path: str, length: int | None = None) -> bytes:
        return _encoded(_item(self._items, int(path)))[0][:length]


def is_in_memory(item: object) -> bool:
    """Whether it is of a type that holds a picture. A mapping is how Hugging Face stores one."""
    if isinstance(item, Mapping):
        return item.keys() == {"bytes", "path"}
    is_array = hasattr(item, "__array__") and getattr(item, "ndim", 0) > 1
    return is_array or isinstance(item, Image.Image | bytes | bytearray | memoryview)


def photo_of(item: object) -> Photo:
    """Raises `PhotoError` for whatever is wrong with it, its type included."""
    source = _source(item)
    if isinstance(source, Path):
        return open_photo(source)
    return photo_from_bytes(source, "") if isinstance(source, bytes) else photo_from_image(source)


def where_they_are(items: Sequence[object]) -> ListedFiles | None:
    """A list of paths, as files of the nearest folder that holds them all, if there is one."""
    paths = []
    for position in range(len(items)):
        try:
            item = _item(items, position)
        except PhotoError:
            return None
        if is_in_memory(item):
            return None
        paths.append(_absolute(item))
    folders = {path.parent for path in paths if path and os.path.isfile(path)}  # noqa: PTH113
    if len({folder.anchor for folder in folders}) != 1:
        return None
    root, names, problems = Path(os.path.commonpath(folders)), [], {}
    for position, path in enumerate(paths):
        if path is None:
            names.append(f"item {position}")
            problems[names[-1]] = _wrong_type(items[position])
            continue
        name = (path.relative_to(root) if root in path.parents else path).as_posix()
        names.append(os.fsencode(name).decode("utf-8", "backslashreplace"))
        if names[-1] != name:
            problems[names[-1]] = "the name is not valid UTF-8: rename it"
        elif _is_sidecar(name):
            problems[name] = "a sidecar, not a photo"
    return ListedFiles(root, names, problems)


def write_pictures(
    items: Sequence[object], folder: Path, advance: Callable[[int], None]
) -> tuple[list[str], dict[str, str], str]:
    """Without loss. Gives their names, the problems by name, and a digest of all that was kept."""
    names, problems, digest = [], {}, hashlib.sha256()
    for position in range(len(items)):
        name = str(position).zfill(max(4, len(str(len(items)))))
        try:
            data, extension = _encoded(_item(items, position))
        except PhotoError as error:
            problems[name] = str(error)
        else:
            name += extension
            (folder / name).write_bytes(data)
            digest.update(name.encode() + hashlib.sha256(data).digest())
        names.append(name)
        advance(1)
    return names, problems, digest.hexdigest()


def typed_paths(items: Sequence[object]) -> Iterator[str | None]:
    """For each item, the path as it was given, if it is one."""
    for position in range(len(items)):
        item = None
        with suppress(PhotoError):
            item = _item(items, position)
        yield os.fsdecode(item) if isinstance(item, str | os.PathLike) else None


def _item(items: Sequence[object], position: int) -> object:
    """A dataset's column decodes an image when it is asked for it, which may fail."""
    with blaming_the_file():
        return items[position]


def _absolute(item: object) -> Path | None:
    if not isinstance(item, str | os.PathLike) or "\0" in os.fsdecode(item):
        return None
    path = typed_path(os.fsdecode(item))
    return Path(os.path.realpath(path.parent), path.name)


def _is_sidecar(name: str) -> bool:
    return name.lower().endswith(tuple(MOST_BYTES))


def _wrong_type(item: object) -> str:
    return f"a value of type {type(item).__name__} is no picture: give {ACCEPTED}"


def _source(item: object) -> Path | bytes | Image.Image:
    if path := _absolute(item):
        return path
    if not is_in_memory(item):
        raise PhotoError(_wrong_type(item))
    if isinstance(item, Mapping):
        return _source(item["bytes"] or item["path"])
    if isinstance(item, bytes | bytearray | memoryview):
        return bytes(item)
    with blaming_the_file():
        return _as_png_holds_it(item if isinstance(item, Image.Image) else _from_array(item))


def _as_png_holds_it(image: Image.Image) -> Image.Image:
    """So that a picture is the same photo in memory as in the file that a run keeps of it."""
    check_pixel_count(*image.size)
    if not all(image.size):
        raise PhotoError("the image has no pixels")
    with _DECODING:
        image.load()
        exif = image.getexif()
        if image.mode in _MODES_OF_PNG:
            return image
        converted = to_srgb(to_eight_bits(image), effective_profile(image))
        converted.info = {"exif": exif.tobytes()}
        return converted


def _from_array(item: object) -> Image.Image:
    try:
        array = np.asarray(item)
    except (TypeError, RuntimeError) as error:  # As for a tensor on a GPU, which says what to do.
        raise PhotoError(f"the array cannot be read ({error})") from error
    if array.ndim == 3 and array.shape[2] not in _CHANNELS and array.shape[0] in _CHANNELS:
        array = array.transpose(1, 2, 0)
    if array.shape[2:] not in ((), *((count,) for count in _CHANNELS)) or not array.size:
        raise PhotoError(f"an array of shape {array.shape} is not (height, width, channels)")
    if array.dtype.kind not in "uif":
        raise PhotoError(f"an array of {array.dtype} holds no pixels")
    check_pixel_count(*array.shape[:2])
    if array.dtype != np.uint8:
        # Interpolation overshoots a little, but a model's normalised input is no photo any more.
        if not np.isfinite(array).all() or array.min() < -0.2 * array.max():
            raise PhotoError("the array has negative or missing values: give it unnormalised")
        array = rescale(array, white_level(array))
    return Image.fromarray(array[..., 0] if array.shape[2:] == (1,) else array)


def _encoded(item: object) -> tuple[bytes, str]:
    """As a file, with its extension."""
    source = _source(item)
    if isinstance(source, Path):
        data = read_photo_file(source)
        if is_wanted(source.name) and not _is_sidecar(source.name):
            return data, source.suffix
        source = data
    with blaming_the_file():
        if isinstance(source, bytes):
            kind = open_image(source).format or ""
            return source, _EXTENSIONS.get(kind, f".{kind.lower()}")
        file = io.BytesIO()
        source.save(file, "PNG", compress_level=1, exif=source.getexif())
        return file.getvalue(), ".png"
