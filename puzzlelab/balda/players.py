"""The built-in players. Any `f(game, rng)` that returns a move, or None to pass, is one too."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from puzzlelab.balda.engine.alpha_beta import (
    ALL_MOVES,
    DONE,
    FRAME,
    INFINITY,
    PAUSED,
    SEARCH,
    UNSTARTED,
    advance,
)
from puzzlelab.balda.engine.position import CELLS, NO_MOVE
from puzzlelab.balda.engine.walk import FULL, workspaces
from puzzlelab.balda.game import Game
from puzzlelab.balda.rules import BLANK, TIE_BREAKS, Move
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.running.progress import Progress, Watch

Player = Callable[[Game, np.random.Generator], Move | str | None]

MAX_NODES = 10**9
WIDTH = 8  # moves a ply, in all but the last sweep


@dataclass(frozen=True)
class Greedy:
    """A player that takes a longest word.

    Args:
        tie_break: Which of them: the "first" in the list of moves, the "last", or a "random" one.

    Example:
        >>> from puzzlelab import balda
        >>> solver = balda.Solver(["cat", "cats", "scat", "cast", "act", "at", "tact"])
        >>> balda.Greedy("first")(solver.start("cat")).word
        'cats'
    """

    tie_break: str = "random"

    def __post_init__(self) -> None:
        checks.choice("tie_break", self.tie_break, TIE_BREAKS)

    def __call__(self, game: Game, rng: np.random.Generator | None = None) -> Move:
        """Choose a move.

        Args:
            game: A game that is not over.
            rng: A NumPy Generator, which only "random" needs.

        Returns:
            One of the longest moves.
        """
        moves = _moves_of(game)
        longest = [move for move in moves if len(move.word) == len(moves[0].word)]
        if self.tie_break == "random":
            return longest[checks.instance("rng", rng, np.random.Generator).integers(len(longest))]
        return longest[0 if self.tie_break == "first" else -1]


class Advice(NamedTuple):
    """What `LookAhead.analyse` found.

    Attributes:
        move: The best move found, or None if it is better to pass.
        value: The mover's points less the opponent's, over the next `depth` turns.
        depth: How many turns it looked ahead.
        nodes: How many moves it tried.
        exact: Whether every line was followed to the end, passes included.

    Example:
        >>> from puzzlelab import balda
        >>> solver = balda.Solver(["cat", "cats", "scat", "cast", "act", "at", "tact"])
        >>> advice = balda.LookAhead().analyse(solver.start("cat"))
        >>> advice.move.word, advice.value, advice.exact
        ('cats', 2, True)
    """

    move: Move | None
    value: int
    depth: int
    nodes: int
    exact: bool


@dataclass(frozen=True)
class LookAhead:
    """A player that searches by alpha-beta. Its budget is no clock, so any machine plays alike.

    Args:
        nodes: The most moves to try for one turn, from 1 to 10⁹. On a 5×5 board the default is
            exact with three empty cells, and about half the time with four.

    Example:
        >>> from puzzlelab import balda
        >>> solver = balda.Solver(["cat", "cats", "scat", "cast", "act", "at", "tact"])
        >>> balda.LookAhead(nodes=1000)(solver.start("cat")).word
        'cats'
    """

    nodes: int = 10_000

    def __post_init__(self) -> None:
        object.__setattr__(self, "nodes", checks.integer("nodes", self.nodes, 1, MAX_NODES))

    def __call__(self, game: Game, rng: np.random.Generator | None = None) -> Move | None:
        """Choose a move.

        Args:
            game: A game that is not over.
            rng: Not used, but every player is given one.

        Returns:
            The best move found, or None to pass.
        """
        *_, advice = search(game, self.nodes)
        return advice.move

    def analyse(
        self, game: Game, *, progress: Progress = True, stop: threading.Event | None = None
    ) -> Advice:
        """Search a position, and say what is known of its best move.

        Args:
            game: A game that is not over.
            progress: Whether to show a bar, or a function to give the advice so far.
            stop: An event that, once set, raises `lab.Interrupted` with the advice so far.

        Returns:
            An `Advice`: the move, its value, and whether that is exact.
        """
        advice = None
        with Watch("Looking ahead", lambda: advice, progress, stop) as watch:
            for advice in search(game, self.nodes):
                watch.step(advice.nodes / self.nodes)
        return cast(Advice, advice)


def search(game: Game, budget: int) -> Iterator[Advice]:
    """The advice so far, a few hundredths of a second apart.

    It makes ever deeper sweeps over the longest few moves, and then one over all, to the end.
    """
    moves = _moves_of(game)
    engine = game.solver.engine
    empty = "".join(game.board).count(BLANK)
    sweeps = [(depth, WIDTH) for depth in range(2, empty + 1)] + [(empty, ALL_MOVES)] * (empty > 1)
    for work in workspaces():
        advice = Advice(moves[0], len(moves[0].word), depth=1, nodes=0, exact=empty == 1)
        position = engine.position(game.board, game.used | game.banned)
        frames, states = np.zeros(CELLS, FRAME), np.zeros(1, SEARCH)
        state = states[0]
        state["budget"], state["choice"] = budget, NO_MOVE
        status = DONE
        for depth, width in sweeps:
            state["depth"], state["width"], state["ply"] = depth, width, UNSTARTED
            status = PAUSED
            while status == PAUSED:
                yield advice
                status = advance(engine.index, position, work, frames, states)
                advice = advice._replace(nodes=int(state["nodes"]))
            value = int(frames[0]["best"])
            # Half a sweep counts, since it began with the old choice.
            if status != FULL and value > -INFINITY:
                chosen = engine.move(int(state["choice"]))
                move: Move | None = next(move for move in moves if move[:4] == chosen[:4])
                if width == ALL_MOVES and value < 0:
                    move, value = None, 0
                exact = status == DONE and width == ALL_MOVES
                advice = Advice(move, value, depth, advice.nodes, exact)
            if status != DONE:
                break
        if status != FULL:
            yield advice
            return


def _moves_of(game: Game) -> list[Move]:
    if checks.instance("game", game, Game).over:
        raise InputError("the game is over")
    return game.moves()
