"""Finding the moves through one cell, by walking the board and the index together.

Each path on the board is walked once, with a list of all the readings that the index allows: one
until the path crosses an empty cell, and then one for each letter that could go there. A further
step sifts that list in a loop without branches, which is three times as fast as a walk for each
letter. A reading is `node << 8 | the letter for the empty cell`.

Unsigned indices spare numba its test for negative ones.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from puzzlelab.balda.engine.gaddag import FORWARD_ROOT, SHARED_BIT, Index, Records
from puzzlelab.balda.engine.position import CELLS, EMPTY, Position, move_of, only, take_cell
from puzzlelab.errors import InputError
from puzzlelab.lab.arrays import Ints
from puzzlelab.lab.jit.decorators import helper
from puzzlelab.lab.jit.intrinsics import count_ones
from puzzlelab.lab.jit.memory import prefetch
from puzzlelab.words.coding.alphabet import MAX_RADIX

FULL = -1  # what a function returns when it has run out of room
FIRST_ROOM, MAX_ROOM = 2**14, 2**22
HEADROOM = 10 * MAX_RADIX  # more than a path can add: a list for each neighbour and for the turn
NO_BLANK = CELLS

PATH = np.dtype(
    [
        ("seen_low", np.int64),  # the set of its cells
        ("seen_high", np.int64),
        ("parent", np.uint32),
        ("start", np.uint32),  # where its readings are
        ("end", np.uint32),
        ("found", np.uint32),  # the size of the pool, with its moves added
        ("cell", np.uint8),  # where it goes on from
        ("blank", np.uint8),  # the empty cell that it has crossed
        ("length", np.uint8),
        ("turned", np.bool_),  # it has reached the word's start, and now reads forwards
    ],
    align=True,
)


class Workspace(NamedTuple):
    """The latest walk, and the pool of moves. A move is there once for each of its paths."""

    paths: Records
    readings: Ints
    pool: Ints


def workspaces() -> Iterator[Workspace]:
    """Ever larger ones, to try in turn until the work is not FULL."""
    room = FIRST_ROOM
    while room <= MAX_ROOM:
        yield Workspace(np.empty(room, PATH), np.empty(room, np.int64), np.empty(room, np.int64))
        room *= 4
    raise InputError(f"this board can be read in too many ways: the limit is {MAX_ROOM:,}")


@helper(inline=False)
def walk(
    index: Index,
    position: Position,
    work: Workspace,
    root: int,
    shortest: int,
    anchor: int,
    count: int,
) -> tuple[int, int]:
    """Add the moves that `root`'s trie reads from `anchor` to a pool of `count`, used words too.

    Words under `shortest` letters are left out. Returns the pool's new size and the number of
    paths, of which path 0 is the empty one.
    """
    paths, readings = work.paths, work.readings
    path = paths[0]
    path["seen_low"] = path["seen_high"] = path["length"] = path["start"] = 0
    path["end"] = 1
    path["found"] = count
    path["blank"] = NO_BLANK
    path["turned"] = root == FORWARD_ROOT
    readings[0] = root << 8
    head, tail = 0, 1  # the queue of paths
    free = 1  # the first unused reading
    low, high = only(anchor)
    while True:
        while low | high:
            cell, low, high = take_cell(low, high)
            letter = position.cells[np.uint64(cell)]
            start = free
            if letter == EMPTY:
                free = _fill(index, readings, path, free)
                blank = cell
            else:
                free = _sift(index, readings, path, letter, free)
                blank = path["blank"]
            _extend(paths[np.uint64(tail)], path, head, cell, blank, start, free, False)
            tail += free > start
        head += 1
        if max(free, count) + HEADROOM > readings.size:
            return FULL, 0
        if head == tail:
            return count, tail
        path = paths[np.uint64(head)]
        enough = (path["blank"] != NO_BLANK) & (path["length"] >= shortest)
        low, high = _ways_on(position, path, anchor)
        if path["turned"]:
            if enough:
                count = _collect(index, readings, path, work.pool, count)
        elif enough | low | high:
            start = free
            free = _turn(index, readings, path, free)
            _extend(paths[np.uint64(tail)], path, head, anchor, path["blank"], start, free, True)
            tail += free > start
        path["found"] = count
        low, high = _ways_on(position, path, path["cell"])


@helper
def _ways_on(position: Position, path: Any, cell: int) -> tuple[int, int]:
    """The cell's neighbours that a path has not seen; once it has its blank, only filled ones."""
    anywhere = -1 if path["blank"] == NO_BLANK else 0
    return (
        position.near[np.uint64(cell), 0] & ~path["seen_low"] & (position.filled[0] | anywhere),
        position.near[np.uint64(cell), 1] & ~path["seen_high"] & (position.filled[1] | anywhere),
    )


@helper
def _extend(
    new: Any, path: Any, parent: int, cell: int, blank: int, start: int, end: int, turn: bool
) -> None:
    low, high = only(cell)
    new["seen_low"] = path["seen_low"] | low
    new["seen_high"] = path["seen_high"] | high
    new["parent"] = parent
    new["cell"] = cell
    new["blank"] = blank
    new["start"], new["end"] = start, end
    new["length"] = path["length"] + (not turn)
    new["turned"] = path["turned"] | turn


@helper
def _fill(index: Index, readings: Ints, path: Any, free: int) -> int:
    """Step into an empty cell: every child of the path's one node is a reading."""
    node = readings[path["start"]] >> 8
    for child in range(index.nodes[node]["first"], index.nodes[node + 1]["first"]):
        readings[np.uint64(free)] = child << 8 | index.nodes[child]["label"]
        free += 1
    return free


@helper
def _sift(index: Index, readings: Ints, path: Any, letter: int, free: int) -> int:
    """Step into a filled cell: keep the readings that can go on with its letter."""
    if letter >= SHARED_BIT:
        return _sift_by_label(index, readings, path, letter, free)
    bit = 1 << letter
    for at in range(path["start"], path["end"]):
        reading = readings[at]
        node = index.nodes[np.uint64(reading >> 8)]
        mask = node["mask"]
        child = node["first"] + count_ones(mask & (bit - 1))
        prefetch(index.nodes, child)
        readings[np.uint64(free)] = child << 8 | reading & 0xFF
        free += mask & bit != 0
    return free


@helper
def _sift_by_label(index: Index, readings: Ints, path: Any, letter: int, free: int) -> int:
    for at in range(path["start"], path["end"]):
        node = readings[at] >> 8
        earlier = count_ones(index.nodes[node]["mask"] & ((1 << SHARED_BIT) - 1))
        for child in range(index.nodes[node]["first"] + earlier, index.nodes[node + 1]["first"]):
            if index.nodes[child]["label"] == letter:
                readings[free] = child << 8 | readings[at] & 0xFF
                free += 1
    return free


@helper
def _turn(index: Index, readings: Ints, path: Any, free: int) -> int:
    """Keep the readings that are a whole prefix, as nodes of the forward trie."""
    for at in range(path["start"], path["end"]):
        reading = readings[at]
        link = index.nodes[np.uint64(reading >> 8)]["link"]
        prefetch(index.nodes, link)
        readings[np.uint64(free)] = link << 8 | reading & 0xFF
        free += link > 0
    return free


@helper
def _collect(index: Index, readings: Ints, path: Any, pool: Ints, count: int) -> int:
    """Add the readings that are a whole word to the pool."""
    length = np.int64(path["length"])
    blank = np.int64(path["blank"])
    for at in range(path["start"], path["end"]):
        reading = readings[at]
        link = index.nodes[np.uint64(reading >> 8)]["link"]
        pool[np.uint64(count)] = move_of(length, ~link, blank, reading & 0xFF)  # type: ignore[arg-type]
        count += link < 0
    return count
