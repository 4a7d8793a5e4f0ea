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
import ipywidgets
import traitlets

from puzzlelab.balda.game import Game
from puzzlelab.balda.players import LookAhead
from puzzlelab.balda.rules import BLANK, Move, cell_name, read_cell, read_content
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.show.balda.board_state import NOBODY, Table
from puzzlelab.show.keys import Keys
from puzzlelab.show.panel import Background, Status

OPPONENTS = {
    NOBODY: "type any position",
    "easy": "any word",
    "greedy": "a longest word",
    "strong": "looks ahead",
    "strongest": "takes a second",
}
NODES = {
    "greedy": 1,
    "strong": 2_000,
    "strongest": 200_000,
}  # with one node, a search can only take a longest word
MOVES_SHOWN = 150  # of each length


class _View(anywidget.AnyWidget):
    _esm = Path(__file__).with_name("board.js")
    _css = Path(__file__).with_name("board.css")
    opponents: Any = traitlets.Dict(OPPONENTS).tag(sync=True)
    state: Any = traitlets.Dict().tag(sync=True)


class Board(ipywidgets.VBox):  # type: ignore[misc]
    """Play on from `game`. Its current state is `.game`.

    The `opponent` is "easy", "greedy", "strong" or "strongest"; with "nobody", typing changes the position.
    """

    def __init__(self, game: Game, *, opponent: str = "strong") -> None:
        opponent = checks.choice("opponent", opponent, OPPONENTS)
        self._table = Table(checks.instance("game", game, Game), opponent, opponent).seated()
        self._earlier: list[Table] = []
        self._draft: tuple[int, int, str] | None = None
        self._thinking, self._drawn = False, 0
        self._lock = threading.RLock()  # the computer moves from another thread
        self._status = Status()
        self._background = Background(self._status)
        self._view = _View()
        self._view.on_msg(lambda _view, message, _: self._act(partial(self._receive, **message)))
        super().__init__([self._view, self._status.widget, Keys()])
        self.add_class("pl-balda")
        self._act(lambda: None)

    @property
    def game(self) -> Game:
        """The game as it stands."""
        return self._table.game

    def _act(self, action: Callable[[], None]) -> None:
        """Do it, and draw the board again even if it was refused, so that a wrong letter goes away."""
        with self._lock, self._status.catching():
            try:
                action()
            finally:
                self._drawn += 1
                self._view.state = self._state()

    def _receive(self, kind: str, values: list[Any]) -> None:
        table = self._table
        actions: dict[str, Callable[..., None]] = {
            "start": self._new_game,
            "clear": lambda: self._change(table.cleared()),
            "opponent": lambda name: self._change(table.against(name)),
            "undo": self._undo,
            "pass": lambda: self._play(None),
            "advise": self._move_for_me,
            "type": self._type,
            "word": lambda word: self._play(Move(word, *self._draft) if self._draft else word),
            "move": lambda *move: self._play(Move(*move)),
            "ban": lambda word: self._change(table.banning(word)),
            "allow": lambda word: self._change(table.allowing(word)),
            "used": self._set_used,
        }
        actions[kind](*values)

    def _change(self, table: Table) -> None:
        """Make the person's change: one step for Undo, together with the computer's reply."""
        before = self._table
        if table.seated() != before:
            self._show(table)
            self._earlier.append(before)

    def _show(self, table: Table) -> None:
        table.game.moves()  # a position that is refused must not replace a good one
        self._background.stop()
        self._table, self._draft, self._thinking = table.seated(), None, False
        self._status.say("")
        if self._table.computers_turn:
            self._think(table.opponent, lambda move: self._show(self._table.after(move)))

    def _undo(self) -> None:
        if self._draft:
            self._draft = None
        else:
            self._show(self._earlier.pop() if self._earlier else self._table.rewound())

    def _new_game(self, typed: str) -> None:
        size = len(self.game.board)
        if not (choices := [typed] if typed.strip() else self.game.solver.start_words(size)):
            raise InputError(f"the list has no word of {size} letters: type a start word")
        self._change(self._table.started(random.choice(choices)))

    def _type(self, row: int, column: int, typed: str) -> None:
        game, cell = self.game, read_cell((row, column), len(self.game.board))
        letter = read_content(typed, cell_name(cell), game.solver.engine.spelling)
        if self._table.opponent == NOBODY:
            self._change(self._table.edited(cell, letter))
            if game.scores != self.game.scores:
                self._status.say("This is a new position, at 0 : 0. Undo brings the game back.")
        elif game.board[row][column] != BLANK:
            advice = f'to change the position, set the opponent to "{NOBODY}"'
            raise InputError(f"{cell_name(cell)} is filled: {advice}")
        else:
            self._check_turn()
            self._draft = None if letter == BLANK else (*cell, letter)

    def _set_used(self, typed: str) -> None:
        engine, before = self.game.solver.engine, self.game.used
        words = engine.spelling.words("used", re.findall(r"[^\s,;]+", typed))
        self._change(self._table.with_used(words))
        if unknown := sorted(set(words).difference(before, engine.words)):
            self._status.say(f"Not in the word list: {', '.join(unknown)}")

    def _play(self, move: Move | str | None) -> None:
        self._check_turn()
        self._change(self._table.after(move))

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
        self._background.start(job)

    def _state(self) -> dict[str, Any]:
        table, game = self._table, self.game
        moves = [move for move in game.moves() if self._draft in (None, move[1:4])]
        groups = [list(group) for _, group in groupby(moves, lambda move: len(move.word))]
        return {
            "board": game.board,
            "draft": self._draft,
            "opponent": table.opponent,
            "headline": "The computer is thinking…" if self._thinking else _headline(table),
            "sides": [
                {"name": name, "score": game.scores[side], "moves": game.history[side::2]}
                for side, name in enumerate(table.names)
            ],
            "last": game.history[-1] if game.history else None,
            "groups": [{"count": len(group), "moves": group[:MOVES_SHOWN]} for group in groups],
            "used": sorted(game.used - table.played),
            "banned": sorted(game.banned),
            "drawn": self._drawn,
        }


def _headline(table: Table) -> str:
    game, (first, second) = table.game, table.game.scores
    if table.finished:
        winner = table.names[second > first]
        return "Game over: a draw." if first == second else f"Game over. {winner} won."
    if game.over and table.opponent == NOBODY:
        return "There is no move yet: type letters into the cells."
    if game.over:
        return "There is no move: start a new game."
    whose = "Your move" if table.names[game.turn] == "You" else f"{table.names[game.turn]} to move"
    passed = " Another pass ends the game." * (game.history[-1:] == (None,))
    return f"{whose}: {len(game.moves()):,} possible.{passed}"


def _choose(opponent: str, game: Game, stop: threading.Event) -> Move | None:
    if opponent == "easy":
        return random.choice(game.moves())
    return LookAhead(NODES[opponent]).analyse(game, progress=False, stop=stop).move
