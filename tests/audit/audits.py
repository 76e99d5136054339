"""Audits as a user's script would, and reads the result."""

import json

import lxml.html
from as_a_user import command

from finename.tables.writer import write_csv


def audit(source, *options, out=None):
    """The contents of `audit.json`."""
    command("audit", source, *options, *(["--out", out] if out else [])).succeeded()
    return json.loads(((out or source) / "audit.json").read_bytes())


def worries(figures):
    return " ".join(worry["text"] for worry in figures["worries"])


def written(path, header, rows):
    write_csv(path, header, rows)
    return path


def page(folder):
    """`audit.html`, parsed."""
    return lxml.html.fromstring((folder / "audit.html").read_text(encoding="utf-8"))


def texts(element, path):
    return [" ".join(each.text_content().split()) for each in element.xpath(path)]


def table_in(element, key):
    """The cells of the first table of that section."""
    rows = element.xpath(f'(//section[@id="{key}"]//table)[1]//tr[td]')
    return [texts(row, "td") for row in rows]
