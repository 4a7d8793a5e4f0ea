"""A heuristic's chooser. It scores only the few placements whose bounds give them a chance.

A piece's placements are numbered `rotation * LANES + x`, and a set of them is a word of bits.
"""

from typing import Any

import numpy as np

from puzzlelab.lab.jit.calls import Bytes
from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.lab.jit.intrinsics import trailing_zeros
from puzzlelab.lab.jit.simd import LANES, Lanes, Words, load, maximum, nonzero, splat, store, total
from puzzlelab.tetromino.engine.bitboard import FIRST_SHAPES, CompiledRules, landing_row
from puzzlelab.tetromino.engine.bounds import BIAS, END, ONLY_COSTS, SLACK, UNITS, bounds, survey
from puzzlelab.tetromino.engine.features import (
    DEEP_WELLS,
    SLOPES,
    WELLS,
    Moves,
    all_features,
    column_wells,
    place,
)
from puzzlelab.tetromino.engine.lookahead import (
    NOWHERE,
    PREVIEW_COST,
    Best,
    Spot,
    looking_ahead,
    note_heights,
)
from puzzlelab.tetromino.players import FEATURES, Chooser, Heuristic
from puzzlelab.tetromino.rules import Rules

SHORT_CALL = 50_000
DIVERSITY = FEATURES.index("diversity")
TINY = 1e-200  # weights below this are too small to be cut into units
HIGHEST, BOUNDS = END, END + LANES  # in the room: the highest bound at each x, and all of them
SCORER = np.dtype(
    [
        ("weights", np.float64, len(FEATURES)),
        ("units", np.int64, len(FEATURES)),  # the same, rounded
        ("scale", np.float64),  # the units in a score of 1; 0 where no bound holds
        ("wanted", np.int64),  # as bits, the features that have weight
    ]
)


@helper
def _weighted(scorer: Any, features: tuple[float, ...]) -> float:
    """Always added up in one order, so that rounding breaks no tie."""
    value = 0.0
    for at, feature in enumerate(features):
        value += scorer["weights"][at] * feature
    return value


@helper
def _least_bound(scorer: Any, base: float, score: float) -> int:
    """What a bound must reach for its placement to have a chance of this score."""
    gain = (score - base) * scorer["scale"] if score > -np.inf else -BIAS
    return int(min(max(gain - SLACK + BIAS, 1), 2 * BIAS - 1))


@helper
def _reaching(room: Words, rotations: int, least: int) -> int:
    """The placements whose bounds are at least this."""
    found = 0
    for turn in range(rotations):
        found |= (
            nonzero((splat(least - 1) - load(room, BOUNDS + turn * LANES)) >> 31) << turn * LANES
        )
    return found


@helper(inline=False)
def _best_placement(
    rules: CompiledRules,
    scorer: Any,
    board: Lanes,
    piece: int,
    _first: Spot,
    earlier: Moves,
    to_beat: float,
    room: Words,
) -> Best:
    weights, wanted = scorer["weights"], scorer["wanted"]
    note_heights(board, room)
    wells, deep_wells = column_wells(rules, board, wanted)
    own = all_features(rules, board, earlier, wanted & ~(1 << WELLS | 1 << DEEP_WELLS))
    base = _weighted(scorer, own)
    base += weights[WELLS] * total(wells) + weights[DEEP_WELLS] * total(deep_wells)
    base += weights[DIVERSITY] * (SLOPES * (weights[DIVERSITY] > 0) - own[DIVERSITY])

    holed_rows = survey(rules, scorer["units"], board, wells, deep_wells, room)
    first_shape = FIRST_SHAPES[piece]
    rotations = FIRST_SHAPES[piece + 1] - first_shape
    highest = splat(0)
    clearing = 0
    for turn in range(rotations):
        bound, clears = bounds(scorer["units"], holed_rows, first_shape + turn, room)
        store(room, BOUNDS + turn * LANES, bound)
        highest = maximum(highest, bound)
        clearing |= clears << turn * LANES
    store(room, HIGHEST, highest)
    least = _least_bound(scorer, base, to_beat)
    for x in range(rules.width):
        least = max(least, room[np.uint64(HIGHEST + x)])

    # First those with no bound and those with the highest, and then any that could match them.
    best, best_at = to_beat, NOWHERE
    todo = seen = clearing | _reaching(room, rotations, least)
    while todo:
        at = trailing_zeros(todo)
        todo &= todo - 1
        shape, x = first_shape + at // LANES, at % LANES
        after, moves, lost = place(rules, board, shape, x, landing_row(room, shape, x), earlier)
        if not lost:
            score = _weighted(scorer, all_features(rules, after, moves, wanted))
            if score > best or (score == best and at < best_at):
                best, best_at = score, at
        if not todo:
            rest = _reaching(room, rotations, _least_bound(scorer, base, best)) & ~seen
            todo = rest & -rest
            seen |= todo
    if best_at == NOWHERE:
        return Best(best, NOWHERE, 0)
    return Best(best, first_shape + best_at // LANES, best_at % LANES)


_search = looking_ahead(_best_placement)


@kernel
def _by_weights(
    rules: CompiledRules,
    data: Bytes,
    _setting: int,
    columns: Words,
    piece: int,
    coming: int,
    room: Words,
) -> tuple[int, int]:
    return _search(rules, data.view(SCORER)[0], load(columns, 0), piece, coming, room)


def heuristic_chooser(player: Heuristic, rules: Rules) -> Chooser:
    weights = np.array(player.weights)
    largest = np.abs(weights).max()
    has_bounds = largest > TINY and all(weights[FEATURES.index(name)] <= 0 for name in ONLY_COSTS)
    scale = UNITS / largest if has_bounds else 0.0
    wanted = sum(1 << at for at, weight in enumerate(weights) if weight)
    scorer = np.array([(weights, np.rint(weights * scale), scale, wanted)], SCORER)
    return Chooser(_by_weights, scorer, SHORT_CALL // PREVIEW_COST**rules.preview)
