"""How a search shares out its boards among the rounds, and its room among the pieces."""

import math
from collections import Counter
from itertools import cycle, islice

from puzzlelab.lab.jit.simd import LANES
from puzzlelab.tetromino.searching.move_costs import (
    MAX_BOARDS,
    WORD,
)

ROUNDS, BOARDS = 20, 300_000  # at an effort of 1
BOARD_STEP = LANES * WORD  # boards come in whole vectors of bits


def plan_rounds(effort: float) -> list[int]:
    """The boards of each round. They grow, as the program's faults become rarer."""
    usual = ROUNDS * math.sqrt(math.sqrt(effort))
    fewest = 2 * BOARDS * effort / MAX_BOARDS
    rounds = math.ceil(max(usual, fewest))
    steps = 2 * BOARDS * effort / BOARD_STEP / rounds / (rounds + 1)
    return [
        min(BOARD_STEP * (2 + int(steps * number)), MAX_BOARDS) for number in range(1, rounds + 1)
    ]


def shares_of(worths: dict[str, list[int]], room: int) -> Counter[str]:
    """How many patterns each piece may have. The most useful get the room; the rest is shared."""
    ranked = sorted(((worth, piece) for piece in worths for worth in worths[piece]), reverse=True)
    pieces = [piece for _, piece in ranked[:room]]
    return Counter([*pieces, *islice(cycle(worths), room - len(pieces))])
