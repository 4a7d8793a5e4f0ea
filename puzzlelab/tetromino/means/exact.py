"""Exact answers on small fields, from the Markov chain of their boards."""

import math
import threading
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csgraph, linalg
from threadpoolctl import threadpool_limits

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.running.progress import Progress, Watch
from puzzlelab.tetromino.means.markov_chain import EMPTY, LOST, NO_VALUES, Chain, Explorer, Values
from puzzlelab.tetromino.players import Player
from puzzlelab.tetromino.programs.program import Program
from puzzlelab.tetromino.rules import STANDARD, Rules

PLAYER_STATES, OPTIMAL_STATES, MAX_STATES = 3_000_000, 7_000_000, 15_000_000
FUNCTION_STATES = 200_000  # a Python function takes minutes to reach so many
RESIDUAL = 1e-12  # left in each equation, relative to the largest value
SETTLED = 1e-9  # the gain, likewise relative, below which a policy is the best
# BiCGSTAB is quick and small, but can break down; GCROT can't. Restarted GMRES stalls here.
SOLVERS: list[Any] = [
    partial(linalg.bicgstab, maxiter=1000),
    partial(linalg.gcrotmk, m=15, k=5, maxiter=60),
] * 4
BEST_GAIN = 1e-12  # the most that one solver is asked to shrink the residual
NEGLIGIBLE = 1e-12
MAX_LINES = 1_000_000


def exact_mean(
    player: Player,
    *,
    rules: Rules = STANDARD,
    max_states: int | None = None,
    progress: Progress = True,
    stop: threading.Event | None = None,
) -> float:
    """Solve for a player's mean game length, on a field of up to about 25 cells.

    Args:
        player: A `Program`, a `heuristic`, or a function as for `simulate`. A function that
            chooses differently when asked again is refused.
        rules: The field, the pieces and the ending.
        max_states: The most boards that play may reach, at about 600 bytes each: by default
            3 million, or 200,000 for a function, and at most 15 million.
        progress: Whether to show a bar.
        stop: A `threading.Event`. Setting it raises `lab.Interrupted`.

    Returns:
        The mean in lines, or infinity if play can reach boards from which it never loses.

    Example:
        >>> from puzzlelab import tetromino
        >>> small = tetromino.Rules(width=4, height=4, ending="overflow")
        >>> round(tetromino.exact_mean(tetromino.heuristic("dellacherie"), rules=small), 4)
        5.5455
    """
    with Watch("solving", progress=progress, stop=stop) as watch:
        chain = _explorer(player, rules, max_states, watch).chain()
        return float(_values(chain, None, watch)[EMPTY]) if _always_ends(chain) else math.inf


def optimal_mean(
    *,
    rules: Rules = STANDARD,
    max_states: int = OPTIMAL_STATES,
    progress: Progress = True,
    stop: threading.Event | None = None,
) -> float:
    """Solve for the best possible player's mean game length, on a field of up to about 25 cells.

    This is value iteration, sped up by solving for the greedy player's values after each sweep.

    Args:
        rules: The field, the pieces and the ending.
        max_states: The most boards that play may reach, at about 600 bytes each, up to 15 million.
        progress: Whether to show a bar.
        stop: A `threading.Event`. Setting it raises `lab.Interrupted`.

    Returns:
        The mean in lines, or infinity if some player never loses.

    Example:
        >>> from puzzlelab import tetromino
        >>> small = tetromino.Rules(width=4, height=4, ending="overflow")
        >>> round(tetromino.optimal_mean(rules=small), 4)
        7.0669
    """
    if checks.instance("rules", rules, Rules).preview:
        raise InputError("optimal_mean needs preview=0: it solves for a player that sees one piece")
    with Watch("solving", progress=progress, stop=stop) as watch:
        explorer = _explorer(Program(), rules, max_states, watch)
        chain = explorer.chain(NO_VALUES)
        values = None
        while _always_ends(chain):
            values = _values(chain, values, watch)
            del chain  # the next one is as large
            chain = explorer.chain(values)
            gains = chain.expected_lines() + chain.chances @ values - values
            if gains.max() <= SETTLED * max(values.max(), 1):
                return float(values[EMPTY])
        return math.inf


def exact_lengths(
    player: Player,
    *,
    rules: Rules = STANDARD,
    max_lines: int = 10_000,
    max_states: int | None = None,
    progress: Progress = True,
    stop: threading.Event | None = None,
) -> pd.DataFrame:
    """Solve for the chance of each game length, on a field of up to about 25 cells.

    Args:
        player: A `Program`, a `heuristic`, or a function as for `exact_mean`.
        rules: The field, the pieces and the ending.
        max_lines: The last length to list, up to a million. The rows also stop once the chance of
            a longer game is under 10⁻¹².
        max_states: The most boards that play may reach, as for `exact_mean`.
        progress: Whether to show a bar, or a function that is given the rows so far.
        stop: A `threading.Event`. Setting it raises `lab.Interrupted`, with the rows so far.

    Returns:
        A row for each number of `lines`: the `probability` that a game has that length, and the
        probability that it is `longer`.

    Example:
        >>> from puzzlelab import tetromino
        >>> small = tetromino.Rules(width=4, height=4, ending="overflow")
        >>> player = tetromino.heuristic("dellacherie")
        >>> tetromino.exact_lengths(player, rules=small, max_lines=2).round(3)
           lines  probability  longer
        0      0        0.052   0.948
        1      1        0.118   0.830
        2      2        0.140   0.690
    """
    max_lines = checks.integer("max_lines", max_lines, 0, MAX_LINES)
    rows: list[tuple[int, float, float]] = []

    def table() -> pd.DataFrame:
        return pd.DataFrame(rows, columns=["lines", "probability", "longer"])

    with Watch("solving", table, progress, stop) as watch:
        chain = _explorer(player, rules, max_states, watch).chain()
        stays, *clears = (chain.clearing(lines).T for lines in range(5))
        # [k, s]: the chance of reaching state s with k more lines.
        arriving = np.zeros((len(clears), stays.shape[0]))
        arriving[0, EMPTY] = longer = 1.0
        while len(rows) <= max_lines and longer > NEGLIGIBLE:
            moving = arriving[0]
            visits = np.zeros_like(moving)
            while moving.any():  # with no line cleared the field only fills, so this ends
                visits += moving
                moving = stays @ moving
                watch.step(math.log(longer, NEGLIGIBLE), news=bool(rows))
            arriving = np.stack([*arriving[1:], np.zeros_like(visits)])
            arriving += np.stack([step @ visits for step in clears])
            longer = float(arriving.sum())
            rows.append((len(rows), float(visits[LOST]), longer))  # a losing move clears nothing
    return table()


def _explorer(player: Player, rules: Rules, max_states: int | None, watch: Watch) -> Explorer:
    if max_states is None:
        max_states = FUNCTION_STATES if callable(player) else PLAYER_STATES
    return Explorer(player, rules, checks.integer("max_states", max_states, 1, MAX_STATES), watch)


def _always_ends(chain: Chain) -> bool:
    """Can the game be lost from every state?"""
    backwards = sparse.csr_array(chain.chances.T)
    can_lose = csgraph.breadth_first_order(backwards, LOST, return_predecessors=False)
    return bool(can_lose.size == backwards.shape[0])


def _values(chain: Chain, guess: Values | None, watch: Watch) -> Values:
    """The lines to come from each state: values = expected_lines + chances @ values."""
    lines = chain.expected_lines()
    values = np.zeros_like(lines) if guess is None else guess
    done = 0.0

    def net(vector: Values) -> Values:
        watch.step(done, news=False)
        return np.asarray(vector - chain.chances @ vector)

    system = linalg.LinearOperator(chain.chances.shape, net, dtype=np.float64)
    for solve in SOLVERS:
        left = lines - net(values)
        residual = np.abs(left).max() / max(values.max(), 1)
        if residual <= RESIDUAL:
            return values
        done = math.log(residual, RESIDUAL)
        tolerance = max(RESIDUAL / residual / 10, BEST_GAIN)
        # BLAS threads only spin here, and crawl when the machine is busy.
        with np.errstate(all="ignore"), threadpool_limits(1):
            scaled, _ = solve(system, left / residual, rtol=tolerance)
            correction = scaled * residual
            helps = np.linalg.norm(left - net(correction)) < np.linalg.norm(left)
        if helps:  # it doesn't after a breakdown
            values = values + correction
    raise InputError(
        "this player's games are too long for the equations to be solved accurately: "
        "simulate instead"
    )
