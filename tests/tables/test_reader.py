import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from finename.errors import FinenameError
from finename.tables.reader import Row, read_table
from finename.tables.text import decoded

TRUTH = 'file,label\na.jpg,Rüppell\'s vulture\nb.jpg,"Gull, Herring"\n'
CELLS = [
    {"file": "a.jpg", "label": "Rüppell's vulture"},
    {"file": "b.jpg", "label": "Gull, Herring"},
]
quick = settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, **options):
        path = tmp_path / "truth.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, ["file", "label"], **options)

    return write_and_read


@pytest.mark.parametrize(
    "content",
    [
        TRUTH,
        TRUTH.rstrip(),
        TRUTH + "Total,2\n\n",
        TRUTH.encode("utf-8-sig"),
        TRUTH.encode("utf-16"),
        TRUTH.encode("cp1252"),
        TRUTH.replace("\n", "\r\n"),
        TRUTH.replace("\n", "\r"),
        TRUTH.replace("\n", ",,\n"),
        TRUTH.replace("\n", "\n\n,\n  \n"),
        TRUTH.replace("file,label", " FILE , Label_"),
        "Survey; May, 2024\n\n" + TRUTH,
        "sep=;\nfile;label\na.jpg;Rüppell's vulture\nb.jpg;Gull, Herring\n",
        "label\tnote\tfile\nRüppell's vulture\t\ta.jpg\nGull, Herring\tx\tb.jpg\n",
        ',file,label\n0, a.jpg\xa0, Rüppell\'s vulture\n1,b.jpg, "Gull, Herring" \n',
        TRUTH.replace("b.jpg", "\ufefffile,label\nb.jpg"),
    ],
)
def test_however_it_was_saved_a_table_reads_the_same(read, content):
    assert [row.cells for row in read(content)] == CELLS


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
@pytest.mark.parametrize(
    "label",
    [
        *("Cigüeña blanca", "Ñandú", "Grèbe huppé", "Œdicnème criard", "Weißstorch", "Gavião"),
        *("Grønnfink", "Þúfutittlingur", "Città", "MÉSANGE BLEUE", "Salix \u00d7 rubens", "±3 €"),
    ],
)
def test_the_accents_of_a_short_file_come_out_right(read, label, encoding):
    assert read(f"file;label\r\na;{label}\r\n".encode(encoding))[0].cells["label"] == label


@quick
@given(st.text(st.characters(codec="utf-8", exclude_characters="\ufeff")))
def test_utf_8_is_never_taken_for_anything_else(text):
    assert decoded(text.encode()) == text


def test_rows_know_their_line_and_have_every_column(read):
    rows = read('Title\nfile,label,note\n\na,b,"two\nlines"\nc,d\n', optional=["note", "site"])
    assert rows == [
        Row(4, {"file": "a", "label": "b", "note": "two\nlines", "site": ""}),
        Row(6, {"file": "c", "label": "d", "note": "", "site": ""}),
    ]


def test_the_most_certain_heading_wins(read):
    synonyms = {"label": [["common name"], ["class", "species"]]}
    assert read("file,class,CommonName\na,b,c", synonyms=synonyms)[0].cells["label"] == "c"
    assert read("file,label,CommonName\na,b,c", synonyms=synonyms)[0].cells["label"] == "b"
    with pytest.raises(FinenameError, match='row 1: both "class" and "species"'):
        read("file,class,species\na,b,c", synonyms=synonyms)


def test_a_required_cell_can_be_allowed_to_be_blank(read):
    assert read("file,label\na,", may_be_blank=["label"])[0].cells == {"file": "a", "label": ""}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", 'no header row with "file" and "label"'),
        ("file,kind\na,b\n", "no header row"),
        ("file,label,Label\na,b,c\n", "row 1: both"),
        ("file,label\na,b\nc,Gull, Herring\n", "row 3: more cells than headings"),
        ("file,label\na,b\nc;d\n", "row 3: the cells are not separated by ','"),
        ("file,label\n\na,\n", "row 3: the label is empty"),
        ('file,label\na,"b\nc,d\n', "row 2: a quotation mark is not closed"),
        ('file,label\na,"b\nc,"d"\n', "row 2: a quotation mark is not closed"),
        ('file,label\na,b\nc,"d', "row 3: a quotation mark is not closed"),
        (TRUTH.encode("utf-16-le"), "not text in UTF-8 or Windows-1252"),
        (b"PK\3\4\x14\0\6\0", "no workbook that can be read"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "no workbook that can be read"),
        ("<html><table><tr><td>file", "a web page or XML"),
    ],
)
def test_an_error_names_the_file_the_row_and_the_cause(read, content, message):
    with pytest.raises(FinenameError, match=rf"truth\.csv.*{message}"):
        read(content)


def test_a_missing_or_oversized_file_is_refused(tmp_path):
    path = tmp_path / "truth.csv"
    with pytest.raises(FinenameError, match="cannot read the file"):
        read_table(path, ["file"])
    with path.open("wb") as file:
        file.truncate(200_000_001)
    with pytest.raises(FinenameError, match="limit of 200 MB"):
        read_table(path, ["file"])


cell = st.text("aé鳥 ,;\t\n\"'", min_size=1, max_size=8).map(str.strip).filter(bool)


@quick
@given(rows=st.lists(st.tuples(cell, cell), max_size=5), delimiter=st.sampled_from(",;\t"))
def test_what_a_spreadsheet_writes_is_read_back(read, rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("file", "label"), *rows])
    assert [tuple(row.cells.values()) for row in read(text.getvalue())] == rows


@quick
@given(body=st.binary(max_size=40) | st.text('a ,;\t\r\n"', max_size=40).map(str.encode))
def test_any_body_gives_filled_rows_or_a_clear_error(read, body):
    try:
        rows = read(b"file,label\n" + body)
    except FinenameError:
        return
    assert all(all(row.cells.values()) for row in rows)
