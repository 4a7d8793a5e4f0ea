"""A game in progress, and the referee that knows its words. Each move makes a new game."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from puzzlelab.balda import rules, svg
from puzzlelab.balda.engine.wrapper import Engine
from puzzlelab.balda.rules import BLANK, MAX_SIZE, MIN_SIZE, PASSES_TO_END, Board, Move
from puzzlelab.errors import InputError
from puzzlelab.lab import checks


class Referee:
    """The part of a `Solver` that games need: it lists moves, and sets up positions."""

    def __init__(self, words: Iterable[str], *, diagonal: bool = False) -> None:
        self.diagonal = checks.flag("diagonal", diagonal)
        self.engine = Engine(words, self.diagonal)

    def moves(
        self, board: Iterable[Sequence[str]], used: Iterable[str] = (), *, method: str = "gaddag"
    ) -> list[Move]:
        """List every move of a position.

        Args:
            board: The rows, each a str or a list of cells, with "." for an empty one. A text of
                several lines, a 2-D array or a DataFrame will do too.
            used: The words that can't be played again.
            method: "gaddag", or "forward", which finds the same moves with a plain trie.

        Returns:
            The moves, longest first, and then by (word, row, column, letter).
        """
        game = self.position(board, used)
        return self.engine.moves(game.board, game.used, method)

    def start(self, word: str) -> "Game":
        """Start a game.

        Args:
            word: Goes in the middle row, and counts as used. Its length, 3 to 9, is the board's
                size. It need not be in the list.

        Returns:
            The new game.
        """
        word = self.engine.spelling.word("the start word", word)
        return self.position(rules.opening(word), used=[word])

    def position(self, board: Iterable[Sequence[str]], used: Iterable[str] = ()) -> "Game":
        """Start a game from any position.

        Args:
            board: The rows, each a str or a list of cells, with "." for an empty one. A text of
                several lines, a 2-D array or a DataFrame will do too.
            used: The words that can't be played again.

        Returns:
            The game, with no points on either side.
        """
        spelling = self.engine.spelling
        rows = rules.read_board(board, spelling)
        return Game(self, rows, frozenset(spelling.words("used", used)))

    def start_words(self, size: int = 5) -> list[str]:
        """List the words that can start a game.

        Args:
            size: The board's size, from 3 to 9.

        Returns:
            The words of that length, sorted.
        """
        size = checks.integer("size", size, MIN_SIZE, MAX_SIZE)
        return [word for word in self.engine.words if len(word) == size]


@dataclass(frozen=True, repr=False)
class Game:
    """A game, from `Solver.start` or `Solver.position`. Nothing changes it: calls give new ones.

    Attributes:
        solver: The solver that began it.
        board: The rows, with "." for an empty cell.
        used: The words that have been played, and the start word.
        banned: The words that `ban` has ruled out.
        history: Each turn's move, with None for a pass.

    Example:
        >>> from puzzlelab import balda
        >>> solver = balda.Solver(["cat", "cats", "scat", "cast", "act", "at", "tact"])
        >>> solver.start("cat").play("cats")
        . . s
        c a t
        . . .
        after cats, 4 : 0, the second player to move
    """

    solver: Referee
    board: Board
    used: frozenset[str]
    banned: frozenset[str] = frozenset()
    history: tuple[Move | None, ...] = ()

    @property
    def turn(self) -> int:
        """Who is to move: 0 for the first player, 1 for the second."""
        return len(self.history) % 2

    @property
    def last(self) -> Move | None:
        """The latest move, or None at the start and after a pass."""
        return self.history[-1] if self.history else None

    @property
    def scores(self) -> tuple[int, int]:
        """The first player's points and the second's: one for each letter of their words."""
        points = [len(move.word) if move else 0 for move in self.history]
        return sum(points[::2]), sum(points[1::2])

    @property
    def over(self) -> bool:
        """Whether there is no move left, or both players have just passed."""
        return not self._moves

    def moves(self) -> list[Move]:
        """List the legal moves.

        Returns:
            The moves, longest first; none if the game is over.
        """
        return list(self._moves)

    @cached_property
    def _moves(self) -> list[Move]:
        if self.history[-PASSES_TO_END:] == (None,) * PASSES_TO_END:
            return []
        return self.solver.engine.moves(self.board, self.used | self.banned)

    def play(self, move: Move | str | None) -> Self:
        """Take a turn. An illegal move raises `InputError`, with the reason.

        Args:
            move: A `Move`; or a word, which goes in the first place that fits; or None, to pass.

        Returns:
            The game after it.
        """
        if self.over:
            raise InputError("the game is over")
        if move is None:
            return replace(self, history=(*self.history, None))
        if isinstance(move, str):
            move = self._place(move)
        else:
            move = self._checked(checks.instance("move", move, Move))
        board = rules.write(self.board, move.row, move.column, move.letter)
        used = self.used | {move.word}
        return replace(self, board=board, used=used, history=(*self.history, move))

    def undo(self, turns: int = 1) -> Self:
        """Take turns back. Banned words stay banned.

        Args:
            turns: How many, passes included.

        Returns:
            The game as it was.
        """
        kept = len(self.history) - checks.integer("turns", turns, 0, len(self.history))
        board, used = self.board, self.used
        for move in filter(None, self.history[kept:]):
            board = rules.write(board, move.row, move.column, BLANK)
            used -= {move.word}
        return replace(self, board=board, used=used, history=self.history[:kept])

    def ban(self, word: str) -> Self:
        """Rule a word out.

        Args:
            word: One of the list's words.

        Returns:
            The same game, in which nobody may play it from now on.
        """
        return replace(self, banned=self.banned | {self._known(word)})

    def _playable(self, typed: str) -> str:
        word = self._known(typed)
        if word in self.used or word in self.banned:
            reason = "has been used" if word in self.used else "is banned"
            raise InputError(f"{checks.brief(word)} {reason}")
        return word

    def _known(self, typed: str) -> str:
        engine = self.solver.engine
        word = engine.spelling.word("word", typed)
        if engine.number(word) == len(engine.words):
            for at, letter in enumerate(word, 1):
                if letter.isalpha():
                    rules.read_letter(letter, f"{checks.brief(word)}, letter {at}", engine.spelling)
            raise InputError(f"{checks.brief(word)} is not in the word list")
        return word

    def _place(self, typed: str) -> Move:
        word = self._playable(typed)
        for move in self._moves:
            if move.word == word:
                return move
        raise InputError(f"no path spells {word!r} with exactly one new letter")

    def _checked(self, typed: Move) -> Move:
        size = len(self.board)
        word = self._playable(typed.word)
        cell = rules.read_cell((typed.row, typed.column), size)
        letter = rules.read_letter(typed.letter, rules.cell_name(cell), self.solver.engine.spelling)
        path = tuple(rules.read_cell(step, size) for step in checks.collection("path", typed.path))
        move = Move(word, *cell, letter, path)
        rules.check_placement(self.board, move, self.solver.diagonal)
        if path:
            return move
        for listed in self._moves:
            if listed[:4] == move[:4]:
                return listed
        raise InputError(f"no path through {letter!r} at {rules.cell_name(cell)} spells {word!r}")

    def _caption(self) -> str:
        state = "game over" if self.over else f"the {('first', 'second')[self.turn]} player to move"
        caption = f"{self.scores[0]} : {self.scores[1]}, {state}"
        after = f"after {self.last.word if self.last else 'a pass'}, " if self.history else ""
        return after + caption

    def __repr__(self) -> str:
        return "\n".join([*(" ".join(row) for row in self.board), self._caption()])

    def _repr_html_(self) -> str:
        return svg.board_html(self.board, self.last, self._caption())
