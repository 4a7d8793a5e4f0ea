import json
import math
import random
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from puzzlelab import InputError, arithmetic, lab
from puzzlelab.arithmetic import reference
from puzzlelab.arithmetic.solving import best_play
from tests.arithmetic.replay import StopAfter, check_play
from tests.effort import cases

CASES = json.loads((Path(__file__).parents[1] / "cases/calculords.json").read_text("utf-8"))
HARD_HAND = [2, 3, 4, 5, 6, 7, 8, 9, 9, 8, 7, 6, 5, 4]
HARD_CARDS = [math.prod(HARD_HAND) // 7 + odd for odd in range(1, 12, 2)]


def check_against_the_reference(numbers, cards):
    for goal in ("bonus", "cards"):
        play = arithmetic.solve(numbers, cards, goal=goal)
        check_play(play, numbers, cards)
        assert play.score == reference.best_score(numbers, cards, goal), (numbers, cards, goal)


def test_the_independently_solved_hands():
    assert len(CASES) == 150
    for case in CASES:
        numbers, cards = case["numbers"], case["cards"]
        bonus, most = (arithmetic.solve(numbers, cards, goal=goal) for goal in ("bonus", "cards"))
        check_play(bonus, numbers, cards)
        check_play(most, numbers, cards)
        assert len(most.moves) == case["most_cards"]
        assert bonus.uses_all
        assert len(bonus.moves) == case["most_cards_with_bonus"]


@given(
    st.lists(st.integers(0, 12), min_size=1, max_size=6), st.lists(st.integers(0, 150), max_size=7)
)
def test_small_hands_match_the_reference(numbers, cards):
    check_against_the_reference(numbers, cards)


def awkward_hands(seed, count):
    """Costs at, and just beside, the hand's rarer values, where a wrong bound would show."""
    rng = random.Random(seed)
    for _ in range(count):
        pool = rng.choice([range(1, 10), range(3), (1, 1, 2, 3), (2, 4, 6, 12), (0, 7, 50, 301)])
        numbers = rng.choices(pool, k=rng.randint(4, 6))
        made = sorted(map(abs, reference.values(tuple(sorted(numbers)))))
        cards = []
        for _ in range(3):
            cost = rng.choice([made[-1], *rng.choices(made, k=3)])
            cards.append(cost + rng.choice([0, 0, 1]))
        yield numbers, cards


def test_awkward_costs_match_the_reference():
    for numbers, cards in awkward_hands(1, cases(80)):
        check_against_the_reference(numbers, cards)


def test_sets_built_on_demand_give_the_same_plays(monkeypatch):
    monkeypatch.setattr(best_play, "SIZE_BUILT_AT_ONCE", 1)
    for numbers, cards in awkward_hands(2, cases(40)):
        check_against_the_reference(numbers, cards)


def test_a_play_planted_in_a_large_hand_is_found_or_beaten():
    rng = random.Random(3)
    for _ in range(cases(40)):
        numbers, count = rng.choices(range(1, 10), k=rng.randint(9, 14)), rng.randint(1, 4)
        cards = numbers.copy()
        while len(cards) > count:
            a, b = (cards.pop(rng.randrange(len(cards))) for _ in range(2))
            cards.append(rng.choice([a + b, abs(a - b), a * b, a * b]))
        play = arithmetic.solve(numbers, cards)
        check_play(play, numbers, cards)
        assert play.score == (True, count, sum(cards))


def test_the_backward_search_agrees_with_the_forward_one_on_eight_numbers():
    numbers, rules = [2, 3, 5, 6, 7, 8, 9, 9], arithmetic.Rules.named("calculords")
    costs = range(30_001, 30_009)
    made = [arithmetic.reach(numbers, cost, rules=rules).value == cost for cost in costs]
    assert [arithmetic.solve(numbers, [cost]).uses_all for cost in costs] == made
    assert set(made) == {True, False}


def test_the_goals_can_conflict():
    assert arithmetic.solve([3, 1, 8, 7, 2], [2, 1, 10]).score == (True, 2, 12)
    assert arithmetic.solve([3, 1, 8, 7, 2], [2, 1, 10], goal="cards").score == (False, 3, 13)


def test_a_bonus_that_needs_zero():
    play = arithmetic.solve([8, 3, 8, 3], [50, 3, 28])
    assert play.uses_all
    assert any(step.endswith("= 0") for step in play.steps)


def test_how_a_play_reads():
    play = arithmetic.solve([3, 4, 6, 50], [42])
    assert str(play) == "1 card, no bonus. Left over: 50.\n42 = (4 + 3) * 6"
    assert play.steps == ("4 + 3 = 7", "7 * 6 = 42", "play 42")
    assert "(4 + 3) × 6" in play._repr_html_()
    for cards in ([3], []):
        assert str(arithmetic.solve([2], cards)) == "No card can be played."


def test_the_limits_themselves_and_numpy_input_are_accepted():
    numbers, cards = np.arange(14, dtype=np.uint8) % 9 + 1, np.arange(10, 22)
    check_play(arithmetic.solve(numbers, cards), numbers.tolist(), cards.tolist())
    assert arithmetic.solve([10**7, 10**8], [10**15 - 1, 10**15]).score == (True, 1, 10**15)


@pytest.mark.parametrize(
    ("numbers", "cards", "message"),
    [
        ([1, 2.0], [3], "item 2 of the numbers must be a whole number"),
        ([1, True], [3], "whole number"),
        ([1, 2], ["3"], "item 1 of the cards"),
        ([1, -2], [3], "from 0 to"),
        ("123", [3], "collection"),
        ([1, 2], 3, "collection"),
        ([], [3], "at least one"),
        ([1] * 15, [3], "limit is 14"),
        ([1], range(10**30), "too many"),
        ([1], [1] * 13, "limit is 12"),
        ([10**7, 10**8 + 1], [3], "overflow"),
        ([1], [2**64], "from 0 to"),
    ],
)
def test_bad_hands_are_refused(numbers, cards, message):
    with pytest.raises(InputError, match=message):
        arithmetic.solve(numbers, cards)


def test_an_unknown_goal_is_refused():
    with pytest.raises(InputError, match="'bonus', 'cards'"):
        arithmetic.solve([1], [1], goal="most")


def test_a_hard_hand_can_be_stopped():
    with pytest.raises(lab.Interrupted):
        arithmetic.solve(HARD_HAND, HARD_CARDS, stop=StopAfter(5))


def test_a_hard_hand_stays_under_a_gigabyte():
    arithmetic.solve([1], [1])
    tracemalloc.start()
    try:
        play = arithmetic.solve(HARD_HAND, HARD_CARDS)
        assert tracemalloc.get_traced_memory()[1] < 8e8
    finally:
        tracemalloc.stop()
    check_play(play, HARD_HAND, HARD_CARDS)


@pytest.mark.parametrize("given", [pd.DataFrame([[3, 4, 6]]), {3: 2, 4: 1}])
def test_labels_and_keys_are_not_taken_for_numbers(given):
    with pytest.raises(InputError, match="numbers must be a flat list"):
        arithmetic.solve(given, [3])
    with pytest.raises(InputError, match="cards must be a flat list"):
        arithmetic.solve([3], given)
