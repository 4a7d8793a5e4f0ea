"""One value in one CSV cell, written so that a spreadsheet neither runs it nor changes it.

Whatever a spreadsheet might take for a formula, a number or a date is *guarded*: it starts with an
apostrophe, and backslash escapes stand for its control characters. So a row is always one line.
"""

import ast
import math
import re
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from puzzlelab.errors import InputError
from puzzlelab.lab import checks

GUARD = "'"
MAX_CHARACTERS = 32_767  # Excel's limit for a cell
LONGEST_PLAIN_INTEGER = 10**11 - 1  # Excel saves a longer one as 1.23457E+11

# A formula sign after a separator would start a cell for a program that splits on that separator.
_UNSAFE = r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ud800-\udfff]|[;,](?=[\s\"]*[-=+@])|\s\Z"
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_MISTAKABLE = re.compile(
    rf"(?:null|none|nan?|n/a|inf|infinity|(?:{_MONTHS})[a-z]*\W*\d.*)\Z", re.IGNORECASE
)
# As spreadsheets write them in various languages.
_TRUE = "true 1 wahr vrai verdadero verdadeiro vero waar prawda истина істина"
_FALSE = "false 0 falsch faux falso onwaar fałsz ложь хибність"
_TRUTHS = dict.fromkeys(_TRUE.split(), True) | dict.fromkeys(_FALSE.split(), False)
_KINDS = re.compile(
    r"u?(int)(?:8|16|32|64)|(float)(?:16|32|64)|(bool)(?:ean)?|(str)(?:ing)?"
    r"|(datetime)64\[.+]|(object)"
)
_INTEGER = re.compile(r"([-+]?[0-9]+)(?:[.,]00?)?")
_FLOAT = re.compile(
    r"[-+]?(?:(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:e[-+]?[0-9]+)?|inf|nan)", re.IGNORECASE
)


def plain(value: Any) -> Any:
    """`value` in Python's own types, with None for every kind of missing value."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if value is pd.NA or value is pd.NaT or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    if isinstance(value, dict):
        return {plain(key): plain(item) for key, item in value.items()}
    return value


def write(value: Any, dtype: str) -> str:
    """The cell for a `plain` value in a column of this type."""
    if value is None:
        return ""
    kind = kind_of(dtype)
    if kind == "float":
        return f"{GUARD}-inf" if value == -math.inf else repr(float(value))
    if kind == "bool" or (kind == "int" and abs(value) <= LONGEST_PLAIN_INTEGER):
        return str(value)
    return write_text(_literal(value) if kind == "object" else str(value))


def write_text(text: str) -> str:
    """The cell for a text."""
    is_word = text[:1].isalpha() and text.lower() not in _TRUTHS and not _MISTAKABLE.match(text)
    if not is_word or re.search(_UNSAFE, text):
        text = GUARD + re.sub(rf"\\|{_UNSAFE}", lambda found: f"\\u{ord(found[0]):04x}", text)
    if len(text) > MAX_CHARACTERS:
        limit = f"a spreadsheet's cell holds {MAX_CHARACTERS:,} characters"
        raise InputError(f"{checks.brief(text)} is too long: {limit}")
    return text


def read(cell: str, dtype: str) -> Any:
    """The value in a stripped cell. A ValueError says what it should have been."""
    if not cell:
        return None
    text = read_text(cell)
    kind = kind_of(dtype)
    if kind == "str":
        return text
    if kind == "int":
        if found := _INTEGER.fullmatch(text):
            return int(found[1])
        raise ValueError("a whole number in plain digits")
    if kind == "float":
        if _FLOAT.fullmatch(text):
            return float(text.replace(",", "."))
        raise ValueError("a plain number, with no separators between thousands")
    if kind == "bool":
        if text.lower() in _TRUTHS:
            return _TRUTHS[text.lower()]
        raise ValueError("True or False")
    try:
        return ast.literal_eval(text) if kind == "object" else _moment(text)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError, OverflowError):
        raise ValueError("a Python literal" if kind == "object" else "an ISO date") from None


def read_text(cell: str) -> str:
    """The text in a stripped cell."""
    if not cell.startswith(GUARD):
        return cell
    return re.sub(r"\\u([0-9a-f]{4})", lambda found: chr(int(found[1], 16)), cell[1:])


def kind_of(dtype: str) -> str:
    """Which of int, float, bool, str, datetime and object a pandas type's cells are, or ""."""
    found = _KINDS.fullmatch(dtype.lower())
    return found[found.lastindex or 0] if found else ""


def series(values: list[Any], dtype: str) -> "pd.Series[Any]":
    """A column of `plain` values. Whole numbers and truths with gaps get pandas' nullable types."""
    if dtype == "str":  # pandas 2 would turn None into "None"
        return pd.Series(values, dtype=pd.Series(["text"]).dtype)
    if None in values and kind_of(dtype) in ("int", "bool"):
        numpy_type = dtype.lower().removesuffix("ean")
        dtype = str(pd.array(np.zeros(1, numpy_type)).dtype)
    return pd.Series(values, dtype=dtype)


def _moment(text: str) -> pd.Timestamp:
    datetime.fromisoformat(text)  # pandas alone would guess at 01/02/2024
    return pd.Timestamp(text)


def _literal(value: Any) -> str:
    try:
        text = repr(value).replace("inf", "1e999") if isinstance(value, float) else repr(value)
        if ast.literal_eval(text) == value:
            return text
    except (ValueError, SyntaxError, TypeError, RecursionError):
        pass
    shown = f"a {type(value).__name__}, {checks.brief(value)},"
    raise InputError(f"{shown} cannot be saved: turn it into numbers or text")
