"""The Markov chain of a small field: every board that play can reach, and the moves between them.

State 0 is the lost game, and state 1 the empty field.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.arrays import Floats, Ints
from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.lab.jit.intrinsics import count_ones, trailing_zeros
from puzzlelab.lab.jit.random_streams import mix
from puzzlelab.lab.jit.simd import LANES, Lanes, Words, load, nonzero, store
from puzzlelab.lab.running.progress import Watch
from puzzlelab.lab.units import count_text
from puzzlelab.tetromino.engine.bitboard import (
    FIRST_SHAPES,
    SHAPE_WIDTHS,
    CompiledRules,
    land,
    landing_row,
    measure,
)
from puzzlelab.tetromino.engine.dealing import NO_PIECE
from puzzlelab.tetromino.engine.moves import (
    CompiledPlayer,
    Scratch,
    choose,
    compile_player,
    new_scratch,
)
from puzzlelab.tetromino.engine.python_player import Asked
from puzzlelab.tetromino.players import Player
from puzzlelab.tetromino.rules import MAX_WIDTH, PIECES, Rules, refuse_bag

Values = Floats
Transitions = NDArray[np.void]

LOST, EMPTY = 0, 1
BLOCK = 4096  # states between two looks for an interrupt
PLACEMENTS = 4 * MAX_WIDTH * len(PIECES)  # more than any state has
BYTES_A_TRANSITION = 40  # while the matrix is put together
BYTES_A_STATE = 300  # mostly the solver's vectors
# A function is asked each question several times, to see that it doesn't choose at random. State n
# is asked FIRST_ASKS / n times, since a small chain has few other chances to show that.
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
    found: Ints  # one number: how many there are


@helper
def _number(rules: CompiledRules, boards: Boards, board: Lanes) -> int:
    """The board's number. It is written at the end of the list, and kept there if it is new."""
    new = boards.found[0]
    store(boards.columns, new * rules.width, board)
    key = np.uint64(0)
    for x in range(rules.width):
        key = key * np.uint64(0x100000001B3) + np.uint64(boards.columns[new * rules.width + x])
    slot = np.int64(mix(key) >> np.uint64(1)) & (boards.slots.size - 1)
    while boards.slots[slot] and nonzero(_board(rules, boards, boards.slots[slot]) ^ board):
        slot = (slot + 1) & (boards.slots.size - 1)
    if not boards.slots[slot]:
        boards.slots[slot] = new
        boards.found[0] += 1
    return int(boards.slots[slot])


@helper
def _board(rules: CompiledRules, boards: Boards, number: int) -> Lanes:
    return load(boards.columns, number * rules.width) & load(rules.inside, 0)


@helper(inline=False)
def _follow(
    rules: CompiledRules, boards: Boards, source: int, shape: int, x: int, heights: Words
) -> tuple[int, int]:
    """The state that a placement leads to, and the lines that it clears."""
    y = landing_row(heights, shape, x)
    after, full, lost = land(rules, _board(rules, boards, source), shape, x, y)
    return LOST if lost else _number(rules, boards, after), count_ones(full)


@helper
def _record(out: Transitions, at: int, source: int, outcome: tuple[int, int], odds: int) -> int:
    entry = out[at]
    entry["source"] = source
    entry["target"], entry["lines"] = outcome
    entry["odds"] = odds
    return at + 1


@kernel
def _start(rules: CompiledRules, boards: Boards) -> None:
    _number(rules, boards, _board(rules, boards, LOST))


@kernel
def _player_moves(
    player: CompiledPlayer,
    boards: Boards,
    first: int,
    last: int,
    scratch: Scratch,
    out: Transitions,
) -> int:
    """Write the player's moves from states `first` to `last`, and count them."""
    rules = player.rules
    written = 0
    for source in range(first, last):
        board = _board(rules, boards, source)
        for at in range(rules.dealt.size):
            _, shape, xs = choose(player, board, rules.dealt[at], NO_PIECE, scratch)
            odds = rules.dealt.size * count_ones(xs)
            while xs:
                outcome = _follow(rules, boards, source, shape, trailing_zeros(xs), scratch.heights)
                written = _record(out, written, source, outcome, odds)
                xs &= xs - 1
    return written


@kernel
def _greedy_moves(
    rules: CompiledRules,
    boards: Boards,
    first: int,
    last: int,
    values: Values,
    heights: Words,
    out: Transitions,
) -> int:
    """Write each piece's move with the most lines plus value. A state past `values` counts 0."""
    written = 0
    for source in range(first, last):
        measure(_board(rules, boards, source), heights)
        for at in range(rules.dealt.size):
            piece = rules.dealt[at]
            best, best_outcome = 0.0, (LOST, 0)
            for shape in range(FIRST_SHAPES[piece], FIRST_SHAPES[piece + 1]):
                for x in range(rules.width - SHAPE_WIDTHS[shape] + 1):
                    target, lines = _follow(rules, boards, source, shape, x, heights)
                    value = lines + (values[target] if target < values.size else 0.0)
                    if value > best or best_outcome[0] == LOST:
                        best, best_outcome = value, (target, lines)
            written = _record(out, written, source, best_outcome, rules.dealt.size)
    return written


class Chain(NamedTuple):
    """`chances[s, t]` of going from s to t, and alongside its `data` the `lines` of each move."""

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
        weighted = (moves.data * self.lines, moves.indices, moves.indptr)
        return sparse.csr_array(weighted, moves.shape).sum(axis=1)


class Explorer:
    """Finds the chain of a player, or of the greedy player for some values, within `max_states`."""

    def __init__(self, player: Player, rules: Rules, max_states: int, watch: Watch) -> None:
        self._rules = rules
        self._asked = Asked(player) if callable(player) else None
        self._max_states = max_states
        self._watch = watch
        self._compiled = compile_player(self._asked or player, rules)
        refuse_bag(rules, "an exact answer")
        if self._compiled.rules.preview:
            raise InputError("an exact answer needs preview=0: simulate this player instead")
        self._scratch = new_scratch(self._compiled.rules)
        self._out = np.zeros(BLOCK * len(PIECES) * MAX_WIDTH, TRANSITION)
        states = min(max_states, 2 ** (rules.width * rules.height))
        self._boards = self._room_for(states + BLOCK * PLACEMENTS)
        _start(self._compiled.rules, self._boards)

    def _room_for(self, states: int) -> Boards:
        words = states * self._rules.width + LANES
        slots = 1 << (3 * states // 2).bit_length()
        checks.require_memory(f"the table for {self._max_states:,} states", 4 * (words + slots))
        found = np.array([EMPTY], np.int64)
        return Boards(np.zeros(words, np.uint32), np.zeros(slots, np.int32), found)

    def chain(self, values: Values | None = None) -> Chain:
        """With `values`, every placement is explored, and the chain follows the best of them."""
        blocks: list[Transitions] = []
        first = EMPTY
        while first < (found := int(self._boards.found[0])):
            if found > self._max_states:
                raise InputError(
                    f"play reaches over {count_text(self._max_states, 'board')}, which is the "
                    "limit: use a smaller field or fewer pieces, raise max_states, or simulate"
                )
            last = min(found, first + (1 if self._asked else BLOCK))
            blocks.append(self._moves(first, last, values))
            first = last
            self._watch.step(first / found, news=False)
        size = sum(map(len, blocks)) * BYTES_A_TRANSITION + found * BYTES_A_STATE
        checks.require_memory(f"{found:,} states", size)
        return self._assemble(blocks, found)

    def _moves(self, first: int, last: int, values: Values | None) -> Transitions:
        """The moves from states `first` to `last`. A function is given one state at a time."""
        player, rules = self._compiled, self._compiled.rules
        boards, scratch, out = self._boards, self._scratch, self._out
        if values is not None:
            count = _greedy_moves(rules, boards, first, last, values, scratch.heights, out)
        else:
            if self._asked:
                self._asked.times = max(LEAST_ASKS, FIRST_ASKS // first)
            count = _player_moves(player, boards, first, last, scratch, out)
        return out[:count].copy()

    def _assemble(self, blocks: list[Transitions], states: int) -> Chain:
        def joined(name: str) -> NDArray[np.int32]:
            self._watch.step(1.0, news=False)
            return np.concatenate([block[name] for block in blocks])

        starts = np.searchsorted(joined("source"), np.arange(states + 1, dtype=np.int32))
        rows = (1 / joined("odds"), joined("target"), starts.astype(np.int32))
        return Chain(sparse.csr_array(rows, (states, states)), joined("lines").astype(np.int8))
