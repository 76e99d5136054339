"""Which sidecars belong to which file: XMP under both its names, and Google Takeout's JSON."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from finename.photos.twin_names import RAW, file_name, without_edits

# An editor's masks make XMP large. Large JSON is an annotation tool's, with the photo inside it.
MOST_BYTES = {".xmp": 50_000_000, ".json": 100_000}
# Takeout cuts a name to this many characters, before it adds a counter and ".json".
TAKEOUT_LENGTH = 46
_SUPPLEMENT = ".supplemental-metadata"
_COUNTER = re.compile(r"(.*?)(\(\d+\))?", re.S)


def short_name_owners(paths: Sequence[str]) -> dict[str, str]:
    """Whose `a.xmp` is, by "a" in lower case: a RAW file's if there is one, and a video's last."""

    def claim(path: str) -> tuple[bool, bool]:
        name = file_name(path)
        return name.kind == RAW, not name.is_video

    sharing = defaultdict(list)
    for path in paths:
        sharing[short_name(path)].append(path)
    owners = {stem: max(each, key=claim) for stem, each in sharing.items()}
    # The short name of "a.NEF.jpg" is the full name of "a.NEF".
    return owners | {_folded(path): path for path in paths}


def short_name(path: str) -> str:
    return _folded(posixpath.splitext(path)[0])


def sidecars_by_file(paths: Sequence[str], sidecars: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """Of the files that have any, with the most telling first."""
    if not (present := {_folded(each): each for each in sidecars}):
        return {}
    owners, found = short_name_owners(paths), {}
    for path in paths:
        is_owner = owners[short_name(path)] == path
        stems = [_folded(path), short_name(path)] if is_owner else [_folded(path)]
        names = [*(f"{stem}.xmp" for stem in stems), *_takeout_names(path), f"{stems[-1]}.json"]
        if own := tuple(present[name] for name in dict.fromkeys(names) if name in present):
            found[path] = own
    return found


def takeout_title(path: str) -> tuple[str, str]:
    """The stem of the name that a file was uploaded under, and the counter that Takeout added."""
    match = _COUNTER.fullmatch(without_edits(posixpath.basename(short_name(path))))
    return (match[1], match[2] or "") if match else ("", "")


def _takeout_names(path: str) -> Iterator[str]:
    """That of `a(1).jpg` is `a.jpg(1).json`, and an edited copy shares its original's."""
    folder, name = posixpath.split(_folded(path))
    (stem, counter), extension = takeout_title(path), posixpath.splitext(name)[1]
    prefix = f"{folder}/" if folder else ""
    for title, count in dict.fromkeys([(name, ""), (stem + extension, counter)]):
        for length in range(len(_SUPPLEMENT) + 1):
            yield f"{prefix}{title}{_SUPPLEMENT[:length]}{count}.json"
        if len(title) > TAKEOUT_LENGTH:  # Long names that are cut alike are numbered too.
            for other in (count, "", *(f"({number})" for number in range(1, 10))):
                yield f"{prefix}{title[:TAKEOUT_LENGTH]}{other}.json"


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()
