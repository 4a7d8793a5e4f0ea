import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from puzzlelab import InputError, lab
from tests.effort import cases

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
        assert np.median([fit.parameter.precision for fit in fits]) < 0.05


def test_the_naive_calculords_counts_are_factorial():
    counts = [4]
    for n in range(3, 10):
        counts.append(2 * n * (n - 1) * (1 + counts[-1]))
    assert counts[5] == 295_349_124
    growth = lab.fit_growth(range(2, 10), counts)
    assert growth.model == growth.ranking.model[0] == "factorial"
    assert repr(growth).startswith("factorial, power of n! 2.2")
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


def test_one_wild_repeat_changes_nothing():
    sizes = np.repeat(WIDE, 3)
    costs = sizes.copy()
    costs[4] *= 100
    assert lab.fit_growth(sizes, costs).model == "linear"


@pytest.mark.filterwarnings("error")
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
    assert growth.model in repr(growth)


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
