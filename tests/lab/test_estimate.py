import math

import numpy as np
import pytest
from scipy import stats

from puzzlelab import InputError
from puzzlelab.lab import Estimate
from tests.effort import cases

LAWS = {
    "exponential": stats.expon(),
    "normal": stats.norm(),
    "just below zero": stats.norm(-0.3),
    "just above zero": stats.norm(0.7),
    "far from zero": stats.norm(100),
    "gamma": stats.gamma(2),
    "geometric": stats.geom(0.1),
    "uniform": stats.uniform(),
}


@pytest.mark.parametrize("size", [3, 5, 30, 300])
@pytest.mark.parametrize("name", LAWS)
def test_intervals_cover_the_mean_about_95_times_in_100(name, size):
    law = LAWS[name]
    mean = law.mean()
    estimates = [Estimate.of(row) for row in law.rvs((cases(1500), size), random_state=1)]
    covered = np.mean([estimate.low <= mean <= estimate.high for estimate in estimates])
    assert (
        (0.935 if size > 5 or law.dist.name == "norm" else 0.92)
        <= covered
        <= (0.97 if size > 5 else 0.99)
    )


@pytest.mark.parametrize("kind", [bool, int])
@pytest.mark.parametrize("chance", [0.02, 0.05, 0.3, 0.5, 0.95, 0.98])
def test_wins_and_losses_are_covered(chance, kind):
    estimates = [Estimate.of([kind(at < wins) for at in range(20)]) for wins in range(21)]
    holds = [estimate.low <= chance <= estimate.high for estimate in estimates]
    assert stats.binom(20, chance).pmf(range(21)) @ holds > 0.92


def test_samples_that_are_all_alike_are_not_certain():
    assert Estimate.of([True] * 20) == Estimate.proportion(20, 20)
    assert repr(Estimate.of([True] * 20)) == "1.00 (0.84 to 1.00)"
    assert repr(Estimate.of([0.1] * 30)) == "0.100 ± 0.010"
    assert Estimate.of([-4] * 12) == Estimate(-4, -5, -3, 12)
    assert Estimate.of([0] * 12) == Estimate(0, 0, 0.25, 12)
    assert Estimate.of([0] * 12, signed=True) == Estimate(0, -0.25, 0.25, 12)


def test_negating_the_samples_negates_the_interval():
    up, down = Estimate.of([1, 2, 9, 3]), Estimate.of([-1, -2, -9, -3])
    assert (down.low, down.high) == (-up.high, -up.low)
    assert up.high - up.value > 2 * (up.value - up.low)


def test_signed_samples_have_students_interval():
    estimate = Estimate.of([1, 2, 9], signed=True)
    ends = stats.ttest_1samp([1, 2, 9], 0).confidence_interval()
    assert (estimate.low, estimate.high) == pytest.approx(ends)


@pytest.mark.parametrize(("hits", "trials"), [(0, 10), (3, 10), (10, 10), (500, 2000)])
def test_a_proportion_has_wilsons_interval(hits, trials):
    estimate = Estimate.proportion(hits, trials)
    assert (estimate.low, estimate.high) == pytest.approx(
        stats.binomtest(hits, trials).proportion_ci(method="wilson")
    )


@pytest.mark.parametrize(
    ("estimate", "shown"),
    [
        (Estimate(155.83, 155.52, 156.14, 9), "155.8 ± 0.3"),
        (Estimate(34.213, 34.083, 34.343, 9), "34.21 ± 0.13"),
        (Estimate(39_123, 30_456, 61_789, 9), "39,000 (30,000 to 62,000)"),
        (Estimate(20_000, 9_012.3, math.inf, 9), "at least 9,010"),
        (Estimate(-200, -math.inf, -123.4, 9), "at most -123"),
        (Estimate(-0.001, -0.501, 0.499, 9), "0.0 ± 0.5"),
        (Estimate(0, 0, math.inf, 9), "at least 0"),
        (Estimate(0, 0, 0, 3), "0 ± 0"),
        (Estimate(0, 0, 0.00017, 9), "0 (0 to 0.00017)"),
        (Estimate.of([7]), "7.00 (no interval)"),
        (Estimate.of([]), "no data"),
    ],
)
def test_it_shows_the_digits_that_the_interval_supports(estimate, shown):
    assert repr(estimate) == f"{estimate}" == shown
    assert shown in estimate._repr_html_()


def test_it_acts_as_its_value():
    estimate = Estimate(10.0, 9.0, 11.0, 5)
    assert (float(estimate), f"{estimate:.2f}", estimate.precision) == (10.0, "10.00", 0.1)
    assert Estimate.of([]).precision == math.inf


@pytest.mark.parametrize("samples", [["a"], [[1, 2]], [math.nan], 3, None, [10**400]])
def test_bad_samples_are_refused(samples):
    with pytest.raises(InputError, match="samples"):
        Estimate.of(samples)
