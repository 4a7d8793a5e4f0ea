"""Checks an expression as a player would, with nothing from the solvers."""

import ast
import operator
import re
from fractions import Fraction

from puzzlelab.arithmetic import Rules

CALCULORDS = Rules.named("calculords")
APPLY = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


def replay(expression, rules=CALCULORDS):
    """The value and the numbers used. Every step must be legal, and every bracket needed."""

    def value_of(node):
        if isinstance(node, ast.Constant):
            return Fraction(node.value)
        assert rules.division != "none" or not isinstance(node.op, ast.Div), expression
        value = APPLY[type(node.op)](value_of(node.left), value_of(node.right))
        assert value > 0 or (rules.zero and value == 0), expression
        assert value.denominator == 1 or rules.division == "fractions", expression
        return value

    tree = ast.parse(expression, mode="eval").body
    # The only brackets that can't be reordered away are those round a sum inside a product.
    products = [
        node for node in ast.walk(tree) if isinstance(getattr(node, "op", None), ast.Mult | ast.Div)
    ]
    factors = [side for node in products for side in (node.left, node.right)]
    sums = [side for side in factors if isinstance(getattr(side, "op", None), ast.Add | ast.Sub)]
    assert expression.count("(") == len(sums)
    return value_of(tree), [int(number) for number in re.findall(r"\d+", expression)]


def check_play(play, numbers, cards):
    """Replay the expressions, and then tap out the steps on the hand."""
    used, hand, cards = [], list(numbers), list(cards)
    for cost, expression in play.moves:
        value, taken = replay(expression)
        assert value == cost
        cards.remove(cost)
        used += taken
    assert sorted([*used, *play.left_over]) == sorted(numbers)
    for step in play.steps:
        if step.startswith("play "):
            hand.remove(int(step[5:]))
        else:
            left, result = step.split(" = ")
            value, taken = replay(left)
            assert value == int(result)
            for number in taken:
                hand.remove(number)
            hand.append(value)
    assert sorted(hand) == list(play.left_over)


class StopAfter:
    """A `stop` event that sets itself after being asked so many times."""

    def __init__(self, times):
        self.times = times

    def is_set(self):
        self.times -= 1
        return self.times < 0
