"""The pattern game, the other kinds of player, and the ways to a mean game length."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import chain, count, islice
from typing import Any

import numpy as np

from puzzlelab import tetromino
from puzzlelab.bench.contest import ONE_CORE, Contest, Sample, sampling
from puzzlelab.lab.estimate import Z95, Estimate
from puzzlelab.lab.running.runner import usable_cores
from puzzlelab.lab.timing.variant import Variant
from puzzlelab.lab.units import count_text
from puzzlelab.tetromino import reference
from puzzlelab.tetromino.players import NINE, Player, Weighted
from puzzlelab.tetromino.rules import Cells, Field


def contests(seed: int) -> Iterator[Contest]:
    medium = tetromino.load("medium")
    strong = tetromino.load("strong")
    dellacherie = tetromino.heuristic("dellacherie")
    yield _pieces(f"{len(medium)} patterns", medium, 300_000, 10_000, seed)
    yield _pieces(f"{len(strong)} patterns", strong, 300_000, 20_000, seed)
    yield _pieces("heuristic player", dellacherie, 50_000, 20_000, seed)
    yield _own_player(dellacherie, seed)
    yield _learned(seed)
    yield _threads(medium, seed)
    yield _splitting(strong, seed)
    yield _exact(dellacherie, seed)
    yield _search(seed)


def _play(player: Player, seed: int, pieces: int) -> tetromino.Run:
    return tetromino.simulate(player, pieces=pieces, seed=seed, **ONE_CORE)


def _pieces(task: str, player: Player, size: int, one_in: int, seed: int) -> Contest:
    def cell_by_cell(pieces: int) -> list[Any]:
        games = (reference.play(player, tetromino.Rules(), seed, game) for game in count())
        return [cells for _, cells, _ in islice(chain.from_iterable(games), pieces)]

    def agree(placed: list[Any], run: tetromino.Run) -> bool:
        moves = chain.from_iterable(map(run.replay, count()))
        return placed == [move.cells for move in islice(moves, len(placed))]

    variants: dict[str, Variant] = {
        "reference": sampling(one_in, cell_by_cell),
        "bitboard": partial(_play, player, seed),
    }
    return Contest(task, "pieces", (size, 10 * size), variants, agree=agree)


def _weighed(after: Any, weights: Any) -> float:
    score = 0.0
    for feature in range(len(weights)):
        score += weights[feature] * after.features[feature]
    return score


def _own_player(heuristic: Weighted, seed: int) -> Contest:
    """The same player, written in the three ways that a user can."""
    weights = np.array(heuristic.weights[:NINE])

    def function(field: Field, piece: str, options: list[Cells]) -> Cells:
        after = tetromino.outcomes(field, piece)
        return options[np.where(after.lost, -np.inf, after.features @ weights).argmax()]

    def first_moves(player: Any, pieces: int) -> list[Cells]:
        return [move.cells for move in islice(_play(player, seed, pieces).replay(0), 20)]

    variants: dict[str, Variant] = {
        "function": sampling(50, partial(first_moves, function)),
        "heuristic": partial(first_moves, heuristic),
        "evaluator": partial(first_moves, tetromino.evaluator(_weighed, weights)),
    }
    return Contest("own player", "pieces", (50_000, 500_000), variants)


def _learned(seed: int) -> Contest:
    """A move costs about the same however much has been learned."""
    player = tetromino.learn(effort=0.002, seed=seed, **ONE_CORE)
    variants: dict[str, Variant] = {
        "look-ahead": sampling(10, partial(_play, player.with_lookahead(), seed)),
        "learned": partial(_play, player, seed),
    }
    return Contest("learned player", "pieces", (20_000, 200_000), variants, agree=lambda *_: True)


def _threads(player: Player, seed: int) -> Contest:
    def play(workers: int, games: int) -> Any:
        run = tetromino.simulate(player, games=games, seed=seed, workers=workers, progress=False)
        return run.mean

    variants = {count_text(n, "thread"): partial(play, n) for n in (1, usable_cores())}
    return Contest("threads", "games", (1_000, 10_000), variants, agree=Estimate.__eq__)


def _lines(mean: Estimate) -> str:
    return f"{mean} lines" if mean.n else f"{mean.value:.4f} lines"


def _consistent(a: Estimate, b: Estimate) -> bool:
    """Within four standard errors, which chance exceeds once in 16,000 times."""
    lower, upper = sorted((a, b), key=float)
    error = math.hypot(lower.high - lower.value, upper.value - upper.low) / Z95
    return upper.value - lower.value <= 4 * error


def _splitting(player: Player, seed: int) -> Contest:
    """Lengths are close to exponential, so n games give a precision of 1.96 / √n."""
    typical = tetromino.splitting_mean(player, seed=seed, progress=False).value

    def plain(games: int) -> Sample:
        """A few games may be long or short by luck, so their share is counted in lines."""
        # With no cap given, a fixed cost of choosing one would be scaled up with the sample.
        run = tetromino.simulate(player, games=games // 25, max_pieces=10**9, seed=seed, **ONE_CORE)
        mean = run.mean
        return Sample(mean, mean.value * mean.n / (typical * games))

    def splitting(games: int) -> Sample:
        mean = tetromino.splitting_mean(player, precision=Z95 / games**0.5, seed=seed, **ONE_CORE)
        return Sample(mean, max(1.0, (Z95 / mean.precision) ** 2 / games))

    variants = {"plain games": plain, "splitting": splitting}
    return Contest(
        "long games", "games' precision", (100, 1000), variants, agree=_consistent, note=_lines
    )


def _exact(player: Player, seed: int) -> Contest:
    """On a field four wide, the sixth row brings ten times as many boards."""

    def plain(rules: tetromino.Rules) -> Estimate:
        return tetromino.simulate(player, rules=rules, precision=0.01, seed=seed, **ONE_CORE).mean

    def exact(rules: tetromino.Rules) -> Estimate:
        mean = tetromino.exact_mean(player, rules=rules, progress=False)
        return Estimate(mean, mean, mean, 0)

    def field(rows: int) -> tetromino.Rules:
        return tetromino.Rules(width=4, height=rows)

    variants = {"plain games": plain, "exact": exact}
    return Contest("exact mean", "rows", (5, 6), variants, field, _consistent, _lines)


def _search(seed: int) -> Contest:
    def search(percent: int) -> Estimate:
        return tetromino.search(max_patterns=70, effort=percent / 100, seed=seed, **ONE_CORE).mean

    return Contest("search", "% effort", (1, 10), {"search": search}, note=_lines, most_repeats=1)
