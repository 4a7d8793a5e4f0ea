"""Races run on a clock that only the variants move, so that no test depends on real time."""

import math
import threading
import tracemalloc
import weakref
from functools import cache, partial

import numba
import numpy as np
import pandas as pd
import pytest

from puzzlelab import InputError, lab
from puzzlelab.lab.timing import variant


def test_every_repeat_is_kept_with_the_time_of_one_call(costing):
    table = lab.race(
        {"a": costing(lambda n: n * 1e-5), "b": costing(lambda n: n * 1e-2)}, [8, 2, 4], repeats=3
    )
    assert list(table) == ["variant", "size", "repeat", "seconds", "calls", "compile_seconds"]
    assert table.groupby(["variant", "size"]).size().tolist() == [3] * 6
    assert np.allclose(table.seconds, table["size"] * table.variant.map({"a": 1e-5, "b": 1e-2}))
    assert (table.seconds * table.calls >= variant.SAMPLE_SECONDS / 2).all()
    assert set(table[table.variant == "b"].calls) == {1}


def test_repeats_are_interleaved(costing):
    lab.race({name: costing(lambda n: 0.1, name) for name in "abc"}, [1], repeats=3)
    assert "".join(name for name, _ in costing.calls) == "abc" + "abc" + "cba" + "abc"


def test_variants_that_disagree_are_named_before_anything_is_timed(costing):
    with pytest.raises(InputError, match="disagree at size 3: 'good' gives 3, and 'bad' gives 4"):
        lab.race({"good": costing(lambda n: 0.1), "bad": lambda n: n + 1}, [3])
    assert len(costing.calls) == 1


def test_agreement_can_be_redefined_or_waived(costing):
    one, other = costing(lambda n: 0.1), costing(lambda n: 0.1)
    variants = {"a": one, "b": lambda n: -other(n)}
    assert len(lab.race(variants, [3], agree=lambda a, b: abs(a) == abs(b), repeats=1)) == 2
    assert len(lab.race(variants, [3], agree=False, repeats=1)) == 2
    with pytest.raises(InputError, match="disagree"):
        lab.race(variants, [3], agree=lambda a, b: a < b)


def test_a_slow_variant_drops_out_before_the_size_that_would_break_the_budget(costing, caplog):
    variants = {"cubic": costing(lambda n: 1e-6 * n**3, "cubic"), "flat": costing(lambda n: 0.01)}
    table = lab.race(variants, [10, 50, 1000, 2000], repeats=2)
    assert table.groupby("variant")["size"].max().to_dict() == {"cubic": 50, "flat": 2000}
    assert table.attrs["dropped"] == {"cubic": "size 1,000 would take about 16.7 minutes or more"}
    assert ("cubic", 1000) not in costing.calls
    assert caplog.messages == [f"'cubic' was left out: {table.attrs['dropped']['cubic']}."]


@pytest.mark.parametrize(
    ("cost", "sizes"),
    [
        (lambda n: 0.28 * (n / 60) ** 4, [5, 10, 20, 60]),
        (lambda n: 0.9 * (n / 60) ** 5, [5, 10, 20, 60]),
        (lambda n: 1e-8 * n * (1.5 if n == 1020 else 1), [1000, 1010, 1020, 100_000]),
    ],
)
def test_a_sound_variant_is_not_left_out(costing, cost, sizes):
    assert lab.race({"a": costing(cost)}, sizes, repeats=1)["size"].tolist() == sizes


def test_waiting_for_a_busy_machine_is_no_growth(costing, monkeypatch):
    clock = "puzzlelab.lab.timing.stopwatch.process_time"
    monkeypatch.setattr(clock, lambda: sum(size * 1e-3 for _, size in costing.calls))
    busy = costing(lambda n: n * (8e-3 if n == 40 else 1e-3))
    assert lab.race({"a": busy}, [20, 40, 200], repeats=1).attrs["dropped"] == {}


def test_two_sizes_have_a_column_each_and_only_the_slow_corner_is_left_out(costing):
    product = costing(lambda pair: 1e-4 * pair[0] * pair[1])
    sizes = {"n": [10, 20, 400], "m": [10, 20, 400]}
    table = lab.race({"a": product}, sizes, lambda m, n: (n, m), repeats=2)
    assert list(table)[:4] == ["variant", "n", "m", "repeat"]
    assert np.allclose(table.seconds, 1e-4 * table.n * table.m)
    assert len(table) == 2 * 8
    assert table.attrs["dropped"] == {"a": "n 400, m 400 would take about 16 s or more"}
    assert next(pair for _, pair in costing.calls if pair != (10, 10)) == (10, 20)


def test_exponential_growth_is_seen_coming_on_a_doubling_grid(costing):
    assert (
        lab.race({"fib": costing(lambda n: 1e-6 * 1.6**n)}, [10, 20, 40], repeats=1)["size"].max()
        == 20
    )


def test_a_call_over_the_budget_is_not_made_again(costing):
    table = lab.race({"slow": costing(lambda n: 0.5 if n == 1 else 5.0)}, [1, 2, 3], budget=1)
    assert table.seconds.tolist() == [0.5] * 7 + [5.0]
    assert [size for _, size in costing.calls] == [1, 1, 2] + [1] * 6


def test_a_slow_start_is_forgiven(costing):
    table = lab.race(
        {"lazy": costing(lambda n: 0.5 if costing.calls[1:] else 9.0)}, [1, 2], repeats=2
    )
    assert table.seconds.tolist() == [0.5] * 4


def test_a_variant_that_refuses_a_larger_size_drops_out(costing):
    def limited(n):
        return costing(lambda n: 0.1)(n) if n < 3 else lab.race({}, [])

    assert (
        "size 3 was refused"
        in lab.race({"limited": limited}, [1, 2, 3]).attrs["dropped"]["limited"]
    )
    with pytest.raises(InputError):
        lab.race({"limited": limited}, [3])


def test_a_variants_own_error_says_where_it_came():
    with pytest.raises(ZeroDivisionError) as caught:
        lab.race({"inverse": lambda n: 1 / n}, [0])
    assert caught.value.__notes__ == ["in the variant 'inverse', at size 0"]


@pytest.mark.parametrize("make", [lambda: [3, 1, 2], lambda: np.array([3, 1, 2])])
def test_a_variant_that_changes_its_input_always_gets_a_fresh_one(make):
    seen = set()

    def in_place(data):
        seen.add(tuple(data[0]))
        data[0].sort()
        return data[0]

    def copying(data):
        seen.add(tuple(data[0]))
        return sorted(data[0])

    lab.race(
        {"in place": in_place, "copying": copying},
        [3],
        lambda n: (make(), n),
        repeats=2,
        memory=True,
    )
    assert seen == {(3, 1, 2)}


def test_a_fresh_input_is_made_for_every_call_and_off_the_clock(costing):
    seen, slow = [], costing(lambda n: 9.0)
    variants = {"a": lambda given: seen.append(given) or costing(lambda n: 1e-4)(1)}
    table = lab.race(
        variants, [1], lambda n: slow(n) and object(), fresh=True, repeats=3, memory=True
    )
    assert len(set(seen)) == len(seen) == 6
    assert np.allclose(table.seconds, 1e-4)


def test_compilation_is_apart_and_memory_includes_numbas_arrays():
    table = lab.race(
        {"ones": numba.njit(lambda n: np.ones(n).size)}, [10, 10**6], repeats=1, memory=True
    )
    assert table.compile_seconds[0] > 0 == table.compile_seconds[1]
    assert table.peak_bytes[0] < 10_000 < 8e6 <= table.peak_bytes[1] < 8.1e6
    assert not tracemalloc.is_tracing()


def test_a_stopped_race_keeps_its_rows(costing):
    stop = threading.Event()
    with pytest.raises(lab.Interrupted) as caught:
        lab.race(
            {"a": costing(lambda n: stop.set() or 0.1 if n == 2 else 0.1)}, [1, 2, 3], stop=stop
        )
    assert caught.value.partial["size"].tolist() == [1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"variants": [abs]}, "dict from names"),
        ({"variants": {"a": 1}}, "must be a function"),
        ({"variants": {1: abs}}, "name must be a str"),
        ({"variants": {"lazy": lambda n: (i for i in range(n))}}, "iterator"),
        ({"sizes": []}, "at least one"),
        ({"sizes": {"n": [1], "m": []}}, "at least one"),
        ({"sizes": {"seconds": [1]}}, "cannot be called"),
        ({"sizes": 5}, "collection"),
        ({"sizes": [-1]}, "at least 0"),
        ({"sizes": ["a"]}, "finite number"),
        ({"setup": [1]}, "setup must be a function"),
        ({"setup": lambda n: iter([n])}, "first variant would use up"),
        ({"repeats": 0}, "repeats"),
        ({"budget": math.nan}, "budget"),
        ({"budget": np.ones(2)}, "budget"),
        ({"agree": "no"}, "agree"),
        ({"clock": "sun"}, "clock must be one of"),
        ({"steps": "yes"}, "steps"),
        ({"errors": "ignore"}, "errors must be one of"),
        ({"timeout": 0}, "timeout"),
        ({"reference": "a"}, "reference must be a function"),
        ({"reference": abs, "agree": False}, "can't go with a reference"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        lab.race(**{"variants": {"a": abs}, "sizes": [1]} | arguments)


def test_variants_that_work_in_place_are_judged_by_what_they_leave():
    def setup(n):
        return [2, 3, 1][:n]

    with pytest.raises(InputError, match=r"at \[1\], 'sort' leaves 2, and 'reverse' leaves 3"):
        lab.race({"sort": list.sort, "reverse": list.reverse}, [3], setup)
    for fresh in (False, True):
        with pytest.raises(InputError, match="disagree at size 3"):
            lab.race(
                {"idle": lambda _: None, "sort": list.sort}, [1, 3], setup, repeats=1, fresh=fresh
            )
    assert len(lab.race({"sort": list.sort, "sorted": sorted}, [1, 3], setup, repeats=1)) == 4


def test_an_input_may_be_scratch_space_and_none_an_answer():
    assert (
        len(
            lab.race({"pop": list.pop, "last": lambda xs: xs[-1]}, [2], lambda n: [1, 2], repeats=1)
        )
        == 2
    )
    variants = {"a": lambda xs: None, "b": lambda xs: None}
    assert (
        len(lab.race(variants, [1], lambda n: [n], agree=lambda a, b: a is b is None, repeats=1))
        == 2
    )


class Box:
    def __init__(self, count=1, rest=None):
        self.count, self.rest = count, rest


def chain(length):
    box = None
    for _ in range(length):
        box = Box(1, box)
    return box


@pytest.mark.parametrize(
    "make",
    [
        lambda: pd.DataFrame({"count": [1]}),
        lambda: Box(),
        lambda: Box(1, [threading.Lock(), lambda: 0]),
        lambda: chain(2000),
    ],
)
def test_no_variant_sees_what_another_did_to_a_table_or_an_object(make):
    seen = set()

    def add(amount, given):
        if isinstance(given, Box):
            seen.add(given.count)
            given.count += amount
        else:
            seen.add(given.loc[0, "count"])
            given.loc[0, "count"] += amount

    lab.race({"a": partial(add, 1), "b": partial(add, 1)}, [1], lambda n: make(), repeats=2)
    for first in (0, 1):
        with pytest.raises(InputError, match="disagree"):
            lab.race({"a": partial(add, first), "b": partial(add, 2)}, [1], lambda n: make())
    assert seen == {1}


def test_objects_that_are_left_alone_stay_themselves():
    places = {Box(): place for place in range(3)}
    variants = {"a": lambda boxes: [places[box] for box in boxes], "b": lambda boxes: [0, 1, 2]}
    assert lab.race(variants, [3], lambda n: list(places), repeats=1).calls.min() > 100


def test_an_input_that_remembers_is_renewed_and_others_are_looped(costing):
    known = {}

    def hashing(text):
        cost = 1e-5 if id(text) in known else 8e-3
        known[id(text)] = text
        return costing(lambda n: cost)(1)

    variants = {"plain": lambda text: costing(lambda n: 1e-5)(1), "hash": hashing}
    table = lab.race(variants, [1000], lambda n: "x" * n).groupby("variant")
    assert table.seconds.median().to_dict() == pytest.approx({"hash": 8e-3, "plain": 1e-5})
    assert table.calls.min()["plain"] >= 500


def test_a_slow_first_call_alone_does_not_stop_the_looping(costing):
    lazy = costing(lambda n: 1e-5 if costing.calls[1:] else 0.1)
    assert lab.race({"lazy": lambda numbers: lazy(1)}, [1], lambda n: [n]).calls.min() >= 500


def test_a_cached_variant_is_timed_from_an_empty_cache(costing):
    assert np.allclose(lab.race({"memo": cache(costing(lambda n: 1e-3))}, [1]).seconds, 1e-3)


def test_each_repeat_goes_through_all_the_sizes(costing):
    table = lab.race({"a": costing(lambda n: 0.1)}, [1, 2, 3], repeats=3)
    assert [size for _, size in costing.calls] == [1, 1, 2, 2, 3, 3, 3, 2, 1, 1, 2, 3]
    assert table["size"].tolist() == [1, 1, 1, 2, 2, 2, 3, 3, 3]
    assert table["repeat"].tolist() == [0, 1, 2] * 3


def test_a_machine_that_slows_down_shows_no_growth(costing):
    drifting = costing(lambda n: 0.01 * (1 + len(costing.calls) / 20))
    medians = lab.summarise(lab.race({"flat": drifting}, range(1, 9)))["value"]
    assert medians.max() / medians.min() < 1.2


def test_only_the_latest_input_is_held_so_setup_may_reuse_a_file(costing):
    made = weakref.WeakSet()
    written = []

    def setup(n):
        assert not made
        written.append(n)
        made.add(box := Box(n))
        return box

    def read(box):
        assert box.count == written[-1]
        return costing(lambda n: 0.1)(1)

    assert len(lab.race({"read": read}, [1, 2, 3], setup, repeats=3)) == 9


def test_a_costly_input_is_made_once(costing):
    setup = costing(lambda n: 5.0 if n == 3 else 0.0, "setup")
    table = lab.race({"a": costing(lambda n: 0.1)}, [1, 2, 3], setup, repeats=3)
    assert costing.calls.count(("setup", 3)) == 1
    assert table.groupby("size").size().tolist() == [3, 3, 3]


def test_the_processors_clock_leaves_out_waiting_but_the_budget_does_not(costing, monkeypatch):
    clock = "puzzlelab.lab.timing.stopwatch.process_time"
    monkeypatch.setattr(clock, lambda: 1e-6 * len(costing.calls))
    table = lab.race({"sleeper": costing(lambda n: 0.3 * n)}, [1, 4, 9], clock="cpu")
    assert np.allclose(table.seconds, 1e-6, atol=0)
    assert set(table.calls) == {1}
    assert list(table.attrs["dropped"]) == ["sleeper"]
