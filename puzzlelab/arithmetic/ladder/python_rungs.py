"""The article's two naive searches in Python, with a list wherever its JavaScript has an array."""

import operator
from collections.abc import Callable

from puzzlelab.arithmetic.rules import COSTS_SOUGHT

_OPERATIONS = (
    ("+", operator.add),
    ("-", operator.sub),
    ("from", lambda a, b: b - a),
    ("*", operator.mul),
)
_TICK_SIZE = 4  # a hand of this size is about a millisecond's work


def _splice(items: list[int], place: int) -> list[int]:
    """Remove an item and, as JavaScript does, return it in a new list."""
    return [items.pop(place)]


class NaiveSearch:
    """Two ways through the same tree, and their counts. `trail` is the path so far, in words."""

    def __init__(self, tick: Callable[[int], None]) -> None:
        self.operations = self.states = self.lists = 0
        self.costs: set[int] = set()
        self._tick = tick

    def fresh_lists(self, hand: list[int], trail: list[str]) -> None:
        """Copy the hand and the trail for every operation, and then cut the pair out."""
        self._visit(hand)
        for i in range(len(hand)):
            for j in range(i + 1, len(hand)):
                for sign, apply in _OPERATIONS:
                    following, longer = hand.copy(), trail.copy()
                    longer.append(f"{hand[i]} {sign} {hand[j]}")
                    _splice(following, j)
                    _splice(following, i)
                    following.append(apply(hand[i], hand[j]))
                    self.operations += 1
                    self.lists += 4
                    self.fresh_lists(following, longer)

    def fewer_copies(self, hand: list[int], trail: list[str]) -> None:
        """Cut each number out once, outside the loop over the operations."""
        self._visit(hand)
        for i in range(len(hand) - 1):
            rest = hand.copy()
            (a,) = _splice(rest, i)
            self.lists += 2
            for j in range(i, len(rest)):
                (b,) = _splice(rest, j)
                self.lists += 1
                for sign, apply in _OPERATIONS:
                    self.operations += 1
                    self.lists += 2
                    self.fewer_copies([*rest, apply(a, b)], [*trail, f"{a} {sign} {b}"])
                rest.insert(j, b)

    def _visit(self, hand: list[int]) -> None:
        self.states += 1
        if len(hand) == 1 and abs(hand[0]) < COSTS_SOUGHT:
            self.costs.add(abs(hand[0]))
        elif len(hand) == _TICK_SIZE:
            self._tick(self.operations)
