"""The dealer. All that it remembers is one small integer, the deal, which travels with the board.

    bits 0 to 6    the pieces that have left the bag, by their numbers; none once it is refilled
    bits 7 to 9    1 + the number of the piece in preview; 0 before a game's first move

Every game starts from `NEW_DEAL`, which is 0. With independent pieces and no preview the deal never
changes. Otherwise the future depends on the deal as much as on the board: copy the two together,
and never take an empty field in mid-bag for a fresh start. A program has no use for the preview, so
it is compiled without one.
"""

import numpy as np

from puzzlelab.lab.jit.decorators import helper
from puzzlelab.lab.jit.intrinsics import count_ones, trailing_zeros
from puzzlelab.lab.jit.random_streams import below
from puzzlelab.tetromino.engine.bitboard import CompiledRules
from puzzlelab.tetromino.rules import PIECES

NEW_DEAL = 0
NO_PIECE = -1
BAG_BITS = len(PIECES)


@helper
def pick_bit(choices: int, bits: np.uint64) -> int:
    """The place of one of the set bits of `choices`, by the high half of the random bits."""
    for _ in range(below(bits, count_ones(choices))):
        choices &= choices - 1
    return trailing_zeros(choices)


@helper
def _take(rules: CompiledRules, gone: int, bits: np.uint64) -> tuple[int, int]:
    """A piece, and those that have then left the bag."""
    if not rules.bag:
        return rules.dealt[np.uint64(below(bits, rules.dealt.size))], gone
    piece = pick_bit(rules.bag ^ gone, bits)
    gone |= 1 << piece
    return piece, 0 if gone == rules.bag else gone


@helper
def has_full_bag(deal: int) -> bool:
    return not deal & (1 << BAG_BITS) - 1


@helper
def deal_piece(rules: CompiledRules, deal: int, bits: np.uint64) -> tuple[int, int, int]:
    """The piece to play, the one in preview or `NO_PIECE`, and the next deal.

    The high half of the bits draws the new piece. With a preview a game's first move needs two,
    and the low half draws the earlier.
    """
    if not rules.preview:
        piece, gone = _take(rules, deal, bits)
        return piece, NO_PIECE, gone
    piece, gone = (deal >> BAG_BITS) - 1, deal & ((1 << BAG_BITS) - 1)
    if piece == NO_PIECE:
        piece, gone = _take(rules, gone, bits << np.uint64(32))
    coming, gone = _take(rules, gone, bits)
    return piece, coming, (coming + 1) << BAG_BITS | gone
