"""Measure the figures of docs/learning.md, on one core: `python -m tools.learning_trial`."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

from puzzlelab import tetromino

SEEDS = (1, 2, 3)
FRESH = 100  # added to a player's seed, for games that `learn` has never seen
Result = TypeVar("Result")


def timed(label: str, call: Callable[..., Result], *players: Any, **options: Any) -> Result:
    started = time.process_time()
    result = call(*players, workers=1, progress=False, **options)
    seconds = time.process_time() - started
    pieces = f", {result.pieces:,} pieces" if hasattr(result, "pieces") else ""
    print(f"{label}: {getattr(result, 'mean', result)} ({seconds:.0f} s{pieces})", flush=True)
    return result


def trial(height: int, seed: int, games: int = 0, games_ahead: int = 0) -> None:
    """Learn a player, and measure it by splitting and in so many plain games."""
    rules = tetromino.Rules(height=height, ending="overflow")
    player = timed(f"10x{height}, seed {seed}, learn", tetromino.learn, rules=rules, seed=seed)
    fresh = {"rules": rules, "seed": FRESH + seed}
    precision = 0.05 if games else 0.15
    timed("  splitting", tetromino.splitting_mean, player, precision=precision, **fresh)
    if games:
        timed("  plain", tetromino.simulate, player, games=games, max_pieces=10**9, **fresh)
    if height == 10:
        ahead = player.with_lookahead()
        timed("  look-ahead, splitting", tetromino.splitting_mean, ahead, precision=0.15, **fresh)
        if games_ahead:
            timed("  look-ahead, plain", tetromino.simulate, ahead, games=games_ahead, **fresh)


def against_optimal(width: int, height: int) -> None:
    rules = tetromino.Rules(width=width, height=height, ending="overflow")
    player = tetromino.learn(rules=rules, effort=0.05, seed=1, workers=1, progress=False)
    players = tetromino.heuristic("dt10"), player, player.with_lookahead()
    means = [tetromino.exact_mean(each, rules=rules, progress=False) for each in players]
    best = tetromino.optimal_mean(rules=rules, progress=False)
    print(f"{width}x{height}: DT-10, learned, look-ahead {means}, optimal {best}", flush=True)


if __name__ == "__main__":
    for seed in SEEDS:
        trial(10, seed, games=400, games_ahead=40 if seed == 1 else 0)
        trial(20, seed)
    trial(12, 1, games=100)
    for height in (4, 5):
        against_optimal(4, height)
