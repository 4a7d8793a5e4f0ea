"""Finding the column of words in a file that may be a table."""

import re
from collections import Counter
from typing import NamedTuple

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.io.delimited import SPACES, find_delimiter, read_rows
from puzzlelab.words.reading.line_shapes import NUMBER, SAMPLE_ROWS, trimmed, word_fault

SAMPLE_COLUMNS = 200
TITLE_ROWS = 10

_WORD_HEADINGS = re.compile(
    r"(head)?words?|lemma|nouns?|term|token|слов[оа]|лемма|существительное|wort|mot|palabra"
)
_OTHER_HEADINGS = re.compile(
    r"id|rank|pos|count|freq\w*|definition|meaning|translation|частота|значение|перевод"
)
_MISSING = re.compile(  # what stands in a column of numbers, and heads nothing
    r"\W*|#?n[./]?a\.?|<na>|nan|null|none|nil|unknown|missing|tbd|#.+[!?]|н/д|нет|[-+]?inf(inity)?"
)
_TAGS = ("noun", "существительное")  # beside a word, these give its part of speech
_ROW_NUMBERS = ([[""], ["0"], ["1"]], [[""], ["1"], ["2"]])  # under a blank heading: pandas and R
_TOTAL = re.compile(r"(Total|TOTAL|Итого|ИТОГО|Всего):?")
_FIRST_SEPARATOR = re.compile(r"[\t;,|:=/]|\s[-–—(]")
_QUOTE_OR_END_NUMBER = re.compile(r'"[^"]*"|(?<=\D )\d[\d,.]*$|^\d[\d,.]*\d(?= +\w)')
_EXCEL_NOTE = re.compile(r'"?sep=([^\w"])"?')


class Line(NamedTuple):
    number: int
    text: str


Row = tuple[Line, list[str]]


class Table(NamedTuple):
    """A file's rows of data, and why each other line is none. A plain list has one column."""

    rows: list[Row]
    asides: list[tuple[Line, str]]
    headings: list[str]
    width: int
    word_column: int = 0

    def cells(self, index: int) -> list[str]:
        return cells_at([cells for _, cells in self.rows], index)

    def place(self, option: str, column: str | int, name: str) -> int:
        """The index of a column of the file `name`, which the user gave as this option."""
        if not isinstance(column, str):
            return checks.integer(f"{option}, for {name},", column, 0, self.width - 1)
        folded = [heading.lower() for heading in self.headings]
        if folded.count(column.strip().lower()) != 1:
            has = checks.brief(self.headings)
            raise InputError(f"{name} needs one column {checks.brief(column)}, and has {has}")
        return folded.index(column.strip().lower())


def read_table(
    lines: list[Line],
    name: str,
    column: str | int | None,
    header: bool | None,
    frequency: str | int | None,
) -> Table:
    """Part the lines into cells, set aside those that hold no data, and find the words' column."""
    asides = []
    given = [option for option in (column, frequency) if option is not None]
    tabular = bool(re.search(r"\.[ct]sv(\.gz)?$", name.lower()))
    note = _EXCEL_NOTE.fullmatch(lines[0].text.strip(" ")) if lines else None
    if note:
        asides.append((lines[0], "Excel's note of the delimiter"))
        lines = lines[1:]
    delimiter = note[1] if note else _delimiter(lines, tabular, has_column=bool(given))
    rows = _rows(lines, delimiter, name)
    if header is None and column is None and rows and _is_title(rows[0][1], _sample(rows)):
        asides.append((rows.pop(0)[0], "a title"))
    if header is None and any(isinstance(option, str) for option in given):
        header = True
    start = _first_data_row(rows, header, tabular or bool(delimiter))
    for number, (line, _) in enumerate(rows[:start], 1):
        asides.append((line, "the header" if number == start else "a title"))
    if _ends_in_totals(rows[start:], headed=bool(start)):
        asides.append((rows.pop()[0], "a row of totals"))
    headings = rows[start - 1][1] if start else []
    sample = _sample(rows[start:])
    table = Table(rows[start:], asides, headings, max(map(len, [headings, *sample, [""]])))
    if column is None:
        return table._replace(word_column=_wordy_column(table, sample, name))
    return table._replace(word_column=table.place("column", column, name))


def _is_title(cells: list[str], sample: list[list[str]]) -> bool:
    """Whether a row is a lone phrase above a table of several columns."""
    is_wide = 2 * sum(all(row[:2]) and len(row) > 1 for row in sample) > len(sample)
    return is_wide and " " in cells[0] and not any(cells[1:])


def _ends_in_totals(rows: list[Row], *, headed: bool) -> bool:
    """With no header, "Total" is told from a word by a capital that the row above lacks."""
    if len(rows) < 2:
        return False
    (_, above), (_, last) = rows[-2:]
    return bool(_TOTAL.fullmatch(last[0])) and any(last[1:]) and (headed or above[0].islower())


def _sample(items: list[Row]) -> list[list[str]]:
    return [cells for _, cells in items[:: 1 + len(items) // SAMPLE_ROWS] if any(cells)]


def _delimiter(lines: list[Line], tabular: bool, *, has_column: bool) -> str | None:
    """Only a line's first mark counts: a comma in a definition or a number comes too late."""
    first_marks = []
    for line in lines[:: 1 + len(lines) // SAMPLE_ROWS]:
        found = _FIRST_SEPARATOR.search(_QUOTE_OR_END_NUMBER.sub("", line.text.strip(" ")))
        first_marks.append(found[0] if found else "")
    if delimiter := find_delimiter(first_marks):
        return delimiter
    if has_column and all(" " in line.text.strip() for line in lines[:TITLE_ROWS]):
        return SPACES
    return "," if tabular else None


def _rows(lines: list[Line], delimiter: str | None, name: str) -> list[Row]:
    if delimiter is None:
        return [(line, [line.text.strip()]) for line in lines]
    # In a file of tabs, a quote is often just a quote.
    quoted = delimiter != "\t" or any(line.text.endswith('"') for line in lines)
    by_number = {line.number: line for line in lines}
    rows = read_rows(lines, delimiter, name, quoted=quoted)
    return [(by_number[number], cells) for number, cells in rows]


def _first_data_row(rows: list[Row], header: bool | None, tabular: bool) -> int:
    """0, or the row after the header. Titles, narrower than the table or no word, may precede."""
    sample = _sample(rows)
    top = [cells for _, cells in rows[:TITLE_ROWS]]
    if header is False or not sample:
        return 0
    if [cells[:1] for cells in top[:3]] in _ROW_NUMBERS:
        return 1
    width = Counter(map(_filled, sample)).most_common(1)[0][0]
    at = next((at for at, cells in enumerate(top) if _filled(cells) >= min(width, 2)), 0)
    body = _sample(rows[at + 1 :])
    if at + 1 < len(top) and _names_groups(top[at], top[at + 1], body[1:]):
        at += 1
    if header:
        return at + 1
    if not tabular:  # "word count" heads a list of frequencies, but "word" alone is a word
        parts = top[at][0].lower().split()
        return 1 if len(parts) > 1 and all(map(_is_heading, parts)) else 0
    if width == 1:
        at = next((at for at, cells in enumerate(top) if not word_fault("".join(cells))), 0)
        return at + 1 if _WORD_HEADINGS.fullmatch("".join(top[at]).lower()) else 0
    return at + 1 if _is_header(top[at], body) else 0


def _names_groups(upper: list[str], lower: list[str], body: list[list[str]]) -> bool:
    """Whether a row names groups of columns, whose own headings are in the row below."""
    is_fuller = not all(upper) and all(lower)
    has_numbers = any(_is_numeric(cells_at(body, at)) for at in range(len(lower[:SAMPLE_COLUMNS])))
    is_all_headings = has_numbers and all(_is_heading(cell.lower()) for cell in lower)
    return (is_fuller or is_all_headings) and _is_header(lower, body)


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _is_header(cells: list[str], body: list[list[str]]) -> bool:
    """Whether a row has no number, and has either text over numbers or a known heading."""

    def heads(index: int, cell: str) -> bool:
        recurs = sum(row[index : index + 1] == [cell] for row in body) > 1
        is_tag = index > 0 and cell.lower() in _TAGS
        if _is_heading(cell.lower()) and not recurs and not is_tag:
            return True
        return _is_numeric(cells_at(body, index)) and not _is_value(cell)

    titled = any(cell and heads(index, cell) for index, cell in enumerate(cells[:SAMPLE_COLUMNS]))
    return titled and not any(map(NUMBER.fullmatch, cells))


def _is_heading(cell: str) -> bool:
    return bool(_WORD_HEADINGS.fullmatch(cell) or _OTHER_HEADINGS.fullmatch(cell))


def cells_at(sample: list[list[str]], index: int) -> list[str]:
    return [cells[index] if index < len(cells) else "" for cells in sample]


def _is_value(cell: str) -> bool:
    """Whether a cell is a number, if a sloppy one such as "about 12", or stands for one."""
    has_number = re.search(r"(^\W*|\s)\d", cell) and not cell[0].isupper()  # not "Count 2020"
    return bool(has_number or _MISSING.fullmatch(cell.lower()))


def _is_numeric(cells: list[str]) -> bool:
    given = [cell for cell in cells if not _MISSING.fullmatch(cell.lower())]
    return sum(bool(NUMBER.fullmatch(cell)) for cell in given) > 0.8 * len(given)


def _wordy_column(table: Table, sample: list[list[str]], name: str) -> int:
    folded = [heading.lower() for heading in table.headings]
    named = [index for index, heading in enumerate(folded) if _WORD_HEADINGS.fullmatch(heading)]
    variety = {}
    for index in range(min(table.width, SAMPLE_COLUMNS)):
        found = [text for text in trimmed(cells_at(sample, index)) if not word_fault(text)]
        if 2 * len(found) >= len(sample):
            variety[index] = len(set(found))
    most = max(variety.values(), default=0)
    wordy = named or [index for index in variety if 2 * variety[index] > most]  # tags repeat
    if len(wordy) > 1:
        labels = {index: heading for index, heading in enumerate(table.headings) if heading}
        options = [checks.brief(labels.get(index, index)) for index in wordy[:4]]
        raise InputError(
            f"{name} has words in several columns: pass column={' or column='.join(options)}, "
            "or put one word on each line"
        )
    return wordy[0] if wordy else 0
