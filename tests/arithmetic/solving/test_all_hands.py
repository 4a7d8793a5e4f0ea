from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from puzzlelab import InputError, arithmetic, lab
from puzzlelab.arithmetic import Rules, reference
from tests.arithmetic.replay import StopAfter

FOUR_TILES = Rules(dealt=4)


def made_by(hand, rules):
    groups = [group for group, rest in reference.choices(hand) if not (rest and rules.use_all)]
    return {
        value
        for group in groups
        for value in reference.values(group, rules)
        if value in rules.targets
    }


@pytest.mark.parametrize("division", ["none", "whole", "fractions"])
@given(use_all=st.booleans(), zero=st.booleans(), dealt=st.integers(1, 4), data=st.data())
def test_a_census_matches_the_reference(division, use_all, zero, dealt, data):
    tile = st.integers(0 if zero else 1, 9) | st.sampled_from([25, 180])
    tiles = data.draw(st.lists(tile, min_size=dealt, max_size=dealt + 1))
    targets = data.draw(st.sampled_from([range(1, 200), range(24, 25), range(3, 900, 7)]))
    rules = Rules(
        division=division, use_all=use_all, zero=zero, tiles=tiles, dealt=dealt, targets=targets
    )
    table = arithmetic.census(rules, workers=1)
    assert list(table.index) == sorted(set(combinations(sorted(tiles), dealt)))
    assert list(table.columns) == list(targets)
    for hand, row in zip(table.index, table.to_numpy(), strict=True):
        assert set(table.columns[row]) == made_by(hand, rules)


def test_the_largest_values_and_targets_are_exact():
    rules = Rules(tiles=(49_999, 99_998, 99_999, 2), dealt=4, targets=range(1, 50_001))
    table = arithmetic.census(rules)
    assert set(table.columns[table.iloc[0]]) == made_by(table.index[0], rules)


def test_countdown_matches_the_published_totals():
    table = arithmetic.census("countdown")
    assert table.shape == (13_243, 900)
    assert table.to_numpy().sum() == 10_871_986
    assert table.loc[:, 101:].to_numpy().sum() == 10_858_746
    assert table.all(axis=1).sum() == 1226
    assert (table.sum().idxmin(), table.sum().min()) == (947, 9017)


@pytest.mark.parametrize(
    ("changes", "hands", "solvable"),
    [
        ({}, 1820, 1362),
        ({"division": "whole"}, 1820, 1346),
        ({"tiles": [*range(1, 11)] * 4}, 715, 566),
    ],
)
def test_24_matches_the_published_totals(changes, hands, solvable):
    table = arithmetic.census(Rules.named("24", **changes))
    assert (len(table), table[24].sum()) == (hands, solvable)
    assert table.loc[(1, 2, 3, 4)].to_dict() == {24: True}


def test_threads_and_processes_give_one_table(process_pool):
    alone = arithmetic.census(FOUR_TILES, workers=1)
    assert arithmetic.census(FOUR_TILES, workers=3).equals(alone)
    assert arithmetic.census(FOUR_TILES, executor=process_pool).equals(alone)


def test_a_stopped_census_keeps_its_first_hands():
    with pytest.raises(lab.Interrupted) as caught:
        arithmetic.census(FOUR_TILES, workers=1, stop=StopAfter(2))
    whole, partial = arithmetic.census(FOUR_TILES), caught.value.partial
    assert 0 < len(partial) < len(whole)
    assert partial.equals(whole.iloc[: len(partial)])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"division": "long"}, "division"),
        ({"use_all": "no"}, "True or False"),
        ({"dealt": 7}, "from 1 to 6"),
        ({"deal": 5}, "'dealt'"),
        ({"tiles": (1, 2)}, "cannot be dealt"),
        ({"tiles": range(1, 100)}, "limit is 200,000"),
        ({"tiles": [1000] * 6}, "overflow"),
        ({"targets": [24]}, "range"),
        ({"targets": range(5, 5)}, "rising range"),
        ({"targets": range(1, 50_002)}, "50,000"),
    ],
)
def test_bad_rules_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        arithmetic.census(Rules.named("countdown", **changes))
