import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from puzzlelab import InputError, arithmetic, lab
from puzzlelab.arithmetic import reference
from puzzlelab.arithmetic.ladder import rungs
from tests.arithmetic.replay import StopAfter

HAND = [3, 4, 6, 7, 5, 7, 3, 8, 2, 9, 1, 6, 5, 4]


def made(numbers):
    return reference.values(tuple(sorted(numbers)))


@given(st.lists(st.integers(0, 12) | st.just(500), min_size=1, max_size=4))
def test_every_rung_matches_its_twin(numbers):
    naive = arithmetic.naive_operations(len(numbers))
    counts = {
        "memo": reference.memo_work(numbers, sort=False),
        "sorted-memo": reference.memo_work(numbers, sort=True),
        "subsets": reference.subset_work(numbers),
    }
    for rung in arithmetic.RUNGS:
        work = arithmetic.count_work(numbers, rung)
        assert (work.operations, work.states) == counts.get(rung, (naive, naive + 1))
        assert work.costs == {abs(value) for value in made(numbers) if abs(value) < 1000}


def test_the_closed_form():
    counts = [arithmetic.naive_operations(count) for count in (1, 2, 3, 4)]
    assert counts == [0, 4, 12 + 48, 24 + 288 + 1152]


def test_only_the_python_rungs_count_lists():
    lists, fewer, compiled = (
        arithmetic.count_work([1, 2, 3], rung) for rung in arithmetic.RUNGS[:3]
    )
    assert lists.allocations == 4 * 60
    assert fewer.allocations == 2 * 60 + (2 * 2 + 3) + 12 * (2 + 1)
    assert lists.collections >= 0
    assert compiled.allocations is compiled.collections is None


@pytest.mark.parametrize("rung", arithmetic.RUNGS)
def test_a_hopeless_rung_is_refused_with_its_cost(rung):
    with pytest.raises(InputError, match=r"would take about .* operations on 14 numbers: raise `"):
        arithmetic.count_work(HAND, rung)


def test_a_rough_prediction_has_one_digit():
    with pytest.raises(InputError, match="would take about 5 hours for"):
        arithmetic.count_work(HAND[:9], "naive")


def test_raising_a_limit_lets_a_rung_run():
    with pytest.raises(InputError, match="`budget`"):
        arithmetic.count_work(HAND[:5], "naive", budget=1e-6)
    with pytest.raises(InputError, match="`memory`"):
        arithmetic.count_work(HAND[:7], "memo", memory=1e7)
    assert arithmetic.count_work(HAND[:7], "memo", budget=math.inf, memory=1e8).states == 194_666


@pytest.mark.parametrize("rung", ["memo", "sorted-memo", "subsets"])
def test_predictions_are_of_the_right_size(rung):
    for hand in (HAND[:7], [9, 1, 1, 4, 8, 2, 4, 6, 5][: 9 if rung == "subsets" else 7]):
        work = arithmetic.count_work(hand, rung)
        operations, states = rungs.predict(hand, rung)
        assert 1 / 4 < operations / work.operations < 4
        assert 1 / 4 < states / work.states < 4


@pytest.mark.parametrize("rung", ["memo", "subsets"])
def test_a_rung_that_outgrows_its_memory_is_halted(rung):
    with pytest.raises(InputError, match="limit of"):
        rungs.run_rung(rung, HAND[:10], memory=1e7)


@pytest.mark.parametrize("rung", arithmetic.RUNGS)
def test_every_rung_can_be_stopped(rung):
    with pytest.raises(lab.Interrupted):
        arithmetic.count_work(HAND[:8], rung, budget=math.inf, stop=StopAfter(2))


def test_a_climb_holds_counts_times_and_memory():
    table = arithmetic.climb(HAND[:4], solvers={"mine": made}, repeats=1)
    table = table.set_index(["variant", "size"])
    assert len(table) == 7 * 3
    assert (table[["seconds", "peak_bytes"]] > 0).all(axis=None)
    assert table.loc["naive", "operations"].tolist() == [4, 60, 1464]
    assert table.loc["naive", "closed_form"].tolist() == [4, 60, 1464]
    assert table.loc["naive-lists", "allocations"].tolist() == [16, 240, 5856]
    assert table.loc["mine", "operations"].isna().all()


def test_an_untimed_climb_counts_and_drops_rungs_by_their_predicted_cost():
    seen = []
    rungs = ["naive", "subsets"]
    table = arithmetic.climb(HAND, sizes=[7, 4], rungs=rungs, timed=False, progress=seen.append)
    assert table[["variant", "size", "operations"]].to_numpy().tolist() == [
        ["naive", 4, 1464],
        ["subsets", 4, arithmetic.count_work(HAND[:4], "subsets").operations],
        ["subsets", 7, 195_507],
    ]
    assert "seconds" not in table
    assert "raise `budget` (now 1 s)" in table.attrs["dropped"]["naive"]
    assert seen[-1].equals(table)


def test_a_hopeless_rung_drops_out_of_a_climb():
    table = arithmetic.climb(HAND, sizes=[3, 9], rungs=["naive", "subsets"], repeats=1, budget=30)
    assert list(table.attrs["dropped"]) == ["naive"]
    assert table[table["size"] == 9]["variant"].tolist() == ["subsets"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"solvers": {"sums": lambda numbers: [sum(numbers)]}}, "disagree at size 2"),
        ({"solvers": {"forgetful": lambda numbers: None}}, "a solver's answer"),
        ({"solvers": {"wordy": lambda numbers: ["3 + 4"]}}, "a solver's answer"),
        ({"solvers": {"memo": made}}, "new names"),
        ({"solvers": {"mine": made}, "timed": False}, "need timed=True"),
        ({"memory": 5, "timed": False}, "memory must be"),
        ({"budget": "long", "timed": False}, "budget must be"),
        ({"rungs": "memo"}, "collection"),
        ({"sizes": [4]}, "from 1 to 3"),
    ],
)
def test_bad_climbs_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        arithmetic.climb(HAND[:3], **options)


def test_a_climb_needs_a_runner():
    with pytest.raises(InputError, match="at least one of the rungs or solvers"):
        arithmetic.climb([3, 4], rungs=[])
