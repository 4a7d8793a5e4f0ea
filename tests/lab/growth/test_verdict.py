import math
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special

from puzzlelab import InputError, lab
from tests.effort import cases
from tools import growth_trial

CASES = Path(__file__).parents[1] / "cases"
WIDE, STEPS = np.geomspace(10, 10_000, 8), np.arange(5.0, 25, 2)
LAWS = [
    ("constant", WIDE, np.ones_like, None),
    ("logarithmic", WIDE, np.log, None),
    ("linear", WIDE, lambda n: n, 1),
    ("linear", WIDE, lambda n: n + 30, None),
    ("n log n", WIDE, lambda n: n * np.log(n), None),
    ("polynomial", WIDE, lambda n: n**2, 2),
    ("polynomial", WIDE, lambda n: n**2 + 3000, 2),
    ("exponential", STEPS, lambda n: 1.6**n, 1.6),
    ("factorial", STEPS, lambda n: np.array([math.gamma(k + 1) for k in n]), 1),
]


@pytest.mark.slow
@pytest.mark.parametrize(("model", "sizes", "law", "parameter"), LAWS)
def test_noisy_laws_are_identified_and_their_intervals_cover(model, sizes, law, parameter):
    rng, count = np.random.default_rng(1), cases(20)
    fits = [
        lab.fit_growth(sizes, 1e-6 * law(sizes) * rng.lognormal(0, 0.05, len(sizes)))
        for _ in range(count)
    ]
    verdicts = Counter(fit.model for fit in fits)
    assert verdicts[model] >= 0.85 * count
    assert verdicts[model] + verdicts["undecided"] >= 0.95 * count
    if parameter:
        assert (
            np.mean([fit.parameter.low <= parameter <= fit.parameter.high for fit in fits]) >= 0.85
        )
        # A power of n! must be told apart from both a power of n and an exponential beside it.
        widest = 0.2 if model == "factorial" else 0.05
        assert np.median([fit.parameter.precision for fit in fits]) < widest


def random_cost(rng):
    """A law, its sizes, and a cost with start-up and a lower term, of random strengths."""
    count = rng.integers(7, 14)
    wide = np.geomspace(rng.uniform(4, 30), 10 ** rng.uniform(2.7, 5), count)
    short = np.arange(count) + rng.integers(2, 6.0)
    power, base = rng.choice([0.5, 1.585, 2, 2, 2.81, 3]), rng.uniform(1.5, 3)
    factor = rng.choice([0, 0, 1, 2])
    choices = [
        ("constant", wide, np.ones_like, np.zeros_like),
        ("logarithmic", wide, np.log, np.zeros_like),
        ("linear", wide, lambda n: n, np.sqrt),
        ("n log n", wide, lambda n: n * np.log(n), lambda n: n),
        ("polynomial", wide, lambda n: n**power, lambda n: n ** (power - 1)),
        ("exponential", short, lambda n: n**factor * base**n, lambda n: base**n / n),
        ("factorial", short, lambda n: n**factor * special.gamma(n + 1), lambda n: 2.0**n),
    ]
    law, sizes, leading, lower = choices[rng.integers(len(choices))]
    start_up = rng.uniform(0, 5) * leading(sizes[0])
    strength = rng.uniform(0, 2) * leading(sizes[0]) / max(lower(sizes[0]), 1e-9)
    return law, sizes, lambda n: 1e-7 * (leading(n) + strength * lower(n) + start_up)


@pytest.mark.parametrize("count", [40, pytest.param(400, marks=pytest.mark.slow)])
def test_the_true_law_is_rarely_ruled_out_and_predictions_cover(count):
    rng = np.random.default_rng(count)
    tally = Counter()
    for _ in range(count):
        law, sizes, cost = random_cost(rng)
        noise = rng.choice([0.01, 0.03, 0.1])
        growth = lab.fit_growth(sizes, cost(sizes) * rng.lognormal(0, noise, len(sizes)))
        far = growth.predict(2 * sizes[-1], interval=True)
        assert growth.candidates[0] == growth.ranking["model"][0]
        tally["named"] += growth.model == law
        tally["ruled out"] += law not in growth.candidates
        tally["covered"] += far.low <= cost(2.0 * sizes[-1]) <= far.high
    assert tally["ruled out"] <= 0.05 * count
    assert tally["named"] >= 0.7 * count
    assert tally["covered"] >= 0.92 * count


def test_an_exactly_linear_cost_with_odd_small_sizes_is_linear():
    table = pd.read_csv(CASES / "linear_timings.csv")
    growth = lab.fit_growth(table["size"], table["microseconds"])
    assert growth.model == "linear"
    assert growth.predict(10_000) == pytest.approx(460_000, rel=0.05)


def test_a_cubic_under_a_large_start_up_cost_is_polynomial():
    table = pd.read_csv(CASES / "cubic_with_startup.csv")
    growth = lab.fit_growth(table["size"], table["milliseconds"])
    far = growth.predict(5000, interval=True)
    assert growth.model == "polynomial"
    assert far.value == pytest.approx(37_658, rel=0.05)
    assert far.low < 37_658 < far.high


def test_counts_whose_factors_keep_rising_are_not_called_exponential():
    growth = lab.fit_growth(range(2, 8), [4, 60, 972, 18_648, 368_244, 8_425_988])
    assert growth.candidates[0] == "factorial"


def test_a_polynomial_factor_does_not_inflate_the_base():
    growth = lab.fit_growth(range(4, 16), [n**2 * 2**n for n in range(4, 16)])
    assert (growth.model, growth.formula) == ("exponential", "n²·2ⁿ")
    assert 1.95 < growth.parameter.low < 2 < growth.parameter.high < 2.05


@pytest.mark.parametrize(
    ("cost", "formula"),
    [
        (lambda n: 7 + 0 * n, "7"),
        (lambda n: 3 * np.log2(n) + 3, "3·log₂ n + 3"),
        (lambda n: 2e-8 * n + 1e-6, "2e-8·n + 1e-6"),
        (lambda n: n * np.log2(n) + 4 * n, "n·log₂ n + 4·n"),
        (lambda n: n * (n - 1) / 2 + 2, "0.5·n² − 0.5·n + 2"),
        (lambda n: 6 * n**2.81, "6·n^2.81"),
    ],
)
def test_exact_costs_give_their_formula(cost, formula):
    assert lab.fit_growth(WIDE, cost(WIDE)).formula == formula


def test_a_prediction_widens_with_distance_and_covers_each_open_law():
    sizes = np.arange(20, 60, 5)
    growth = lab.fit_growth(sizes, sizes * np.random.default_rng(1).lognormal(0, 0.03, 8))
    table = growth.predict([55, 500, 5000], interval=True)
    assert len(growth.candidates) > 1
    assert (table["high"] / table["low"]).diff().min() > 0
    for law in growth.candidates:
        assert table["low"][2] <= growth.predict(5000, law=law) <= table["high"][2]


def test_thousands_of_sizes_are_fitted():
    assert lab.fit_growth(range(1, 5000), [n**2 + 50 for n in range(1, 5000)]).model == "polynomial"


def test_the_naive_calculords_counts_are_factorial():
    counts = [4]
    for n in range(3, 10):
        counts.append(2 * n * (n - 1) * (1 + counts[-1]))
    assert counts[5] == 295_349_124
    growth = lab.fit_growth(range(2, 10), counts)
    assert growth.model == growth.ranking.model[0] == "factorial"
    assert growth.parameter.low < 2 < growth.parameter.high < 2.25
    assert len(growth.ranking) == 7
    assert growth.predict(7) == pytest.approx(counts[5], rel=0.1)
    assert growth.predict([7, 8]).shape == (2,)


def test_counts_beyond_any_float_are_fitted():
    assert lab.fit_growth(
        range(100, 600, 100), [3**n * 10**400 for n in range(100, 600, 100)]
    ).parameter.value == (pytest.approx(3))


def test_a_narrow_range_is_undecided():
    sizes = np.arange(100, 110)
    growth = lab.fit_growth(sizes, sizes * np.random.default_rng(0).lognormal(0, 0.05, 10))
    assert growth.model == "undecided"
    assert {"linear", "n log n"} <= set(growth.candidates)


def test_too_few_sizes_and_lawless_data_are_undecided():
    assert lab.fit_growth([10, 100, 1000], [10, 100, 1000]).model == "undecided"
    assert (
        repr(lab.fit_growth(range(1, 9), [1, 900, 3, 500, 1, 2000, 2, 40]))
        == "undecided: no law fits"
    )


EXACT = {
    "1": (WIDE, np.ones_like),
    "log n": (WIDE, lambda n: np.log2(n) + 30),
    "log² n": (WIDE, lambda n: np.log2(n) ** 2),
    "√n": (WIDE, np.sqrt),
    "n": (WIDE, lambda n: n + 50_000),
    "n log n": (WIDE, lambda n: n * np.log2(n) + 10 * n),
    "n²": (WIDE, lambda n: n * (n - 1) / 2),
    "n² log n": (WIDE, lambda n: n**2 * np.log2(n)),
    "n^2.81": (WIDE, lambda n: 7 * n**2.81 - 6 * n**2),
    "n³": (WIDE, lambda n: special.comb(n, 3)),
    "n⁵": (WIDE, lambda n: n**5),
    "1.01ⁿ": (WIDE, lambda n: 1.01**n),
    "1.62ⁿ": (STEPS, lambda n: 1.618**n - 1),
    "2ⁿ": (STEPS, lambda n: 2**n - 1),
    "n·2ⁿ": (STEPS, lambda n: (n + 3) * 2**n),
    "n!": (STEPS, special.factorial),
}


@pytest.mark.parametrize("order", EXACT)
def test_exact_counts_are_decided(order):
    sizes, cost = EXACT[order]
    growth = lab.fit_growth(sizes, cost(sizes))
    assert (growth.orders, repr(growth)) == ((order,), f"O({order})")


@pytest.mark.slow
def test_the_true_order_is_first_in_fresh_series_and_hardly_ever_ruled_out():
    series = [one for seed in (1, 2) for one in growth_trial.series(seed)]
    verdicts = [(one.order, lab.fit_growth(one.sizes, one.costs).orders) for one in series]
    assert np.mean([orders[:1] == (true,) for true, orders in verdicts]) >= 0.93
    assert np.mean([true not in orders for true, orders in verdicts]) <= 0.03


def test_a_logarithm_does_not_inflate_the_exponent():
    exponent = lab.fit_growth(WIDE, WIDE**2 * np.log(WIDE)).parameter
    assert 1.99 < exponent.low < exponent.value == 2 < exponent.high < 2.01


def test_one_slow_last_reading_does_not_decide():
    table = pd.read_csv(CASES / "quadratic_slow_last.csv")
    growth = lab.fit_growth(table["n"], table["seconds"])
    far = growth.predict(2_621_440, interval=True)
    assert growth.orders[0] == "n²"
    assert 100_000 < far.low < 137_000 < far.high < 200_000


def test_memory_that_steps_up_once_is_constant():
    growth = lab.fit_growth(16 * 2 ** np.arange(6), [152] * 5 + [212])
    assert (growth.orders[0], growth.formula) == ("1", "152")


def test_an_order_that_only_the_largest_size_shows_comes_second():
    sizes = 10 * 2 ** np.arange(7)
    costs = 1000 + sizes**2 / 700 + np.array([40, -30, 30, -20, 30, -110, 0])
    without = lab.fit_growth(sizes[:-1], costs[:-1])
    growth = lab.fit_growth(sizes, costs)
    assert growth.orders[0] == without.orders[0] == "1"
    assert "n²" in growth.orders


def test_steps_that_caches_slow_down_leave_linear_first():
    sizes = 100 * 2 ** np.arange(9)
    pace = [1.15, 1.05, 1, 1, 1.02, 1.08, 1.2, 1.38, 1.6]
    assert lab.fit_growth(sizes, sizes * pace).orders[0] == "n"


@pytest.mark.parametrize("costs", [2e9 / WIDE**3, 1 / np.log(WIDE), 0.999**WIDE])
def test_costs_that_fall_say_so(costs):
    growth = lab.fit_growth(WIDE, costs)
    assert repr(growth) == "undecided: the costs fall, so no law fits"
    assert (growth.orders, growth.model, len(growth.candidates)) == ((), "undecided", 7)


def test_a_measured_throughput_falls():
    table = pd.read_csv(CASES / "throughput.csv")[:7]
    assert "the costs fall" in repr(lab.fit_growth(table["Param: n"], table["Score"]))


def test_measuring_up_to_the_size_that_is_named_settles_it():
    sizes = 100 * 2 ** np.arange(20)
    costs = sizes * np.random.default_rng(1).lognormal(0, 0.04, 20)
    text = repr(lab.fit_growth(sizes[:4], costs[:4]))
    named = re.fullmatch(r"O\(n\) or O\(n log n\): sizes up to ([\d,]+) should tell", text)
    enough = sizes <= 2 * int(named[1].replace(",", ""))
    assert not enough.all()
    assert repr(lab.fit_growth(sizes[enough], costs[enough])) == "O(n)"


def test_one_wild_repeat_changes_nothing():
    sizes = np.repeat(WIDE, 3)
    costs = sizes.copy()
    costs[4] *= 100
    assert lab.fit_growth(sizes, costs).model == "linear"


@pytest.mark.filterwarnings("error")
@settings(max_examples=cases(30))
@given(
    st.lists(
        st.tuples(st.floats(1e-300, 1e300) | st.integers(1, 9), st.floats(1e-300, 1e300)),
        max_size=9,
    )
)
def test_any_positive_data_get_a_verdict_or_a_reason(points):
    try:
        growth = lab.fit_growth([n for n, _ in points], [cost for _, cost in points])
    except InputError:
        return
    assert repr(growth).startswith(("O(", "undecided: "))


@pytest.mark.parametrize(
    ("sizes", "costs", "message"),
    [
        ([1, 2], [1], "2 sizes and 1 costs"),
        ([1, 2], [1, 0], "above zero"),
        ([1, 2], [1, math.nan], "finite"),
        ([3, 3], [1, 2], "two different sizes"),
        ("12", [1, 2], "collection"),
    ],
)
def test_bad_input_is_refused(sizes, costs, message):
    with pytest.raises(InputError, match=message):
        lab.fit_growth(sizes, costs)
