import sys
from functools import cache

import pytest

from puzzlelab import lab
from puzzlelab.lab.timing.steps import count_steps
from tests.lab.timing.textbook import EXAMPLES


def total(n):
    result = 0
    for number in range(n):
        result += number
    return result


@pytest.mark.parametrize(
    ("function", "steps"),
    [
        (total, 23),
        (lambda n: total(n) + total(n), 47),
        (lambda n: [i for i in range(n) if i % 2], 11),
        (lambda n: sum(i for i in range(n)), 12),
        (lambda n: sorted(range(n)), 1),
        (abs, 1),
    ],
)
def test_a_step_is_a_line_begun(function, steps):
    assert count_steps(function, 10) == steps


def test_another_tracer_is_put_back_even_after_an_error():
    def tracer(frame, event, argument):
        return None

    before = sys.gettrace()
    sys.settrace(tracer)
    try:
        with pytest.raises(TypeError):
            count_steps(total, None)
        after = sys.gettrace()
    finally:
        sys.settrace(before)
    assert after is tracer


@pytest.mark.parametrize("timeout", [None, 60])
def test_steps_are_a_measure_like_the_others(timeout):
    variants = {"plain": total, "cached": cache(total)}
    table = lab.race(variants, [10, 20], steps=True, repeats=2, timeout=timeout)
    assert lab.summarise(table, "steps")["value"].tolist() == [23, 23, 43, 43]


def down(n):
    return [down(n - 1) for _ in "x"] if n else sum(x for x in range(3))


def test_depth_is_the_deepest_stack_of_calls():
    variants = {"recursion": down, "loop": total, "built in": abs}
    table = lab.race(variants, [5, 50], memory=True, agree=False, repeats=1)
    assert table["depth"].tolist() == [7, 1, 1, 52, 1, 1]


@pytest.mark.slow
@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.function.__name__)
def test_counted_steps_name_the_law_of_a_textbook_function(example):
    variants = {"it": example.function}
    table = lab.race(variants, example.sizes, example.make, repeats=1, budget=1e6, steps=True)
    assert lab.fit_growth(table["size"], table["steps"]).model == example.law
