"""The lexicons that are best seen as tables, read from their real arrays, with the cells that a look-up reads."""

from collections.abc import Callable
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from puzzlelab.words.coding.alphabet import Alphabet
from puzzlelab.words.coding.bitfields import PADDING, field
from puzzlelab.words.kinds import packed

Cell = tuple[int, int]  # row, column


class Sheet(NamedTuple):
    """Rows of text under their headings. Each row starts with its label, which counts as column 0."""

    headings: list[str]
    rows: list[list[str]]
    lit: set[Cell]


def _scan(_tables: Any, words: list[str], _alphabet: Alphabet, query: str) -> Sheet:
    lit = {
        (row, 1 + position)
        for row, word in enumerate(_read_until(words, query))
        for position in range(len(word))
        if word[:position] == query[:position]
    }
    return Sheet([], [[str(row), *word] for row, word in enumerate(words)], lit)


def _read_until(words: list[str], query: str) -> list[str]:
    """A scan of sorted words ends at the first that is not before the query."""
    return words[: 1 + len(list(takewhile(lambda word: word < query, words)))]


def _two_letter(_tables: Any, words: list[str], _alphabet: Alphabet, query: str) -> Sheet:
    runs = {
        key: [word for word in words if word[:2] == key]
        for key in dict.fromkeys(word[:2] for word in words)
    }
    lit = {
        (row, column)
        for row, (key, run) in enumerate(runs.items())
        for column in range(1 + len(_read_until(run, query)))
        if key == query[:2]
    }
    return Sheet(["index"], [[key, *run] for key, run in runs.items()], lit)


def _by_letter(links: np.ndarray, letters: str, query: str) -> list[Cell]:
    """The (node, code) of each step through a table of children, in which 0 is no child."""
    steps, node = [], 0
    for letter in takewhile(letters.__contains__, query):
        steps.append((node, letters.index(letter)))
        if not (node := int(links[steps[-1]])):
            break
    return steps


def _dot(final: object) -> str:
    return "•" if final else ""


def _sparse(tables: Any, _words: list[str], alphabet: Alphabet, query: str) -> Sheet:
    slots = tables.slots.reshape(-1, len(alphabet))
    rows = [
        [str(node), *(f"{it >> 1}{_dot(it & 1)}" if it else "" for it in row)]
        for node, row in enumerate(slots)
    ]
    lit = {(node, 1 + code) for node, code in _by_letter(slots >> 1, alphabet.letters, query)}
    return Sheet(["node", *alphabet.letters], rows, lit)


def _bitmap(tables: Any, _words: list[str], alphabet: Alphabet, query: str) -> Sheet:
    masks, links = tables.cells.astype(np.int64).T
    bits = masks[:, None] >> np.arange(len(alphabet)) & 1
    rows = [
        [
            f"{node}{_dot(link & 1)}",
            *("1" if bit else "" for bit in bits[node]),
            str(link >> 1 or ""),
        ]
        for node, link in enumerate(links)
    ]
    steps = _by_letter(
        bits * ((links >> 1)[:, None] + bits.cumsum(axis=1) - 1), alphabet.letters, query
    )
    lit = {(node, 1 + code) for node, code in steps} | {
        (node, 1 + len(alphabet)) for node, code in steps if bits[node, code]
    }
    return Sheet(["node", *alphabet.letters, "first"], rows, lit)


def _direct(tables: Any, words: list[str], alphabet: Alphabet, query: str) -> Sheet:
    fits = len(query) < tables.spans.size and set(query) <= set(alphabet.letters)
    rows, lit, after = list[list[str]](), set[Cell](), 0
    for text in sorted({*words, query} if fits else words):
        number = sum(
            1 + alphabet.letters.index(it) * int(span)
            for it, span in zip(text, tables.spans[1:], strict=False)
        )
        rows += [["…", "", f"{number - after:,} zeros"]] * (number > after)
        lit |= {(len(rows), 2)} if text == query else set()
        rows.append([f"{number:,}", text, str(tables.marks[number >> 3] >> (number & 7) & 1)])
        after = number + 1
    rows += [["…", "", f"{tables.spans[0] - after:,} zeros"]] * int(tables.spans[0] > after)
    return Sheet(["number", "string", "bit"], rows, lit)


def _double_array(tables: Any, _words: list[str], alphabet: Alphabet, query: str) -> Sheet:
    count = 8 * (tables.slots.size - PADDING) // tables.slot_bits
    slots = [
        divmod(int(field(tables.slots, at, tables.slot_bits)), 2**tables.letter_bits)
        for at in range(count)
    ]
    read, state = list[int](), 0
    for code in map(alphabet.letters.index, takewhile(alphabet.letters.__contains__, query)):
        read.append((state >> 1) + code)
        state, held = slots[read[-1]]
        if held != code:
            break
    shown = slots[: 1 + max(read + [at for at, (state, _) in enumerate(slots) if state])]
    rows = [
        [
            str(at),
            *([alphabet.letters[code], f"{state >> 1}{_dot(state & 1)}"] if state else ["", ""]),
        ]
        for at, (state, code) in enumerate(shown)
    ]
    return Sheet(
        ["slot", "letter", "next base"], rows, {(at, column) for at in read for column in (1, 2)}
    )


def _packed(tables: Any, words: list[str], _alphabet: Alphabet, query: str) -> Sheet:
    word: Any = np.zeros(max(map(len, words)), np.int64)
    rows, end, length = [], 0, 0
    tables = tables._replace(
        book=tables.book.astype(np.int64)
    )  # outside a kernel, sums of bytes overflow
    for number, text in enumerate(words):
        start, (end, length, shared) = end, packed.read_word(tables, number, end, word, length)
        bits = "".join(str(field(tables.stream, at, 1)) for at in range(start, end))
        rows.append([text, str(shared), text[shared:], bits])
    lit = {(row, column) for row in range(len(_read_until(words, query))) for column in (1, 2, 3)}
    return Sheet(["word", "shares", "adds", "in bits"], rows, lit)


SHEETS: dict[str, Callable[[Any, list[str], Alphabet, str], Sheet]] = {
    "scan": _scan,
    "two-letter": _two_letter,
    "sparse": _sparse,
    "direct": _direct,
    "bitmap": _bitmap,
    "double-array": _double_array,
    "packed": _packed,
}
