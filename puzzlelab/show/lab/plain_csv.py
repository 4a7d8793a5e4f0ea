"""Reading a table that another program wrote, with no description of its columns."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.io import files, text
from puzzlelab.lab.io.delimited import SPACES, Row, find_delimiter, read_rows
from puzzlelab.lab.saving.csv_writer import ABOUT
from puzzlelab.lab.saving.results import SHIPPED, load_results
from puzzlelab.lab.units import count_text

SAMPLE_LINES = 50
_MISSING = r"(?i)|na|nan|#?n/a|null|none|-"
_MARKED_NUMBER = r"[-+]?\d*[.,]\d+(?:[eE][-+]?\d+)?"
_MAYBE_THOUSANDS = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
_STARTS_AS_NUMBER = r"\W{0,2}\d"


def open_table(source: files.PathLike) -> pd.DataFrame:
    """Saved results, or any tidy CSV. `attrs["doubts"]` names what kept numbers as text."""
    path = files.locate(source, SHIPPED)
    try:
        return load_results(path)
    except InputError:
        header, rows, delimiter = _split(path)
        if ABOUT in map(str.casefold, header):  # results, so the damage is worth knowing
            raise
    names = [name or f"column {place}" for place, name in enumerate(header, 1)]
    filled = [(row.cells + [""] * len(names))[: len(names)] for row in rows]
    cells = pd.DataFrame(filled, [row.line for row in rows], names)
    if not cells.columns.is_unique:
        raise InputError(f"{path}: the columns need different names, not {checks.brief(header)}")
    return _typed(cells.loc[:, cells.ne("").any()], delimiter)


def _split(path: Path) -> tuple[list[str], list[Row], str]:
    """The header, the rows and the delimiter. Titles and a last row of totals are left out."""
    numbered = enumerate(text.read_text(path).split("\n"), 1)
    lines = [(number, line) for number, line in numbered if not re.match(r"# |\W*sep=", line)]
    sample = [line for _, line in lines if line.strip()][:SAMPLE_LINES]
    delimiter = find_delimiter(sample) or SPACES
    rows = [row for row in read_rows(lines, delimiter, str(path)) if any(row.cells)]
    if len(rows) < 2:
        raise InputError(f"{path} is not a table: it needs a header, and rows below it")
    filled = [sum(map(bool, row.cells)) for row in rows[:SAMPLE_LINES]]
    usual, _ = Counter(reversed(filled)).most_common(1)[0]
    # A header may leave one cell empty, above pandas' index or R's row names.
    least = min(max(usual - 1, 2), usual)
    header, *rows = rows[next(place for place, count in enumerate(filled) if count >= least) :]
    if not rows or all(re.fullmatch(r"[-+.,\deE]*\d|", cell) for cell in header.cells):
        raise InputError(f"{path}, line {header.line}: a header must name the columns, above rows")
    width = len(header.cells)
    for row in rows:
        if any(row.cells[width:]):
            has = count_text(len(row.cells), "cell")
            raise InputError(f"{path}, line {row.line}: {has} under a header of {width}")
    if re.fullmatch(r"(grand )?totals?:?", rows[-1].cells[0], re.IGNORECASE):
        rows.pop()
    return header.cells, [row for row in rows if row.cells != header.cells], delimiter


def _typed(cells: pd.DataFrame, delimiter: str) -> pd.DataFrame:
    """Columns of numbers as numbers. One with the other mark may hold thousands, so it is text."""
    decimal = _decimal_mark(cells, delimiter)
    other = "," if decimal == "." else "."
    columns: dict[str, Any] = {}
    doubts = []
    for name in cells:
        given = cells[name][~cells[name].str.fullmatch(_MISSING)]
        plain = given.str.replace(other, "?").str.replace(decimal, ".").str.replace("−", "-")
        numbers = pd.to_numeric(plain, errors="coerce")
        columns[str(name)] = numbers
        if numbers.hasnans:
            columns[str(name)] = cells[name].where(cells[name] != "")
            if given.str.match(_STARTS_AS_NUMBER).mean() > 0.5:
                line = given.index[numbers.isna()][0]
                doubts.append(f"{name} is text, as line {line} has {checks.brief(given[line])}")
    table = pd.DataFrame(columns, cells.index).reset_index(drop=True)
    table.attrs["doubts"] = doubts
    return table


def _decimal_mark(cells: pd.DataFrame, delimiter: str) -> str:
    """That of the first number that can be read only one way, or else the delimiter's usual one."""
    for cell in cells.to_numpy().flat:
        if re.fullmatch(_MARKED_NUMBER, cell) and not re.fullmatch(_MAYBE_THOUSANDS, cell):
            return "," if "," in cell else "."
    return "," if delimiter == ";" else "."
