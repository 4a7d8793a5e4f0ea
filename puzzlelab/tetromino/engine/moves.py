"""One move of any player, on bits: where it puts a piece, and what comes of that."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.lab.jit.intrinsics import count_ones, trailing_zeros
from puzzlelab.lab.jit.random_streams import below
from puzzlelab.lab.jit.simd import LANES, Lanes, Words, load, store
from puzzlelab.tetromino import reference
from puzzlelab.tetromino.engine.bitboard import (
    CompiledRules,
    columns_of,
    compile_rules,
    land,
    landing_rows,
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


class CompiledPlayer(NamedTuple):
    """A player and its rules, for kernels. All kinds of player share it, so one kernel serves."""

    rules: CompiledRules
    method: int
    matcher: Matcher
    weights: Weights
    told: tuple[int, int]  # the shape and x that a Python function chose


class Scratch(NamedTuple):
    """A kernel call's working space. Threads can share `CompiledPlayer`, but not this."""

    planes: Words
    heights: Words
    landings: Words


class Step(NamedTuple):
    """A move that was made."""

    board: Lanes
    lines: int
    lost: bool
    pattern: int
    shape: int
    x: int
    y: int


def compile_player(player: Player, rules: Rules) -> CompiledPlayer:
    player = check_player(player)
    compiled = CompiledPlayer(
        rules=compile_rules(checks.instance("rules", rules, Rules)),
        method=AS_TOLD,
        matcher=matcher_of(Program()),
        weights=np.zeros(0),
        told=(0, 0),
    )
    if isinstance(player, Program):
        return compiled._replace(method=BY_PATTERNS, matcher=matcher_of(player))
    if isinstance(player, Heuristic):
        return compiled._replace(method=BY_SCORES, weights=np.array(player.weights, np.float64))
    return compiled


def new_scratch(rules: CompiledRules) -> Scratch:
    return Scratch(new_planes(rules), new_heights(), np.zeros(LANES, np.uint32))


def ask(
    chooser: Chooser, filled: Cells, piece: str, rules: Rules, *, times: int = 1
) -> tuple[int, int]:
    """The shape and x that a Python function chooses. It must say the same so many `times`."""
    options = reference.options(piece, filled, rules)
    field = field_of(filled, rules)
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
def choose(
    player: CompiledPlayer, board: Lanes, piece: int, scratch: Scratch
) -> tuple[int, int, int]:
    """The pattern used, the shape, and as bits each equally likely x. Fills `scratch.heights`."""
    measure(board, scratch.heights)
    if player.method == BY_PATTERNS:
        return match(player.rules, player.matcher, board, piece, scratch.planes)
    shape, x = player.told
    if player.method == BY_SCORES:
        shape, x = best_placement(player.rules, player.weights, board, piece, scratch.heights)
    return NO_PATTERN, shape, 1 << x


@helper
def break_tie(xs: int, bits: np.uint64) -> int:
    """One of the equally likely x, which are given as bits, by the high half of the random bits."""
    for _ in range(below(bits, count_ones(xs))):
        xs &= xs - 1
    return trailing_zeros(xs)


@helper
def make_move(player: CompiledPlayer, board: Lanes, bits: np.uint64, scratch: Scratch) -> Step:
    """Deal a piece by the high half of the random bits, and break its ties by the low half."""
    dealt = player.rules.dealt
    piece = dealt[np.uint64(below(bits, dealt.size))]
    pattern, shape, xs = choose(player, board, piece, scratch)
    # For every x, so that the processor need not wait to learn which.
    store(scratch.landings, 0, landing_rows(scratch.heights, shape))
    x = break_tie(xs, bits << np.uint64(32))
    y = int(np.int64(scratch.landings[np.uint64(x)]))
    after, full, lost = land(player.rules, board, shape, x, y)
    return Step(after, count_ones(full), lost, pattern, shape, x, y)


@kernel
def _choose(
    player: CompiledPlayer, columns: Words, piece: int, scratch: Scratch
) -> tuple[int, int, int]:
    return choose(player, load(columns, 0), piece, scratch)


def placements(
    player: Player, field: Iterable[str], piece: str, *, rules: Rules = STANDARD
) -> list[Cells]:
    """Where a player would put a piece on a field.

    Args:
        player: A `Program`, a `heuristic`, or a function as for `simulate`.
        field: Rows of "#" and ".", top first. Empty rows above may be left out.
        piece: One of "ITSZOJL".
        rules: They give the field's size.

    Returns:
        The equally likely resting places, from the left. Each is a set of four (x, y), with
        (0, 0) at the bottom left.

    Example:
        >>> from puzzlelab import tetromino
        >>> program = tetromino.Program.parse("T ooo/#o#")
        >>> [sorted(cells) for cells in tetromino.placements(program, ["##.#######"], "T")]
        [[(1, 1), (2, 0), (2, 1), (3, 1)]]
    """
    compiled = compile_player(player, rules)
    piece = piece_name(piece)
    filled = filled_cells(field, rules)
    if callable(player):
        compiled = compiled._replace(told=ask(player, filled, piece, rules))
    scratch = new_scratch(compiled.rules)
    _, shape, xs = _choose(compiled, columns_of(filled), PIECES.index(piece), scratch)
    return [
        reference.drop(moved(SHAPES[shape].cells, x, 0), filled, rules)
        for x in range(rules.width)
        if xs >> x & 1
    ]
