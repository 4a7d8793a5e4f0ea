import random

import pytest

from puzzlelab import InputError
from puzzlelab.lab.io.numerals import number
from puzzlelab.lab.io.tables import read_table


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize("between", ["", " ", "\xa0", "'", "the other mark"])
def test_numbers_come_back_in_any_notation(mark, between):
    rng = random.Random(1)
    between = {".": ",", ",": "."}[mark] if len(between) > 1 else between
    for _ in range(300):
        value = round(rng.uniform(-1, 1) * 10 ** rng.randrange(10), rng.randrange(5))
        assert number(f"{value:,}".translate({ord(","): between, ord("."): mark}), mark) == value


@pytest.mark.parametrize("cell", ["", ".", "-", "e5", "1,5", "0,125", "1.2.3", "12 ms", "1e999"])
def test_what_is_no_number(cell):
    assert number(cell, ".") is None


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a,5.125\nb,3", [5.125, 3]),
        ("a;5,125\nb;3", [5.125, 3]),
        ('a,"5,125"\nb,3', [5125, 3]),
        ("a 5,125\nb 3", [5125, 3]),
        ("a;5.125\nb;0.5", [5.125, 0.5]),
        ("a;5.125\nb;1.000.000", [5125, 10**6]),
        ("a\t5,125\t0,5\nb\t3\t1", [5.125, 3]),
    ],
)
def test_another_number_or_the_delimiter_settles_the_decimal_mark(text, values):
    assert read_table(text, "it").numbers(1) == values


@pytest.mark.parametrize(("text", "mark"), [("a;5.125\nb;3", ","), ("a\t5,125\nb\t3", ".")])
def test_a_mark_that_nothing_settles_is_refused_with_advice_that_works(text, mark):
    with pytest.raises(InputError, match=f"line 1: .* is ambiguous: save numbers with '{mark}'"):
        read_table(text, "it").numbers(1)
    assert read_table(text[:3] + mark + text[4:], "it").numbers(1) == [5.125, 3]


def test_every_line_is_a_row_or_is_accounted_for():
    text = "sep=;\nMy runs;;\nBy;Ann\n# new\nsort;n;time\n"
    text += "heap;1;2\n;;\nsort;n;time\nheap;2;-\nTotal;3;2\n"
    table = read_table(text, "it")
    assert table.headings == ["sort", "n", "time"]
    assert [row.line for row in table.rows] == [6, 9]
    assert [line for line, _, _ in table.asides] == [1, 2, 3, 4, 5, 7, 8, 10]
