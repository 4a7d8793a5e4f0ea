from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from puzzlelab import InputError, arithmetic, lab
from puzzlelab.arithmetic import Rules, reference
from tests.arithmetic.replay import StopAfter, replay


@pytest.mark.parametrize("division", ["none", "whole", "fractions"])
@given(
    use_all=st.booleans(),
    zero=st.booleans(),
    target=st.integers(0, 40) | st.integers(0, 2000),
    data=st.data(),
)
def test_reach_matches_the_reference(division, use_all, zero, target, data):
    rules = Rules(division=division, use_all=use_all, zero=zero)
    tiles = st.integers(0 if zero else 1, 13) | st.sampled_from([25, 100])
    numbers = data.draw(st.lists(tiles, min_size=1, max_size=4 if division == "fractions" else 5))
    found = arithmetic.reach(numbers, target, rules=rules)
    assert (found.value, len(found.used)) == reference.closest(numbers, target, rules)
    value, used = replay(found.expression, rules)
    assert (value, tuple(sorted(used))) == (found.value, found.used)
    assert Counter(used) <= Counter(numbers)


@pytest.mark.parametrize(
    ("numbers", "expression"),
    [
        ([3, 3, 8, 8], "8 / (3 - 8 / 3)"),
        ([1, 3, 4, 6], "6 / (1 - 3 / 4)"),
        ([5, 5, 5, 5], "5 * 5 - 5 / 5"),
    ],
)
def test_hands_of_24_that_solvers_often_miss(numbers, expression):
    found = arithmetic.reach(numbers, 24, rules="24")
    assert found.value == 24
    assert found.expression == expression


def test_a_miss_is_never_negative():
    rules = Rules(use_all=True, zero=True)
    assert arithmetic.reach([1, 2], 0, rules=rules).value == 1
    assert reference.closest([1, 2], 0, rules) == (1, 2)


def test_countdown_takes_the_fewest_tiles():
    found = arithmetic.reach([25, 100, 9, 6, 2, 5], 602)
    assert str(found) == "Exactly 602, with 3 numbers.\n602 = 100 * 6 + 2"


def test_a_miss_and_its_fractions_read_plainly():
    steps = arithmetic.reach([3, 3, 8, 8], 24, rules="24").steps
    assert steps == ("8 / 3 = 8/3", "3 - (8/3) = 1/3", "8 / (1/3) = 24")
    found = arithmetic.reach([2, 9], 4, rules="24")
    assert found.value == Fraction(9, 2)
    assert "1/2 away from 4" in found._repr_html_()
    assert "9 ÷ 2 = 9/2" in found._repr_html_()


def test_the_largest_fractions_are_exact():
    rules = Rules.named("24")
    for target in (0, 1, 1288, 2**31 - 1):
        found = arithmetic.reach([1283, 1289, 1291], target, rules=rules)
        assert (found.value, 3) == reference.closest([1283, 1289, 1291], target, rules)


@pytest.mark.parametrize(
    ("numbers", "target", "rules", "message"),
    [
        ([1] * 9, 5, "countdown", "limit is 8"),
        ([1] * 8, 5, "24", "limit is 7"),
        ([0, 1], 5, "countdown", "from 1 to"),
        ([1, 2], 2.5, "countdown", "whole number"),
        ([1300] * 3, 5, "24", "overflow"),
        ([1, 2], 5, 24, "'countdown', '24'"),
    ],
)
def test_bad_questions_are_refused(numbers, target, rules, message):
    with pytest.raises(InputError, match=message):
        arithmetic.reach(numbers, target, rules=rules)


def test_reach_can_be_stopped():
    with pytest.raises(lab.Interrupted):
        arithmetic.reach([3, 7, 8, 9, 25, 50, 75, 100], 10**12, stop=StopAfter(10))
