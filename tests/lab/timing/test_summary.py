from functools import partial

import numpy as np
import pandas as pd
import pytest

from puzzlelab import InputError, lab


def run(seed, speeds, *, machine=1.0, repeats=7, sizes=range(1, 41)):
    """A made-up race, on a machine whose speed drifts from one repeat to the next."""
    rng = np.random.default_rng(seed)
    rows = [
        (name, size, repeat, machine * (1 + repeat) * rng.lognormal(0, 0.1) / speed)
        for size in sizes
        for repeat in range(repeats)
        for name, speed in speeds.items()
    ]
    return pd.DataFrame(rows, columns=["variant", "size", "repeat", "seconds"])


@pytest.mark.parametrize("repeats", [6, 9, 17, 50])
def test_the_interval_covers_the_median_of_skewed_values(repeats):
    values = np.random.default_rng(0).exponential(size=1000 * repeats)
    summary = lab.summarise(
        pd.DataFrame({"variant": "a", "size": np.arange(values.size) % 1000, "seconds": values})
    )
    assert 0.935 < ((summary.low < np.log(2)) & (np.log(2) < summary.high)).mean() < 0.985


def test_ratios_are_taken_within_a_repeat_so_that_drift_cancels():
    summary = lab.summarise(run(0, {"a": 1, "b": 4}), baseline="a").set_index("variant")
    assert (summary.loc["a", ["value", "low", "high"]] == 1).all(axis=None)
    assert summary.loc["b", "low"].min() > 0.15
    assert summary.loc["b", "high"].max() < 0.42


def test_there_is_no_ratio_where_the_baseline_dropped_out():
    table = run(0, {"a": 1, "b": 4}, sizes=[1, 2])
    summary = lab.summarise(table[(table.variant == "b") | (table["size"] == 1)], baseline="a")
    assert set(summary["size"]) == {1}


def test_real_changes_are_told_from_noise_and_from_a_slower_machine():
    before = run(1, {"base": 1, "steady": 5, "tuned": 5, "spoilt": 5})
    after = run(2, {"base": 1, "steady": 5, "tuned": 12, "spoilt": 2, "new": 9}, machine=3)
    found = lab.compare_runs(before, after)
    assert found.groupby("variant").verdict.agg(set).to_dict() == {
        "steady": {"noise"},
        "tuned": {"faster"},
        "spoilt": {"slower"},
    }
    assert found[found.variant == "tuned"].change.median() == pytest.approx(2.4, rel=0.05)
    against_tuned = lab.compare_runs(before, after, baseline="tuned")
    assert set(against_tuned[against_tuned.variant == "base"].verdict) == {"slower"}
    assert set(lab.compare_runs(before, after, threshold=5).verdict) == {"noise"}


@pytest.mark.parametrize(("others", "machine"), [("bc", 1), ("bc", 3), ("bc", 1 / 3), ("b", 1)])
def test_speeding_up_the_first_variant_makes_no_other_slower(others, machine):
    speeds = dict.fromkeys("a" + others, 1)
    found = lab.compare_runs(run(3, speeds), run(4, speeds | {"a": 4}, machine=machine))
    assert found[found.variant == "a"].verdict.tolist() == ["faster"] * 40
    assert set(found[found.variant != "a"].verdict) <= {"noise"}


def test_a_mean_averages_hits_and_its_interval_covers_their_chance():
    hits = np.random.default_rng(2).random(60 * 500) < 0.3
    table = pd.DataFrame({"variant": "a", "size": np.arange(hits.size) % 500, "hit": hits})
    summary = lab.summarise(table, "hit", centre="mean")
    assert np.allclose(summary.value, table.groupby("size").hit.mean())
    assert 0.92 < ((summary.low < 0.3) & (summary.high > 0.3)).mean() < 0.99
    with pytest.raises(InputError, match="with a baseline"):
        lab.summarise(table, "hit", centre="mean", baseline="a")


def test_a_few_repeats_decide_nothing():
    before, after = run(1, {"a": 1, "b": 1}, repeats=3), run(2, {"a": 1, "b": 9}, repeats=3)
    assert set(lab.compare_runs(before, after).verdict) == {"too few repeats"}


def test_bad_input_is_refused():
    table = run(0, {"a": 1}, sizes=[1])
    with pytest.raises(InputError, match="no column 'time', only variant"):
        lab.summarise(table, "time")
    with pytest.raises(InputError, match="must hold numbers"):
        lab.summarise(table, "variant")
    with pytest.raises(InputError, match="baseline 'z'"):
        lab.summarise(table, baseline="z")
    with pytest.raises(InputError, match="baseline 'z'"):
        lab.compare_runs(table, table, baseline="z")
    with pytest.raises(InputError, match="in common"):
        lab.compare_runs(table, table.assign(size=2))
    for call in (partial(lab.summarise, table), partial(lab.compare_runs, table, table)):
        with pytest.raises(InputError, match="baseline"):
            call(baseline=["a"])
    with pytest.raises(InputError, match="must hold numbers"):
        lab.compare_runs(table, table.assign(seconds="1 s"))
    with pytest.raises(InputError, match="'size' holds lists"):
        lab.summarise(table.assign(size=[[1]] * len(table)))


def test_a_baseline_may_be_a_tuple_as_a_sweeps_values_may():
    table = pd.DataFrame({"size": 1, "variant": [(1, 2), (3, 4)], "seconds": [2.0, 6.0]})
    assert lab.summarise(table, baseline=(1, 2)).value.tolist() == [1, 3]


def test_runs_with_no_usable_times_have_no_verdicts():
    table = run(0, {"a": 1, "b": 2})
    assert lab.compare_runs(table, table.assign(seconds=0.0)).empty


def test_a_third_parameter_is_named_and_never_pooled():
    grid = {"n": [1], "who": ["a"], "scale": [1, 100]}
    table = lab.sweep(lambda n, who, scale: n * scale, grid, repeats=2)
    for rows in (table, pd.DataFrame(table.to_dict()), table.drop(columns="repeat")):
        with pytest.raises(InputError, match="differ in 'scale'"):
            lab.summarise(rows, "value", x="n", by="who")
    assert lab.summarise(table[table.scale == 100], "value", x="n", by="who").value.tolist() == [
        100
    ]
    assert lab.summarise(table.drop(columns="scale"), "value", x="n", by="who").value[0] == 50.5


def test_one_parameter_needs_no_lines_and_may_be_none():
    table = lab.sweep(lambda depth: depth or 9, {"depth": [1, 2, None]})
    assert lab.summarise(table, "value", x="depth", by=None).value.tolist() == [1, 2, 9]
    with pytest.raises(InputError, match="can't be None"):
        lab.summarise(table, "value", x="depth", by=None, baseline="a")


@pytest.mark.parametrize("repeats", [1, 2, 7])
def test_estimates_keep_their_intervals(repeats):
    means = {"a": (10, 8, 16, 9), "b": (40, 32, 48, 9), "c": (5, 4, np.inf, 9)}
    table = lab.sweep(
        lambda n, who: lab.Estimate(*means[who]), {"n": [1], "who": means}, repeats=repeats
    )
    summary = partial(lab.summarise, table, "value", x="n", by="who")
    columns = ["value", "low", "high"]
    assert summary()[columns].to_numpy().tolist() == [list(mean[:3]) for mean in means.values()]
    ratios = summary(baseline="a")[columns].to_numpy().tolist()
    assert ratios == [[1, 1, 1], [4, 2, 6], [0.5, 0.25, np.inf]]
