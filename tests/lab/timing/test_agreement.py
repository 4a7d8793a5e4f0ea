import math
from collections import deque
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from puzzlelab import InputError, lab
from puzzlelab.lab.timing import agreement

NOISE = np.random.default_rng(1).normal(size=(60, 60))
SINGLE = NOISE.astype(np.float32)
GAPS = pd.DataFrame({"n": pd.array([1, None]), "text": ["a", None], "day": pd.NaT})


@dataclass
class Answer:
    values: np.ndarray


@pytest.mark.parametrize(
    ("a", "b", "equal"),
    [
        (0.1 + 0.2, 0.3, True),
        (1e-20, 2e-20, False),
        (math.nan, float("nan"), True),
        (10**18, 10**18 + 1, False),
        (10**400, 1.0, False),
        (Fraction(1, 3), 1 / 3, True),
        (np.array([10**18]), np.array([10**18 + 1]), False),
        (np.arange(3), [0, 1, 2], True),
        (np.zeros(3), 0, False),
        (np.zeros((3, 1)), np.zeros(3), False),
        (np.array([]), None, False),
        (np.array([0.1 + 0.2, np.nan]), np.array([0.3, np.nan]), True),
        ({"a": [np.ones(2)]}, {"a": ([1, 1],)}, True),
        ({"a": 1}, {"a": 1, "b": 2}, False),
        ({1, 2}, {2, 1}, True),
        (pd.DataFrame({"a": [1]}), pd.DataFrame({"a": [1.0]}), True),
        (pd.DataFrame({"a": [1]}), pd.DataFrame({"b": [1]}), False),
        (pd.DataFrame({"a": [1]}), 1, False),
        (Answer(np.ones(2)), Answer(np.ones(2)), True),
        (Answer(np.ones(2)), Answer(np.zeros(2)), False),
        (math.sin(math.pi), 0, False),
        ([math.sin(math.pi), 1.0], [0, 1], True),
        (1 / math.factorial(13), 1 / math.factorial(14), False),
        (12345 / 65536, 12346 / 65536, False),
        (range(3), [0, 1, 2], True),
        (deque([0, 1]), np.arange(2), True),
        (range(3), [0, 1, 3], False),
        ("ab", ["a", "b"], False),
        (np.array(["a", "b"]), ["a", "b"], True),
        (np.array(["a"]), np.array([1]), False),
        (np.array(["NaT"], "M8[s]"), np.array(["NaT"], "M8[s]"), True),
        ([math.inf, 1.0], [math.inf, 1.1], False),
        ({1: 2}.keys(), {1}, True),
        ({1: 2}, {1}, False),
        (pd.Series([1], ["a"]), pd.Series([1], ["b"]), False),
        (Decimal("0.1"), 0.1, True),
        (1j, 1j + 1e-12, True),
        (1e-6, 0.0, False),
        (2.0**-20, 2.0**-21, False),
        (np.linalg.inv(NOISE) @ NOISE, np.eye(60), True),
        ([1e6, 0.0], [1e6, 0.01], False),
        ([10**18, 0.5], [10**18 + 1, 0.5], False),
        (SINGLE @ SINGLE, NOISE @ NOISE, True),
        ((SINGLE @ SINGLE).tolist(), NOISE @ NOISE, False),
        (SINGLE * 1.001, NOISE, False),
        (SINGLE.sum(), NOISE.sum(), True),
        (1_000_000.5, 1_000_001.0, False),
        (NOISE * (1 + 1e-7), NOISE, False),
        (pd.DataFrame(SINGLE).assign(name="x"), pd.DataFrame(NOISE).assign(name="x"), True),
        (GAPS, GAPS.copy(), True),
        (GAPS, GAPS.fillna({"n": 2}), False),
    ],
)
def test_answers_are_compared_by_content(a, b, equal):
    assert agreement.same(a, b) is equal
    assert agreement.same(b, a) is equal


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        ([*range(99)], [*range(70), 0, *range(71, 99)], "at [70], 'a' gives 70, and 'b' gives 0"),
        ([*range(99)], [*range(98)], "at [98], 'a' gives 98, and 'b' gives nothing"),
        ({*range(99)}, {*range(100)}, "'a' gives nothing, and 'b' gives 99"),
        ({"k": [Answer(1)]}, {"k": [Answer(2)]}, "at ['k'][0].values, 'a' gives 1"),
        (np.ones((9, 9)), np.eye(9), "at [0, 1], 'a' gives 1.0, and 'b' gives 0.0"),
        (GAPS, GAPS.assign(text=["b", None]), "at ['text'].iloc[0], 'a' gives 'a'"),
        ("x" * 99 + "y" + "x" * 99, "x" * 199, "xxyxx"),
        (10**50, 10**50 + 1, "differs by 1"),
    ],
    ids=range(8),
)
def test_a_disagreement_names_the_first_item_that_differs(a, b, message):
    variants = {"a": lambda n: a, "b": lambda n: b}
    with pytest.raises(InputError) as caught:
        lab.race(variants, [1])
    assert message in str(caught.value)


def test_what_the_rule_leaves_out_needs_agree():
    variants = {"a": sparse.eye, "b": sparse.identity}
    with pytest.raises(InputError, match="pass agree="):
        lab.race(variants, [10**5])
    assert len(lab.race(variants, [3], agree=lambda a, b: not (a != b).nnz, repeats=1)) == 2


class Node:
    def __init__(self, name, near):
        self.name = name
        self.near = near


class HashedNode(Node):
    def __hash__(self):
        return hash(self.name)

    def __eq__(self, other):
        return self.name == other.name


@dataclass
class Link:
    name: int
    near: list


def ring(kind, group, count):
    nodes = [kind(name, None) for name in range(count)]
    for index, node in enumerate(nodes):
        node.near = group([nodes[index - 1]])
    return nodes[0]


@pytest.mark.parametrize("count", [3, pytest.param(1500, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("kind", "group"), [(Node, list), (Node, set), (Link, list), (HashedNode, set)]
)
def test_inputs_and_answers_may_be_cyclic(costing, kind, group, count):
    def rename(name):
        def variant(node):
            node.name = costing(lambda n: 0.1)(name)

        return variant

    variants = {"a": rename(-1), "b": rename(-1), "wrong": rename(-2)}
    with pytest.raises(InputError, match=r"'a' leaves .*, and 'wrong' leaves"):
        lab.race(variants, [count], lambda n: ring(kind, group, n), repeats=1)


def test_a_list_may_hold_itself():
    a, b, c = [1], [1], [2]
    for items in (a, b, c):
        items.insert(0, items)
    assert agreement.same(a, b)
    assert not agreement.same(a, c)
