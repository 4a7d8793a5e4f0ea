"""One move of any player, on bits: where it puts a piece, and what comes of that."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.lab.jit.intrinsics import count_ones, trailing_zeros
from puzzlelab.lab.jit.random_streams import below
from puzzlelab.lab.jit.simd import Lanes, Words, load
from puzzlelab.tetromino import reference
from puzzlelab.tetromino.engine.bitboard import (
    Frame,
    columns_of,
    frame_of,
    land,
    landing_row,
    measure,
    new_heights,
)
from puzzlelab.tetromino.engine.features import Weights, best_placement
from puzzlelab.tetromino.engine.matching import NO_PATTERN, Matcher, match, matcher_of, new_planes
from puzzlelab.tetromino.players import Chooser, Heuristic, Player, check_player
from puzzlelab.tetromino.programs.program import Program
from puzzlelab.tetromino.rules import (
    PIECES,
    SHAPE_NUMBERS,
    SHAPES,
    STANDARD,
    Cells,
    Rules,
    at_origin,
    corner,
    field_of,
    filled_cells,
    moved,
    piece_name,
)

BY_PATTERNS, BY_SCORES, AS_TOLD = range(3)


class Tables(NamedTuple):
    """The rules and a player, for kernels. Every kind of player has the same type, so one kernel serves."""

    frame: Frame
    method: int
    matcher: Matcher
    weights: Weights
    told: tuple[int, int]  # the shape and x that a Python function chose


class Scratch(NamedTuple):
    """A kernel call's working space. Threads can share `Tables`, but not this."""

    planes: Words
    heights: Words


class Step(NamedTuple):
    """A move that was made."""

    board: Lanes
    lines: int
    lost: bool
    pattern: int
    shape: int
    x: int
    y: int


def tables_of(player: Player, rules: Rules) -> Tables:
    player, frame = check_player(player), frame_of(checks.instance("rules", rules, Rules))
    method = (
        BY_PATTERNS
        if isinstance(player, Program)
        else BY_SCORES
        if isinstance(player, Heuristic)
        else AS_TOLD
    )
    matcher = matcher_of(player if isinstance(player, Program) else Program())
    weights = np.array(player.weights if isinstance(player, Heuristic) else (), np.float64)
    return Tables(frame, method, matcher, weights, (0, 0))


def new_scratch(frame: Frame) -> Scratch:
    return Scratch(new_planes(frame), new_heights())


def ask(
    chooser: Chooser, filled: Cells, piece: str, rules: Rules, *, times: int = 1
) -> tuple[int, int]:
    """The shape and x of the option that a Python function chooses, the same each of so many `times`."""
    options, field = reference.options(piece, filled, rules), field_of(filled, rules)
    answer, *again = (chooser(field, piece, list(options)) for _ in range(times))
    if not isinstance(answer, set | frozenset) or answer not in options:
        raise InputError(
            f"a player function must return one of its options, not {checks.brief(answer)}"
        )
    if any(other != answer for other in again):
        raise InputError(
            f"the player chose differently for the same field and piece ({piece}), so its chances "
            "are unknown and there is no exact answer: use simulate"
        )
    cells = options[options.index(answer)]
    return SHAPE_NUMBERS[at_origin(cells)], corner(cells)[0]


@helper
def choose(tables: Tables, board: Lanes, piece: int, scratch: Scratch) -> tuple[int, int, int]:
    """The pattern that is used, the shape, and as bits each equally likely x. It fills `scratch.heights`."""
    measure(board, scratch.heights)
    if tables.method == BY_PATTERNS:
        return match(tables.frame, tables.matcher, board, piece, scratch.planes)
    shape, x = tables.told
    if tables.method == BY_SCORES:
        shape, x = best_placement(tables.frame, tables.weights, board, piece, scratch.heights)
    return NO_PATTERN, shape, 1 << x


@helper
def make_move(tables: Tables, board: Lanes, bits: np.uint64, scratch: Scratch) -> Step:
    """Deal a piece by the high half of the random bits, and break its ties by the low half."""
    dealt = tables.frame.dealt
    pattern, shape, xs = choose(tables, board, dealt[np.uint64(below(bits, dealt.size))], scratch)
    for _ in range(below(bits << np.uint64(32), count_ones(xs))):
        xs &= xs - 1
    x = trailing_zeros(xs)
    y = landing_row(scratch.heights, shape, x)
    after, full, lost = land(tables.frame, board, shape, x, y)
    return Step(after, count_ones(full), lost, pattern, shape, x, y)


@kernel
def _choose(tables: Tables, columns: Words, piece: int, scratch: Scratch) -> tuple[int, int, int]:
    return choose(tables, load(columns, 0), piece, scratch)


def placements(
    player: Player, field: Iterable[str], piece: str, *, rules: Rules = STANDARD
) -> list[Cells]:
    """The equally likely resting places of `piece`, from the left, each a set of (x, y).

    The field's rows are top first, of "#" and "."; empty rows above may be left out.
    """
    tables, piece = tables_of(player, rules), piece_name(piece)
    filled, scratch = filled_cells(field, rules), new_scratch(tables.frame)
    if callable(player):
        tables = tables._replace(told=ask(player, filled, piece, rules))
    _, shape, xs = _choose(tables, columns_of(filled), PIECES.index(piece), scratch)
    return [
        reference.drop(moved(SHAPES[shape].cells, x, 0), filled, rules)
        for x in range(rules.width)
        if xs >> x & 1
    ]
