"""The lexicons that are best seen as tables: their real arrays, and what a look-up reads."""

from bisect import bisect_left
from collections.abc import Callable
from itertools import groupby, takewhile
from typing import Any, NamedTuple

import numpy as np

from puzzlelab.lab.units import count_text
from puzzlelab.show.words.graphs import dotted
from puzzlelab.words.coding.alphabet import Alphabet
from puzzlelab.words.coding.bitfields import PADDING, field
from puzzlelab.words.kinds import packed
from puzzlelab.words.kinds.bitmap import LINK, MASK

Cell = tuple[int, int]  # row, column


class ArrayTable(NamedTuple):
    """Rows of text under their headings. Each row starts with its label, which is column 0."""

    headings: list[str]
    rows: list[list[str]]
    lit: set[Cell]


def _scan(_tables: Any, words: list[str], _alphabet: Alphabet, query: str) -> ArrayTable:
    lit = {
        (row, 1 + position)
        for row, word in enumerate(_read_until(words, query))
        for position in range(len(word))
        if word[:position] == query[:position]
    }
    return ArrayTable([], [[str(row), *word] for row, word in enumerate(words)], lit)


def _read_until(words: list[str], query: str) -> list[str]:
    """A scan of sorted words ends at the first that is not before the query."""
    return words[: bisect_left(words, query) + 1]


def _two_letter(_tables: Any, words: list[str], _alphabet: Alphabet, query: str) -> ArrayTable:
    rows = []
    lit: set[Cell] = set()
    for row, (key, group) in enumerate(groupby(words, lambda word: word[:2])):
        run = list(group)
        rows.append([key, *run])
        if key == query[:2]:
            lit = {(row, column) for column in range(1 + len(_read_until(run, query)))}
    return ArrayTable(["index"], rows, lit)


def _codes(alphabet: Alphabet, query: str) -> list[int]:
    """The codes of the query's letters, up to the first that is in no word."""
    known = takewhile(lambda letter: letter in alphabet.letters, query)
    return [alphabet.letters.index(letter) for letter in known]


def _walk(children: np.ndarray, codes: list[int]) -> list[Cell]:
    """The (node, code) of each step through a table of children, in which 0 is no child."""
    steps = []
    node = 0
    for code in codes:
        steps.append((node, code))
        node = int(children[node, code])
        if not node:
            break
    return steps


def _link_text(link: int) -> str:
    """A link's lowest bit says that a word ends there, and the rest say where it leads."""
    return dotted(*divmod(link, 2)) if link else ""


def _sparse(tables: Any, _words: list[str], alphabet: Alphabet, query: str) -> ArrayTable:
    slots = tables.slots.reshape(-1, len(alphabet))
    rows = [[str(node), *map(_link_text, links)] for node, links in enumerate(slots)]
    lit = {(node, 1 + code) for node, code in _walk(slots >> 1, _codes(alphabet, query))}
    return ArrayTable(["node", *alphabet.letters], rows, lit)


def _bitmap(tables: Any, _words: list[str], alphabet: Alphabet, query: str) -> ArrayTable:
    cells = tables.cells.astype(np.int64).reshape(-1, tables.groups, 2)
    codes = np.arange(len(alphabet))
    bits = cells[:, codes // 32, MASK] >> codes % 32 & 1
    links = cells[:, 0, LINK]
    firsts = cells[np.arange(len(cells)), bits.argmax(axis=1) // 32, LINK] >> 1
    rows = []
    for node, link in enumerate(links):
        marks = ["1" if bit else "" for bit in bits[node]]
        rows.append([dotted(node, link & 1), *marks, str(firsts[node] or "")])
    ranks = bits.cumsum(axis=1) - 1
    steps = _walk(bits * (firsts[:, None] + ranks), _codes(alphabet, query))
    lit = {(node, 1 + code) for node, code in steps}
    lit |= {(node, 1 + len(alphabet)) for node, code in steps if bits[node, code]}
    return ArrayTable(["node", *alphabet.letters, "first"], rows, lit)


def _louds(tables: Any, _words: list[str], alphabet: Alphabet, query: str) -> ArrayTable:
    shape = "".join(map(str, np.unpackbits(tables.shape, bitorder="little")))
    degrees = [len(ones) for ones in shape.split("0")[: 1 + shape.count("1")]]
    labels = [int(field(tables.labels, node, tables.label_bits)) for node in range(len(degrees))]
    children = np.zeros((len(degrees), len(alphabet)), np.int64)
    rows = []
    start = 0
    for node, (degree, label) in enumerate(zip(degrees, labels, strict=True)):
        first = start - node + 1
        for child in range(first, first + degree):
            children[node, labels[child] >> 1] = child
        letter = dotted(alphabet.letters[label >> 1], label & 1) if node else ""
        rows.append([str(node), letter, "1" * degree + "0", str(start), str(first) * (degree > 0)])
        start += degree + 1
    steps = _walk(children, _codes(alphabet, query))
    lit = {(node, column) for node, _ in steps for column in (2, 3, 4)}
    lit |= {(int(children[step]), 1) for step in steps if children[step]}
    return ArrayTable(["node", "letter", "bits", "select", "rank + 1"], rows, lit)


def _direct(tables: Any, words: list[str], alphabet: Alphabet, query: str) -> ArrayTable:
    total, *spans = tables.spans.tolist()
    has_bit = len(query) <= len(spans) and set(query) <= set(alphabet.letters)
    rows = []
    lit = set()
    shown = 0  # the bits that the rows so far stand for

    def skip_to(number: int) -> None:
        if number > shown:
            rows.append(["…", "", count_text(number - shown, "zero")])

    for text in sorted({*words, query} if has_bit else words):
        digits = zip(_codes(alphabet, text), spans, strict=False)
        number = sum(1 + code * span for code, span in digits)
        skip_to(number)
        if text == query:
            lit.add((len(rows), 2))
        byte, bit = divmod(number, 8)
        rows.append([f"{number:,}", text, str((tables.marks[byte] >> bit) & 1)])
        shown = number + 1
    skip_to(total)
    return ArrayTable(["number", "string", "bit"], rows, lit)


def _double_array(tables: Any, _words: list[str], alphabet: Alphabet, query: str) -> ArrayTable:
    count = 8 * (tables.slots.size - PADDING) // tables.slot_bits
    fields = [int(field(tables.slots, at, tables.slot_bits)) for at in range(count)]
    slots = [divmod(bits, 2**tables.letter_bits) for bits in fields]
    read = []
    link = 0
    for code in _codes(alphabet, query):
        at = (link >> 1) + code
        read.append(at)
        link, held = slots[at]
        if held != code:
            break
    filled = [at for at, (link, _) in enumerate(slots) if link]
    rows = [
        [str(at), alphabet.letters[code] if link else "", _link_text(link)]
        for at, (link, code) in enumerate(slots[: 1 + max(read + filled)])
    ]
    lit = {(at, column) for at in read for column in (1, 2)}
    return ArrayTable(["slot", "letter", "next base"], rows, lit)


def _packed(tables: Any, words: list[str], _alphabet: Alphabet, query: str) -> ArrayTable:
    # Outside a kernel, sums of bytes overflow.
    tables = tables._replace(book=tables.book.astype(np.int64))
    word: Any = np.zeros(max(map(len, words)), np.int64)
    rows = []
    start = length = 0
    for number, text in enumerate(words):
        with np.errstate(over="ignore"):  # a hash is meant to
            end, length, shared = packed.read_word(tables, number, start, word, length)
        bits = "".join(str(field(tables.stream, at, 1)) for at in range(start, end))
        rows.append([text, str(shared), text[shared:], bits])
        start = end
    lit = {(row, column) for row in range(len(_read_until(words, query))) for column in (1, 2, 3)}
    return ArrayTable(["word", "shares", "adds", "in bits"], rows, lit)


ARRAY_TABLES: dict[str, Callable[[Any, list[str], Alphabet, str], ArrayTable]] = {
    "scan": _scan,
    "two-letter": _two_letter,
    "sparse": _sparse,
    "direct": _direct,
    "bitmap": _bitmap,
    "louds": _louds,
    "double-array": _double_array,
    "packed": _packed,
}
