"""The risk model's kernels against their cell-by-cell twin."""

import math

import numpy as np
import pytest

from puzzlelab.lab.jit.decorators import kernel
from puzzlelab.lab.jit.random_streams import Stream
from puzzlelab.lab.jit.simd import load
from puzzlelab.tetromino import reference
from puzzlelab.tetromino.engine.bitboard import cells_in, columns_of, compile_rules
from puzzlelab.tetromino.engine.moves import compile_player, new_scratch
from puzzlelab.tetromino.rules import STANDARD
from puzzlelab.tetromino.searching import risk_model
from puzzlelab.tetromino.searching.risk_model import ONE, RiskModel
from tests.tetromino.samples import (
    MEDIUM,
    STRONG,
    generators,
    random_cells,
    random_rules,
)
from tests.tetromino.searching.plain_risk import (
    plain_features,
    plain_log_risk,
    plain_risk,
    random_weights,
)


@kernel
def log_risk(rules, weights, columns):
    return risk_model.log_risk(rules, weights, load(columns, 0))


def test_our_exp_is_close_to_the_real_one():
    for power in (-8, -1, 0, 0.5, 3):
        assert risk_model.exp(int(power * ONE)) == pytest.approx(math.exp(power), rel=0.04)
    assert risk_model.exp(-(10**6) * ONE) > 0


def test_risk_is_the_sum_of_what_is_seen_cell_by_cell():
    for rng in generators(100):
        rules = random_rules(rng)
        weights = random_weights(rng, rules)
        filled = random_cells(rng, rules)
        compiled = compile_rules(rules)
        found = log_risk(compiled, weights, columns_of(filled))
        assert found == plain_log_risk(weights, filled, rules)


def test_a_move_of_training_learns_and_deals_as_its_plain_twin_does():
    for rng in generators(25):
        rules, seed = random_rules(rng), rng.randrange(1000)
        filled = frozenset((x, y) for x, y in random_cells(rng, rules) if y < rules.height - 1)
        weights = random_weights(rng, rules)

        high, low = divmod(Stream(seed, 0).draw(), 2**32)
        options = [reference.placements(MEDIUM, filled, piece, rules) for piece in rules.pieces]
        outcomes = [
            reference.settle(places[low * len(places) >> 32], filled, rules) for places in options
        ]
        risks = np.array([plain_risk(weights, outcome, rules) for outcome in outcomes])
        dealt = outcomes[risks.cumsum().searchsorted(risks.sum() * high / 2**32)]
        alarm = max(plain_log_risk(weights, frozenset(), rules) / ONE - risk_model.SAFE, 0)
        discount = max(
            1 - 2 / (rules.width * rules.height) - risk_model.IMPATIENCE * alarm,
            risk_model.DEEPEST_DISCOUNT,
        )
        before = risk_model.exp(plain_log_risk(weights, filled, rules))
        error = min(discount * risks.mean() / before - 1, 2)
        counts, entries = plain_features(filled, rules)
        change = np.bincount(entries, minlength=len(weights)).astype(float)
        change[: len(counts)] = risk_model.PACES * counts
        reach = len(entries) + risk_model.PACES @ np.square(counts)
        expected = weights + change * 0.5 * ONE * error / reach

        games = columns_of(filled).reshape(1, -1)
        seen, player = np.zeros_like(games), compile_player(MEDIUM, rules)
        risk_model.train(player, weights, 0.5, seed, games, new_scratch(player.rules), seen)
        assert cells_in(seen[0]) == filled
        assert cells_in(games[0]) == (frozenset() if dealt.lost else dealt.filled)
        assert np.abs(weights - expected).max() <= rules.width  # each pick of a weight rounds


def test_the_cheating_dealer_shows_a_strong_program_high_stacks():
    watcher = RiskModel(STANDARD)
    for seed in range(2):
        boards = watcher.watch(STRONG, 8192, seed, lambda: None, learns=True)
    assert 0.1 < np.mean(boards.max(axis=1) >= 1 << 15) < 0.9
