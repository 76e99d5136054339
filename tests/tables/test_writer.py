import csv
from pathlib import Path

import numpy as np
import pytest

from finename.tables.writer import write_csv


def read_back(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def test_it_writes_utf8_without_a_bom(tmp_path):
    write_csv(tmp_path / "out.csv", ["file", "label"], iter([['a, "b".jpg', "Mōlī\n鳥"]]))
    expected = 'file,label\r\n"a, ""b"".jpg","Mōlī\n鳥"\r\n'
    assert (tmp_path / "out.csv").read_bytes() == expected.encode()


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\tA1", "\rA1", " =1"])
def test_a_formula_stays_text_and_a_path_stays_the_same_path(tmp_path, text):
    write_csv(tmp_path / "out.csv", ["file", text], [[text, text]], path_columns=["file"])
    header, row = read_back(tmp_path / "out.csv")
    assert header == ["file", f"'{text}"]
    assert row == [f"./{text}", f"'{text}"]
    assert Path(row[0]) == Path(text)


def test_numbers_are_untouched_and_none_is_empty(tmp_path):
    row = [-3, -1e-7, np.float32(-0.5), "-33.4500", None, "a=b"]
    write_csv(tmp_path / "out.csv", list("abcdef"), [row])
    assert read_back(tmp_path / "out.csv")[1] == ["-3", "-1e-07", "-0.5", "-33.4500", "", "a=b"]


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    def rows():
        yield ["new"]
        raise OSError("disk full")

    path = tmp_path / "out.csv"
    write_csv(path, ["a"], [["old"]])
    with pytest.raises(OSError, match="disk full"):
        write_csv(path, ["a"], rows())
    assert read_back(path) == [["a"], ["old"]]
    assert list(tmp_path.iterdir()) == [path]


def test_a_caller_s_mistakes_are_caught(tmp_path):
    with pytest.raises(ValueError, match="not in the header"):
        write_csv(tmp_path / "out.csv", ["a"], [], path_columns=["file"])
    with pytest.raises(ValueError, match="longer"):
        write_csv(tmp_path / "out.csv", ["a", "b"], [[1]])
