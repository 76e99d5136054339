"""What photo managers keep for themselves: previews that are no photos, and closed libraries."""

import re
from pathlib import Path

# Apple's Photos, iPhoto and Aperture, Capture One's catalogues, and Lightroom's cloud library.
_LIBRARY = (
    r"(?:[^/]*\.(?:photoslibrary|(?:migrated)?(?:photo|ap)library|cocatalog|lrlibrary)"
    r"|iphoto library)"
)
_IN_A_LIBRARY = re.compile(rf"(?:^|/){_LIBRARY}/", re.I)
_UUID = r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
_PREVIEWS = re.compile(
    "|".join(
        rf"(?:^|/){pattern}"
        for pattern in (
            # Lightroom alone keeps its originals one folder down, under the account's number.
            rf"{_LIBRARY}/(?!$|(?:[\da-f]{{32}}/)?(?:originals/|masters/|$))",
            r"[^/]*\.(?:lrdata|lrcat-data)/",  # Lightroom Classic, whose smart previews are DNGs
            r"captureone/(?:cache|settings\d+)/",  # Capture One's sessions
            r"syno(?:photo|file)[_:](?:thumb|film)_[^/]*$",  # Synology's, copied out of @eaDir
            rf"(?:thumbs|encoded-video)/{_UUID}/",  # Immich
            r"cache/thumbnails/[\da-f]/",  # PhotoPrism
            r"appdata_\w+/preview/",  # Nextcloud
            r"generated images\.bundle/",  # Mylio
            r"ipod photo cache/",  # iTunes
            r"m4root/(?:thmbnl|sub)/",  # The stills and proxies of a Sony camera's videos
        )
    ),
    re.I,
)


def is_preview(path: str) -> bool:
    """Whether a manager made this from the photos. The path of a folder ends in "/"."""
    return bool(_PREVIEWS.search(path))


def is_in_library(path: Path) -> bool:
    """Whether the place belongs to a manager that allows no other program to write there."""
    return bool(_IN_A_LIBRARY.search(f"{path.resolve().as_posix()}/"))
