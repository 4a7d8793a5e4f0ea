"""Finding the column of words in a file that may be a table."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.words.reading.line_shapes import NUMBER, SAMPLE_ROWS, trimmed, word_fault

SAMPLE_COLUMNS, TITLE_ROWS = 200, 10
DELIMITERS = "\t;,|"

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
_TOTAL = re.compile(r"(Total|TOTAL|Итого|ИТОГО|Всего):?")
_FIRST_SEPARATOR = re.compile(r"[\t;,|:=/]|\s[-–—(]")


class Line(NamedTuple):
    number: int
    text: str


Row = tuple[Line, list[str]]


def word_cells(
    lines: list[Line], name: str, column: str | int | None, header: bool | None
) -> Iterator[tuple[Line, str, str]]:
    """Each line with the text that holds its word, or with the reason why it is no row of data."""
    tabular = bool(re.search(r"\.[ct]sv(\.gz)?$", name.lower()))
    if lines and (hint := re.fullmatch(r'"?sep=([^\w"])"?', lines[0].text.strip(" "))):
        yield lines[0], "", "Excel's note of the delimiter"
        delimiter, lines = hint[1], lines[1:]
    else:
        spaced = column is not None and all(" " in line.text.strip() for line in lines[:TITLE_ROWS])
        delimiter = _delimiter(lines) or (" " if spaced else "," if tabular else "")
    rows = _rows(lines, delimiter, name)
    if header is None and column is None and rows and _is_title(rows[0][1], _sample(rows)):
        yield rows.pop(0)[0], "", "a title"
    start = _first_data_row(rows, column, header, tabular or bool(delimiter))
    yield from (
        (line, "", "the header" if line is rows[start - 1][0] else "a title")
        for line, _ in rows[:start]
    )
    if _ends_in_totals(rows[start:], headed=bool(start)):
        yield rows.pop()[0], "", "a row of totals"
    index = _column(rows[start - 1][1] if start else [], _sample(rows[start:]), name, column)
    yield from (
        (line, cells[index] if index < len(cells) else "", "") for line, cells in rows[start:]
    )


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


def _delimiter(lines: list[Line]) -> str:
    """The delimiter that comes first on most lines. A comma in a definition or a number comes too late."""
    texts = [line.text.strip(" ") for line in lines[:: 1 + len(lines) // SAMPLE_ROWS]]
    found = (
        _FIRST_SEPARATOR.search(re.sub(r'"[^"]*"|(?<=\D )\d[\d,.]*$', "", text)) for text in texts
    )
    votes = Counter(match[0] for match in found if match and match[0] in DELIMITERS)
    return next((mark for mark, count in votes.most_common(1) if 2 * count > len(texts)), "")


def _rows(lines: list[Line], delimiter: str, name: str) -> list[Row]:
    if delimiter in ("", " "):
        return [(line, line.text.split() if delimiter else [line.text.strip()]) for line in lines]
    rows: list[Row] = []
    # In a file of tabs a quote is often just a quote. Elsewhere one left open would swallow the words after it.
    quoted = delimiter != "\t" or any(line.text.endswith('"') for line in lines)
    texts = (
        re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', line.text)
        if '" ' in line.text
        else line.text
        for line in lines
    )
    ended = (text + "\n" for text in texts)  # or else the lines of a cell run into one word
    quoting = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(
        ended, delimiter=delimiter, skipinitialspace=True, strict=True, quoting=quoting
    )  # type: ignore[arg-type]
    done = 0
    try:
        for cells in reader:
            rows.append((lines[done], [cell.strip() for cell in cells]))
            done = reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{name}, line {lines[done].number}: a quote is unmatched or a cell too long ({error})"
        ) from None
    return rows


def _first_data_row(
    rows: list[Row],
    column: str | int | None,
    header: bool | None,
    tabular: bool,
) -> int:
    """0, or the row after the header. Titles, which are narrower than the table or no word, may come before that."""
    sample, top = _sample(rows), [cells for _, cells in rows[:TITLE_ROWS]]
    if header is False or not sample:
        return 0
    width = Counter(sum(map(bool, cells)) for cells in sample).most_common(1)[0][0]
    at = next((at for at, cells in enumerate(top) if sum(map(bool, cells)) >= min(width, 2)), 0)
    body = _sample(rows[at + 1 :])
    if (
        not all(top[at])
        and at + 1 < len(top)
        and all(top[at + 1])
        and _is_header(top[at + 1], body[1:])
    ):
        at += 1  # the first row names groups of columns
    if header or isinstance(column, str):
        return at + 1
    if not tabular:  # "word count" heads a list of frequencies, but "word" alone is a word
        return int(len(parts := top[at][0].lower().split()) > 1 and all(map(_is_heading, parts)))
    if width == 1:
        at = next((at for at, cells in enumerate(top) if not word_fault("".join(cells))), 0)
        return at + 1 if _WORD_HEADINGS.fullmatch("".join(top[at]).lower()) else 0
    return at + 1 if _is_header(top[at], body) else 0


def _is_header(cells: list[str], body: list[list[str]]) -> bool:
    """Whether a row has no number, and has text over numbers or a known heading that is no tag, as "noun" may be."""

    def heads(index: int, cell: str) -> bool:
        recurs = sum(row[index : index + 1] == [cell] for row in body) > 1
        if _is_heading(cell.lower()) and not recurs and not (index and cell.lower() in _TAGS):
            return True
        return _is_numeric(_cells_at(body, index)) and not _is_value(cell)

    titled = any(cell and heads(index, cell) for index, cell in enumerate(cells[:SAMPLE_COLUMNS]))
    return titled and not any(map(NUMBER.fullmatch, cells))


def _is_heading(cell: str) -> bool:
    return bool(_WORD_HEADINGS.fullmatch(cell) or _OTHER_HEADINGS.fullmatch(cell))


def _cells_at(sample: list[list[str]], index: int) -> list[str]:
    return [cells[index] if index < len(cells) else "" for cells in sample]


def _is_value(cell: str) -> bool:
    """Whether a cell is a number, if a sloppy one such as "about 12", or stands for one."""
    has_number = re.search(r"(^\W*|\s)\d", cell) and not cell[0].isupper()  # not "Count 2020"
    return bool(has_number or _MISSING.fullmatch(cell.lower()))


def _is_numeric(cells: list[str]) -> bool:
    given = [cell for cell in cells if not _MISSING.fullmatch(cell.lower())]
    return sum(bool(NUMBER.fullmatch(cell)) for cell in given) > 0.8 * len(given)


def _column(
    headings: list[str],
    sample: list[list[str]],
    name: str,
    column: str | int | None,
) -> int:
    width, folded = (
        max(map(len, [headings, *sample, [""]])),
        [heading.lower() for heading in headings],
    )
    if isinstance(column, str):
        if folded.count(column.strip().lower()) != 1:
            raise InputError(
                f"{name} needs one column {checks.brief(column)}, and has {checks.brief(headings)}"
            )
        return folded.index(column.strip().lower())
    if column is not None:
        return checks.integer(f"column, for {name},", column, 0, width - 1)
    named = [index for index, heading in enumerate(folded) if _WORD_HEADINGS.fullmatch(heading)]
    variety = {}
    for index in range(min(width, SAMPLE_COLUMNS)):
        found = [text for text in trimmed(_cells_at(sample, index)) if not word_fault(text)]
        if 2 * len(found) >= len(sample):
            variety[index] = len(set(found))
    most = max(variety.values(), default=0)
    wordy = named or [index for index in variety if 2 * variety[index] > most]  # tags repeat
    if len(wordy) > 1:
        options = (
            checks.brief(headings[index] if index < len(headings) and headings[index] else index)
            for index in wordy[:4]
        )
        raise InputError(
            f"{name} has words in several columns: pass column={' or column='.join(options)}, "
            "or put one word on each line"
        )
    return wordy[0] if wordy else 0
