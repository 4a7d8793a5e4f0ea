"""A lesson: many boards, what each placement of one piece costs on them, and which patterns would choose it.

A searched pattern has a "#" right under the piece, so it can match only where the piece comes to rest.
It is then a set of tests on the window of cells around a resting place. A window is one vector:

    lane LEFT + x, bit BELOW + y           the cell (x, y) from the piece's corner is filled
    lane LEFT + x, bit ROWS + BELOW + y    it is empty

and test `bit * LANES + lane` asks for that bit. Each board's placements are ranked from the lowest, ties
at random, so a pattern chooses the first that passes. Every test's results are kept as bits, 32 boards to a word.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.lab.jit.intrinsics import count_ones, trailing_zeros
from puzzlelab.lab.jit.random_streams import draw, stream
from puzzlelab.lab.jit.simd import LANES, Lanes, Words, load, nonzero, splat, store
from puzzlelab.tetromino.engine.bitboard import Frame, land, landing_row, measure, new_heights
from puzzlelab.tetromino.engine.matching import NO_PATTERN, Matcher, match
from puzzlelab.tetromino.learning.risk_model import Sight, Weights, exp, log_danger, new_sight
from puzzlelab.tetromino.rules import SHAPES

Costs = NDArray[np.int16]

LEFT, BELOW, ROWS = 7, 4, 14
TESTS = 2 * ROWS * LANES
WORD = 32
PAR = 256  # the cost of a move that leaves the danger as it was
MAX_COST, MAX_BOARDS = 2**12 - 1, 2**18  # a sum of costs must fit in a lane
NO_MATCH = -1
SLICE = 16_384  # boards between two looks for an interrupt
PLACE = np.dtype([("x", np.int8), ("y", np.int8), ("cost", np.int16)])


class Boards(NamedTuple):
    """Boards, laid out so that a window can be loaded from any of them."""

    frame: Frame
    columns: Words  # a row for each board, with a spare row before and after
    inside: Words  # the field's cells, from lane LEFT
    edges: Words  # the floor and the walls, from lane LEFT and bit BELOW


class Sheet(NamedTuple):
    """The part of a lesson that is about one shape."""

    shape: int
    places: NDArray[np.void]  # [board, rank]
    passed: Words  # [test, rank, word]


def boards_of(frame: Frame, columns: Words) -> Boards:
    inside, edges = np.zeros((2, 2 * LANES), np.uint32)
    inside[LEFT : LEFT + LANES] = frame.inside
    edges[LEFT : LEFT + frame.width] = 1 << BELOW - 1
    edges[[LEFT - 1, LEFT + frame.width]] = (2 << frame.height) - 1 << BELOW - 1
    return Boards(frame, np.pad(columns, ((1, 1), (0, 0))), inside, edges)


def new_sheet(boards: Boards, shape: int) -> Sheet:
    count, ranks = len(boards.columns) - 2, boards.frame.width - SHAPES[shape].width + 1
    return Sheet(
        shape, np.empty((count, ranks), PLACE), np.empty((TESTS, ranks, count // WORD), np.uint32)
    )


def fill(boards: Boards, weights: Weights, seed: int, sheet: Sheet) -> Iterator[None]:
    sight, room = new_sight(boards.frame), np.zeros((LANES, WORD * LANES), np.uint32)
    for first in range(0, len(sheet.places), SLICE):
        last = min(first + SLICE, len(sheet.places))
        _cost_places(boards, weights, seed, sheet, first, last, sight, new_heights(), room[0])
        _run_tests(boards, sheet, first // WORD, last // WORD, room)
        yield


@kernel
def _cost_places(
    boards: Boards,
    weights: Weights,
    seed: int,
    sheet: Sheet,
    first: int,
    last: int,
    sight: Sight,
    heights: Words,
    keys: Words,
) -> None:
    frame, ranks, state = boards.frame, sheet.places.shape[1], stream(seed, first)
    for number in range(first, last):
        board = load(boards.columns, (number + 1) * LANES)
        measure(board, heights)
        before = log_danger(frame, weights, board, sight)
        for x in range(ranks):
            state, bits = draw(state)
            keys[x] = landing_row(heights, sheet.shape, x) << 24 | (bits & 0xFFFF) << 4 | x
        for x in range(ranks):
            y = keys[x] >> 24
            after, _, lost = land(frame, board, sheet.shape, x, y)
            ratio = exp(
                (0 if lost else min(log_danger(frame, weights, after, sight), 0)) - min(before, 0)
            )
            lower = nonzero((load(keys, 0) - keys[x]) >> 31) & ((1 << ranks) - 1)
            place = sheet.places[number, count_ones(lower)]
            place["x"], place["y"], place["cost"] = x, y, int(min(PAR * ratio, MAX_COST))


@helper
def _window(boards: Boards, number: int, x: int, y: int) -> Lanes:
    inside = load(boards.inside, x)
    board = load(boards.columns, (number + 1) * LANES + x - LEFT) & inside
    filled, empty = board << BELOW | load(boards.edges, x), (inside ^ board) << BELOW
    window: Lanes = (filled >> y) & ((1 << ROWS) - 1) | (empty >> y) << ROWS
    return window


@helper
def _transpose(vectors: Words) -> None:
    """In every lane of 32 vectors, swap bit i of vector j with bit j of vector i."""
    gap, mask = WORD // 2, (1 << WORD // 2) - 1
    while gap:
        for pair in range(WORD // 2):
            at = (pair + (pair & -gap)) * LANES
            low, high = load(vectors, at), load(vectors, at + gap * LANES)
            differing = ((low >> gap) ^ high) & mask
            store(vectors, at, low ^ (differing << gap))
            store(vectors, at + gap * LANES, high ^ differing)
        gap //= 2
        mask ^= mask << gap


@kernel
def _run_tests(boards: Boards, sheet: Sheet, first: int, last: int, room: Words) -> None:
    """Fill some words of `sheet.passed`, a whole vector of them at a time to spare the cache."""
    for start in range(first, last, LANES):
        for rank in range(sheet.places.shape[1]):
            for word in range(LANES):
                for at in range(WORD):
                    number = (start + word) * WORD + at
                    place = sheet.places[number, rank]
                    store(room[word], at * LANES, _window(boards, number, place["x"], place["y"]))
                _transpose(room[word])
            for test in range(TESTS):
                for word in range(LANES):
                    sheet.passed[test, rank, start + word] = room[word, test]


@kernel
def find_matches(sheet: Sheet, tests: NDArray[np.int64], among: Words, matches: Words) -> None:
    """matches[rank] = the boards `among` these on which that placement passes all the tests."""
    for rank in range(len(matches)):
        for word in range(0, among.size, LANES):
            found = load(among, word)
            for test in tests:
                found &= load(sheet.passed, (test * len(matches) + rank) * among.size + word)
            store(matches, rank * among.size + word, found)


@kernel
def cost_matches(sheet: Sheet, matches: Words, costs: Costs) -> None:
    """Write down the cost of each board's first match."""
    for word in range(matches.shape[1]):
        left = 2**WORD - 1
        for rank in range(len(matches)):
            first = matches[rank, word] & left
            left ^= first
            while first:
                number = word * WORD + trailing_zeros(first)
                costs[number] = sheet.places[number, rank]["cost"]
                first &= first - 1


@kernel
def weigh_tests(
    boards: Boards,
    sheet: Sheet,
    matches: Words,
    costs: Costs,
    caution: int,
    gains: Words,
    decided: Words,
) -> None:
    """Add to gains[test] what a pattern with these matches would save on `costs` if it had that test too.

    A loss counts `caution` eighths. The gains are signed. `decided` is room for a vector a board of one word.
    """
    for word in range(matches.shape[1]):
        met = 0
        for rank in range(len(matches)):
            todo = np.int64(matches[rank, word])
            while todo:
                at = trailing_zeros(todo)
                todo &= todo - 1
                number = np.uint64(word * WORD + at)
                place = sheet.places[number, rank]
                earlier = load(decided, at * LANES) & -(
                    met >> at & 1
                )  # the tests that a lower match has passed
                chosen = _window(boards, word * WORD + at, place["x"], place["y"]) & ~earlier
                store(decided, at * LANES, earlier | chosen)
                saving = costs[number] - place["cost"]
                gain = saving if saving > 0 else saving * caution >> 3
                if gain:
                    for bit in range(2 * ROWS):
                        store(
                            gains,
                            bit * LANES,
                            load(gains, bit * LANES) + ((splat(0) - (chosen >> bit & 1)) & gain),
                        )
            met |= matches[rank, word]


@kernel
def cost_by_matcher(
    boards: Boards, sheet: Sheet, matcher: Matcher, piece: int, planes: Words, costs: Costs
) -> None:
    """`cost_matches` for any one pattern, such as one that matches in mid-air. Ties share the cost."""
    for number in range(costs.size):
        pattern, _, xs = match(
            boards.frame, matcher, load(boards.columns, (number + 1) * LANES), piece, planes
        )
        if pattern != NO_PATTERN:
            summed = 0
            for rank in range(sheet.places.shape[1]):
                place = sheet.places[number, rank]
                summed += place["cost"] * (xs >> place["x"] & 1)
            costs[number] = summed // count_ones(xs)
