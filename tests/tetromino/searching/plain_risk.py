"""The risk model cell by cell: the twin of its kernels."""

import numpy as np

from puzzlelab.tetromino.learning.tables import BY_FOUR_STEPS, COUNTS
from puzzlelab.tetromino.searching import risk_model
from puzzlelab.tetromino.searching.risk_model import ONE
from tests.tetromino.learning.plain_network import describe


def plain_features(filled, rules):
    """The counts that the first weights multiply, and the weights that the tables pick."""
    counts, rows = describe(filled, rules)
    return counts, [row for row in rows if row < BY_FOUR_STEPS]


def plain_log_risk(weights, filled, rules):
    counts, entries = plain_features(filled, rules)
    return int(weights[: len(counts)] @ counts + weights[entries].sum())


def plain_risk(weights, outcome, rules):
    if outcome.lost:
        return 1.0
    return risk_model.exp(min(plain_log_risk(weights, outcome.filled, rules), 0))


def random_weights(rng, rules):
    noise = np.random.default_rng(rng.randrange(2**32)).integers(
        -ONE // 20, ONE // 20, BY_FOUR_STEPS
    )
    noise[:COUNTS] //= 10
    return risk_model.first_weights(rules) + noise
