"""An evaluator's chooser: it describes each placement, and calls the user's code by its address."""

import dis
from itertools import pairwise
from types import CodeType
from typing import NamedTuple

import numpy as np

from puzzlelab.lab.jit.calls import Bytes, call_python, handle_of
from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.lab.jit.simd import LANES, Lanes, Words, bit_lengths, load, store
from puzzlelab.tetromino.engine.bitboard import (
    FIRST_SHAPES,
    SHAPE_WIDTHS,
    CompiledRules,
    landing_row,
)
from puzzlelab.tetromino.engine.features import (
    NINE_WANTED,
    Moves,
    all_features,
    note_cells,
    note_field,
    place,
)
from puzzlelab.tetromino.engine.lookahead import (
    HEIGHTS_WORDS,
    NOWHERE,
    PREVIEW_COST,
    Best,
    Spot,
    looking_ahead,
    note_heights,
)
from puzzlelab.tetromino.evaluators import faults
from puzzlelab.tetromino.evaluators.checking import refuse_differences
from puzzlelab.tetromino.evaluators.compiled import SCORES, compiled
from puzzlelab.tetromino.players import NINE, After, Chooser, Evaluator
from puzzlelab.tetromino.rules import MAX_HEIGHT, MAX_WIDTH, Rules

SHORT_CALL = 20_000
SPARE, SHOWN = HEIGHTS_WORDS, HEIGHTS_WORDS + LANES  # in the room: a vector, and what `After` views
VIEWED = np.dtype(
    [
        ("heights", np.int64, MAX_WIDTH),
        ("lines", np.int64),
        ("features", np.float64, NINE),
        ("field", np.uint8, MAX_HEIGHT * MAX_WIDTH),
        ("cells", np.int64, (4, 2)),
    ]
)
VIEWED_WORDS = VIEWED.itemsize // 4
SEES_FEATURES, SEES_FIELD, WEIGHTS = 1, 2, 3  # places in the data, after the handle


class _Scorer(NamedTuple):
    address: int
    data: Bytes


def _after_in(message: bytes, rules: Rules) -> After:
    """What the compiled function was given, from a copy of the room."""
    shown = np.frombuffer(message, VIEWED)
    field = shown["field"][0, : rules.height * rules.width].view(np.bool_)
    field = field.reshape(rules.height, rules.width)
    heights = shown["heights"][0, : rules.width]
    return After(heights, int(shown["lines"][0]), shown["features"][0], field, shown["cells"][0])


_score_or_nan = SCORES.caller(on_error=np.nan)


@helper(inline=False)
def _best_placement(
    rules: CompiledRules,
    scorer: _Scorer,
    board: Lanes,
    piece: int,
    first: Spot,
    earlier: Moves,
    _to_beat: float,
    room: Words,
) -> Best:
    numbers = scorer.data.view(np.float64)
    message = room[SHOWN : SHOWN + VIEWED_WORDS]
    shown = message.view(VIEWED)[0]
    heights, features, cells = shown["heights"], shown["features"], shown["cells"]
    field = shown["field"][: rules.height * rules.width].view(np.bool_)
    field = field.reshape((rules.height, rules.width))
    note_heights(board, room)
    best = Best(-np.inf, NOWHERE, 0)
    for shape in range(FIRST_SHAPES[piece], FIRST_SHAPES[piece + 1]):
        for x in range(rules.width - SHAPE_WIDTHS[shape] + 1):
            y = landing_row(room, shape, x)
            after, moves, lost = place(rules, board, shape, x, y, earlier)
            if lost:
                continue
            in_hand = Spot(shape, x, y) if first.shape == NOWHERE else first
            note_cells(in_hand.shape, in_hand.x, in_hand.y, cells)
            store(room, SPARE, bit_lengths(after))
            for column in range(LANES):
                heights[column] = room[SPARE + column]
            if numbers[SEES_FEATURES]:
                counted = all_features(rules, after, moves, NINE_WANTED)
                for at in range(NINE):
                    features[at] = counted[at]
            if numbers[SEES_FIELD]:
                store(room, SPARE, after)
                note_field(room, SPARE, field)
            seen = After(heights[: rules.width], moves.lines, features, field, cells)
            score = _score_or_nan(scorer.address, (seen, numbers[WEIGHTS:]))
            if np.isnan(score):
                shown["lines"] = moves.lines
                call_python(scorer.data, message)  # which raises
            if best.shape == NOWHERE or score > best.score:
                best = Best(score, shape, x)
    return best


_search = looking_ahead(_best_placement)


@kernel
def _by_function(
    rules: CompiledRules,
    data: Bytes,
    address: int,
    columns: Words,
    piece: int,
    coming: int,
    room: Words,
) -> tuple[int, int]:
    return _search(rules, _Scorer(address, data), load(columns, 0), piece, coming, room)


def _members_seen(code: CodeType) -> set[str]:
    """All of them, unless `after` is only ever followed by a dot."""
    after = code.co_varnames[0]
    members = set()
    for step, following in pairwise(dis.get_instructions(code)):
        if after in (step.argval if isinstance(step.argval, tuple) else [step.argval]):
            if step.argval != after or following.opname not in ("LOAD_ATTR", "LOAD_METHOD"):
                return set(After._fields)
            members.add(following.argval)
    return members


def evaluator_chooser(player: Evaluator, rules: Rules) -> Chooser:
    code = compiled(player.function)
    if rules not in code.checked:
        refuse_differences(player, rules)

    def complain(message: bytes) -> int:
        after = _after_in(message, rules)
        raise faults.wrong_score(code.plain, after, player.weights, code(after, player.weights))

    sees = _members_seen(code.plain.__code__)
    data = handle_of(complain, "features" in sees, "field" in sees, *player.weights)
    return Chooser(_by_function, data, SHORT_CALL // PREVIEW_COST**rules.preview, code.address)
