from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from finename.errors import FinenameError
from finename.tables.numbers import number, share, with_plain_numbers
from finename.tables.reader import Row


def column(*cells, beside=""):
    rows = [Row(n, {"mass": cell}, {"lat": beside}) for n, cell in enumerate(cells, start=2)]
    return [number(row.cells["mass"]) for row in with_plain_numbers(Path("t.csv"), rows, ["mass"])]


@pytest.mark.parametrize(
    "cell", ["1201.5", "1201,5", "1,201.5", "1.201,5", "1 201,5", "1\u2019201.5", "+1,2015E3"]
)
def test_a_number_that_can_be_read_one_way(cell):
    assert number(cell) == 1201.5
    assert number("".join(chr(ord(c) + 0xFEE0) if "!" < c < "~" else c for c in cell)) == 1201.5


@pytest.mark.parametrize(
    "cell", ["", ".", "-", "1,200", "1,2,3", "3.5.2021", "nan", "1e999", "1 2"]
)
def test_what_is_no_number_or_could_be_two(cell):
    assert number(cell) is None


def test_a_share_has_no_thousands():
    assert [share(cell) for cell in ("0,125", "1,000", "12,5 %", "x%")] == [0.125, 1, 0.125, None]


def test_the_column_or_else_the_table_shows_the_decimal_mark():
    assert column("1,200", "2,5") == [1.2, 2.5]
    assert column("1,200", "2.5", "unknown") == [1200, 2.5, None]
    assert column("1.200", "1.201,5") == [1200, 1201.5]
    assert column("1,200", "850") == [1200, 850]
    assert column("1.200", "3") == [1.2, 3]
    assert column("1,200", beside="55.68") == column("1.200", beside="55,68") == [1200]


@pytest.mark.parametrize("cells", [("3", "1,200"), ("850", "1.200")])
def test_where_nothing_shows_it_the_row_is_named(cells):
    with pytest.raises(FinenameError, match=r"row 3: .* under mass could be 1200 or 1\.2; write"):
        column(*cells)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(-(10**9), 10**9)), st.sampled_from([",.", ".,", "\xa0,", "'."]))
def test_a_column_is_read_back_in_any_convention(wholes, marks):
    cells = [f"{value:,}".translate(str.maketrans(",.", marks)) for value in (0.5, *wholes)]
    assert column(*cells) == [0.5, *wholes]
