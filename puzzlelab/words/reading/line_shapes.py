"""Telling a list's words from what stands beside them: numbers, definitions and flags."""

import re
import unicodedata

from puzzlelab.lab.io.tables import Table, sample
from puzzlelab.words.coding.keys import MAX_LENGTH

NOT_ONE_WORD = "more than one word (raw=True keeps phrases)"

_FIGURE = r"[-+(]?[.,]?\d[\d.,']*([eE][-+]?\d+)?[%)]?"
# Each is cut from all of a list's lines or from none, so that one "Apollo 11" is no frequency.
_TRIMMINGS = [
    re.compile(pattern, re.DOTALL)
    for pattern in (
        r"(?<=[A-ZÀ-ÞА-ЯЁ]{2})\s+\[?[a-zà-ÿа-яё].*",  # a definition after capitals: "CAT a pet"
        rf"^(({_FIGURE}|[-*•])\s+)+(?=\D)",  # a number or a bullet in front
        r"([:=](?!//)|\s[-–—(\[]).*",  # a definition
        rf"\s{_FIGURE}(\s.*)?$",  # a frequency, and any fields after it
        r"/[^\s/]+$",  # Hunspell's flags
    )
]
_FIGURES = re.compile(  # as in "3 12 cat", "cat: 12", "cat (12)" and "cat 3 12 noun", or else empty
    r"(?:(\d\S*)\s+)*(\D*?)"
    r"(?:(?:[:=(\[]|\s[-–—]\s)\s*(\d[^ ]*?)[)\]]?[,;]?(?:\s+#.*)?$"
    r"|(?<![-–—:=])\s+(-?\.?\d[^ ]*?),?(?: +(\d[^ ]*)| |$)|$)|",
)
_IN_THREES = re.compile(r"(?:(\d{1,3}(?: \d{3})*) )?(\D+?)(?: (\d{1,3}(?: \d{3})*))?$")
_REMARK = re.compile(r"(\t|\s#\s).*", re.DOTALL)
_QUOTED = re.compile(r"""^["'“«](.*)["'”»]$""")
_JOINERS = re.compile(r"[-‐'’·\u200c\u200d]")
_INVISIBLE = re.compile(r"[\ufeff\u200b\u200e\u200f\u2060\xad]")


def trimmed(cells: list[str]) -> list[str]:
    """The lines of a list, or the cells of a column, less whatever most have beside a word."""
    cells = [cell if cell.isalpha() else _REMARK.sub("", visible(cell)).strip() for cell in cells]
    for trimming in _TRIMMINGS:
        if is_usual([bool(trimming.search(cell)) for cell in sample(cells) if cell]):
            cells = [trimming.sub("", cell, count=1).strip() for cell in cells]
    return [cell if cell.isalpha() else _QUOTED.sub(r"\1", cell.rstrip(",; ")) for cell in cells]


def figures_around(table: Table) -> Table:
    """A list as a table of each line's last number before its word, the word, and two after it."""
    is_spaced = all(_IN_THREES.fullmatch(row.at(0)) for row in sample(table.rows))
    shape = _IN_THREES if is_spaced else _FIGURES
    found = ((row, shape.match(visible(row.at(0)))) for row in table.rows)
    return Table(
        table.name, [row._replace(cells=[*each.groups("")]) for row, each in found if each]
    )


def visible(text: str) -> str:
    """`text` without the marks that editors and web pages leave unseen in it."""
    return _INVISIBLE.sub("", text).strip()


def word_fault(text: str) -> str:
    """Why `text` is no word, or "" if it is one."""
    fault = key_fault(text)
    if fault or text.isalpha():
        return fault
    if len(text.split()) > 1:
        return NOT_ONE_WORD
    kinds = {unicodedata.category(letter)[0] for letter in _JOINERS.sub("", text)}
    return "" if kinds - {"M"} == {"L"} else "not made of letters (raw=True keeps anything)"


def key_fault(text: str) -> str:
    """Why `text` can't be in a lexicon even as it is, or "" if it can."""
    if "\ufffd" in text:
        return "damaged: some of its bytes are no character"
    if len(text) > MAX_LENGTH:
        return f"longer than {MAX_LENGTH:,} letters"
    return "" if text.strip() else "without a word"


def is_usual(votes: list[bool]) -> bool:
    return 3 * sum(votes) > 2 * len(votes)
