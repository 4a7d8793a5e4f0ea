"""The Markov chain of a small field: every board that play can reach, and the moves between them.

State 0 is the lost game, and state 1 the empty field.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.lab.jit.intrinsics import count_ones, trailing_zeros
from puzzlelab.lab.jit.random_streams import mix
from puzzlelab.lab.jit.simd import LANES, Lanes, Words, load, nonzero, store
from puzzlelab.lab.running.progress import Watch
from puzzlelab.tetromino.engine.bitboard import (
    FIRST_SHAPES,
    SHAPE_WIDTHS,
    Frame,
    cells_in,
    land,
    landing_row,
    measure,
)
from puzzlelab.tetromino.engine.moves import (
    AS_TOLD,
    Scratch,
    Tables,
    ask,
    choose,
    new_scratch,
    tables_of,
)
from puzzlelab.tetromino.players import Player
from puzzlelab.tetromino.rules import MAX_WIDTH, PIECES, Rules

Values = NDArray[np.float64]
Transitions = NDArray[np.void]

LOST, EMPTY = 0, 1
BLOCK = 4096  # states between two looks for an interrupt
PLACEMENTS = 4 * MAX_WIDTH * len(PIECES)  # more than any state has
BYTES_A_TRANSITION = 40  # while the matrix is put together
BYTES_A_STATE = 300  # mostly the solver's vectors
# A function is asked each question several times, to see that it doesn't choose at random: state n's
# FIRST_ASKS / n times, since a small chain gives it few other chances to show that.
FIRST_ASKS, LEAST_ASKS = 100, 3
NO_VALUES = np.zeros(0)
# `odds` is 1 over the chance.
TRANSITION = np.dtype(
    [("source", np.int32), ("target", np.int32), ("odds", np.int8), ("lines", np.int8)], align=True
)


class Boards(NamedTuple):
    """Boards numbered as they are found, with a hash table that gives a board's number."""

    columns: Words  # board n starts at n * width
    slots: NDArray[np.int32]
    found: NDArray[np.int64]  # one number: how many there are


@helper
def _number(frame: Frame, boards: Boards, board: Lanes) -> int:
    """The board's number. It is written at the end of the list, and kept there if it is new."""
    new = boards.found[0]
    store(boards.columns, new * frame.width, board)
    key = np.uint64(0)
    for x in range(frame.width):
        key = key * np.uint64(0x100000001B3) + np.uint64(boards.columns[new * frame.width + x])
    slot = np.int64(mix(key) >> np.uint64(1)) & (boards.slots.size - 1)
    while boards.slots[slot] and nonzero(_board(frame, boards, boards.slots[slot]) ^ board):
        slot = (slot + 1) & (boards.slots.size - 1)
    if not boards.slots[slot]:
        boards.slots[slot] = new
        boards.found[0] += 1
    return int(boards.slots[slot])


@helper
def _board(frame: Frame, boards: Boards, number: int) -> Lanes:
    return load(boards.columns, number * frame.width) & load(frame.inside, 0)


@helper(inline=False)
def _follow(
    frame: Frame, boards: Boards, source: int, shape: int, x: int, heights: Words
) -> tuple[int, int]:
    """The state that a placement leads to, and the lines that it clears."""
    after, full, lost = land(
        frame, _board(frame, boards, source), shape, x, landing_row(heights, shape, x)
    )
    return LOST if lost else _number(frame, boards, after), count_ones(full)


@helper
def _record(out: Transitions, at: int, source: int, outcome: tuple[int, int], odds: int) -> int:
    entry = out[at]
    entry["source"], entry["target"], entry["lines"], entry["odds"] = (
        source,
        outcome[0],
        outcome[1],
        odds,
    )
    return at + 1


@kernel
def _start(frame: Frame, boards: Boards) -> None:
    _number(frame, boards, _board(frame, boards, LOST))


@kernel
def _player_moves(
    tables: Tables,
    boards: Boards,
    first: int,
    last: int,
    pieces: NDArray[np.int64],
    scratch: Scratch,
    out: Transitions,
) -> int:
    """Write the player's moves with these pieces from states `first` to `last`. Returns how many."""
    frame, written = tables.frame, 0
    for source in range(first, last):
        for at in range(pieces.size):
            _, shape, xs = choose(tables, _board(frame, boards, source), pieces[at], scratch)
            odds = frame.dealt.size * count_ones(xs)
            while xs:
                outcome = _follow(frame, boards, source, shape, trailing_zeros(xs), scratch.heights)
                written, xs = _record(out, written, source, outcome, odds), xs & (xs - 1)
    return written


@kernel
def _greedy_moves(
    frame: Frame,
    boards: Boards,
    first: int,
    last: int,
    values: Values,
    heights: Words,
    out: Transitions,
) -> int:
    """Write each piece's move with the most lines plus value; a state past `values` counts as 0."""
    written = 0
    for source in range(first, last):
        measure(_board(frame, boards, source), heights)
        for at in range(frame.dealt.size):
            piece, best, best_outcome = frame.dealt[at], 0.0, (LOST, 0)
            for shape in range(FIRST_SHAPES[piece], FIRST_SHAPES[piece + 1]):
                for x in range(frame.width - SHAPE_WIDTHS[shape] + 1):
                    target, lines = _follow(frame, boards, source, shape, x, heights)
                    value = lines + (values[target] if target < values.size else 0.0)
                    if value > best or best_outcome[0] == LOST:
                        best, best_outcome = value, (target, lines)
            written = _record(out, written, source, best_outcome, frame.dealt.size)
    return written


class Chain(NamedTuple):
    """`chances[s, t]` of going from s to t; `lines`, alongside its `data`, is what each move clears."""

    chances: sparse.csr_array
    lines: NDArray[np.int8]

    def clearing(self, lines: int) -> sparse.csr_array:
        """The chances of the moves that clear so many lines."""
        part = self.chances.copy()
        part.data[self.lines != lines] = 0
        part.eliminate_zeros()
        return part

    def expected_lines(self) -> Values:
        """Of the next move, from each state."""
        moves = self.chances
        return sparse.csr_array(
            (moves.data * self.lines, moves.indices, moves.indptr), moves.shape
        ).sum(axis=1)


class Explorer:
    """Finds the chain of a player, or of the greedy player for some values, in at most `max_states` states."""

    def __init__(self, player: Player, rules: Rules, max_states: int, watch: Watch) -> None:
        self._player, self._rules, self._max_states, self._watch = player, rules, max_states, watch
        self._tables = tables_of(player, rules)
        self._scratch = new_scratch(self._tables.frame)
        self._out = np.zeros(BLOCK * len(PIECES) * MAX_WIDTH, TRANSITION)
        self._boards = self._room_for(
            BLOCK * PLACEMENTS + min(max_states, 2 ** min(rules.width * rules.height, 62))
        )
        _start(self._tables.frame, self._boards)

    def _room_for(self, states: int) -> Boards:
        words, slots = states * self._rules.width + LANES, 1 << (3 * states // 2).bit_length()
        checks.require_memory(f"the table for {self._max_states:,} states", 4 * (words + slots))
        return Boards(
            np.zeros(words, np.uint32), np.zeros(slots, np.int32), np.array([EMPTY], np.int64)
        )

    def chain(self, values: Values | None = None) -> Chain:
        """With `values`, every placement is explored, and the chain follows the best of them."""
        blocks: list[Transitions] = []
        first, transitions = EMPTY, 0
        while first < (found := int(self._boards.found[0])):
            if found > self._max_states:
                raise InputError(
                    f"play reaches over {self._max_states:,} boards, which is the limit: "
                    "use a smaller field or fewer pieces, raise max_states, or simulate"
                )
            last = min(found, first + (1 if self._tables.method == AS_TOLD else BLOCK))
            blocks += self._moves(first, last, values)
            first, transitions = last, transitions + len(blocks[-1])
            self._watch.step(first / found, news=False)
        checks.require_memory(
            f"{found:,} states", transitions * BYTES_A_TRANSITION + found * BYTES_A_STATE
        )
        return self._assemble(blocks, found)

    def _moves(self, first: int, last: int, values: Values | None) -> list[Transitions]:
        tables, boards, scratch, out = self._tables, self._boards, self._scratch, self._out
        frame = tables.frame
        if values is not None:
            return [
                out[
                    : _greedy_moves(frame, boards, first, last, values, scratch.heights, out)
                ].copy()
            ]
        if not callable(self._player):
            return [
                out[: _player_moves(tables, boards, first, last, frame.dealt, scratch, out)].copy()
            ]
        filled, moves = cells_in(boards.columns[first * frame.width : last * frame.width]), []
        times = max(LEAST_ASKS, FIRST_ASKS // first)
        for at, piece in enumerate(self._rules.pieces):
            told = tables._replace(told=ask(self._player, filled, piece, self._rules, times=times))
            moves.append(
                out[
                    : _player_moves(
                        told, boards, first, last, frame.dealt[at : at + 1], scratch, out
                    )
                ].copy()
            )
        return moves

    def _assemble(self, blocks: list[Transitions], states: int) -> Chain:
        def joined(name: str) -> NDArray[np.int32]:
            self._watch.step(1.0, news=False)
            return np.concatenate([block[name] for block in blocks])

        starts = np.searchsorted(joined("source"), np.arange(states + 1, dtype=np.int32))
        chances = sparse.csr_array(
            (1 / joined("odds"), joined("target"), starts.astype(np.int32)), (states, states)
        )
        return Chain(chances, joined("lines").astype(np.int8))
