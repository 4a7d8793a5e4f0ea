"""The risk model cell by cell: the twin of its kernels."""

import numpy as np

from puzzlelab.tetromino import reference
from puzzlelab.tetromino.learning import risk_model
from puzzlelab.tetromino.learning.risk_model import ONE


def plain_features(filled, rules):
    """The counts that the first weights multiply, and the weights that the tables pick."""
    xs = range(rules.width)
    heights = [max((y + 1 for column, y in filled if column == x), default=0) for x in xs]
    # `features` wants a placement, so it gets one cell that is there already.
    placed = min(filled, default=(-1, max(heights) + 1))
    features = reference.features(frozenset([placed]), filled, rules)[2:9]
    steps = {x: min(max(heights[x + 1] - heights[x], -4), 4) + 4 for x in xs[:-1]}
    entries = []
    for x in xs:
        left, right, further = (steps.get(x + side, risk_model.WALL) for side in (-1, 0, 1))
        top_hole = max(
            (y for y in range(heights[x]) if (x, y) not in filled), default=heights[x] - 1
        )
        pair = left * 16 + right
        entries += [
            risk_model.BY_THREE_STEPS + pair * 16 + further,
            risk_model.BY_PLACE + x * 256 + pair,
            risk_model.BY_COVER + min(heights[x] - 1 - top_hole, 7) * 256 + pair,
            risk_model.BY_HEIGHT + x * 32 + heights[x],
        ]
    levels = (min(heights), max(heights), features[5])
    entries += [risk_model.BY_WHOLE + at * 32 + level for at, level in enumerate(levels)]
    return [features[0] - 2 * rules.height, *features[1:], len(filled), 1], entries


def plain_log_risk(weights, filled, rules):
    counts, entries = plain_features(filled, rules)
    return int(weights[: len(counts)] @ counts + weights[entries].sum())


def plain_risk(weights, outcome, rules):
    if outcome.lost:
        return 1.0
    return risk_model.exp(min(plain_log_risk(weights, outcome.filled, rules), 0))


def random_weights(rng, rules):
    noise = np.random.default_rng(rng.randrange(2**32)).integers(
        -ONE // 20, ONE // 20, risk_model.WEIGHTS
    )
    noise[: risk_model.COUNTS] //= 10
    return risk_model.first_weights(rules) + noise
