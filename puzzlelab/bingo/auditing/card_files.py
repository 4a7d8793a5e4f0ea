"""Reading anybody's cards. Any file becomes lines of cells, in which the cards are then found."""

import json
import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache
from itertools import chain, groupby, zip_longest
from statistics import mode
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from puzzlelab.bingo.rules import (
    BALLS,
    COLUMNS,
    NOT_A_BALL,
    NUMBERINGS,
    PER_ROW,
    PER_TICKET,
    ROWS,
    STRIP,
    Cards,
    are_strips,
    column_edges,
    flat,
    likeliest_numbering,
    misplaced,
    ticket_faults,
)
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.io.delimited import SPACES, find_delimiter, read_rows
from puzzlelab.lab.io.files import PathLike
from puzzlelab.lab.io.text import read_text

FORMAT = 1
STAMP = "# puzzlelab bingo format"
GRID_NAMES = [f"c{column + 1}" for column in range(COLUMNS)]
MAX_BYTES = 200_000_000
MAX_CELLS = 200  # in a line
MAX_LABELS = 4  # numbers beside the cards, such as a ticket's own
SAMPLE_LINES = 3000  # enough to tell how the cards are laid out
TEXT = 254  # a cell is one byte: 0 for a blank, a ball, NOT_A_BALL, or this
_BLANK = re.compile(r"[-–—−_.*·xX ]*|null|none|nil|nan|n/?a|#n/a|<na>|\\n|blank", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?[0-9]+([.,][0-9]*)?(e[-+]?[0-9]+)?", re.IGNORECASE)
_FENCE_OR_COMMENT = re.compile(r"^(```| *//).*", re.MULTILINE)
_QUOTED_LINE = re.compile(r'^ *"([^"\n]*)",? *$', re.MULTILINE)
_BOX_DRAWING = re.compile("[\u2500-\u257f]")
_PRINTED_LIST = r"""^[^,;\t"\n]*\[\s*((null|None|nan|[0-9.]+|'.?.?')[\s,]+){4}"""
_LISTS = re.compile(r'\A\s*(\{|\[\s*[\[{\]"])|' + _PRINTED_LIST, re.MULTILINE)
_FROM_0, _FROM_1 = bytes(range(COLUMNS)), bytes(range(1, COLUMNS + 1))  # headers that count


class Line(NamedTuple):
    """A line of a table or a list in JSON, without its trailing blanks."""

    place: int | str
    cells: bytes
    texts: list[str] | None  # kept only where a cell is TEXT
    numbers: int
    width: int  # with the trailing blanks
    is_caption: bool  # a blank line, a title, or a header that counts the columns


class _Problem(Exception):
    """What is wrong, and on which line. `read_cards` adds the file's name."""


def read_cards(
    path: PathLike, *, numbering: str | None = None, encoding: str | None = None
) -> Cards:
    """Read the tickets or strips in a file, valid or not, as most programs and people save them.

    Args:
        path: A CSV, JSON or text file of up to 200 MB, with a row, a ticket or a strip on each
            line or in each list. Titles, headers and ids are skipped.
        numbering: "uk" or "tambola". It matters only where rows list their five numbers with no
            blanks between them. By default, the one that fits best.
        encoding: The file's encoding. By default it is detected.

    Returns:
        A uint8 array of tickets (n, 3, 9) or strips (n, 6, 3, 9). A blank is 0, and a number
        that is no ball is 255.

    Example:
        >>> from pathlib import Path
        >>> from puzzlelab import bingo
        >>> _ = Path("mine.txt").write_text("1 22 41 63 80\\n10 35 44 52 90\\n9 29 59 69 71")
        >>> print(bingo.read_cards("mine.txt")[0])
        [[ 1  0 22  0 41  0 63  0 80]
         [ 0 10  0 35 44 52  0  0 90]
         [ 9  0 29  0  0 59 69 71  0]]
    """
    text = _FENCE_OR_COMMENT.sub("", read_text(path, encoding=encoding, limit=MAX_BYTES))
    try:
        is_lists = _LISTS.search(text[:1000])
        lines, said_strips = _list_lines(text) if is_lists else _table_lines(text, str(path))
        tickets = _find_tickets(lines, numbering)
    except _Problem as problem:
        cause, place = problem.args
        where = f"line {place}" if isinstance(place, int) else place
        raise InputError(f"{path}, {where}: {cause}") from None
    if len(tickets) % STRIP == 0 and (said_strips or are_strips(tickets)):
        return tickets.reshape(-1, STRIP, ROWS, COLUMNS)
    return tickets


@lru_cache(maxsize=4096)
def _cell(text: str) -> int:
    text = unicodedata.normalize("NFKC", text).strip().strip("'\"").replace("−", "-")
    if _NUMBER.fullmatch(text) and (value := float(text.replace(",", "."))).is_integer():
        return max(int(value), 0) if -1 <= value <= BALLS else NOT_A_BALL
    return 0 if _BLANK.fullmatch(text) else TEXT


def _line(place: int | str, texts: list[str]) -> Line:
    cells = bytes(map(_cell, texts)).rstrip(b"\0")
    words = cells.count(TEXT)
    numbers = len(cells) - cells.count(0) - words
    if words:
        is_caption = numbers < PER_ROW - 1  # a row with one mistyped number is still a row
    else:
        is_caption = numbers < 2 and sum(map(texts.count, ("0", "None", "null"))) < COLUMNS - 1
    is_caption = is_caption or _FROM_0 in cells or _FROM_1 in cells
    return Line(place, cells, texts if words else None, numbers, len(texts), is_caption)


def _table_lines(text: str, name: str) -> tuple[list[Line], bool]:
    """The lines, and whether a header says that they are strips."""
    stamp = re.search(f"{STAMP} ([0-9]{{1,9}})", text[:1000])
    if stamp and int(stamp[1]) > FORMAT:
        raise _Problem(f"this release reads format {FORMAT}, not {stamp[1]}: upgrade puzzlelab", 1)
    text = _BOX_DRAWING.sub("|", _QUOTED_LINE.sub(r"\1", text))
    opening = text[:100_000].split("\n")
    sample = [line for line in opening if len(re.findall("[0-9]+", line)) >= PER_ROW]
    delimiter = find_delimiter(sample, cells=PER_ROW) or SPACES
    lines: list[Line] = []
    header: list[str] = []
    rows: list[int] = []  # what the column called "row" says
    for number, texts in read_rows(enumerate(text.split("\n"), 1), delimiter, name):
        line = _line(number, texts)
        if line.is_caption:
            names = [cell.lower() for cell in texts]
            header = names if _name_one_row(names) else header
        elif header:  # columns named c1 to c9 are taken by name
            if len(line.cells) > len(header):
                raise _Problem(f"it has more cells than the header's {len(header)}", number)
            record = dict(zip_longest(header, texts, fillvalue=""))
            line = _line(number, [record[column] for column in GRID_NAMES])
            if "row" in record:
                rows.append(_cell(record["row"]))
                if rows[0] <= 1 and rows[-1] != rows[0] + (len(rows) - 1) % ROWS:
                    raise _Problem("a row is missing or out of order: a ticket has 3", number)
        lines.append(line)
    return lines, "strip" in header


def _name_one_row(names: Collection[Any]) -> bool:
    """Whether the names have c1 to c9, and no c10 or second c1 to show that the cells go on."""
    return set(names) >= set(GRID_NAMES) and sum(str(name).startswith("c1") for name in names) == 1


def _list_lines(text: str) -> tuple[list[Line], bool]:
    """The lists in JSON or a printed array, and whether they are named or nested as strips."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str)
    values = []
    at = 0
    try:
        while start := re.compile(r"\S").search(text, at):
            value, at = decoder.raw_decode(text, start.start())
            values.append(value)
        lines = _lists_in(values[0] if len(values) == 1 else values, "$")
    except json.JSONDecodeError as error:
        if "{" in text or "..." in text or text.count("[") != text.count("]"):
            cause = f"not valid JSON, nor an array printed in full: {error.msg}"
            raise _Problem(cause, error.lineno) from None
        lists = enumerate(re.findall(r"\[([^][]*)\]", text), 1)
        lines = [_line(f"list {n}", re.split(r"\s*,\s*|\s+", items.strip())) for n, items in lists]
    except RecursionError:
        raise _Problem("the JSON is nested too deeply", 1) from None
    last = str(lines[-1].place) if lines else ""
    return lines, bool(re.search(r"(?i)strip|[0-9]\]\[5\]\[2\]$", last))


def _lists_in(value: Any, place: str) -> list[Line]:
    """Of an object's members, those most like cards are taken. The others are notes on them."""
    items = value if isinstance(value, dict) else dict(enumerate(value))
    if isinstance(value, dict) and _name_one_row(items):
        items = {name: items[name] for name in GRID_NAMES}
    inner = {key: item for key, item in items.items() if isinstance(item, list | dict)}
    if not inner and (isinstance(value, list) or len(items) >= COLUMNS):
        return [_line(place, [str(item) for item in items.values()])]
    members = [_lists_in(item, f"{place}[{checks.brief(key)}]") for key, item in inner.items()]
    if isinstance(value, dict) and len(members) > 1:
        best = max(map(_likeness, members))
        members = [lines for lines in members if _likeness(lines) == best]
    return list(chain.from_iterable(members))


def _likeness(lines: list[Line]) -> int:
    """Most like cards are lists with blanks, then several lists, then one, then flags."""
    data = [line for line in lines if not line.is_caption and max(line.cells, default=0) > 9]
    return 3 if any(2 * line.width > 3 * line.numbers for line in data) else min(len(data), 2)


def _find_tickets(lines: list[Line], numbering: str | None) -> Cards:
    """A line holds one row or more, with or without their blanks, and perhaps some labels."""
    data = [line for line in lines if not line.is_caption]
    if not data:
        expected = "lines of 9 cells (a row), 27 (a ticket) or 162 (a strip)"
        raise _Problem(f"found no cards: expected {expected}", 1)
    widest = max(data, key=lambda line: len(line.cells))
    cells = len(widest.cells)
    if cells > MAX_CELLS:
        raise _Problem(f"it has {cells:,} cells, and the limit is {MAX_CELLS}", widest.place)
    usual = mode(line.numbers for line in data)
    rows = max(n for n in (1, ROWS, ROWS * STRIP) if n == 1 or usual >= n * PER_ROW - MAX_LABELS)
    width = max(cells + COLUMNS - PER_ROW, rows * COLUMNS)  # a row may end in four blanks
    padded = b"".join(line.cells.ljust(width, b"\0") for line in data)
    table = np.frombuffer(padded, np.uint8).reshape(-1, width)
    # Without blanks a row's numbers stand together. On a real ticket that is rare.
    compact = 3 * sum(0 in line.cells for line in data) < len(data) and usual >= rows * PER_ROW
    sample = table[:SAMPLE_LINES]
    columns = _grid_columns(sample, COLUMNS)
    size = rows * (PER_ROW if compact else COLUMNS)
    side_by_side = not compact and _are_side_by_side(sample[:, columns])
    if not side_by_side:
        columns = (_compact_columns if compact else _grid_columns)(sample, size)[:size]
    if not columns:
        remedy = "list rows, not columns, from low to high"
        raise _Problem(f"most numbers are in wrong columns: {remedy}", data[0].place)
    grid = _take(table, columns, data)
    if side_by_side or rows == 1:
        _check_threes(lines, data)
    if side_by_side:
        across = _not_blank(_bands(grid))
        down = _not_blank(_bands(grid).swapaxes(0, 1))
        return down if are_strips(down) and not are_strips(across) else across
    if compact and rows > 1 and (np.diff(grid[:, :PER_TICKET].astype(np.int16)) > 0).all():
        remedy = "list each ticket row by row"
        raise _Problem(f"the numbers are sorted, so the rows are lost: {remedy}", data[0].place)
    return _spread(grid.reshape(-1, PER_ROW), numbering) if compact else flat(grid)


def _grid_columns(table: Cards, size: int) -> list[int]:
    """Every run of `size` columns in which most numbers fit their tens, under either numbering."""
    windows = sliding_window_view(table, size, axis=1)
    tens = np.arange(size) % COLUMNS * 10
    fits = ((windows > 0) & (windows >= tens) & (windows <= tens + 10)).sum(axis=0)
    score = fits.sum(axis=1)
    mostly_fit = 2 * score > np.count_nonzero(windows, axis=(0, 2))
    starts: list[int] = []
    for start in np.argsort(-score, kind="stable").tolist():
        apart = all(abs(start - other) >= size for other in starts)
        if apart and mostly_fit[start] and np.count_nonzero(fits[start]) > 2:  # two ids could fit
            starts.append(start)
    return [start + column for start in sorted(starts) for column in range(size)]


def _compact_columns(table: Cards, size: int) -> list[int]:
    """The run of `size` columns in which most numbers ascend."""
    windows = sliding_window_view(table, size, axis=1)
    rows = windows.reshape(*windows.shape[:2], -1, PER_ROW)
    score = ((rows[..., :-1] < rows[..., 1:]) & (rows[..., 1:] <= BALLS)).sum(axis=(0, 2, 3))
    whole = ((windows > 0) & (windows <= BALLS)).sum(axis=(0, 2))
    start = int(np.lexsort((score, whole))[-1])  # in a tie, labels come first
    return list(range(start, start + size))


def _take(table: Cards, columns: list[int], data: list[Line]) -> Cards:
    """The columns that hold the cards. No text may stand in them, and only labels beside them."""
    grid = table.take(columns, axis=1)
    if (grid == TEXT).any():
        line, column = np.argwhere(grid == TEXT)[0]
        text = checks.brief((data[line].texts or [])[columns[column]])
        raise _Problem(f"{text} is neither a whole number nor a blank", data[line].place)
    outside = (table > 0) & (table != TEXT)
    outside[:, columns] = False
    beyond = outside[:, columns[-1] :]
    strays = beyond[:, beyond.sum(axis=0) * ROWS < len(table)].any(axis=1)  # labels are regular
    strays |= outside.sum(axis=1) > max(MAX_LABELS, len(columns) // COLUMNS)
    if strays.any():
        cause = "a number lies outside the columns of a row, a ticket or a strip"
        raise _Problem(cause, data[int(strays.argmax())].place)
    return grid


def _are_side_by_side(grid: Cards) -> bool:
    """Whether fewer rules are broken if each row on a line belongs to a different ticket."""
    grid = grid[: len(grid) // ROWS * ROWS]
    return grid.size > 0 and _broken_rules(_bands(grid)) < _broken_rules(grid)


def _bands(grid: Cards) -> Cards:
    """[band of three lines, place in the band]: a ticket."""
    return grid.reshape(len(grid) // ROWS, ROWS, -1, COLUMNS).swapaxes(1, 2)


def _broken_rules(cards: Cards) -> int:
    tickets = _not_blank(cards)
    return int(ticket_faults(tickets, likeliest_numbering(tickets)).sum())


def _not_blank(cards: Cards) -> Cards:
    tickets = flat(cards)
    return tickets[tickets.any(axis=(1, 2))]


def _check_threes(lines: list[Line], data: list[Line]) -> None:
    """Where blank lines or captions part the tickets, they show which ticket has lost a row."""
    runs = groupby(lines, lambda line: line.is_caption)
    groups = [list(group) for is_caption, group in runs if not is_caption]
    odd = [group for group in groups if len(group) % ROWS]
    if len(data) % ROWS or 0 < 2 * len(odd) < len(groups):
        cause = f"a ticket has 3 rows, but the rows that start here are {len(odd[0]):,}"
        raise _Problem(cause, odd[0][0].place)


def _spread(rows: Cards, numbering: str | None) -> Cards:
    """Rows of five numbers, put in their columns. Of two that want one column, one moves aside."""
    rows = np.sort(rows, axis=1)
    order = np.arange(PER_ROW)
    grids = {}
    for name in NUMBERINGS if numbering is None else [numbering]:
        wanted = np.searchsorted(column_edges(name)[1:-1], rows, "right")
        blanks_before = np.maximum.accumulate(wanted - order, axis=1).clip(max=COLUMNS - PER_ROW)
        grids[name] = np.zeros((len(rows), COLUMNS), np.uint8)
        np.put_along_axis(grids[name], blanks_before + order, rows, axis=1)
    best = min(grids, key=lambda name: np.count_nonzero(misplaced(grids[name], name)))
    return flat(grids[best])
