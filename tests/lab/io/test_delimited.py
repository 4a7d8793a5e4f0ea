import csv
import io
import random

import pytest

from puzzlelab import InputError
from puzzlelab.lab.io.delimited import DELIMITERS, SPACES, find_delimiter, read_rows


def rows(text, delimiter=",", **options):
    found = read_rows(enumerate(text.split("\n"), 1), delimiter, "it.csv", **options)
    return [(row.line, row.cells) for row in found]


@pytest.mark.parametrize("delimiter", DELIMITERS)
def test_what_the_csv_module_writes_is_read_back(delimiter):
    rng = random.Random(1)
    marks = 'ж ,;|"\t\n'
    table = [[f"a{''.join(rng.choices(marks, k=4))}z" for _ in range(3)] for _ in range(300)]
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter, lineterminator="\n").writerows(table)
    assert [cells for _, cells in rows(file.getvalue().strip(), delimiter)] == table


def test_a_row_has_the_number_of_its_first_line():
    assert rows('a, "b\nc"\n\n"d" , e ') == [(1, ["a", "b\nc"]), (3, []), (4, ["d", "e"])]


@pytest.mark.parametrize("text", ['a\n"b', 'a\n"b\nc\nd', 'a\n"b\nc\n"d\ne', "a\n" + "b" * 200_000])
def test_an_open_quote_or_an_endless_cell_is_refused_where_it_starts(text):
    with pytest.raises(InputError, match=r"it\.csv, line 2: a quotation mark is not closed"):
        rows(text)


def test_a_quote_may_be_just_a_quote():
    assert rows('"a\tb\nc', "\t", quoted=False) == [(1, ['"a', "b"]), (2, ["c"])]
    assert rows(' "a \t b', SPACES) == [(1, ['"a', "b"])]


def test_the_delimiter_is_on_most_lines_and_a_comma_loses_a_tie():
    assert find_delimiter(["1,5;2,5", "3,5;4,5"]) == ";"
    assert find_delimiter(["a,b", "c,d;e", "title"]) == ","
    assert find_delimiter(["a;1,2,3", "b;4,5,6"], cells=3) == ","
    assert find_delimiter(["a,b", "c"]) == SPACES
    assert find_delimiter([], default=",") == ","
