"""The built-in players. Any `f(game, rng)` that returns a move, or None to pass, is one too."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from puzzlelab.balda.engine import alpha_beta
from puzzlelab.balda.engine.position import CELLS, NO_MOVE
from puzzlelab.balda.engine.walk import FULL, Workspace, with_room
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
        return Search(game, self.nodes).run(lambda _: None).move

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
        search = Search(game, self.nodes)
        with Watch("Looking ahead", lambda: search.advice, progress, stop) as watch:
            return search.run(watch.step)


class Search:
    """Ever deeper sweeps over the longest few moves, and then one over all, to the game's end."""

    def __init__(self, game: Game, budget: int) -> None:
        self._game = game
        self._budget = budget
        self._moves = _moves_of(game)
        self._empty = "".join(game.board).count(BLANK)
        longest = self._moves[0]
        self._greedy = Advice(longest, len(longest.word), depth=1, nodes=0, exact=self._empty == 1)
        self.advice = self._greedy

    def _sweeps(self) -> Iterator[tuple[int, int]]:
        if self._empty > 1:
            yield from ((depth, WIDTH) for depth in range(2, self._empty + 1))
            yield self._empty, alpha_beta.ALL_MOVES

    def run(self, step: Callable[[float], None]) -> Advice:
        """Search, telling `step` now and then what share of the budget is spent."""
        with_room(lambda work: self._attempt(work, step))
        return self.advice

    def _attempt(self, work: Workspace, step: Callable[[float], None]) -> int:
        engine = self._game.solver.engine
        position = engine.position(self._game.board, self._game.used | self._game.banned)
        frames = np.zeros(CELLS, alpha_beta.FRAME)
        searches = np.zeros(1, alpha_beta.SEARCH)
        search, root = searches[0], frames[0]
        search["budget"] = self._budget
        search["choice"] = NO_MOVE
        self.advice = self._greedy
        for depth, width in self._sweeps():
            search["depth"], search["width"] = depth, width
            search["ply"] = alpha_beta.UNSTARTED
            status = alpha_beta.PAUSED
            while status == alpha_beta.PAUSED:
                step(search["nodes"] / self._budget)
                status = alpha_beta.advance(engine.index, position, work, frames, searches)
            if status == FULL:
                return FULL
            self.advice = self.advice._replace(nodes=int(search["nodes"]))
            # Half a sweep counts, since it began with the old choice.
            if root["best"] > -alpha_beta.INFINITY:
                chosen = engine.move(int(search["choice"]))
                move = next(move for move in self._moves if move[:4] == chosen[:4])
                exact = status == alpha_beta.DONE and width == alpha_beta.ALL_MOVES
                self.advice = Advice(move, int(root["best"]), depth, self.advice.nodes, exact)
                if width == alpha_beta.ALL_MOVES and root["best"] < 0:
                    self.advice = self.advice._replace(move=None, value=0)
            if status == alpha_beta.SPENT:
                break
        return alpha_beta.DONE


def _moves_of(game: Game) -> list[Move]:
    if checks.instance("game", game, Game).over:
        raise InputError("the game is over")
    return game.moves()
