"""All that the board widget remembers, as one value, so that Undo can put all of it back."""

import random
from dataclasses import dataclass, replace
from typing import Self

from puzzlelab.balda.game import Game
from puzzlelab.balda.rules import BLANK, Cell, Move, write
from puzzlelab.errors import InputError

NOBODY = "nobody"
PLAYERS = ("First player", "Second player")


@dataclass(frozen=True)
class BoardState:
    """A game, and who plays it. Each method gives the state after one action.

    `opponent` plays now, and `chosen` will play the next game: they differ after Clear. `you` is
    the person's side, which is settled when the computer first sits down. `names` are the sides'.
    """

    game: Game
    opponent: str
    chosen: str
    you: int | None = None
    names: tuple[str, str] = PLAYERS

    @property
    def finished(self) -> bool:
        """Whether there is a result. A position with no move yet has none."""
        return bool(self.game.history) and self.game.over

    @property
    def computers_turn(self) -> bool:
        """Whether the computer owes a move."""
        return self.opponent != NOBODY and not self.game.over and self.game.turn != self.you

    @property
    def played(self) -> frozenset[str]:
        """The words that have scored in this game."""
        return frozenset(move.word for move in self.game.history if move)

    def with_names(self) -> Self:
        """With the sides named for the opponent. A result keeps the names it was won under."""
        if self.finished:
            return self
        if self.opponent == NOBODY:
            return replace(self, names=PLAYERS)
        you = self.game.turn if self.you is None else self.you
        names = ("You", "Computer") if you == 0 else ("Computer", "You")
        return replace(self, you=you, names=names)

    def against(self, opponent: str) -> Self:
        """With another opponent, for this game and the next."""
        return replace(self, opponent=opponent, chosen=opponent)

    def after(self, move: Move | str | None) -> Self:
        """After a move, a word, or None for a pass."""
        return replace(self, game=self.game.play(move))

    def started(self, word: str) -> Self:
        """A new game from this start word, or if it is blank, from any that fits the board."""
        solver, size = self.game.solver, len(self.game.board)
        choices = [word] if word.strip() else solver.start_words(size)
        if not choices:
            raise InputError(f"the list has no word of {size} letters: type a start word")
        return type(self)(solver.start(random.choice(choices)), self.chosen, self.chosen)

    def cleared(self) -> Self:
        """An empty board, to type a position into."""
        size = len(self.game.board)
        empty = self.game.solver.position([BLANK * size] * size)
        return type(self)(empty, NOBODY, self.chosen)

    def edited(self, cell: Cell, letter: str) -> Self:
        """A new position, at 0 : 0. A full middle row is its start word, and so counts as used."""
        game = self.game
        board = write(game.board, *cell, letter)
        if board == game.board:
            return self
        middle = len(board) // 2
        used = game.used
        if board[middle] != game.board[middle]:
            used = (used - {game.board[middle]}) | self.played
            if BLANK not in board[middle]:
                used |= {board[middle]}
        position = replace(game.solver.position(board, used), banned=game.banned)
        return type(self)(position, self.opponent, self.chosen)

    def with_used(self, words: list[str]) -> Self:
        """With these as the used words, besides those that have scored."""
        return replace(self, game=replace(self.game, used=self.played.union(words)))

    def banning(self, word: str) -> Self:
        """With a word banned. If it is the latest word, it is taken back too."""
        game = self.game.ban(word)
        if game.last and game.last.word in game.banned:
            game = game.undo()
        return replace(self, game=game)

    def allowing(self, word: str) -> Self:
        """With a word's ban lifted."""
        return replace(self, game=replace(self.game, banned=self.game.banned - {word}))

    def rewound(self) -> Self:
        """Before the person's latest turn, in a game that began before the widget did."""
        turns = 2 if self.opponent != NOBODY and self.game.turn == self.you else 1
        if turns > len(self.game.history):
            raise InputError("there is nothing to undo")
        return replace(self, game=self.game.undo(turns))
