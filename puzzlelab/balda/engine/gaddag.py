"""The index: a trie of the words, and a trie of their reversed prefixes that links into it.

A word can then be read from any of its letters: leftwards to its start, through the link, and
rightwards to its end. This is the idea of a GADDAG.

A node's children stand together in the array, in alphabetical order, and end where the next node's
begin. Bit `i` of its mask is set if letter `i` has a child. Letters from 31 on share the last bit,
and are told apart by their labels: the letter that leads to each node.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlelab.lab import checks
from puzzlelab.lab.arrays import Ints
from puzzlelab.words.coding.alphabet import Codes, Encoded

Records = NDArray[Any]

SHARED_BIT = 31
FORWARD_ROOT = 0
BUILDING_BYTES = 80  # a node, at the peak
# A link above zero is the forward node of the same prefix; one below is ~(the word that ends here).
NODE = np.dtype(
    [("mask", np.uint32), ("first", np.uint32), ("link", np.int32), ("label", np.uint8)]
)


class Index(NamedTuple):
    """Both tries. `singles` has the nodes of one-letter words."""

    nodes: Records
    singles: Ints
    backward_root: int


class _Trie(NamedTuple):
    nodes: Records
    ends: Ints  # the node at which each string ends
    spots: Ints  # for each node, a place in the text where its letter stands
    depths: Ints


def build_index(words: Encoded) -> Index:
    """The index of distinct words."""
    text = words.codes
    lengths = np.diff(words.starts)
    forward = _grow(text, words.starts[:-1], lengths, +1)
    forward.nodes["link"][forward.ends] = ~np.arange(lengths.size)
    backward = _grow(text, forward.spots[1:], forward.depths[1:], -1)
    backward.nodes["link"][backward.ends] = np.arange(1, forward.spots.size)
    backward.nodes["first"] += forward.nodes.size
    nodes = np.concatenate([forward.nodes, backward.nodes])
    return Index(nodes, singles=forward.ends[lengths == 1], backward_root=forward.nodes.size)


def _grow(text: Codes, starts: Ints, lengths: Ints, step: int) -> _Trie:
    """The trie of the strings read from `starts` in the direction `step`, a level at a time."""
    ends = np.zeros(starts.size, np.int64)
    reading = np.arange(starts.size)
    edges = [np.zeros(0, np.int64)]
    spots = [np.zeros(1, np.int64)]
    count = 1
    for depth in range(lengths.max(initial=0)):
        reading = reading[lengths[reading] > depth]
        at = starts[reading] + step * depth
        steps = ends[reading] << 8 | text[at]
        level, example, child = np.unique(steps, return_index=True, return_inverse=True)
        ends[reading] = count + child
        count += level.size
        checks.require_memory(f"an index of {count:,} nodes or more", count * BUILDING_BYTES)
        edges.append(level)
        spots.append(at[example])
    parents, letters = np.divmod(np.concatenate(edges), 256)
    nodes = np.zeros(count + 1, NODE)  # the spare node marks where the last one's children end
    nodes["first"] = 1 + np.searchsorted(parents, np.arange(count + 1))
    nodes["label"][1:-1] = letters
    bits = (1 << np.minimum(letters, SHARED_BIT)).astype(np.uint32)
    np.bitwise_or.at(nodes["mask"], parents, bits)
    depths = np.repeat(np.arange(len(spots)), [level.size for level in spots])
    return _Trie(nodes, ends, np.concatenate(spots), depths)
