"""How long a game lasts: exactly for one player, and by simulation for a room."""

import math
import threading
from collections.abc import Callable
from concurrent.futures import Executor
from fractions import Fraction
from functools import partial, reduce
from itertools import pairwise

import numpy as np
import pandas as pd

from puzzlelab.bingo.counting import BigInts, LayoutBits
from puzzlelab.bingo.dealing.cards import TICKETS_PER_CHUNK, deal
from puzzlelab.bingo.dealing.uniform import strip_layouts, ticket_layouts
from puzzlelab.bingo.rules import (
    BALLS,
    CELLS,
    COLUMNS,
    NUMBERINGS,
    PER_ROW,
    PER_TICKET,
    ROWS,
    STRIP,
    Cards,
    Exact,
)
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.arrays import Ints
from puzzlelab.lab.jit.decorators import kernel
from puzzlelab.lab.jit.random_streams import below, child_seed, draw, stream
from puzzlelab.lab.running.progress import Progress
from puzzlelab.lab.running.runner import Runner
from puzzlelab.lab.seeds import resolve_seed, with_seed
from puzzlelab.lab.units import count_text, seconds_text

PRIZES = ("line", "two lines", "full house")
MAX_PLAYERS = 100_000
MAX_TICKETS = 10**10  # dealt in one run
SECONDS_PER_TICKET = 1e-7  # roughly, for the message that refuses a longer run


def calls_law(tickets: int = 1) -> pd.DataFrame:
    """Work out exactly how many calls one player waits for each prize.

    Args:
        tickets: How many tickets of one strip the player holds, from 1 to 6.

    Returns:
        For each number of `calls`, the chance that it is the one to bring a `line`, `two lines`
        and a `full house`. `attrs["mean"]` has each prize's mean calls, as a Fraction.

    Example:
        >>> from puzzlelab import bingo
        >>> bingo.calls_law().attrs["mean"]["full house"]
        Fraction(1365, 16)
    """
    tickets = checks.integer("tickets", tickets, 1, STRIP)
    # Polynomials whose coefficient of x**k counts the sets of k called balls.
    unfinished = _choices(PER_ROW)[:-1]
    table, means = {}, {}
    for needed, prize in enumerate(PRIZES, 1):
        losing = np.zeros(PER_TICKET + 1, object)
        for lines in range(needed):
            rest = _power(unfinished, ROWS - lines)
            losing[lines * PER_ROW :][: len(rest)] += math.comb(ROWS, lines) * rest
        ways = np.convolve(_power(losing, tickets), _choices(BALLS - tickets * PER_TICKET))
        waiting = [Fraction(some, every) for some, every in zip(ways, _choices(BALLS), strict=True)]
        table[prize] = [float(before - after) for before, after in pairwise(waiting)]
        means[prize] = Exact(sum(waiting))
    frame = pd.DataFrame(table, pd.RangeIndex(1, BALLS + 1, name="calls"))
    frame.attrs["mean"] = means
    return frame


def _choices(balls: int) -> BigInts:
    return np.array([math.comb(balls, called) for called in range(balls + 1)], object)


def _power(polynomial: BigInts, exponent: int) -> BigInts:
    return reduce(np.convolve, [polynomial] * exponent)


@kernel
def _play(rooms: Cards, called_at: Ints, seed: int, first: int, out: Ints) -> None:
    """out[game] = the calls to each prize, then how many tickets share each.

    `called_at[ball]` is the call that brings it. `called_at[0]` stays 0, for the blanks.
    """
    for game in range(len(rooms)):
        state = stream(seed, first + game)
        for ball in range(1, BALLS + 1):  # Fisher and Yates's shuffle, inside out
            state, bits = draw(state)
            other = 1 + below(bits, ball)
            called_at[ball] = called_at[other]
            called_at[other] = ball
        for prize in range(ROWS):
            out[game, prize] = BALLS + 1
        for ticket in range(rooms.shape[1]):
            top = middle = bottom = 0
            for column in range(COLUMNS):
                top = max(top, called_at[rooms[game, ticket, column]])
                middle = max(middle, called_at[rooms[game, ticket, COLUMNS + column]])
                bottom = max(bottom, called_at[rooms[game, ticket, 2 * COLUMNS + column]])
            line = min(top, middle, bottom)
            house = max(top, middle, bottom)
            two_lines = top + middle + bottom - line - house
            for prize, calls in enumerate((line, two_lines, house)):
                if calls < out[game, prize]:
                    out[game, prize] = calls
                    out[game, ROWS + prize] = 0
                out[game, ROWS + prize] += calls == out[game, prize]


def _games(
    make_layouts: Callable[[int, range], LayoutBits],
    numbering: str,
    players: int,
    seed: int,
    span: range,
) -> Ints:
    cards = deal(make_layouts, numbering, seed, range(span.start * players, span.stop * players))
    out = np.zeros((len(span), 2 * len(PRIZES)), np.int64)
    rooms = cards.reshape(len(span), -1, CELLS)
    called_at = np.zeros(BALLS + 1, np.int64)
    _play(rooms, called_at, child_seed(seed, STRIP + 1), span.start, out)
    return out


def room(
    players: int,
    *,
    games: int = 10_000,
    strips: bool = False,
    numbering: str = "uk",
    seed: int | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress = True,
    stop: threading.Event | None = None,
) -> pd.DataFrame:
    """Simulate games in a room where each player has a fresh uniform ticket or strip.

    Args:
        players: How many play, up to 100,000.
        games: How many games to play. A run deals at most 10¹⁰ tickets.
        strips: Whether each player has a whole strip, and not one ticket.
        numbering: "uk" has the columns 1-9, 10-19 ... 80-90; "tambola" has 1-10, 11-20 ... 81-90.
        seed: Repeats a run. By default a fresh one is drawn, and kept in `attrs["seed"]`.
        workers: How many threads to use; by default, one for each core. It changes no result.
        executor: A process pool or a cluster's executor, to use in place of threads.
        progress: Whether to show a bar after a second, or a function to give each result so far.
        stop: An event that, once set, raises `lab.Interrupted` with the result so far.

    Returns:
        For each game, the calls until somebody has a `line`, `two lines` and a `full house`, and
        how many tickets share each prize (`line winners` and so on).

    Example:
        >>> from puzzlelab import bingo
        >>> bingo.room(30, games=3, seed=1)["full house"].tolist()
        [79, 75, 76]
    """
    players = checks.integer("players", players, 1, MAX_PLAYERS)
    games = checks.integer("games", games)
    numbering = checks.choice("numbering", numbering, NUMBERINGS)
    seed = resolve_seed(seed)
    make_layouts = strip_layouts if checks.flag("strips", strips) else ticket_layouts
    tickets = STRIP * players if strips else players
    if games * tickets > MAX_TICKETS:
        time = seconds_text(games * tickets * SECONDS_PER_TICKET, digits=1)
        raise InputError(
            f"{count_text(games, 'game')} of {count_text(tickets, 'ticket')} would take about "
            f"{time}. The limit is {MAX_TICKETS:.0e} tickets a run"
        )
    columns = [*PRIZES, *(f"{prize} winners" for prize in PRIZES)]

    def table(results: Ints) -> pd.DataFrame:
        return with_seed(pd.DataFrame(results, columns=columns, copy=False), seed)

    work = partial(_games, partial(make_layouts, numbering), numbering, players, seed)
    runner = Runner(workers, executor, progress, stop)
    shape = (games, len(columns))
    return runner.fill("games", work, shape, np.int64, TICKETS_PER_CHUNK / tickets, table)
