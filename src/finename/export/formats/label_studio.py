"""Label Studio tasks with our labels as predictions, and the labelling config that shows them."""

import json
from pathlib import Path
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from finename.curation.label_studio import CHOICES, OTHER_NAME
from finename.curation.typed_answers import CANNOT_TELL
from finename.datasets.labelled import left_out
from finename.export.safe_names import xml_text
from finename.export.selection import Item, Selection
from finename.pages.thumbnails import data_url
from finename.photos.errors import PhotoError
from finename.run.classes import NOT_A_SUBJECT
from finename.tables.atomic import replacing

_SHOWN_BY_BROWSERS = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp")
_PREVIEW_SIDE = 768


def config_path(output: Path) -> Path:
    return output.with_name(f"{output.stem}.config.xml")


def write(selection: Selection, output: Path) -> list[Item]:
    items, written, unread = selection.once_each(), list[Item](), []
    with (
        selection.opened.progress.task("Writing tasks", len(items)) as advance,
        replacing(output) as temporary,
        temporary.open("w", encoding="utf-8") as file,
    ):
        file.write("[")
        for item in items:
            try:
                task = json.dumps(_task(selection, item))
            except PhotoError as error:
                unread.append(f"{item.record.path} ({error})")
            else:
                file.write(f"{',' if written else ''}\n{task}")
                written.append(item)
            advance(1)
        file.write("\n]\n")
    with replacing(config_path(output)) as temporary:
        temporary.write_text(_config(selection), encoding="utf-8")
    selection.note(left_out("files that cannot be read", unread))
    selection.note([f"The project's labelling config is in {config_path(output)}."])
    return written


def _task(selection: Selection, item: Item) -> dict[str, object]:
    label, is_known = item.label, item.label.status != "unknown"
    choice = {"choices": [xml_text(item.own.name) if is_known else CANNOT_TELL]}
    result = {"from_name": CHOICES, "to_name": "image", "type": "choices", "value": choice}
    score = label.confidence if is_known else 0
    return {
        "data": {
            "image": _address(selection, item),
            "file": label.file,
            "photo": item.record.digest,
            "status": label.status,
        },
        "predictions": [{"model_version": "finename", "score": score, "result": [result]}],
    }


def _address(selection: Selection, item: Item) -> str:
    photos, path = selection.opened.photos, item.record.path
    if not path.lower().endswith(_SHOWN_BY_BROWSERS):
        return data_url(photos.frame(item.row, _PREVIEW_SIDE), _PREVIEW_SIDE)
    if root := photos.folder.local_path:
        # Label Studio serves a folder that lies below its document root, and not the root itself.
        return f"/data/local-files/?d={quote(f'{root.name}/{path}', errors='surrogateescape')}"
    location = photos.folder.location
    return f"{location}/{quote(path) if location.startswith('http') else path}"


def _config(selection: Selection) -> str:
    current = selection.current
    names = sorted((current.classes[each].name for each in current.counts), key=str.casefold)
    view = Element("View")
    SubElement(view, "Image", name="image", value="$image", zoom="true")
    SubElement(view, "Filter", name="filter", toName=CHOICES, minlength="1")
    choices = SubElement(
        view, "Choices", name=CHOICES, toName="image", choice="multiple", showInline="true"
    )
    for name in dict.fromkeys(map(xml_text, (*names, NOT_A_SUBJECT, CANNOT_TELL))):
        # In a value, "$5" would be read as a field of the task. An alias is what gets stored.
        shown = name.replace("$", "\N{FULLWIDTH DOLLAR SIGN}")
        SubElement(choices, "Choice", {"value": shown} | ({} if shown == name else {"alias": name}))
    hint = "A name that is not listed"
    SubElement(view, "TextArea", name=OTHER_NAME, toName="image", rows="1", placeholder=hint)
    indent(view)
    return tostring(view, encoding="unicode") + "\n"
