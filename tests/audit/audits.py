"""Audits as a user's script would, and reads the result."""

import json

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
