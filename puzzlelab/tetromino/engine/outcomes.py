"""`outcomes`: every placement of a piece at once, as arrays."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlelab.lab import checks
from puzzlelab.lab.jit.decorators import kernel
from puzzlelab.lab.jit.simd import LANES, Words, load, store
from puzzlelab.tetromino.engine.bitboard import (
    FIRST_SHAPES,
    SHAPE_WIDTHS,
    CompiledRules,
    compile_rules,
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
from puzzlelab.tetromino.engine.lookahead import HEIGHTS_WORDS, note_heights
from puzzlelab.tetromino.players import NINE
from puzzlelab.tetromino.rules import PIECES, SHAPES, STANDARD, Rules, field_array, piece_name

COLUMNS = HEIGHTS_WORDS  # where the room has a board


class Outcomes(NamedTuple):
    """What `outcomes` found: in each array, a row for each placement."""

    fields: NDArray[np.bool_]
    features: NDArray[np.float64]
    lines: NDArray[np.int64]
    lost: NDArray[np.bool_]
    cells: NDArray[np.int64]


@kernel
def _list(
    rules: CompiledRules, field: NDArray[np.bool_], piece: int, room: Words, out: Outcomes
) -> None:
    for row in range(rules.height):
        for x in range(rules.width):
            room[COLUMNS + x] = room[COLUMNS + x] << 1 | field[row, x]
    board = load(room, COLUMNS)
    note_heights(board, room)
    at = 0
    for shape in range(FIRST_SHAPES[piece], FIRST_SHAPES[piece + 1]):
        for x in range(rules.width - SHAPE_WIDTHS[shape] + 1):
            y = landing_row(room, shape, x)
            after, moves, out.lost[at] = place(rules, board, shape, x, y, Moves(0.0, 0, 0))
            after &= load(rules.inside, 0)
            out.lines[at] = moves.lines
            note_cells(shape, x, y, out.cells[at])
            features = all_features(rules, after, moves, NINE_WANTED)
            for number in range(NINE):
                out.features[at, number] = features[number]
            store(room, COLUMNS, after)
            note_field(room, COLUMNS, out.fields[at])
            at += 1


@lru_cache
def _prepared(rules: Rules, piece: str) -> tuple[CompiledRules, int]:
    """The compiled rules, and how many placements the piece has."""
    widths = [shape.width for shape in SHAPES if shape.piece == piece]
    return compile_rules(rules), sum(rules.width - width + 1 for width in widths)


def outcomes(field: Iterable[Any], piece: str, *, rules: Rules = STANDARD) -> Outcomes:
    """Every placement of a piece, and what it leads to, as arrays for a model of your own.

    Args:
        field: Rows of "#" and ".", or of bools, top first. Empty rows above may be left out.
        piece: One of "ITSZOJL".
        rules: They give the field's size and the ending. Dealing the pieces is up to you.

    Returns:
        Arrays with a row for each placement, in the order of a function player's options:
        `fields` (bool, top row first, once full rows have gone), `features` (the first nine of
        `heuristic`), `lines`, `lost`, and `cells` (the piece's four x and y, where it came to
        rest). What sticks out of the top is left out of `fields` and the board's `features`.

    Example:
        >>> from puzzlelab import tetromino
        >>> after = tetromino.outcomes(["######...."], "I")
        >>> after.fields.shape, after.features.shape
        ((17, 20, 10), (17, 9))
        >>> after.cells[after.lines.argmax()].tolist()
        [[6, 0], [7, 0], [8, 0], [9, 0]]
    """
    piece = piece_name(piece)
    compiled, count = _prepared(checks.instance("rules", rules, Rules), piece)
    found = Outcomes(
        fields=np.empty((count, rules.height, rules.width), np.bool_),
        features=np.empty((count, NINE)),
        lines=np.empty(count, np.int64),
        lost=np.empty(count, np.bool_),
        cells=np.empty((count, 4, 2), np.int64),
    )
    room = np.zeros(COLUMNS + LANES, np.uint32)
    _list(compiled, field_array(field, rules), PIECES.index(piece), room, found)
    return found
