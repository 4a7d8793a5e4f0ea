"""Balda the slow, obvious way, to check the fast way. Words and boards must be folded."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from puzzlelab.balda.rules import (
    BLANK,
    PASSES_TO_END,
    Board,
    Cell,
    Move,
    frontier,
    neighbours,
    opening,
    write,
)

__all__ = ["greedy_game", "minimax", "moves"]


def moves(
    board: Sequence[str], words: Iterable[str], used: Iterable[str] = (), *, diagonal: bool = False
) -> list[Move]:
    """List every move, by trying to trace each word from each cell.

    Args:
        board: The rows, with "." for an empty cell.
        words: The word list, in lower case.
        used: The words that can't be played again.
        diagonal: Whether a cell has eight neighbours, and not four.

    Returns:
        The moves, longest first.

    Example:
        >>> from puzzlelab import balda
        >>> len(balda.reference.moves(["...", "cat", "..."], ["cats"]))
        2
    """
    board = tuple(board)
    near = neighbours(len(board), diagonal)
    writable = frontier(board, diagonal)
    letters = set("".join(board))

    def paths(word: str, path: tuple[Cell, ...], new: Cell | None) -> Iterator[Move]:
        if len(path) == len(word):
            if new:
                yield Move(word, *new, word[path.index(new)], path)
            return
        for cell in near[path[-1]] if path else near:
            if cell not in path and board[cell[0]][cell[1]] == word[len(path)]:
                yield from paths(word, (*path, cell), new)
            elif new is None and cell in writable:
                yield from paths(word, (*path, cell), cell)

    unused = set(words) - set(used)
    possible = [word for word in unused if len(set(word) - letters) <= 1 and BLANK not in word]
    distinct = {move[:4]: move for word in possible for move in paths(word, (), None)}
    return sorted(distinct.values(), key=lambda move: (-len(move.word), move))


def greedy_game(
    start: str, words: Iterable[str], *, last: bool = False, diagonal: bool = False
) -> list[Move]:
    """Play a game in which both sides take a longest word.

    Args:
        start: The start word.
        words: The word list, in lower case.
        last: Whether to take the last of the longest moves, and not the first.
        diagonal: Whether a cell has eight neighbours, and not four.

    Returns:
        The moves, in the order played.

    Example:
        >>> from puzzlelab import balda
        >>> [move.word for move in balda.reference.greedy_game("cat", ["at", "cats"])]
        ['cats', 'at']
    """
    board = opening(start)
    unused = set(words) - {start}
    played = []
    while options := moves(board, unused, diagonal=diagonal):
        longest = [move for move in options if len(move.word) == len(options[0].word)]
        move = longest[-1 if last else 0]
        played.append(move)
        board = _after(board, move)
        unused.remove(move.word)
    return played


def minimax(
    board: Sequence[str], words: Iterable[str], used: Iterable[str] = (), *, diagonal: bool = False
) -> int:
    """Value a position by trying every line of play, passes included.

    Args:
        board: The rows, with "." for an empty cell.
        words: The word list, in lower case.
        used: The words that can't be played again.
        diagonal: Whether a cell has eight neighbours, and not four.

    Returns:
        The mover's points less the opponent's from here on, if both play their best.

    Example:
        >>> from puzzlelab import balda
        >>> balda.reference.minimax(["...", "cat", "..."], ["cats"])
        4
    """

    @cache
    def value(board: Board, unused: frozenset[str], passes: int) -> int:
        if passes == PASSES_TO_END:
            return 0
        gains = [
            len(move.word) - value(_after(board, move), unused - {move.word}, 0)
            for move in moves(board, unused, diagonal=diagonal)
        ]
        return max([*gains, -value(board, unused, passes + 1)]) if gains else 0

    return value(tuple(board), frozenset(words) - set(used), 0)


def _after(board: Board, move: Move) -> Board:
    return write(board, move.row, move.column, move.letter)
