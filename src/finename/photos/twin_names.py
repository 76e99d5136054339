"""What names say of twins: the files that a camera, a phone or an editor made of one shot.

Names only say which files may be twins, since a camera's counter starts again. None here may be
that of another frame of a burst, which has the same time, camera and looks: so "_1", "-2" and
"(1)" always mean another photo.
"""

import posixpath
import re
import unicodedata
from typing import NamedTuple

from finename.photos.formats import (
    HEIF_EXTENSIONS,
    JPEG_EXTENSIONS,
    OTHER_EXTENSIONS,
    RAW_EXTENSIONS,
    VIDEO_EXTENSIONS,
)

# In the order in which they stand for their shot.
_KINDS = (JPEG_EXTENSIONS, HEIF_EXTENSIONS, OTHER_EXTENSIONS, RAW_EXTENSIONS, VIDEO_EXTENSIONS)
JPEG, HEIF, OTHER, RAW, VIDEO = range(len(_KINDS))
_KIND_OF = {extension: kind for kind, extensions in enumerate(_KINDS) for extension in extensions}

_EDITS = (
    # Google Photos writes the word in the language of the account.
    *("edited", "bearbeitet", "bewerkt", "edytowane", "editado", "editada", "editat", "ha editado"),
    *("modifié", "modificato", "muokattu", "redigerad", "redigeret", "編集済み", "편집됨"),
    "effects",
    # Lightroom, DxO, and the phones that keep a plain shot beside the HDR one.
    *(r"edit(-\d+)?", "enhanced(-nr|-sr|-rd)*", r"dxo(_deepprime\w*)?", "hdr"),
)
_EDITED = re.compile(
    rf"([-_]({'|'.join(_EDITS)})| \(edited\))+(?=(\(\d+\))?$)"
    r"|(?<=^img_)e(?=\d{4})"  # An iPhone's
    r"|(?<=^pxl_\d{8}_\d{9})(?!.*burst)[.~].*"  # A Pixel's modes, such as .RAW-01.MP.COVER
    r"|\.raw-\d\d(\.mp)?\.(cover|original)$"
    r"|^\d{5}[a-z]*portrait_\d{5}_(?=burst)|(?<=_burst\d{17})_cover$"  # An older Pixel's portrait
)
_OTHER_HALF = re.compile(
    r"_hevc$"  # The video of a Live Photo from iCloud
    r"|(?<=^[\da-f]{8}-[\da-f]{4}-[\da-f]{4}-[\da-f]{4}-[\da-f]{12})_[34]$"  # In Apple's library
    rf"|({'|'.join(map(re.escape, sorted(RAW_EXTENSIONS | HEIF_EXTENSIONS)))})$"  # a.NEF.jpg
)
_FOLDER_OF_A_FORMAT = re.compile(r"(^|/)(raws?|dng|jpe?gs?|hei[cf])$", re.I)


class FileName(NamedTuple):
    """What its path says of a file. Of the files of one shot, the first in order stands for it."""

    shot: str
    """Equal for the files that may be twins."""
    is_video: bool
    is_edit: bool
    kind: int
    path: str


def file_name(path: str) -> FileName:
    folder, name = posixpath.split(path)
    stem, extension = posixpath.splitext(unicodedata.normalize("NFC", name).casefold())
    plain, kind = without_edits(stem), _KIND_OF.get(extension, OTHER)
    shot = f"{_FOLDER_OF_A_FORMAT.sub('', folder)}/{_OTHER_HALF.sub('', plain)}"
    # A Pixel marks every file of a shot, and its cover is the one that people see.
    is_edit = plain != stem and not stem.endswith((".cover", ".mp"))
    return FileName(shot, kind == VIDEO, is_edit, kind, path)


def without_edits(stem: str) -> str:
    """The name that the original of an edited copy has. Both are in lower case."""
    return _EDITED.sub("", stem)


def may_be_twins(one: FileName, other: FileName) -> bool:
    """No camera saves a shot twice in one format, and no video is another's twin."""
    if one.shot != other.shot or (one.is_video and other.is_video):
        return False
    return one.kind != other.kind or one.is_edit or other.is_edit
