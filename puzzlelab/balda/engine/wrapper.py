"""A word list made ready for the kernels: boards become arrays, and numbers become moves."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any

import numpy as np

from puzzlelab.balda.engine.gaddag import FORWARD_ROOT, build_index
from puzzlelab.balda.engine.greedy_games import play_games
from puzzlelab.balda.engine.move_lists import list_moves
from puzzlelab.balda.engine.position import (
    CELLS,
    EMPTY,
    NO_MOVE,
    UNKNOWN,
    Position,
    cell_of,
    cell_set,
    length_of,
    letter_of,
    neighbour_sets,
    word_of,
)
from puzzlelab.balda.engine.walk import FULL, workspaces
from puzzlelab.balda.rules import BLANK, MAX_SIZE, TIE_BREAKS, Board, Move, Spelling
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.arrays import Ints
from puzzlelab.words.coding.alphabet import MAX_RADIX, Alphabet
from puzzlelab.words.rules import WordList, folding, sorted_words

METHODS = ("gaddag", "forward")
_PAIRS = [divmod(cell, MAX_SIZE) for cell in range(CELLS)]


class Engine:
    """Words are numbered in sorted order, and any other word has the number after the last."""

    def __init__(self, words: Iterable[str], diagonal: bool) -> None:
        given = sorted_words(words)
        fold = folding(words if isinstance(words, WordList) else given)
        spelled = dict.fromkeys(map(fold, filter(None, map(str.strip, given))))
        self.words = sorted(word for word in spelled if len(word) <= CELLS and BLANK not in word)
        self.diagonal = diagonal
        alphabet = Alphabet.of(self.words)
        if len(alphabet) > MAX_RADIX:  # a cell holds one code
            raise InputError(
                f"the words use {len(alphabet):,} different characters, "
                f"and the limit is {MAX_RADIX}"
            )
        self.letters = alphabet.letters
        self.codes = {letter: code for code, letter in enumerate(self.letters)}
        self.spelling = Spelling(self.codes, fold)
        self.index = build_index(alphabet.encode(self.words))
        self._longest = max(map(len, self.words), default=1)

    def number(self, word: str) -> int:
        at = bisect_left(self.words, word)
        return at if self.words[at : at + 1] == [word] else len(self.words)

    def position(self, rows: Sequence[str], used: Iterable[str]) -> Position:
        cells = np.full(CELLS, EMPTY, np.uint8)
        letters = "".join(row.ljust(MAX_SIZE, BLANK) for row in rows)
        filled = [cell for cell, letter in enumerate(letters) if letter != BLANK]
        cells[filled] = [self.codes.get(letters[cell], UNKNOWN) for cell in filled]
        taken = np.zeros(len(self.words) + 1, np.bool_)
        taken[[self.number(word) for word in used]] = True
        return Position(cells, cell_set(filled), neighbour_sets(len(rows), self.diagonal), taken)

    def move(self, number: int) -> Move:
        """The move that a kernel's number stands for, without its path."""
        row, column = _PAIRS[cell_of(number)]
        return Move(self.words[word_of(number)], row, column, self.letters[letter_of(number)])

    def moves(self, board: Board, used: Iterable[str], method: str = "gaddag") -> list[Move]:
        position = self.position(board, used)
        root = self._root(method)
        for work in workspaces():
            trails = np.empty((work.pool.size, self._longest), np.uint8)
            if (count := list_moves(self.index, position, work, root, trails)) != FULL:
                break
        numbers, rows = np.unique(work.pool[:count], return_index=True)
        unused = ~position.used[word_of(numbers)]  # type: ignore[arg-type]
        return self._with_paths(numbers[unused], trails[rows[unused]])

    def _with_paths(self, numbers: Any, trails: Any) -> list[Move]:
        """Making the objects costs more than finding the moves, so each column is made at once."""
        lengths: Any = length_of(numbers)
        on_path = np.arange(self._longest) < lengths[:, None]
        cells = tuple(map(_PAIRS.__getitem__, trails[on_path].tolist()))
        ends = np.cumsum(lengths).tolist()
        rows, columns = np.divmod(cell_of(numbers), MAX_SIZE)
        fields = zip(
            map(self.words.__getitem__, np.asarray(word_of(numbers)).tolist()),
            rows.tolist(),
            columns.tolist(),
            map(self.letters.__getitem__, np.asarray(letter_of(numbers)).tolist()),
            [cells[start:end] for start, end in zip([0, *ends], ends, strict=False)],
            strict=True,
        )
        return list(map(tuple.__new__, repeat(Move), fields))  # Move._make, with no Python calls

    def greedy_games(self, starts: list[str], tie_break: str, seed: int, method: str) -> Ints:
        """A row of moves for each start word, all of one length. NO_MOVE pads a short game."""
        size = len(starts[0])
        codes = [self.codes.get(letter, UNKNOWN) for letter in "".join(starts)]
        letters = np.array(codes, np.uint8).reshape(-1, size)
        numbers = np.array([self.number(start) for start in starts], np.int64)
        root = self._root(method)
        ties = TIE_BREAKS.index(tie_break)
        for work in workspaces():
            out = np.full((len(starts), size * (size - 1)), NO_MOVE, np.int64)
            position = self.position([BLANK * size] * size, ())
            games = play_games(self.index, position, work, root, letters, numbers, ties, seed, out)
            if games != FULL:
                break
        return out

    def _root(self, method: str) -> int:
        is_forward = checks.choice("method", method, METHODS) == "forward"
        return FORWARD_ROOT if is_forward else self.index.backward_root
