"""Word lists and queries from files, in the shapes that people keep them in."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.io.delimited import DELIMITERS
from puzzlelab.lab.io.files import PathLike, locate, shipped
from puzzlelab.lab.io.text import Decoded, decoded, numbered_lines, read_bytes, read_text
from puzzlelab.lab.units import count_text
from puzzlelab.words.reading.frequencies import (
    LARGEST,
    Frequencies,
    are_frequencies,
    first_frequencies,
    likely_columns,
    numbers,
)
from puzzlelab.words.reading.hunspell import Affixes
from puzzlelab.words.reading.line_shapes import NOT_ONE_WORD, key_fault, trimmed, word_fault
from puzzlelab.words.reading.word_tables import Line, Table, read_table
from puzzlelab.words.rules import Skipped, WordList, fold, folding, is_turkish

SHIPPED = {name: shipped("data") / "words" / f"{name}.txt.gz" for name in ("ru", "en")}
# Roughly, while a list is parsed. A file well within the limit on size can take many gigabytes.
BYTES_PER_LINE = 450
BYTES_PER_CELL = 70
BYTES_PER_CHARACTER = 4

_MARKUP = re.compile(r"""\s*(\{\s*("|$)|\[\s*(["'{\[]|$)|<[?!]?\w)""")
_COMMENT = re.compile(r"\s*(//|```|#(?![,;\t|]))")  # "#," heads a column of row numbers
_COMMENT_LINES = re.compile(r"^[ \t]*(//|```).*", re.MULTILINE)
_COUNT = re.compile(r"\s*\d+\s*(#.*)?")


class _Entry(NamedTuple):
    """A line, with the text that should be its word, or else why it is not meant to have one."""

    line: Line
    text: str = ""
    aside: str = ""
    frequency: float | None = None


def load(
    source: PathLike,
    *,
    raw: bool = False,
    encoding: str | None = None,
    column: str | int | None = None,
    header: bool | None = None,
    frequency: str | int | None = None,
) -> WordList:
    """Read a word list. Its words are composed (NFC), in lower case, and have е for ё.

    A file has a word on each line, perhaps with a frequency or a definition; or it is a table, a
    JSON array or a Hunspell dictionary. One in which most lines give no word is refused.

    Args:
        source: "ru" (Russian nouns), "en" (English words), or a file of up to 500 MB, unzipped.
        raw: Whether to keep each line exactly as it is instead, or each cell of `column`.
        encoding: Such as "cp1251". By default it is detected.
        column: A table's column of words: its heading, or a number from 0. By default it is found.
        header: Whether the table has one. By default it is recognised.
        frequency: A table's column of frequencies, given like `column`. By default it is found.

    Returns:
        A `WordList`: the distinct words, sorted. Its `skipped` explains each line that gave none.
        Its `frequencies` are the file's, added up for words that fold together, or else None.

    Example:
        >>> from pathlib import Path
        >>> from puzzlelab import words
        >>> _ = Path("fruit.csv").write_text("word,count\\nPlum,7\\napple,3\\n")
        >>> fruit = words.load("fruit.csv")
        >>> list(fruit), fruit.frequencies["plum"], fruit.skipped[0].reason
        (['apple', 'plum'], 7, 'the header')
    """
    path = locate(source, SHIPPED)
    options: dict[str, Any] = {"column": column, "header": header, "frequency": frequency}
    if source in SHIPPED and raw is False and all(value is None for value in options.values()):
        return _shipped(str(source))
    file = decoded(read_bytes(path), str(path), encoding=encoding)
    beside = path.with_name(affix_name(path.name))
    affixes = read_bytes(beside) if beside != path and beside.is_file() else b""
    return parse(file, path.name, raw=raw, affixes=affixes, **options)


def _shipped(name: str) -> WordList:
    """These need no parsing. Their counts stand line for line in a second file, 0 for none."""
    path = SHIPPED[name]
    held = read_text(path, encoding="utf-8").split()
    counts = read_text(path.with_name(f"{name}.counts.txt.gz"), encoding="utf-8").split()
    known = {word: int(count) for word, count in zip(held, counts, strict=True) if count != "0"}
    return WordList(tuple(held), name, frequencies=known)


def affix_name(name: str) -> str:
    """The name of a Hunspell dictionary's .aff file. Any other name is returned as it is."""
    return re.sub(r"\.DIC$", ".AFF", re.sub(r"\.dic(\.gz)?$", ".aff", name))


def parse(
    file: Decoded,
    name: str,
    *,
    raw: bool = False,
    column: str | int | None = None,
    header: bool | None = None,
    frequency: str | int | None = None,
    affixes: bytes = b"",
) -> WordList:
    """`load`, for a file that has been read. `affixes` is the .aff file beside it, if any."""
    raw = checks.flag("raw", raw)
    header = None if header is None else checks.flag("header", header)
    if raw and column is None and frequency is not None:
        raise InputError("raw=True keeps whole lines, so with frequency it needs column too")
    entries = _entries(file, name, raw, column, header, frequency, affixes)
    turkish = not raw and is_turkish("".join(entry.text for entry in entries))
    skipped: list[Skipped] = []
    faulty: list[Skipped] = []
    first_seen: dict[str, int] = {}
    frequencies: dict[str, float] = {}
    for line, text, aside, uses in entries:
        word = text if raw else fold(text, turkish=turkish)
        if aside or not word.strip():
            skipped.append(Skipped(*line, aside or key_fault(word)))
        elif fault := key_fault(word) if raw else word_fault(word):
            faulty.append(Skipped(*line, fault))
        elif word in first_seen:
            skipped.append(Skipped(*line, f"repeats line {first_seen[word]}"))
        else:
            first_seen[word] = line.number
        if uses is not None and word in first_seen:
            frequencies[word] = frequencies.get(word, 0) + uses
    _refuse_misreading(entries, faulty, f"{name}, read as {file.encoding},")
    if not first_seen:
        raise InputError(f"{name} has no words" + (f". See {skipped[-1]}" if skipped else ""))
    if not raw and column is None:
        _refuse_labels(entries, name)
    reported = tuple(sorted(skipped + faulty))
    return WordList(
        tuple(first_seen), name, reported, file.encoding, turkish, raw, frequencies or None
    )


def parse_queries(file: Decoded, name: str, words: Sequence[str]) -> list[str]:
    """A file's queries in order, with repeats: folded like `words`, if those are folded."""
    queries = [line for _, line in numbered_lines(file.text)]
    spell = folding(words)
    letters = "\n".join(words)
    if (isinstance(words, WordList) and words.raw) or spell(letters) != letters:
        return queries
    with suppress(InputError):  # a log has no need to look like a word list
        queries = [entry.text for entry in _entries(file, name) if entry.text]
    return list(map(spell, queries))


def _entries(
    file: Decoded,
    name: str,
    raw: bool = False,
    column: str | int | None = None,
    header: bool | None = None,
    frequency: str | int | None = None,
    affixes: bytes = b"",
) -> list[_Entry]:
    """An entry for each line that is not blank. The file's shape is decided here, once."""
    text = file.text
    count = text.count("\n")
    cells = sum(map(text.count, DELIMITERS))
    size = BYTES_PER_LINE * count + BYTES_PER_CELL * cells + BYTES_PER_CHARACTER * len(text)
    checks.require_memory(f"reading the {count:,} lines of {name}", size)
    items = _json_items(_COMMENT_LINES.sub("", text))
    if items is not None:
        return items if raw else [item._replace(text=item.text.strip()) for item in items]
    lines = [Line(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if raw and column is None:
        top = [_Entry(line, aside="the header") for line in lines[:1] if header]
        return top + [_Entry(line, line.text) for line in lines[len(top) :]]
    if lines and _MARKUP.match(lines[0].text):
        raise InputError(
            f"{name} looks like JSON, XML or HTML, and is no plain array of words: "
            "save it with a word on each line, or as CSV"
        )
    asides = [_Entry(line, aside="a comment") for line in lines if _COMMENT.match(line.text)]
    lines = [line for line in lines if not _COMMENT.match(line.text)]
    is_counted = bool(lines and _COUNT.fullmatch(lines[0].text))
    if is_counted:
        asides.append(_Entry(lines.pop(0), aside="a count of words"))
    if column is None and (affixes or (is_counted and affix_name(name) != name)):
        return asides + _stems(lines, Affixes(affixes, file.encoding))
    table = read_table(lines, name, column, header, frequency)
    asides += [_Entry(line, aside=reason) for line, reason in table.asides]
    texts = table.cells(table.word_column)
    texts = texts if raw else trimmed(texts)
    if frequency is None:
        frequencies = first_frequencies(likely_columns(table, texts))
    else:
        frequencies = _named_frequencies(table, frequency, name)
    return asides + _together([line for line, _ in table.rows], texts, frequencies)


def _together(lines: list[Line], texts: list[str], frequencies: Frequencies | None) -> list[_Entry]:
    rows = zip(lines, texts, frequencies or [None] * len(lines), strict=True)
    return [_Entry(line, text, "", frequency) for line, text, frequency in rows]


def _named_frequencies(table: Table, column: str | int, name: str) -> Frequencies:
    found = numbers(table.cells(table.place("frequency", column, name)))
    for (line, _), number in zip(table.rows, found, strict=True):
        if number is not None and number < 0:
            raise InputError(f"{name}, line {line.number}: a frequency can't be {number:g}")
    if all(number is None for number in found):
        raise InputError(f"{name} has no numbers in its column {checks.brief(column)}")
    return found


def _json_items(text: str) -> list[_Entry] | None:
    """The strings of a JSON array, or the keys of an object of numbers. Items count as lines."""
    try:
        items = json.loads(text)
    except (ValueError, RecursionError):
        return None
    frequencies = None
    if isinstance(items, dict) and all(isinstance(value, int | float) for value in items.values()):
        values = [value if abs(value) < LARGEST else None for value in items.values()]
        frequencies = values if are_frequencies(values) else None
        items = list(items)
    if isinstance(items, list) and all(isinstance(item, str) for item in items):
        lines = [Line(number, item) for number, item in enumerate(items, 1)]
        return _together(lines, items, frequencies)
    return None


def _stems(lines: list[Line], affixes: Affixes) -> list[_Entry]:
    """A Hunspell dictionary's entries. It indents its comments with a tab."""
    comments = [_Entry(line, aside="a comment") for line in lines if line.text[0] == "\t"]
    stems = [_Entry(line, *affixes.entry(line.text)) for line in lines if line.text[0] != "\t"]
    return comments + stems


def _refuse_misreading(entries: list[_Entry], faulty: list[Skipped], name: str) -> None:
    """If most lines are faulty, the few words that are left are accidents."""
    count = sum(bool(text) and not aside for _, text, aside, _ in entries)
    if 2 * len(faulty) > count:
        lines = count_text(count, "line")
        message = f"{name} has no word on {len(faulty):,} of {lines}. See {faulty[0]}"
        if faulty[0].reason == NOT_ONE_WORD:
            message += ". If each line starts with its word, pass column=0"
        raise InputError(message)


def _refuse_labels(entries: list[_Entry], name: str) -> None:
    """A word that starts most of the different lines is a label, as in "word=river"."""
    texts = {line.text.lower(): text for line, text, aside, _ in entries if text and not aside}
    for label, count in Counter(texts.values()).most_common(1):
        if count > max(2, len(texts) / 2):
            raise InputError(
                f"most lines of {name} give the same word, {checks.brief(label)}: "
                "save it with a word on each line, or as CSV"
            )
