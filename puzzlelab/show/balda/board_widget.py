"""The board widget. Python keeps the game; the browser draws it and reports what the user does."""

import random
import re
import threading
from collections.abc import Callable
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from puzzlelab.balda.game import Game
from puzzlelab.balda.players import LookAhead
from puzzlelab.balda.rules import BLANK, Move, cell_name, read_cell, read_content
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.show.balda.board_state import NOBODY, BoardState
from puzzlelab.show.panel import Panel

OPPONENTS = {
    NOBODY: "type any position",
    "easy": "any word",
    "greedy": "a longest word",
    "strong": "looks ahead",
    "strongest": "takes a second",
}
# With one node, a search can only take a longest word.
NODES = {"greedy": 1, "strong": 2_000, "strongest": 200_000}
MOVES_SHOWN = 150  # of each length


class _View(anywidget.AnyWidget):
    _esm = Path(__file__).with_name("board.js")
    _css = Path(__file__).with_name("board.css")
    opponents: Any = traitlets.Dict(OPPONENTS).tag(sync=True)
    state: Any = traitlets.Dict().tag(sync=True)


class Board(Panel):
    """A board on which to play Balda against the computer, or to type a position and see its moves.

    End a notebook's cell with it to show it.

    Args:
        game: The game to play on from. The person takes the side whose turn it is.
        opponent: "easy" plays any word and "greedy" a longest one; "strong" and "strongest" look
            ahead. With "nobody", typing in a cell changes the position.

    Example:
        >>> from puzzlelab import balda, show
        >>> solver = balda.Solver(["cat", "cats", "scat"])
        >>> board = show.balda.Board(solver.start("cat"), opponent="greedy")
        >>> board.game.board
        ('...', 'cat', '...')
    """

    def __init__(self, game: Game, *, opponent: str = "strong") -> None:
        game = checks.instance("game", game, Game)
        opponent = checks.choice("opponent", opponent, OPPONENTS)
        super().__init__("pl-balda")
        self._state = BoardState(game, opponent, opponent).with_names()
        self._earlier: list[BoardState] = []
        self._draft: tuple[int, int, str] | None = None  # a new letter that awaits its word
        self._thinking = False
        self._drawn = 0
        self._lock = threading.RLock()  # the computer moves from another thread
        self._view = _View()
        self._view.on_msg(lambda _view, message, _: self._act(partial(self._receive, **message)))
        self.arrange(self._view, self.status.widget)
        self._act(lambda: None)

    @property
    def game(self) -> Game:
        """The game as it stands."""
        return self._state.game

    def _act(self, action: Callable[[], None]) -> None:
        """Do it, and redraw even if it was refused, so that a wrong letter goes away."""
        with self._lock, self.status.catching():
            try:
                action()
            finally:
                self._drawn += 1
                self._view.state = self._view_state()

    def _receive(self, kind: str, values: list[Any]) -> None:
        state = self._state
        actions: dict[str, Callable[..., None]] = {
            "start": self._new_game,
            "clear": lambda: self._change(state.cleared()),
            "opponent": lambda name: self._change(state.against(name)),
            "undo": self._undo,
            "pass": lambda: self._play(None),
            "advise": self._move_for_me,
            "type": self._type,
            "word": lambda word: self._play(Move(word, *self._draft) if self._draft else word),
            "move": lambda *move: self._play(Move(*move)),
            "ban": lambda word: self._change(state.banning(word)),
            "allow": lambda word: self._change(state.allowing(word)),
            "used": self._set_used,
        }
        actions[kind](*values)

    def _change(self, state: BoardState) -> None:
        """Make the person's change: one step for Undo, together with the computer's reply."""
        before = self._state
        if state.with_names() != before:
            self._show(state)
            self._earlier.append(before)

    def _show(self, state: BoardState) -> None:
        state.game.moves()  # a position that is refused must not replace a good one
        self.background.stop()
        self._state = state.with_names()
        self._draft = None
        self._thinking = False
        self.status.say("")
        if self._state.computers_turn:
            self._think(state.opponent, lambda move: self._show(self._state.after(move)))

    def _undo(self) -> None:
        if self._draft:
            self._draft = None
        else:
            self._show(self._earlier.pop() if self._earlier else self._state.rewound())

    def _new_game(self, typed: str) -> None:
        size = len(self.game.board)
        choices = [typed] if typed.strip() else self.game.solver.start_words(size)
        if not choices:
            raise InputError(f"the list has no word of {size} letters: type a start word")
        self._change(self._state.started(random.choice(choices)))

    def _type(self, row: int, column: int, typed: str) -> None:
        game = self.game
        cell = read_cell((row, column), len(game.board))
        letter = read_content(typed, cell_name(cell), game.solver.engine.spelling)
        if self._state.opponent == NOBODY:
            self._change(self._state.edited(cell, letter))
            if game.scores != self.game.scores:
                self.status.say("This is a new position, at 0 : 0. Undo brings the game back.")
        elif game.board[row][column] != BLANK:
            advice = f'to change the position, set the opponent to "{NOBODY}"'
            raise InputError(f"{cell_name(cell)} is filled: {advice}")
        else:
            self._check_turn()
            self._draft = None if letter == BLANK else (*cell, letter)

    def _set_used(self, typed: str) -> None:
        engine = self.game.solver.engine
        before = self.game.used
        words = engine.spelling.words("used", re.findall(r"[^\s,;]+", typed))
        self._change(self._state.with_used(words))
        if unknown := sorted(set(words).difference(before, engine.words)):
            self.status.say(f"Not in the word list: {', '.join(unknown)}")

    def _play(self, move: Move | str | None) -> None:
        self._check_turn()
        self._change(self._state.after(move))

    def _move_for_me(self) -> None:
        self._check_turn()
        self._think("strong", self._play)

    def _check_turn(self) -> None:
        if self._thinking:
            raise InputError("the computer is still thinking")

    def _think(self, opponent: str, then: Callable[[Move | None], None]) -> None:
        game = self.game

        def job(stop: threading.Event) -> None:
            try:
                outcome: Move | InputError | None = _choose(opponent, game, stop)
            except InputError as error:
                outcome = error
            with self._lock:
                if not stop.is_set():
                    self._act(partial(finish, outcome))

        def finish(outcome: Move | InputError | None) -> None:
            self._thinking = False
            if isinstance(outcome, InputError):
                raise outcome
            then(outcome)

        self._thinking = True
        self.background.start(job)

    def _view_state(self) -> dict[str, Any]:
        state = self._state
        game = state.game
        moves = [move for move in game.moves() if self._draft in (None, move[1:4])]
        groups = [list(group) for _, group in groupby(moves, lambda move: len(move.word))]
        return {
            "board": game.board,
            "draft": self._draft,
            "opponent": state.opponent,
            "headline": "The computer is thinking…" if self._thinking else _headline(state),
            "sides": [
                {"name": name, "score": game.scores[side], "moves": game.history[side::2]}
                for side, name in enumerate(state.names)
            ],
            "last": game.history[-1] if game.history else None,
            "groups": [{"count": len(group), "moves": group[:MOVES_SHOWN]} for group in groups],
            "used": sorted(game.used - state.played),
            "banned": sorted(game.banned),
            "drawn": self._drawn,
        }


def _headline(state: BoardState) -> str:
    game = state.game
    first, second = game.scores
    if state.finished:
        winner = state.names[second > first]
        return "Game over: a draw." if first == second else f"Game over. {winner} won."
    if game.over and state.opponent == NOBODY:
        return "There is no move yet: type letters into the cells."
    if game.over:
        return "There is no move: start a new game."
    whose = "Your move" if state.names[game.turn] == "You" else f"{state.names[game.turn]} to move"
    headline = f"{whose}: {len(game.moves()):,} possible."
    if game.history and game.history[-1] is None:
        headline += " Another pass ends the game."
    return headline


def _choose(opponent: str, game: Game, stop: threading.Event) -> Move | None:
    if opponent == "easy":
        return random.choice(game.moves())
    return LookAhead(NODES[opponent]).analyse(game, progress=False, stop=stop).move
