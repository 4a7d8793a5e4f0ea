"""Matches between two players."""

import html
import threading
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from puzzlelab.balda.game import Game
from puzzlelab.balda.players import Greedy, LookAhead, Player, Search
from puzzlelab.balda.solver import Solver
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.estimate import Estimate
from puzzlelab.lab.jit.random_streams import child_seed
from puzzlelab.lab.running.progress import Progress
from puzzlelab.lab.running.runner import Paused, Runner
from puzzlelab.lab.running.tallies import Parts
from puzzlelab.lab.seeds import resolve_seed
from puzzlelab.lab.units import count_text

SIDES = ("first", "second")
_Row = tuple[str, str, int, int, str]


@dataclass(frozen=True, repr=False, eq=False)
class Match:
    """How the player did against the opponent.

    `games` has two rows for each `start` word: the player's `side`, its `score`, the `opponent`'s,
    and the `words` in the order played. The two games are related, so intervals are over start words.
    """

    games: pd.DataFrame
    seed: int

    @property
    def margin(self) -> Estimate:
        """The player's points less the opponent's, in a game."""
        return Estimate.of(self._margins().mean(axis=1), signed=True)

    @property
    def win_rate(self) -> Estimate:
        """The share of games that the player won. A draw is not a win."""
        return _share(self._margins() > 0)

    @property
    def draw_rate(self) -> Estimate:
        """The share of games that ended level."""
        return _share(self._margins() == 0)

    def _margins(self) -> Any:
        return (self.games["score"] - self.games["opponent"]).to_numpy(float).reshape(-1, 2)

    def __repr__(self) -> str:
        return f"{len(self.games):,} games: win rate {self.win_rate}, draws {self.draw_rate}, margin {self.margin}"

    def _repr_html_(self) -> str:
        return html.escape(repr(self))


def _share(hits: Any) -> Estimate:
    """Wilson's interval, for as many independent games as would vary like these pairs, and no more than were played."""
    pairs = hits.mean(axis=1)
    if pairs.size == 0:
        return Estimate.of(pairs)
    share, spread = float(pairs.mean()), float(pairs.var())
    worth = share * (1 - share) / spread if spread else 1  # games, for each pair
    trials = round(pairs.size * min(worth, 2))
    ends = [
        Estimate.proportion(int(whole(share * trials)), trials) for whole in (np.floor, np.ceil)
    ]
    return Estimate(share, ends[0].low, ends[1].high, pairs.size)


def match(
    solver: Solver,
    player: Player,
    opponent: Player,
    *,
    starts: int | Iterable[str] = 100,
    seed: int | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress = True,
    stop: threading.Event | None = None,
) -> Match:
    """Two games from each start word, with sides swapped. `starts` is the words, or how many five-letter ones to draw.

    A player is any `f(game, rng)` that returns a move, or None to pass; `rng` is a NumPy Generator.
    Your own players may keep state, so they get one thread unless you give `workers` or `executor`.
    """
    shipped = all(type(each) in (Greedy, LookAhead) for each in (player, opponent))
    if workers is None and executor is None and not shipped:
        workers = 1
    runner, seed = Runner(workers, executor, progress, stop), resolve_seed(seed)
    for name, given in (("player", player), ("opponent", opponent)):
        if not callable(given) or isinstance(given, type):
            raise InputError(
                f"{name} must be f(game, rng), such as balda.Greedy(), not {checks.brief(given)}"
            )
    words = _start_words(checks.instance("solver", solver, Solver), starts, seed)
    ended = threading.Event()
    players = [player, opponent]
    if executor is None:  # our own threads can be stopped in the middle of a search
        players = [_stoppable(each, ended, stop or ended) for each in players]

    def result(parts: list[list[_Row]]) -> Match:
        games = pd.DataFrame(
            [row for part in parts for row in part],
            columns=["start", "side", "score", "opponent", "words"],
        )
        games.attrs["seed"] = seed
        return Match(games, seed)

    pairs = (_Pair(word, child_seed(seed, number)) for number, word in enumerate(words))
    try:
        return runner.run(
            "Match", partial(_take_turn, solver, players), pairs, Parts(len(words), result)
        )
    finally:
        ended.set()


def _start_words(solver: Solver, starts: int | Iterable[str], seed: int) -> list[str]:
    if isinstance(starts, Iterable):
        words = solver.engine.spelling.words("starts", starts)
        for word in words:
            solver.start(word)
    else:
        known = solver.start_words()
        if checks.integer("starts", starts, 1) > len(known):
            few = count_text(len(known), "word")
            raise InputError(f"starts is {starts:,}, but the list has only {few} of five letters")
        words = [known[at] for at in np.random.default_rng(seed).permutation(len(known))[:starts]]
    if not words:
        raise InputError("starts must have at least one word")
    return words


def _stoppable(player: Player, *stops: threading.Event) -> Player:
    """Not through `analyse`, whose own partial result would replace the match's in `lab.last_partial`."""

    def step(_fraction: float) -> None:
        if any(stop.is_set() for stop in stops):
            raise KeyboardInterrupt

    if type(player) is LookAhead:
        return lambda game, _: Search(game, player.nodes).run(step).move
    return player


@dataclass(frozen=True)
class _Pair:
    """The two games of a start word, so far. `rows` has the finished ones, so its length is the player's side."""

    start: str
    seed: int
    rows: tuple[_Row, ...] = ()
    game: Game | None = None


def _take_turn(solver: Solver, players: list[Player], pair: _Pair) -> list[_Row] | Paused:
    game, side = pair.game or solver.start(pair.start), len(pair.rows)
    if not game.over:
        mover = game.turn ^ side
        move = players[mover](game, np.random.default_rng([pair.seed, side, len(game.history)]))
        try:
            return Paused(replace(pair, game=game.play(move)))
        except InputError as error:
            who, when = (
                ("player", "opponent")[mover],
                f"turn {len(game.history) + 1} from {pair.start!r}",
            )
            raise InputError(f"the {who}'s move on {when} is illegal: {error}") from None
    words = " ".join(move.word if move else "-" for move in game.history)
    rows = (*pair.rows, (pair.start, SIDES[side], game.scores[side], game.scores[1 - side], words))
    return list(rows) if side else Paused(_Pair(pair.start, pair.seed, rows))
