"""Showing that a compiled score means what its Python means, by trying both on sample boards."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, product
from typing import Any, cast

import numpy as np

from puzzlelab.tetromino.engine.outcomes import outcomes
from puzzlelab.tetromino.evaluators import faults
from puzzlelab.tetromino.evaluators.compiled import compiled
from puzzlelab.tetromino.evaluators.snapshot import constant
from puzzlelab.tetromino.players import After, Evaluator
from puzzlelab.tetromino.rules import MAX_HEIGHT, MAX_WIDTH, MIN_SIDE, PIECES, STANDARD, Rules

SPACING = 50  # cells of the field, for each move between two sample boards
TOLERANCE = 1e-5  # float32 sums differ by about a tenth of this when their order does


def sample_boards(rules: Rules) -> Iterator[After]:
    """A few dozen boards from five careless games, which start by clearing from 0 to 4 lines."""
    random = np.random.default_rng(0)
    for depth in range(5):
        field: Any = [[True] * (rules.width - 1) + [False]] * min(depth, rules.height - 2)
        field.insert(0, np.arange(rules.width) == 0)
        for move in count():
            found = outcomes(field, PIECES[move % len(PIECES)], rules=rules)
            if found.lost.all():
                break
            at = np.argmax(~found.lost * (found.lines + random.random(len(found.lost))))
            field = found.fields[at]
            if move % math.ceil(rules.width * rules.height / SPACING) == 0:
                heights = np.logical_or.accumulate(field).sum(0)
                yield After(
                    heights, int(found.lines[at]), found.features[at], field, found.cells[at]
                )


def refuse_differences(player: Evaluator, rules: Rules) -> None:
    """Refuse a score that Python does not give too. A weight of 0 could hide one, so 1 is tried."""
    code = compiled(player.function)
    boards = list(sample_boards(rules))
    for weights in (player.weights, tuple(weight or 1.0 for weight in player.weights)):
        scores = [code(after, weights) for after in boards]
        sizes = np.sort(np.nan_to_num(np.abs(scores), posinf=0))
        for after, score in zip(boards, scores, strict=True):
            # NumPy won't subtract bools, and adds them as `or`. Compiled, a cell is 0 or 1.
            for field in (after.field, cast(Any, after.field.astype(np.int64))):
                with suppress(Exception), np.errstate(all="ignore"):
                    if math.isnan(score) or math.isclose(
                        player.function(
                            *constant((after._replace(field=field), np.array(weights)))
                        ),
                        score,
                        rel_tol=TOLERANCE,
                        abs_tol=TOLERANCE * sizes[len(sizes) // 2],
                    ):
                        break
            else:
                raise faults.wrong_score(code.plain, after, weights, score)
    code.checked.add(rules)


def refuse_failures(player: Evaluator) -> None:
    """Refuse a function that fails on a standard board, unless another size of field suits it."""
    code = compiled(player.function)

    def failure(rules: Rules) -> After | None:
        boards = sample_boards(rules)
        return next((after for after in boards if math.isnan(code(after, player.weights))), None)

    sizes = product(range(MIN_SIDE, MAX_WIDTH + 1), range(MIN_SIDE, MAX_HEIGHT + 1))
    after = failure(STANDARD)
    if after and all(failure(Rules(width=width, height=height)) for width, height in sizes):
        raise faults.wrong_score(code.plain, after, player.weights, math.nan)
