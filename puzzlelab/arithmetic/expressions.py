"""Writing a calculation with as few brackets as it can have, and reading it back as steps."""

import ast
import operator
from fractions import Fraction
from typing import Any

Value = int | Fraction

# A term is (value, sign, ups, downs). With the sign "+" it is the sum of the texts in `ups`, less
# those in `downs`; with "*" it is their product and quotient. A lone number counts as a product.
Term = tuple[Value, str, tuple[str, ...], tuple[str, ...]]

_OPERATORS: dict[type, tuple[str, Any]] = {
    ast.Add: ("+", operator.add),
    ast.Sub: ("-", operator.sub),
    ast.Mult: ("*", operator.mul),
    ast.Div: ("/", operator.truediv),
}


def lone(number: Value) -> Term:
    """The term of one number."""
    return number, "*", (str(number),), ()


def joined(value: Value, first: Term, second: Term) -> Term:
    """The term that makes `value` from two others, by whichever operation gives it.

    Chains are flattened, so a - (b - c) becomes a + c - b. With the ups first, no step of a chain
    is negative or leaves a remainder unless its result does.
    """
    if first[0] < second[0]:
        first, second = second, first
    large, small = first[0], second[0]
    if value == large + small or value == large - small:
        sign = "+"
        inverse = value != large + small
    else:
        sign = "*"
        inverse = value != large * small
        if inverse and value * small != large:
            first, second = second, first
    ups, downs = _operands(first, sign)
    more_ups, more_downs = _operands(second, sign)
    if inverse:
        return value, sign, ups + more_downs, downs + more_ups
    return value, sign, ups + more_ups, downs + more_downs


def _operands(term: Term, sign: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    _, own_sign, ups, downs = term
    if own_sign == sign:
        return ups, downs
    text = f"({text_of(term)})" if sign == "*" else text_of(term)
    return (text,), ()


def text_of(term: Term) -> str:
    """The term as a Python expression."""
    _, sign, ups, downs = term
    if sign == "+":
        return " - ".join((" + ".join(ups), *downs))
    return " / ".join((" * ".join(ups), *downs))


def steps_of(expression: str) -> tuple[str, ...]:
    """The operations in the order that they are done, such as "3 + 4 = 7"."""
    steps = []

    def evaluate(node: Any) -> Fraction:
        if isinstance(node, ast.BinOp):
            left, right = evaluate(node.left), evaluate(node.right)
            sign, apply = _OPERATORS[type(node.op)]
            result: Fraction = apply(left, right)
            steps.append(f"{_as_operand(left)} {sign} {_as_operand(right)} = {result}")
            return result
        return Fraction(node.value)

    evaluate(ast.parse(expression, mode="eval").body)
    return tuple(steps)


def _as_operand(value: Fraction) -> str:
    return f"({value})" if value.denominator > 1 else str(value)
