import itertools
import threading

import numpy as np
import pytest
from scipy import stats

from puzzlelab import InputError, lab


def scripted(answers):
    answers = iter(answers)
    return lambda rng: next(answers)


def test_each_count_includes_its_success():
    tries = lab.retries(scripted([False, np.False_, True, True, False, np.True_]), 3)
    assert (tries.counts.tolist(), tries.unfinished) == ([3, 1, 2], 0)
    assert (tries.chance.value, tries.chance.n) == (0.5, 6)


def test_a_seed_reproduces_the_counts_and_they_are_geometric():
    def coin(rng):
        return rng.random() < 0.3

    fresh = lab.retries(coin, 50)
    assert lab.retries(coin, 80, seed=fresh.seed).counts[:50].tolist() == fresh.counts.tolist()
    seen = np.bincount(lab.retries(coin, 3000, seed=1).counts.clip(max=8))[1:]
    expected = [*stats.geom(0.3).pmf(range(1, 8)), 0.7**7]
    assert stats.chisquare(seen, 3000 * np.array(expected)).pvalue > 0.01


def coverage(samples, truth):
    chances = [lab.Retries(counts, 0, 0).chance for counts in samples]
    return np.mean([chance.low <= truth <= chance.high for chance in chances])


@pytest.mark.parametrize("chance", [1e-4, 0.05, 0.4])
@pytest.mark.parametrize("n", [1, 5, 200])
def test_the_interval_covers_the_chance(chance, n):
    samples = np.random.default_rng(1).geometric(chance, (1500, n))
    assert 0.935 < coverage(samples, chance) < (0.98 if n > 5 or chance < 0.4 else 1.001)


def test_the_interval_covers_the_long_run_share_of_attempts_that_depend_on_each_other():
    rng = np.random.default_rng(1)
    samples = rng.geometric(rng.choice([0.8, 0.05], (1500, 500)))  # a lucky start, or a bad one
    assert 0.93 < coverage(samples, 2 / (1 / 0.8 + 1 / 0.05)) < 0.97


def test_a_hopeless_sampler_gives_up_with_a_bound_on_its_chance():
    with pytest.warns(UserWarning, match="0 of 5 successes, after 1,000,000 failures"):
        tries = lab.retries(lambda rng: False, 5, progress=False)
    assert (tries.counts.size, tries.chance.value, tries.chance.low) == (0, 0, 0)
    assert tries.chance.high == pytest.approx(1 - 0.025**1e-6)
    assert "ended early" in repr(tries)


@pytest.mark.parametrize(("option", "failures"), [({"limit": 9}, 9), ({"budget": 0}, 1)])
def test_giving_up_keeps_the_successes_so_far(option, failures, monkeypatch):
    monkeypatch.setattr("time.monotonic", itertools.count().__next__)
    attempt = scripted(itertools.chain([True, True], itertools.repeat(False)))
    with pytest.warns(UserWarning, match=f"raise `{next(iter(option))}`"):
        tries = lab.retries(attempt, 5, progress=False, **option)
    assert (tries.counts.tolist(), tries.unfinished) == ([1, 1], failures)


def test_a_run_with_no_success_reports_progress_and_can_be_stopped():
    stop = threading.Event()
    with pytest.raises(lab.Interrupted) as stopped:
        lab.retries(lambda rng: False, 5, seed=7, stop=stop, progress=lambda _: stop.set())
    assert (stopped.value.partial.unfinished, stopped.value.partial.seed) == (1, 7)


def test_samples_are_kept_even_if_they_are_zero_or_empty():
    tries = lab.retries(scripted([None, 0, None, None, "", np.zeros(2)]), 3)
    assert tries.counts.tolist() == [2, 3, 1]
    assert [np.shape(sample) for sample in tries.samples] == [(), (), (2,)]
    assert lab.retries(lambda rng: True, 3).samples == []


def test_a_wrong_envelope_looks_better_and_fails_a_test_of_its_samples():
    law = stats.beta(2, 2)  # whose density peaks at 1.5

    def under(height):
        def attempt(rng):
            x = rng.random()
            return x if height * rng.random() < 6 * x * (1 - x) else None

        return lab.retries(attempt, 5000, seed=1)

    right, wrong = under(1.5), under(0.8)
    assert wrong.chance.low > right.chance.high
    assert stats.kstest(right.samples, law.cdf).pvalue > 0.01
    assert stats.kstest(wrong.samples, law.cdf).pvalue < 1e-6


def test_ones_and_zeros_that_never_fail_are_refused_as_ambiguous():
    with pytest.raises(InputError, match="only 0 and 1"):
        lab.retries(scripted([0, 1, 0]), 3)
    assert lab.retries(scripted([[0], [1]]), 2).samples == [[0], [1]]
    assert lab.retries(scripted([0, None, 1]), 2).samples == [0, 1]


@pytest.mark.parametrize(
    ("attempt", "n", "message"),
    [
        (scripted([None, True, False]), 2, "both None and False"),
        (0.5, 1, "a function"),
        (bool, 0, "at least 1"),
        (bool, 10**15, "memory"),
    ],
)
def test_bad_input_is_refused(attempt, n, message):
    with pytest.raises(InputError, match=message):
        lab.retries(attempt, n)
