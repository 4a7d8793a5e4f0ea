"""Word lists from files, in the shapes that people keep them in."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.files import PathLike, locate, shipped
from puzzlelab.lab.text import decoded, read_bytes
from puzzlelab.words.columns import DELIMITERS, NUMBER, Line, word_cells
from puzzlelab.words.rules import MAX_LENGTH, Skipped, WordList, fold, is_turkish

SHIPPED = {name: shipped("data") / "words" / f"{name}.txt.gz" for name in ("ru", "en")}
BYTES_PER_LINE, BYTES_PER_CELL, BYTES_PER_CHARACTER = 450, 70, 4  # roughly, while a list is parsed

_DEFINITION = r"[:=](?!//)|\s[-–—#(\[]|\t"
_AFTER_WORD = re.compile(rf"{_DEFINITION}|/[A-Z0-9]")
_AFTER_HUNSPELL_WORD = re.compile(rf"\s\w\w:|{_DEFINITION}|/")
_JOINERS = re.compile(r"[-‐'’·\u200c\u200d]")
_INVISIBLE = re.compile(r"[\ufeff\u200b\u200e\u200f\u2060\xad]")


def load(
    source: PathLike,
    *,
    raw: bool = False,
    encoding: str | None = None,
    column: str | int | None = None,
    header: bool | None = None,
) -> WordList:
    """The words of "ru", "en" or a file: one from each line, composed (NFC), in lower case, and with е for ё.

    A line may also hold a frequency, a definition or Hunspell flags, or be a row of a table. `raw=True`
    keeps each line as it is instead, or each cell of `column`. `encoding`, `column` (a heading, or a
    number from 0) and `header` are guessed, and are asked for only when the file leaves real doubt.
    """
    path = locate(source, SHIPPED)
    text, encoding = decoded(read_bytes(path), str(path), encoding=encoding)
    if isinstance(source, str) and source in SHIPPED and raw is False and column is None and header is None:
        return WordList(tuple(text.split()), str(source))  # these need no cleaning
    return replace(parse(text, path.name, raw=raw, column=column, header=header), encoding=encoding)


def parse(
    text: str, name: str, *, raw: bool = False, column: str | int | None = None, header: bool | None = None
) -> WordList:
    """`load`, for a file that has been read."""
    raw = checks.flag("raw", raw)
    header = None if header is None else checks.flag("header", header)
    count, cells = text.count("\n"), sum(map(text.count, DELIMITERS))
    size = BYTES_PER_LINE * count + BYTES_PER_CELL * cells + BYTES_PER_CHARACTER * len(text)
    checks.require_memory(f"reading the {count:,} lines of {name}", size)
    lines = [Line(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    skipped: list[Skipped] = []
    first_seen: dict[str, int] = {}
    entries = list(_entries(lines, name, raw, column, header))
    turkish = not raw and is_turkish("".join(word for _, word, fault in entries if not fault))
    for line, word, fault in entries:
        word = word if raw else fold(word, turkish=turkish)
        if not fault and first_seen.setdefault(word, line.number) != line.number:
            fault = f"repeats line {first_seen[word]}"
        if fault:
            skipped.append(Skipped(line.number, line.text, fault))
    if not first_seen:
        why = f": line {skipped[-1].line}, {checks.brief(skipped[-1].text)}, is {skipped[-1].reason}" if skipped else ""
        raise InputError(f"{name} has no words{why}")
    return WordList(tuple(first_seen), name, tuple(sorted(skipped)), turkish=turkish)


def _entries(
    lines: list[Line], name: str, raw: bool, column: str | int | None, header: bool | None
) -> Iterator[tuple[Line, str, str]]:
    """Each line with its word, and with the reason why it adds none, if it doesn't."""
    if raw and column is None:
        yield from (
            (line, line.text, "the header" if header and line is lines[0] else _fault(line.text)) for line in lines
        )
        return
    if lines and re.match(r"""\s*(\{\s*("|$)|\[\s*(["'{\[]|$)|<[?!]?\w)""", lines[0].text):
        raise InputError(f"{name} looks like JSON, XML or HTML: save it with a word on each line, or as CSV")
    comments = {line for line in lines if line.text.lstrip().startswith(("# ", "//")) or _is_remark(line.text)}
    yield from ((line, "", "a comment") for line in comments)
    lines = [line for line in lines if line not in comments]
    hunspell = bool(lines) and lines[0].text.strip().isdecimal()
    if hunspell:
        yield lines.pop(0), "", "a count of words"
    after_word = _AFTER_HUNSPELL_WORD if hunspell else _AFTER_WORD
    for line, cell, fault in word_cells(lines, name, column, header, lambda cell: _word_in(cell, after_word)):
        word, reason = (cell, _fault(cell)) if raw else _word_in(cell, after_word)
        yield line, word, fault or reason


def _is_remark(text: str) -> bool:
    """Whether a line starts with #, other than as the heading of a column of row numbers."""
    return text.lstrip().startswith("#") and not re.match(r"\s*#[,;\t|]", text)


def _word_in(cell: str, after_word: re.Pattern[str]) -> tuple[str, str]:
    """The folded word that a cell holds, and what is wrong with it, if anything."""
    if not cell.isalpha():
        cell = after_word.split(_INVISIBLE.sub("", cell).strip(), maxsplit=1)[0].rstrip(",; ")
        parts = [part for part in cell.split() if not NUMBER.fullmatch(part) and part not in "-*•"]
        if len(parts) > 1:
            return cell, _fault(cell) or "more than one word (raw=True keeps phrases)"
        cell = re.sub(r"""^(["'“«])(.*)["'”»]$""", r"\2", parts[0]) if parts else cell
        letters = [part for part in _JOINERS.sub("", cell) if not unicodedata.category(part).startswith("M")]
        if not "".join(letters).isalpha():
            return cell, _fault(cell) or "not made of letters (raw=True keeps anything)"
    return cell, _fault(fold(cell))


def _fault(word: str) -> str:
    if "\ufffd" in word:
        return "damaged: some of its bytes are no character"
    return f"longer than {MAX_LENGTH} letters" if len(word) > MAX_LENGTH else "" if word.strip() else "without a word"
