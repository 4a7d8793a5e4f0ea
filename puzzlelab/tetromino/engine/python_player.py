"""Players in Python: a chooser that lays the move out, and calls back from the kernel.

Its question is a row of words: the piece, 1 + the piece in preview, the field's rows from the top
as bits, and each resting place as a number.
"""

from collections.abc import Callable
from functools import cache

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.jit.calls import Bytes, call_python, handle_of
from puzzlelab.lab.jit.decorators import kernel
from puzzlelab.lab.jit.simd import Words, load, nonzero
from puzzlelab.tetromino.engine.bitboard import (
    FIRST_SHAPES,
    SHAPE_WIDTHS,
    CompiledRules,
    landing_row,
    measure,
)
from puzzlelab.tetromino.players import Chooser, Function, Strategy, with_next_piece
from puzzlelab.tetromino.rules import PIECES, SHAPES, Cells, Rules, moved

QUESTION = 32  # where in the room it starts, after the heights
FIRST_ROW = 2
PART = 32  # a place is (y * PART + shape) * PART + x
SHORT_CALL = 10
NEXT_PIECES = (None, *PIECES)


@kernel
def _ask(
    rules: CompiledRules,
    data: Bytes,
    _setting: int,
    columns: Words,
    piece: int,
    coming: int,
    room: Words,
) -> tuple[int, int]:
    board = load(columns, 0)
    measure(board, room)
    room[QUESTION], room[QUESTION + 1] = piece, coming + 1
    end = QUESTION + FIRST_ROW
    for y in range(rules.height - 1, -1, -1):
        room[end] = nonzero(board & (1 << y))
        end += 1
    for shape in range(FIRST_SHAPES[piece], FIRST_SHAPES[piece + 1]):
        for x in range(rules.width - SHAPE_WIDTHS[shape] + 1):
            room[end] = (landing_row(room, shape, x) * PART + shape) * PART + x
            end += 1
    place = call_python(data, room[QUESTION:end])
    return place // PART % PART, place % PART


@cache
def _cells_at(place: int) -> Cells:
    return moved(SHAPES[place // PART % PART].cells, place % PART, place // PART**2)


@cache
def _row_texts(width: int) -> Callable[[int], str]:
    return cache(lambda row: "".join(".#"[row >> x & 1] for x in range(width)))


class Asked(Strategy):
    """A user's function. It must say the same so many `times`."""

    def __init__(self, function: Function) -> None:
        self._function = with_next_piece(function)
        self.times = 1

    def chooser(self, rules: Rules) -> Chooser:
        row_text = _row_texts(rules.width)
        first_place = FIRST_ROW + rules.height

        def answer(question: bytes) -> int:
            words = memoryview(question).cast("I").tolist()
            piece, next_piece = PIECES[words[0]], NEXT_PIECES[words[1]]
            field = tuple(map(row_text, words[FIRST_ROW:first_place]))
            options = list(map(_cells_at, words[first_place:]))
            chosen = self._function(field, piece, options.copy(), next_piece)
            if not isinstance(chosen, set | frozenset) or chosen not in options:
                raise InputError(
                    f"a player function must return one of its options, not {checks.brief(chosen)}"
                )
            for _ in range(self.times - 1):
                if self._function(field, piece, options.copy(), next_piece) != chosen:
                    raise InputError(
                        f"the player chose differently for the same field and piece ({piece}), so "
                        "its chances are unknown and there is no exact answer: use simulate"
                    )
            return words[first_place + options.index(chosen)]

        return Chooser(_ask, handle_of(answer), SHORT_CALL)


class Script(Strategy):
    """The moves that a function once made, as bytes: the shape and x of each in turn."""

    def __init__(self, choices: bytes) -> None:
        self._choices = choices

    def chooser(self, rules: Rules) -> Chooser:
        rest = iter(self._choices)
        return Chooser(_ask, handle_of(lambda _: next(rest) * PART + next(rest)), SHORT_CALL)
