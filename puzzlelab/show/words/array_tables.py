"""The lexicons that are best seen as tables: their real arrays, and what a look-up reads."""

from bisect import bisect_left
from itertools import groupby, pairwise, product, takewhile
from typing import Any, NamedTuple

import numpy as np

from puzzlelab.lab.units import count_text
from puzzlelab.show.words.graphs import LookUp, dotted
from puzzlelab.words.coding.bitfields import PADDING, field
from puzzlelab.words.kinds import packed
from puzzlelab.words.reference import prefixes

Cell = tuple[int, int]  # row, column


class ArrayTable(NamedTuple):
    """Rows of text under their headings. Each row starts with its label, which is column 0."""

    headings: list[str]
    rows: list[list[str]]
    lit: set[Cell]


def _scanned(words: list[str], query: str) -> int:
    """How many sorted words a scan reads: it ends at the first that is not before the query."""
    return min(bisect_left(words, query) + 1, len(words))


def _scan(look: LookUp) -> ArrayTable:
    lit = {
        (row, 1 + position)
        for row, word in enumerate(look.words[: _scanned(look.words, look.query)])
        for position in range(len(word))
        if look.query.startswith(word[:position])
    }
    return ArrayTable([], [[str(row), *word] for row, word in enumerate(look.words)], lit)


def _two_letter(look: LookUp) -> ArrayTable:
    rows = [[key, *run] for key, run in groupby(look.words, lambda word: word[:2])]
    lit = {
        (row, column)
        for row, (key, *run) in enumerate(rows)
        if key == look.query[:2]
        for column in range(1 + _scanned(run, look.query))
    }
    return ArrayTable(["index"], rows, lit)


def _codes(letters: str, text: str) -> list[int]:
    """The codes of a text's letters, up to the first that is in no word."""
    return list(map(letters.index, takewhile(letters.__contains__, text)))


def _walk(look: LookUp, children: np.ndarray) -> set[Cell]:
    """The cells read in a table with a column for each letter's child, in which 0 is no child."""
    read = set()
    node = 0
    for code in _codes(look.letters, look.query):
        read.add((node, 1 + code))
        node = children[node, code]
        if not node:
            break
    return read


def _link_text(link: int) -> str:
    """A link's lowest bit says that a word ends there, and the rest say where it leads."""
    return dotted(*divmod(link, 2)) if link else ""


def _sparse(look: LookUp) -> ArrayTable:
    slots = look.tables.slots.reshape(-1, len(look.letters))
    rows = [[str(node), *map(_link_text, links)] for node, links in enumerate(slots)]
    return ArrayTable(["node", *look.letters], rows, _walk(look, slots >> 1))


def _bitmap(look: LookUp) -> ArrayTable:
    masks, links = look.tables.cells.T.reshape(2, -1, look.tables.groups)
    codes = np.arange(len(look.letters))
    bits = masks[:, codes // 32] >> codes % 32 & 1
    firsts = np.array([next(filter(None, groups), 0) for groups in links >> 1])
    rows = [
        [dotted(node, links[node, 0] & 1), *np.where(bits[node], "1", ""), str(first or "")]
        for node, first in enumerate(firsts)
    ]
    lit = _walk(look, bits * (firsts[:, None] + bits.cumsum(axis=1) - 1))
    lit |= {(node, 1 + codes.size) for node, column in lit if rows[node][column]}
    return ArrayTable(["node", *look.letters, "first"], rows, lit)


def _louds(look: LookUp) -> ArrayTable:
    shape = "".join(map(str, np.unpackbits(look.tables.shape, bitorder="little")))
    by_level = sorted(sorted(prefixes(look.words)), key=len)
    rows = []
    lit = set()
    start = 0
    for node, (prefix, ones) in enumerate(zip(by_level, shape.split("0"), strict=False)):
        first = str(start - node + 1) if ones else ""
        letter = dotted(prefix[-1:], prefix in look.words)
        rows.append([str(node), letter, f"{ones}0", str(start), first])
        start += len(ones) + 1
        if prefix and look.query.startswith(prefix):
            lit.add((node, 1))
        if any(look.query.startswith(prefix + letter) for letter in look.letters):
            lit |= {(node, column) for column in (2, 3, 4)}
    return ArrayTable(["node", "letter", "bits", "select", "rank + 1"], rows, lit)


def _direct(look: LookUp) -> ArrayTable:
    tables, words, letters, query = look
    total, *spans = tables.spans.tolist()
    has_bit = len(query) <= len(spans) and set(query) <= set(letters)
    texts = {
        sum(1 + code * span for code, span in zip(_codes(letters, text), spans, strict=False)): text
        for text in ([*words, query] if has_bit else words)
    }
    rows = []
    for before, number in pairwise([-1, *sorted(texts), total]):
        if skipped := number - before - 1:
            rows.append(["…", "", count_text(skipped, "zero")])
        if number in texts:
            rows.append([f"{number:,}", texts[number], str(field(tables.marks, number, 1))])
    lit = {(row, 2) for row, (_, text, _) in enumerate(rows) if text == query}
    return ArrayTable(["number", "string", "bit"], rows, lit)


def _double_array(look: LookUp) -> ArrayTable:
    data, slot_bits, letter_bits, *_ = look.tables
    count = 8 * (data.size - PADDING) // slot_bits
    slots = [divmod(field(data, at, slot_bits), 2**letter_bits) for at in range(count)]
    read = []
    link = 0
    for code in _codes(look.letters, look.query):
        read.append((link >> 1) + code)
        link, held = slots[read[-1]]
        if held != code:
            break
    last = max(at for at, (link, _) in enumerate(slots) if link or at in read)
    rows = [
        [str(at), look.letters[code] if link else "", _link_text(link)]
        for at, (link, code) in enumerate(slots[: last + 1])
    ]
    return ArrayTable(["slot", "letter", "next base"], rows, set(product(read, (1, 2))))


def _packed(look: LookUp) -> ArrayTable:
    # Outside a kernel, sums of bytes overflow.
    tables = look.tables._replace(book=look.tables.book.astype(np.int64))
    word: Any = np.zeros(max(map(len, look.words)), np.int64)
    rows = []
    start = length = 0
    for number, text in enumerate(look.words):
        with np.errstate(over="ignore"):  # a hash is meant to
            end, length, shared = packed.read_word(tables, number, start, word, length)
        bits = "".join(str(field(tables.stream, at, 1)) for at in range(start, end))
        rows.append([text, str(shared), text[shared:], bits])
        start = end
    lit = set(product(range(_scanned(look.words, look.query)), (1, 2, 3)))
    return ArrayTable(["word", "shares", "adds", "in bits"], rows, lit)


ARRAY_TABLES = {
    "scan": _scan,
    "two-letter": _two_letter,
    "sparse": _sparse,
    "direct": _direct,
    "bitmap": _bitmap,
    "louds": _louds,
    "double-array": _double_array,
    "packed": _packed,
}
