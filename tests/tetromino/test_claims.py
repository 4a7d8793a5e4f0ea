"""The article's claims, as the notebooks judge them."""

import math
from itertools import chain

import numpy as np
import pytest

from puzzlelab import tetromino
from puzzlelab.tetromino import Rules, simulate
from puzzlelab.tetromino.rules import corner
from tests.tetromino.samples import IMMORTAL, MEDIUM


def runs(pieces, count):
    return [simulate(MEDIUM, pieces=pieces, seed=pieces + seed, workers=1) for seed in range(count)]


def test_runs_of_50000_pieces_scatter_by_10_and_a_quarter_of_the_pieces_doubles_that():
    assert np.std([run.mean.value for run in runs(50_000, 150)]) == pytest.approx(10.2, rel=0.15)
    assert np.std([run.mean.value for run in runs(12_500, 150)]) == pytest.approx(20.4, rel=0.15)


def test_one_percent_takes_eight_million_pieces():
    run = simulate(MEDIUM, precision=0.01, seed=1)
    assert run.pieces == pytest.approx(8.2e6, rel=0.05)
    assert run.games["lines"].std() / run.mean.value == pytest.approx(0.70, abs=0.02)


def test_counting_the_unfinished_games_lines_inflates_a_short_run():
    means = [run.records["lines"].sum() / max(run.mean.n, 1) for run in runs(2000, 2000)]
    assert np.mean(means) / 155.8 == pytest.approx(1.22, abs=0.06)


def test_the_mean_exists_when_s_and_z_are_dealt_and_need_not_otherwise():
    small = {"width": 6, "height": 4, "ending": "overflow"}
    assert tetromino.optimal_mean(rules=Rules(pieces="SZ", **small)) < 5
    assert tetromino.optimal_mean(rules=Rules(pieces="S", **small)) == math.inf
    assert tetromino.exact_mean(IMMORTAL, rules=Rules(pieces="O")) == math.inf


@pytest.fixture(scope="module")
def attempts_by_move():
    """The patterns that were tried in some real moves, with every region where each fits."""
    run = simulate(MEDIUM, games=5, seed=1)
    moves = [move for game in range(5) for move in run.replay(game) if move.pattern is not None]
    return [move.explain().attempts for move in moves[::7][:200]]


def test_matching_is_most_of_the_work_and_dropping_next_to_none(attempts_by_move):
    tried = sifted = 0
    for attempt in chain(*attempts_by_move):
        rows = attempt.pattern.picture.split("/")
        # A picture is tried wherever it lies within the field, its two walls and its floor.
        tried += (12 - len(rows[0]) + 1) * (21 - len(rows) + 1)
        sifted += len(attempt.regions)
    dropped = len(attempts_by_move)
    assert tried > 10 * sifted > 20 * dropped


def test_the_hoisted_bound_as_printed_misses_most_regions(attempts_by_move):
    """As printed the bound on x is 1, so a picture is tried only with its left edge in the wall."""
    left_edges = [
        corner(region.cells)[0] + min(x for x, _ in attempt.pattern.cells)
        for attempt in chain(*attempts_by_move)
        for region in attempt.regions
    ]
    assert 0 < left_edges.count(-1) < len(left_edges) / 5
