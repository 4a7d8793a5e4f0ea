"""The article's tournament: whole games in which both sides take a longest word."""

import numpy as np

from puzzlelab.balda.engine.gaddag import FORWARD_ROOT, Index
from puzzlelab.balda.engine.move_lists import find_all, next_move, update
from puzzlelab.balda.engine.position import (
    EMPTY,
    NO_MOVE,
    Position,
    flip,
    length_of,
    make,
    take_back,
)
from puzzlelab.balda.engine.walk import FULL, Workspace
from puzzlelab.balda.rules import MAX_SIZE, TIE_BREAKS
from puzzlelab.lab.arrays import Ints
from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.lab.jit.random_streams import draw, mix, stream
from puzzlelab.words.coding.alphabet import Codes

FIRST, LAST = TIE_BREAKS.index("first"), TIE_BREAKS.index("last")
LONG = 4  # shorter words are most of the pool, so they are ignored until there is nothing else


@kernel
def play_games(
    index: Index,
    position: Position,
    work: Workspace,
    root: int,
    starts: Codes,
    start_words: Ints,
    tie_break: int,
    seed: int,
    out: Ints,
) -> int:
    """Fill each row of `out` with a game's moves, from a row of `starts` on the empty `position`.

    A game's random stream follows from its start word's letters, so that it can be replayed alone.
    """
    games, size = len(starts), starts.shape[1]
    for game in range(games):
        state = stream(seed, size)
        for column in range(size):
            flip(position, size // 2 * MAX_SIZE + column, starts[game, column])
            state = mix(state ^ np.uint64(starts[game, column]))
        position.used[start_words[game]] = True
        if _play(index, position, work, root, tie_break, state, out[game]) == FULL:
            return FULL
        for move in out[game]:
            if move != NO_MOVE:
                take_back(position, move)
        for column in range(size):
            flip(position, size // 2 * MAX_SIZE + column, EMPTY)
        position.used[start_words[game]] = False
    return games


@helper
def _play(
    index: Index,
    position: Position,
    work: Workspace,
    root: int,
    tie_break: int,
    state: np.uint64,
    moves: Ints,
) -> int:
    count: int = 0
    shortest = LONG
    for turn in range(moves.size):
        if turn == 0 or root == FORWARD_ROOT:  # a forward trie can't start in the middle of a word
            count = find_all(index, position, work, root, shortest)
        else:
            count = update(index, position, work, shortest, moves[turn - 1], 0, count, 0)
        if count == 0 and shortest > 1:
            shortest = 1
            count = find_all(index, position, work, root, shortest)
        if count in (0, FULL):
            break
        state, salt = draw(state)
        moves[turn] = _choose(work.pool, count, tie_break, salt)
        make(position, moves[turn])
    return count


@helper
def _choose(pool: Ints, count: int, tie_break: int, salt: np.uint64) -> int:
    """The longest move of highest rank. A hash is a fair rank, however often a move is listed."""
    chosen = next_move(pool, 0, count, 0)
    if tie_break != FIRST:
        length = length_of(chosen)
        highest = np.uint64(0)
        for move in pool[:count]:
            if length_of(move) == length:
                rank = np.uint64(move) if tie_break == LAST else mix(np.uint64(move) ^ salt)
                if rank >= highest:
                    chosen, highest = move, rank
    return chosen
