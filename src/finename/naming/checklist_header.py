"""Which column of a checklist is which: by its heading, or in any language by its content."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from finename.naming.sentences import ranks_by_genus
from finename.tables.header import DELIMITERS, Header, Synonyms, TopRow, top_rows

_SCIENTIFIC_HEADINGS = (
    ("scientific name", "sci name", "latin name", "binomial", "scientific"),
    ("scientific names", "latin names", "latin", "taxon", "taxon name", "canonical name"),
)
SYNONYMS: Synonyms = {
    "name": (
        ("names", "common name", "common names", "english name", "vernacular name"),
        ("primary com name", "main common name"),  # eBird's and the IUCN's.
        ("species name", "breed name", "product name", "label name"),
        ("species", "breed", "breeds", "label", "labels", "product", "products"),
        *_SCIENTIFIC_HEADINGS,
        # A list with no binomials has only its heading to go by.
        ("nombre común", "nombre comun", "nom commun", "nom vernaculaire", "nome comum"),
        ("nom français", "deutscher name", "nome comune", "nederlandse naam"),
        # Beside a scientific name, these hold a rank such as Aves, or a Red List status.
        ("class name",),
        ("class", "classes", "category", "categories"),
    ),
    "scientific_name": _SCIENTIFIC_HEADINGS,
    "aliases": (("alias", "synonyms", "other names", "also known as", "aka"),),
    "genus": (("genus name",),),
}

_ROWS_READ = 200
_BINOMIAL = re.compile(r"(?P<genus>[A-Z][a-z]+)\s+(?:[x\u00d7]\s*)?(?P<epithet>[a-z-]{2,})(?!\w).*")
# For a genus that the lexicon lacks. A Sacred ibis and a Paloma bravia have only half of this.
_LATIN_ENDINGS = re.compile(r"\w+(us|um|a|is|es|on|ps|x) [\w-]+(us|um|is|ae|ii|ens|ans|ata|ica)")
_SAYS_SCIENTIFIC = re.compile(
    r"cient[ií][fv]|scienti|wissenschaft|wetenschap|vetenskap|vitenskap|videnskab|tieteelli"
    r"|naukow|bilimsel|\blate?i[nj]|научн|латин|学名|學名|학명",
    re.IGNORECASE,
)
_SAYS_NAME = re.compile(
    r"name|\bnama\b|\bno(m|ms|me|mes|mbre|mbres)\b|naam|navn|namn|nimi|nazwa|n[aá]zev|com[uú]n|comum|vulgar"
    r"|verna|\b(art|soort|laji|esp[eéè]cie|espèce|specie)s?\b|назван|和名|中文名|俗名",
    re.IGNORECASE,
)
_FAMILY = re.compile(r"[A-Z][a-z]+(idae|aceae|formes|ales)")


def header_by_content(lines: Sequence[str], known: Header | None) -> Header | None:
    """Add a column of binomials to the `known` header, or find the table that has one."""
    if known and (known.has_one_column or "scientific_name" in known.positions):
        return known
    for delimiter in known.delimiter if known else DELIMITERS:
        rows = top_rows(lines, delimiter, _ROWS_READ)
        if known:
            below = [row for row in rows if row.number > known.number]
            if found := _binomial_columns(below, list(known.other_positions.values())):
                return replace(known, positions={**known.positions, "scientific_name": found[0]})
        elif header := _foreign_header(rows):
            return header
    return known or _lone_heading(top_rows(lines, "\t", _ROWS_READ))


def _foreign_header(rows: Sequence[TopRow]) -> Header | None:
    """The header of a table whose headings are unknown, or one in place of none."""
    wide = [row for row in rows if len(row.cells) > 1]
    if 2 * len(wide) <= len(rows):
        return None
    width = max(len(row.cells) for row in wide)
    if not (found := _binomial_columns(wide, range(width))):
        return None
    latin = found[0]
    top = _heading_row(wide, latin)
    body = [row for row in wide if top is None or row.number > top.number]
    worded = [c for c in range(width) if c not in found and _holds_names(body, c)]
    if top is None:
        if len(found) > 1 or len(worded) != 1:
            return None
        headings = [f"column {column + 1}" for column in range(width)]
        positions = {"name": worded[0], "scientific_name": latin}
        first = next(row for row in wide if sum(map(bool, row.cells)) > 1 or _is_latin(row, latin))
        return Header(first.number - 1, first.delimiter, headings, positions)
    # Notes and habitats are words too, so only a heading can vouch for a column of names.
    words = set(_cell(top, latin).casefold().split())
    named = [
        column
        for column in worded
        if _SAYS_NAME.search(heading := _cell(top, column)) or words & {*heading.casefold().split()}
    ]
    positions = {"name": [*named, latin][0], "scientific_name": latin}
    return Header(top.number, top.delimiter, top.cells, positions)


def _heading_row(rows: Sequence[TopRow], latin: int) -> TopRow | None:
    """Above the first sure binomial stand titles, the header, and entries that are less sure."""
    above = [
        row
        for row in takewhile(lambda row: not _is_latin(row, latin), rows)
        if _cell(row, latin) and sum(map(bool, row.cells)) > 1
    ]
    for row in reversed(above):
        if _SAYS_SCIENTIFIC.search(_cell(row, latin)) or any(map(_SAYS_NAME.search, row.cells)):
            return row
    for row in reversed(above):
        if not (_BINOMIAL.fullmatch(cell := _cell(row, latin)) or _is_higher_taxon(cell)):
            return row
    return None


def _lone_heading(rows: Sequence[TopRow]) -> Header | None:
    """As "Nombre científico" is, above a plain list of binomials."""
    if rows and _binomial_columns(rows[1:], [0]):
        heading = rows[0].cells[0]
        if _SAYS_SCIENTIFIC.search(heading) or _SAYS_NAME.fullmatch(heading):
            return Header(rows[0].number, "\t", [heading], {"name": 0, "scientific_name": 0})
    return None


def _binomial_columns(rows: Sequence[TopRow], columns: Sequence[int]) -> list[int]:
    """The fullest first."""
    counts = {}
    for column in columns:
        if not any(_BINOMIAL.fullmatch(_cell(row, column)) for row in rows):
            continue  # Most lists are spared the reading of the genera.
        cells = [c for row in rows if (c := _cell(row, column)) and not _is_higher_taxon(c)]
        shaped = sum(_BINOMIAL.fullmatch(cell) is not None for cell in cells)
        latin = sum(_is_latin(row, column) for row in rows)
        if 2 * shaped >= len(cells) and 2 * latin >= shaped > 0:
            counts[column] = latin
    return sorted(counts, key=lambda column: -counts[column])


def _is_latin(row: TopRow, column: int) -> bool:
    if not (match := _BINOMIAL.fullmatch(_cell(row, column))):
        return False
    genus, epithet = match.group("genus", "epithet")
    return genus in ranks_by_genus() or _LATIN_ENDINGS.fullmatch(f"{genus} {epithet}") is not None


def _is_higher_taxon(cell: str) -> bool:
    return cell in ranks_by_genus() or _FAMILY.fullmatch(cell) is not None


def _holds_names(rows: Sequence[TopRow], column: int) -> bool:
    """Names differ from row to row, and are neither numbers, codes nor families."""
    cells = [cell for row in rows if (cell := _cell(row, column))]
    names = {c for c in cells if not (re.search(r"\d|^[A-Z]{1,4}$", c) or _FAMILY.fullmatch(c))}
    return 2 * len(names) > len(cells)


def _cell(row: TopRow, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""
