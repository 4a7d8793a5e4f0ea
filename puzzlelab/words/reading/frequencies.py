"""Which of the numbers beside a list's words say how common they are."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from puzzlelab.words.reading.line_shapes import NUMBER, is_usual, sample, visible
from puzzlelab.words.reading.word_tables import SAMPLE_COLUMNS, Table, cells_at

FEW_LINES = 10  # so few counts can be 1, 2, 3… in some order by chance
LARGEST = 1e100  # so that any sum of them is still a number
FIELDS = 3  # how many are tried on each side of a line's word

Frequencies = list[float | None]  # None for a line that has none

_HEADING = re.compile(
    r"fr[eé][qc]|count(?!r|y)|occurr?ence|частот|количество|кол-во|вхожден|häufigkeit|anzahl"
    r"|^(n|cnt|uses|hits|total|weight|share|доля|ipm|per.million|prob\w*)$"
)
_NOT_OF_USES = re.compile(r"rank|log|zipf|class|letter|char|syllab|ранг|букв|слог")
_MARKED = re.compile(r"""["']?\s*(?:[:=(\[]|[-–—]\s)\s*(.*?)[)\]]?[,;]?""")  # as in "cat: 12"
_IN_THREES = re.compile(r"\d{1,3}( \d{3})*")
_THREE_DECIMALS = re.compile(r"\d+\.\d{3}")
_PLAIN = re.compile(r"-?(\d+|\d*\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
_ORNAMENTS = str.maketrans("", "", "%' \xa0\u202f")


def are_frequencies(found: Frequencies) -> bool:
    """Whether most lines have a number, none negative, which does more than number the lines."""
    known = [number for number in found if number is not None]
    return 2 * len(known) > len(found) and min(known) >= 0 and not _is_numbering(known)


def first_frequencies(columns: Iterable[list[str]]) -> Frequencies | None:
    """The numbers of the first of these columns that holds frequencies."""
    numeric = (numbers(texts) for texts in columns if any(numbers(sample(texts))))
    return next(filter(are_frequencies, numeric), None)


def likely_columns(table: Table, words: list[str]) -> Iterator[list[str]]:
    """Where the frequencies may be, likeliest first. `words` are the word cells, trimmed."""
    at = table.word_column
    if table.headings:
        places = [index for index, heading in enumerate(table.headings) if _heads_uses(heading)]
    else:
        places = [*range(at + 1, min(table.width, SAMPLE_COLUMNS)), *reversed(range(at))]
    yield from map(table.cells, places)
    cells = table.cells(at)
    if cells != words:
        pairs = zip(map(visible, cells), words, strict=True)
        parts = [cell.partition(word or " ") for cell, word in pairs]
        yield from _fields([after for _, _, after in parts], 1)
        yield from _fields([before for before, _, _ in parts], -1)


def _heads_uses(heading: str) -> bool:
    return bool(_HEADING.search(heading.lower())) and not _NOT_OF_USES.search(heading.lower())


def _fields(texts: list[str], direction: int) -> Iterator[list[str]]:
    """The columns of what stands on one side of the words, nearest first."""
    some = [text.strip() for text in sample(texts)]
    if all(map(_IN_THREES.fullmatch, some)) and len({text.count(" ") for text in some}) > 1:
        yield texts  # "1 234 567" is one number, where other lines have fewer parts
    if any(NUMBER.fullmatch(field) for text in some for field in _split(text, direction)):
        rows = [_split(text, direction) for text in texts]
        yield from (cells_at(rows, index) for index in range(FIELDS))


def _split(text: str, direction: int) -> list[str]:
    marked = _MARKED.fullmatch(text) if direction > 0 else None
    return [marked[1]] if marked else re.findall(r"[^ \t]+", text.rstrip(",;"))[::direction]


def numbers(texts: list[str]) -> Frequencies:
    """A column's numbers. Whether "," and "." part thousands or decimals is settled once."""
    texts = [text.translate(_ORNAMENTS).removeprefix("+") for text in texts]
    figures = list(filter(NUMBER.fullmatch, texts))
    marks = {ord(mark): "" if _parts_thousands(mark, figures) else "." for mark in ",."}
    return [_number(text.translate(marks)) for text in texts]


def _parts_thousands(mark: str, figures: list[str]) -> bool:
    if all(map(_THREE_DECIMALS.fullmatch, figures)):
        return False
    grouped = re.compile(rf"[1-9]\d{{0,2}}([{mark}]\d{{2,3}})*[{mark}]\d{{3}}([^\d{mark}]\d+)?")
    return all(grouped.fullmatch(figure) for figure in figures if mark in figure)


def _number(text: str) -> float | None:
    value = float(text) if _PLAIN.fullmatch(text) else math.inf
    if abs(value) >= LARGEST:
        return None
    return int(value) if text.isdecimal() else value


def _is_numbering(values: list[float]) -> bool:
    """Whether they are row numbers, ranks or ids: 1, 2, 3…, which a longer list may shuffle."""
    if len(values) > FEW_LINES and values != sorted(values, reverse=True):
        values = sorted(values)
    elif values[0] > 1:
        return False
    return is_usual([after - before == 1 for before, after in pairwise(values)])
