"""Tables in text: finding what parts the cells, and splitting the lines there."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from puzzlelab.errors import InputError

DELIMITERS = "\t;|,"  # the comma comes last, since it also stands in numbers and in prose
SPACES = " "
WHOLE = "\n"  # parts nothing, so that each line is one cell


class Row(NamedTuple):
    """The number and the text of the line on which a row starts, and its cells, stripped."""

    line: int
    text: str
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    def at(self, place: int) -> str:
        """A cell, which is empty if the row ends before it."""
        return self.cells[place] if place < len(self.cells) else ""


def find_delimiter(sample: Sequence[str], *, cells: int = 2, default: str = SPACES) -> str:
    """The mark that parts over half of these lines into at least so many cells, if any does."""
    votes = {mark: sum(line.count(mark) >= cells - 1 for line in sample) for mark in DELIMITERS}
    best = max(votes, key=votes.__getitem__)
    return best if 2 * votes[best] > len(sample) else default


def read_rows(
    lines: Iterable[tuple[int, str]], delimiter: str, name: str, *, quoted: bool = True
) -> Iterator[Row]:
    """The rows in numbered lines, such as `enumerate(text.split("\\n"), 1)`, of the file `name`.

    Quotes are read as a spreadsheet reads them, but one that is left open is refused, since it
    would swallow the rows after it. Unless `quoted`, and between SPACES, a quote is just a quote.
    """
    if delimiter in (SPACES, WHOLE):
        for number, text in lines:
            yield Row(number, text, text.split() if delimiter == SPACES else [text.strip()])
        return
    taken: list[tuple[int, str]] = []  # the lines of the present row

    def feed() -> Iterator[str]:
        for number, text in lines:
            taken.append((number, text))
            yield text + "\n"

    quote = '"' if quoted else None
    split = partial(csv.reader, delimiter=delimiter, quotechar=quote, skipinitialspace=True)
    try:
        for cells in split(feed()):
            if "\n" in "".join(cells):  # a cell of several lines, unless its quote is a stray one
                next(split((text for _, text in taken), strict=True))
            yield Row(*taken[0], [cell.strip() for cell in cells])
            taken.clear()
    except csv.Error as error:
        cause = f"a quotation mark is not closed, or a cell is too long ({error})"
        raise InputError(f"{name}, line {taken[0][0]}: {cause}") from None
