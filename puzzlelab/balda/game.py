"""A game in progress. Nothing changes it: each move makes a new one."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

from puzzlelab.balda import rules, svg
from puzzlelab.balda.rules import BLANK, PASSES_TO_END, Board, Move
from puzzlelab.errors import InputError
from puzzlelab.lab import checks

if TYPE_CHECKING:
    from puzzlelab.balda.solver import Solver


@dataclass(frozen=True, repr=False)
class Game:
    """From `Solver.start` or `Solver.position`.

    `board` has the rows, `used` and `banned` the words that can't be played, and `history` each
    turn's move, with None for a pass.
    """

    solver: "Solver"
    board: Board
    used: frozenset[str]
    banned: frozenset[str] = frozenset()
    history: tuple[Move | None, ...] = ()

    @property
    def turn(self) -> int:
        """Who is to move: 0 for the first player, 1 for the second."""
        return len(self.history) % 2

    @property
    def scores(self) -> tuple[int, int]:
        """The first player's points and the second's: one for each letter of their words."""
        first, second = (
            sum(len(move.word) for move in self.history[side::2] if move) for side in (0, 1)
        )
        return first, second

    @property
    def over(self) -> bool:
        """Whether there is no move left, or both players have just passed."""
        return not self._moves

    def moves(self) -> list[Move]:
        """The legal moves, longest first."""
        return list(self._moves)

    @cached_property
    def _moves(self) -> list[Move]:
        if self.history[-PASSES_TO_END:] == (None,) * PASSES_TO_END:
            return []
        return self.solver.engine.moves(self.board, self.used | self.banned)

    def play(self, move: Move | str | None) -> Self:
        """The game after a move, or after a pass for None. A bare word goes in the first place where it fits.

        An illegal move raises InputError, with the reason.
        """
        if self.over:
            raise InputError("the game is over")
        if move is None:
            return replace(self, history=(*self.history, None))
        move = (
            self._place(move)
            if isinstance(move, str)
            else self._checked(checks.instance("move", move, Move))
        )
        board = rules.write(self.board, move.row, move.column, move.letter)
        return replace(
            self, board=board, used=self.used | {move.word}, history=(*self.history, move)
        )

    def undo(self, turns: int = 1) -> Self:
        """The game as it was some turns ago. Banned words stay banned."""
        kept = len(self.history) - checks.integer("turns", turns, 0, len(self.history))
        board, used = self.board, self.used
        for move in filter(None, self.history[kept:]):
            board, used = rules.write(board, move.row, move.column, BLANK), used - {move.word}
        return replace(self, board=board, used=used, history=self.history[:kept])

    def ban(self, word: str) -> Self:
        """The same game, in which nobody may play `word` from now on."""
        return replace(self, banned=self.banned | {self._known(word)})

    def _playable(self, typed: str) -> str:
        word = self._known(typed)
        if word in self.used or word in self.banned:
            raise InputError(
                f"{checks.brief(word)} {'has been used' if word in self.used else 'is banned'}"
            )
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
        size, word = len(self.board), self._playable(typed.word)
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
        last = (
            f"after {self.history[-1].word if self.history[-1] else 'a pass'}, "
            if self.history
            else ""
        )
        return f"{last}{self.scores[0]} : {self.scores[1]}, {state}"

    def __repr__(self) -> str:
        return "\n".join([*(" ".join(row) for row in self.board), self._caption()])

    def _repr_html_(self) -> str:
        return svg.board_html(
            self.board, self.history[-1] if self.history else None, self._caption()
        )
