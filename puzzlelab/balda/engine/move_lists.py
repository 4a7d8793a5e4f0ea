"""A position's moves: all of them at once, or kept up to date as a game goes on."""

import numpy as np

from puzzlelab.balda.engine.gaddag import FORWARD_ROOT, Index, Records
from puzzlelab.balda.engine.position import (
    CELLS,
    EMPTY,
    NO_MOVE,
    Position,
    cell_of,
    move_of,
    take_cell,
    word_of,
)
from puzzlelab.balda.engine.walk import FULL, Workspace, walk
from puzzlelab.lab.arrays import Ints
from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.words.coding.alphabet import Codes


@kernel
def list_moves(index: Index, position: Position, work: Workspace, root: int, trails: Codes) -> int:
    """Fill the pool with every move, of used words too, and `trails` with each move's cells."""
    count = 0
    for anchor in range(CELLS):
        if _is_anchor(position, root, anchor):
            count, walked = walk(index, position, work, root, 1, anchor, count)
            if count == FULL:
                return FULL
            for path in range(1, walked):
                for move in range(work.paths[path - 1]["found"], work.paths[path]["found"]):
                    _retrace(work.paths, path, trails[move])
    return count


@helper
def _retrace(paths: Records, last: int, trail: Codes) -> None:
    """From a path's end back to its turn the cells come last first; after that, first first."""
    front = 0
    while last:
        path = paths[last]
        last = path["parent"]
        if not path["turned"]:
            trail[front] = path["cell"]
            front += 1
        elif paths[last]["turned"]:
            trail[path["length"] - 1] = path["cell"]


@helper
def _is_anchor(position: Position, root: int, cell: int) -> bool:
    """The reversed trie starts where a letter may go. The forward one tries filled cells too."""
    if position.cells[cell] != EMPTY:
        return root == FORWARD_ROOT
    low = position.near[cell, 0] & position.filled[0]
    high = position.near[cell, 1] & position.filled[1]
    return bool(low | high)


@helper(inline=False)
def find_all(index: Index, position: Position, work: Workspace, root: int, shortest: int) -> int:
    """Fill the pool with every legal move of at least `shortest` letters, and return its size."""
    count = 0
    for anchor in range(CELLS):
        if _is_anchor(position, root, anchor):
            count = walk(index, position, work, root, shortest, anchor, count)[0]
            if count == FULL:
                return FULL
    return _keep_unused(position, work.pool, 0, count)


@helper(inline=False)
def update(
    index: Index,
    position: Position,
    work: Workspace,
    shortest: int,
    move: int,
    start: int,
    end: int,
    to: int,
) -> int:
    """Write the moves after `move` from `pool[to]` on, and return where they end.

    The moves before it are `pool[start:end]`. Each stands unless its cell or its word was just
    taken. A new one must pass through the new letter, and that is the only search needed.
    One-letter words are the exception.
    """
    pool = work.pool
    anchor = cell_of(move)
    word = word_of(move)
    if to + end - start + 8 * index.singles.size >= pool.size:
        return FULL
    for at in range(start, end):
        old = pool[np.uint64(at)]
        pool[np.uint64(to)] = old
        to += (cell_of(old) != anchor) & (word_of(old) != word)
    count = to
    for node in index.singles[: index.singles.size * (shortest == 1)]:
        low = position.near[anchor, 0] & ~position.filled[0]
        high = position.near[anchor, 1] & ~position.filled[1]
        while low | high:
            cell, low, high = take_cell(low, high)
            pool[count] = move_of(1, ~index.nodes[node]["link"], cell, index.nodes[node]["label"])
            count += 1
    count = walk(index, position, work, index.backward_root, shortest, anchor, count)[0]
    return FULL if count == FULL else _keep_unused(position, pool, to, count)


@helper
def _keep_unused(position: Position, pool: Ints, start: int, end: int) -> int:
    kept = start
    for at in range(start, end):
        move = pool[np.uint64(at)]
        pool[np.uint64(kept)] = move
        kept += not position.used[word_of(move)]
    return kept


@helper
def next_move(pool: Ints, start: int, end: int, after: int) -> int:
    """The move listed next after another, or after 0. Few are wanted, so this beats sorting."""
    best = NO_MOVE
    for at in range(start, end):
        move = pool[np.uint64(at)]
        best = min(best, move if move > after else NO_MOVE)
    return best
