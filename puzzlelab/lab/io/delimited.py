"""Tables in text: finding what parts the cells, and splitting the lines there."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from puzzlelab.errors import InputError

DELIMITERS = "\t;|,"  # the comma comes last, since it also stands in numbers and in prose
SPACES = " "


class Row(NamedTuple):
    """A row's cells, stripped, and the number of the line on which it starts."""

    line: int
    cells: list[str]


def find_delimiter(sample: Sequence[str], *, cells: int = 2) -> str | None:
    """The mark that parts over half of these lines into at least so many cells, if any does."""
    votes = {mark: sum(line.count(mark) >= cells - 1 for line in sample) for mark in DELIMITERS}
    best = max(votes, key=votes.__getitem__)
    return best if 2 * votes[best] > len(sample) else None


def read_rows(
    lines: Iterable[tuple[int, str]], delimiter: str, name: str, *, quoted: bool = True
) -> Iterator[Row]:
    """The rows in numbered lines, such as `enumerate(text.split("\\n"), 1)`, of the file `name`.

    Quotes are read as a spreadsheet reads them, but one that is left open is refused, since it
    would swallow the rows after it. Unless `quoted`, and between SPACES, a quote is just a quote.
    """
    if delimiter == SPACES:
        yield from (Row(number, text.split()) for number, text in lines)
        return
    numbers: list[int] = []  # of the lines that the present row has taken
    texts: list[str] = []

    def feed() -> Iterator[str]:
        for number, text in lines:
            numbers.append(number)
            texts.append(text + "\n")
            yield texts[-1]

    def split(source: Iterable[str], *, strict: bool) -> Iterator[list[str]]:
        return csv.reader(
            source,
            delimiter=delimiter,
            quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=strict,
        )

    try:
        for cells in split(feed(), strict=False):
            if "\n" in "".join(cells):  # a cell of several lines, unless its quote is a stray one
                next(split(texts, strict=True))
            yield Row(numbers[0], [cell.strip() for cell in cells])
            numbers.clear()
            texts.clear()
    except csv.Error as error:
        cause = f"a quotation mark is not closed, or a cell is too long ({error})"
        raise InputError(f"{name}, line {numbers[0]}: {cause}") from None
