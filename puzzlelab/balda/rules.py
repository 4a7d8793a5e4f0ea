"""Boards, moves, and what makes each of them wrong."""

import unicodedata
from collections.abc import Callable, Collection, Iterable
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import pandas as pd

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.words.rules import as_list

Cell = tuple[int, int]
Board = tuple[str, ...]

MIN_SIZE, MAX_SIZE = 3, 9
BLANK = "."
TIE_BREAKS = ("first", "last", "random")
PASSES_TO_END = 2


class Move(NamedTuple):
    """A letter written in a cell, and the word that is read through it.

    Attributes:
        word: The word, which scores a point for each letter.
        row: The new letter's row, from 0 at the top.
        column: Its column, from 0 at the left.
        letter: The new letter.
        path: The word's cells, as (row, column) pairs. If you leave it out, the game finds one.

    Example:
        >>> from puzzlelab import balda
        >>> solver = balda.Solver(["cat", "cats", "scat", "cast", "act", "at", "tact"])
        >>> game = solver.start("cat").play(balda.Move("scat", row=2, column=0, letter="s"))
        >>> game.history[0].path
        ((2, 0), (1, 0), (1, 1), (1, 2))
    """

    word: str
    row: int
    column: int
    letter: str
    path: tuple[Cell, ...] = ()


@cache
def neighbours(size: int, diagonal: bool) -> dict[Cell, list[Cell]]:
    """Each cell of a board, with the cells that a path may go on to."""
    cells = [(row, column) for row in range(size) for column in range(size)]
    reach = 2 if diagonal else 1

    def are_near(a: Cell, b: Cell) -> bool:
        return 0 < (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 <= reach

    return {cell: [other for other in cells if are_near(cell, other)] for cell in cells}


def write(board: Board, row: int, column: int, letter: str) -> Board:
    """The board with one cell changed."""
    changed = board[row][:column] + letter + board[row][column + 1 :]
    return (*board[:row], changed, *board[row + 1 :])


def opening(word: str) -> Board:
    """The board that has only its start word, which must be folded."""
    size = len(word)
    if not MIN_SIZE <= size <= MAX_SIZE or BLANK in word:
        wanted = f"{MIN_SIZE} to {MAX_SIZE} letters and no dot"
        raise InputError(f"a start word has {wanted}, not {checks.brief(word)}")
    return tuple(word if row == size // 2 else BLANK * size for row in range(size))


class Spelling(NamedTuple):
    """A word list's letters, and how it folds case: the capital of i depends on the language."""

    letters: Collection[str]
    fold: Callable[[str], str]

    def word(self, name: str, typed: str) -> str:
        """A typed word, spelled as the list spells it."""
        return self.fold(checks.instance(name, typed, str).strip())

    def words(self, name: str, typed: Iterable[str]) -> list[str]:
        """The same for a collection."""
        return [self.word(f"each of {name}", word) for word in as_list(name, typed)]


def read_board(rows: Iterable[Any], spelling: Spelling) -> Board:
    """A square board from a table, a text, or its rows: each a str or a list of cells."""
    if isinstance(rows, pd.DataFrame):
        rows = rows.to_numpy()
    elif isinstance(rows, str) and "\n" in rows:
        rows = rows.splitlines()
    lines = checks.collection("board", rows)
    given = [row for row in lines if not _is_blank_line(row)]
    if not MIN_SIZE <= len(given) <= MAX_SIZE:
        raise InputError(f"a board has {MIN_SIZE} to {MAX_SIZE} rows, not {len(given):,}")
    return tuple(_read_row(cells, row, len(given), spelling) for row, cells in enumerate(given))


def _is_blank_line(row: object) -> bool:
    return not row.strip() if isinstance(row, str) else isinstance(row, list) and not row


def _read_row(given: Any, row: int, size: int, spelling: Spelling) -> str:
    cells = given if isinstance(given, str) else checks.collection(f"row {row}", given)
    # In a row that fits, a combining mark has a cell of its own.
    if isinstance(cells, str) and len(cells) > size:
        cells = unicodedata.normalize("NFC", "".join(cells.split()))
    if len(cells) != size:
        fault = f"{len(cells)} is missing" if len(cells) < size else f"{size} is off the board"
        raise InputError(
            f"row {row}, column {fault}: a board of {size} rows has {size} cells in each, "
            f"with {BLANK!r} for an empty one"
        )
    letters = list(cells)
    for column, cell in enumerate(cells):
        if not (isinstance(cell, str) and (cell == BLANK or cell in spelling.letters)):
            letters[column] = read_content(cell, cell_name((row, column)), spelling)
    return "".join(letters)


def read_content(given: Any, place: str, spelling: Spelling) -> str:
    """A cell's letter, or BLANK for a dot, for no text, and for a table's missing value."""
    if isinstance(given, str):
        given = given.strip() or BLANK
    if pd.isna(given) is True or (isinstance(given, str) and given == BLANK):
        return BLANK
    return read_letter(given, place, spelling)


def read_letter(given: object, place: str, spelling: Spelling) -> str:
    """One folded letter. It need not be in any word, but one of another script is a slip."""
    letter = spelling.fold(given) if isinstance(given, str) else ""
    hint = f"an empty cell is {BLANK!r}"
    if len(letter) != 1:
        raise InputError(f"{place}: expected one letter, not {checks.brief(given)}; {hint}")
    if letter in spelling.letters:
        return letter
    if not letter.isalpha():
        raise InputError(f"{place}: {given!r} is not a letter; {hint}")
    script = _script(letter)
    scripts = sorted({_script(known) for known in spelling.letters if known.isalpha()})
    if scripts and script not in scripts:
        usual = " and ".join(scripts)
        raise InputError(f"{place}: {given!r} is a {script} letter, and the words are {usual}")
    return letter


def _script(letter: str) -> str:
    return unicodedata.name(letter, "foreign").split()[0].title()


def read_cell(given: Any, size: int) -> Cell:
    """A (row, column) pair that is on the board."""
    pair = checks.collection("a cell", given)
    if len(pair) != 2:
        raise InputError(f"a cell is a (row, column) pair, not {checks.brief(given)}")
    row = checks.integer("row", pair[0], 0, size - 1)
    column = checks.integer("column", pair[1], 0, size - 1)
    return row, column


def cell_name(cell: Cell) -> str:
    """A cell as messages name it."""
    return f"row {cell[0]}, column {cell[1]}"


def frontier(board: Board, diagonal: bool) -> list[Cell]:
    """The cells that may be written in: empty, and beside a filled one."""
    near = neighbours(len(board), diagonal)
    filled = {(row, column) for row, column in near if board[row][column] != BLANK}
    return [cell for cell in near if cell not in filled and not filled.isdisjoint(near[cell])]


def check_placement(board: Board, move: Move, diagonal: bool) -> None:
    """Refuse a move that writes in the wrong place, or whose path, if any, misspells its word."""
    cell = move.row, move.column
    if board[move.row][move.column] != BLANK:
        raise InputError(f"{cell_name(cell)} already holds {board[move.row][move.column]!r}")
    if cell not in frontier(board, diagonal):
        raise InputError(f"{cell_name(cell)} is not beside a filled cell")
    if move.letter not in move.word:
        raise InputError(f"{move.word!r} does not have the new letter, {move.letter!r}")
    if move.path:
        _check_path(write(board, *cell, move.letter), move, diagonal)


def _check_path(board: Board, move: Move, diagonal: bool) -> None:
    if (move.row, move.column) not in move.path:
        raise InputError(f"the path misses the new letter, at {cell_name((move.row, move.column))}")
    for index, (cell, following) in enumerate(pairwise(move.path), 1):
        if following in move.path[:index]:
            raise InputError(f"the path comes to {cell_name(following)} twice")
        if following not in neighbours(len(board), diagonal)[cell]:
            raise InputError(f"the path jumps from {cell_name(cell)} to {cell_name(following)}")
    spelled = "".join(board[row][column] for row, column in move.path)
    if spelled != move.word:
        raise InputError(f"the path spells {spelled!r}, not {move.word!r}")
