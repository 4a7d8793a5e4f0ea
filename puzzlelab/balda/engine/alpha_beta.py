"""Alpha-beta on the difference of the scores, with an explicit stack so that it can pause.

Both sides have the same moves. So if every move loses points, a player passes, and so does the
other, and the game ends. Passing thus needs no ply of its own: it is a floor of 0 under each value.
Only the exact search has that floor: one that stops short can't tell that every move loses.
"""

from typing import Any

import numpy as np

from puzzlelab.balda.engine.gaddag import Index, Records
from puzzlelab.balda.engine.move_lists import find_all, next_move, update
from puzzlelab.balda.engine.position import NO_MOVE, Position, length_of, make, take_back
from puzzlelab.balda.engine.walk import FULL, Workspace
from puzzlelab.lab.arrays import Ints
from puzzlelab.lab.jit.decorators import helper, kernel

INFINITY = 10**6
ALL_MOVES = 2**31
DONE, PAUSED, SPENT = 1, 2, 3
SLICE = 1_000_000  # moves handled between pauses

# One ply: its moves are pool[start:end], and `move` is being tried. Values are for the mover.
_FRAME_FIELDS = "start", "end", "move", "cursor", "tried", "alpha", "beta", "best"
FRAME = np.dtype([(name, np.int64) for name in _FRAME_FIELDS])
# One sweep, `depth` plies deep and `width` moves wide. `choice`, the best so far, is tried first.
_SEARCH_FIELDS = "depth", "width", "budget", "nodes", "ply", "choice"
SEARCH = np.dtype([(name, np.int64) for name in _SEARCH_FIELDS])
UNSTARTED = -1


@kernel
def advance(
    index: Index, position: Position, work: Workspace, frames: Records, searches: Records
) -> int:
    """Go on with the sweep in `searches[0]`. Once DONE, `frames[0]["best"]` values its choice."""
    search, pool = searches[0], work.pool
    if search["ply"] == UNSTARTED:
        count = find_all(index, position, work, index.backward_root, 1)
        if count == FULL:
            return FULL
        _open(frames[0], 0, count, -INFINITY, INFINITY, False)
        search["ply"] = 0
        if search["choice"] == NO_MOVE:
            search["choice"] = next_move(pool, 0, count, 0)
    handled = 0
    while handled < SLICE:
        frame = frames[search["ply"]]
        handled += 1 + frame["end"] - frame["start"]
        move = _next_try(pool, frame, search)
        if move == NO_MOVE:
            if search["ply"] == 0:
                return DONE
            search["ply"] -= 1
            _settle(position, frames[search["ply"]], frame["best"], search)
        elif search["nodes"] == search["budget"]:
            return SPENT
        else:
            search["nodes"] += 1
            frame["move"] = move
            frame["tried"] += 1
            make(position, move)
            end = update(index, position, work, 1, move, frame["start"], frame["end"], frame["end"])
            if end == FULL:
                return FULL
            if search["ply"] + 2 >= search["depth"]:  # the last ply just takes a longest word
                _settle(position, frame, length_of(next_move(pool, frame["end"], end, 0)), search)
            else:
                search["ply"] += 1
                alpha = length_of(move) - frame["beta"]
                beta = length_of(move) - frame["alpha"]
                may_pass = search["width"] == ALL_MOVES
                _open(frames[search["ply"]], frame["end"], end, alpha, beta, may_pass)
    return PAUSED


@helper
def _open(frame: Any, start: int, end: int, alpha: int, beta: int, may_pass: bool) -> None:
    frame["start"], frame["end"] = start, end
    frame["cursor"] = frame["tried"] = 0
    frame["best"] = 0 if may_pass or end == start else -INFINITY
    frame["alpha"] = max(alpha, frame["best"])
    frame["beta"] = beta


@helper
def _next_try(pool: Ints, frame: Any, search: Any) -> Any:
    """The ply's next move, longest first, or NO_MOVE if it has tried enough."""
    if frame["alpha"] >= frame["beta"] or frame["tried"] == search["width"]:
        return NO_MOVE
    if search["ply"] == 0 and frame["tried"] == 0:
        return search["choice"]
    while True:
        move = frame["cursor"] = next_move(pool, frame["start"], frame["end"], frame["cursor"])
        if move == NO_MOVE:
            return move
        repeated = search["ply"] == 0 and move == search["choice"]
        is_wide = search["width"] == ALL_MOVES
        if not repeated and (is_wide or _leads_its_placement(pool, frame, move)):
            return move


@helper
def _leads_its_placement(pool: Ints, frame: Any, move: int) -> bool:
    """Whether no earlier move writes the same letter in the same cell: a narrow sweep tries one."""
    earlier = 0
    for other in pool[frame["start"] : frame["end"]]:
        earlier += (other < move) & ((other ^ move) & 0xFFFF == 0)
    return earlier == 0


@helper
def _settle(position: Position, frame: Any, reply: int, search: Any) -> None:
    """Take back the move being tried, now that the value of the best reply is known."""
    take_back(position, frame["move"])
    value = length_of(frame["move"]) - reply
    if value > frame["best"]:
        frame["best"] = value
        frame["alpha"] = max(frame["alpha"], value)
        if search["ply"] == 0:
            search["choice"] = frame["move"]
