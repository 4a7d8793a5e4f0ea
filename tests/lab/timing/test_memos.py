"""A race measures the algorithm, and not a look-up in what an earlier call left."""

import os

import pytest

from puzzlelab import lab
from puzzlelab.lab.timing import variant
from puzzlelab.lab.timing.steps import count_steps

MEMOS = {
    "default": """
def f(n, memo={}):
    if n not in memo:
        memo[n] = n if n < 2 else f(n - 1) + f(n - 2)
    return memo[n]
""",
    "base cases": """
memo = {0: 0, 1: 1}
def f(n):
    if n not in memo:
        memo[n] = f(n - 1) + f(n - 2)
    return memo[n]
""",
    "cache behind a wrapper": """
import functools
@functools.cache
def helper(n):
    return n if n < 2 else helper(n - 1) + helper(n - 2)
def f(n):
    return helper(n)
""",
    "list": """
known = [0, 1]
def f(n):
    while len(known) <= n:
        known.append(known[-1] + known[-2])
    return known[n]
""",
    "decorator, with a counter": """
calls = 0
def memoised(function):
    answers = {}
    def wrapper(*given):
        global calls
        calls += 1
        if given not in answers:
            answers[given] = function(*given)
        return answers[given]
    return wrapper
@memoised
def f(n):
    return n if n < 2 else f(n - 1) + f(n - 2)
""",
    "attribute": """
class Solver:
    def __init__(self):
        self.seen = {}
    def fib(self, n):
        if n not in self.seen:
            self.seen[n] = n if n < 2 else self.fib(n - 1) + self.fib(n - 2)
        return self.seen[n]
f = Solver().fib
""",
    "endless without its base case": """
lengths = {1: 1}
def f(n):
    path = []
    while n not in lengths:
        path.append(n)
        n = 3 * n + 1 if n % 2 else n // 2
    for steps, earlier in enumerate(reversed(path), 1):
        lengths[earlier] = lengths[n] + steps
    return lengths[(path or [n])[0]]
""",
}
TABLES = {
    "rows": """
table = [[None] * 41 for _ in range(41)]
def paths(a, b):
    if table[a][b] is None:
        table[a][b] = paths(a - 1, b) + paths(a, b - 1) if a and b else 1
    return table[a][b]
def f(n):
    return paths(n, n)
""",
    "array": """
import numpy as np
table = np.full(41, -1)
def f(n):
    if table[n] < 0:
        table[n] = n if n < 2 else f(n - 1) + f(n - 2)
    return table[n]
""",
}
SIZES = [10, 20, 40]


@pytest.fixture(autouse=True)
def brief_samples(monkeypatch):
    monkeypatch.setattr(variant, "SAMPLE_SECONDS", 1e-3)


def defined(source):
    exec(source, names := {"__name__": "__main__"})
    return names


def steps_of(function, **options):
    table = lab.race({"f": function}, SIZES, steps=True, repeats=2, budget=100, **options)
    assert set(table.calls) == {1}
    return table.groupby("size").steps.first().tolist()


@pytest.mark.parametrize("name", MEMOS | TABLES)
def test_every_call_starts_as_in_a_new_kernel(name):
    source = (MEMOS | TABLES)[name]
    expected = [count_steps(defined(source)["f"], n) for n in SIZES]
    function = defined(source)["f"]
    assert steps_of(function) == expected
    assert steps_of(function) == expected
    assert function(40) == defined(source)["f"](40)


@pytest.mark.parametrize("name", MEMOS)
def test_a_memo_that_was_filled_before_the_race_is_emptied_too(name):
    function = defined(MEMOS[name])["f"]
    function(40)
    assert steps_of(function) == [count_steps(defined(MEMOS[name])["f"], n) for n in SIZES]


def test_memos_are_emptied_in_a_worker():
    source = MEMOS["default"] + MEMOS["cache behind a wrapper"].replace("def f", "def g")
    source += "def both(n): return f(n) + g(n)"
    expected = [count_steps(defined(source)["both"], n) for n in SIZES]
    assert steps_of(defined(source)["both"], timeout=60) == expected


def test_counters_logs_and_tables_are_no_memos_and_keep_what_they_hold():
    names = defined("""
log, seen, counts, latest = [], set(), {}, {}
SQUARES = {n: n * n for n in range(50)}
def f(n):
    log.append(n)
    seen.add(n)
    if n not in counts:
        counts[n] = 0
    counts[n] += 1
    latest[n] = SQUARES.get(n)
    return latest[n]
""")
    table = lab.race({"f": names["f"]}, SIZES, repeats=2)
    assert table.calls.max() > 1
    assert names["seen"] == set(SIZES)
    assert names["latest"] == {n: n * n for n in SIZES}
    assert sum(names["counts"].values()) >= table.calls.sum()
    assert len(names["log"]) >= table.calls.sum()
    assert names["SQUARES"] == {n: n * n for n in range(50)}


def test_a_table_that_setup_fills_is_no_memo():
    names = defined("""
known = {}
def setup(n):
    known[n] = n * (n - 1) // 2
    return n
def f(n):
    return known[n] if n in known else sum(i for i in range(n))
""")
    table = lab.race({"f": names["f"]}, SIZES, names["setup"], steps=True, repeats=1)
    assert table.steps.tolist() == [1, 1, 1]


@pytest.mark.slow
def test_a_worker_that_replaces_another_finds_the_memo_again():
    source = MEMOS["default"]
    entries = {"f": defined(source)["f"], "exits": lambda n: os._exit(1)}
    options = {"errors": "record", "reference": defined(source)["f"], "steps": True, "repeats": 1}
    table = lab.race(entries, SIZES, **options)
    assert table.steps.tolist() == [count_steps(defined(source)["f"], n) for n in SIZES]
