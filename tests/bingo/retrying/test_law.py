import pickle
from collections import Counter
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest

from puzzlelab import InputError, bingo
from puzzlelab.bingo import reference
from puzzlelab.bingo.retrying import law as laws
from tests.bingo.known import EXACT

CASES = [(name, retries) for name in ("retry_3x9x5", "retry_4x10x4") for retries in EXACT[name]]


def close(value):
    return pytest.approx(value, rel=1e-12, abs=0)


@pytest.mark.parametrize(("name", "retries"), CASES)
def test_known_values(name, retries):
    known = EXACT[name][retries]
    shape = bingo.Shape(*map(int, name.removeprefix("retry_").split("x")))
    law = bingo.retry_law(int(retries), shape)
    assert float(law.mean) == close(known["mean_attempts"])
    assert float(law.mean_draws) == close(known["mean_rows"])
    assert law.tail(25) == close(known["p_ge_25"])
    assert law.pmf(range(1, 31)) == close(known["pmf_1_30"])
    assert law.bias == close(known["tv_from_uniform"])


def test_unlimited_retries():
    law = bingo.retry_law(None)
    assert (law.mean, law.mean_draws) == (Fraction(2431, 630), Fraction(2431, 630) + 2)
    assert (round(law.tail(25), 6), round(law.bias, 6)) == (0.010774, 0.230689)


def every_round(shape, retries):
    """Run the plain generator on every sequence of rows that one choice of first row can use."""
    rows = [frozenset(row) for row in combinations(range(shape.columns), shape.per_row)]
    draws, length = sum(retries**depth for depth in range(shape.rows)), retries ** (shape.rows - 1)
    outcomes = []
    for sequence in product(rows, repeat=draws):
        tried = reference.attempts(iter(sequence).__next__, shape.rows, retries)
        attempt, drawn, valid = 0, 0, False
        while attempt < length and not valid:
            layout, new = next(tried)
            attempt, drawn, valid = attempt + 1, drawn + new, reference.is_valid(layout, shape)
        outcomes.append((attempt, drawn, tuple(layout) if valid else None))
    return outcomes, length


@pytest.mark.parametrize(
    ("shape", "retries"),
    [((3, 3, 1), 2), ((3, 3, 2), 2), ((2, 4, 2), 3), ((3, 4, 2), 1), ((3, 4, 3), 2)],
)
def test_tiny_shapes_against_plain_enumeration(shape, retries):
    law = bingo.retry_law(retries, bingo.Shape(*shape))
    outcomes, length = every_round(bingo.Shape(*shape), retries)
    wins = [(attempt, layout) for attempt, _, layout in outcomes if layout]
    assert law.mean == Fraction(sum(attempt for attempt, _, _ in outcomes), len(wins))
    assert law.mean_draws == Fraction(sum(drawn for _, drawn, _ in outcomes), len(wins))
    at, made = Counter(attempt for attempt, _ in wins), Counter(layout for _, layout in wins)
    for rounds, attempt in product(range(3), range(1, length + 1)):
        chance = (1 - len(wins) / len(outcomes)) ** rounds * at[attempt] / len(outcomes)
        assert law.pmf(rounds * length + attempt) == close(chance)
    assert law.bias == pytest.approx(
        sum(abs(n / len(wins) - 1 / len(made)) for n in made.values()) / 2, abs=1e-14
    )


@pytest.mark.parametrize(
    ("retries", "shape"),
    [(5, (5, 11, 3)), (50, (3, 9, 5)), (None, (3, 9, 5)), (3, (1, 4, 4)), (None, (1, 4, 4))],
)
def test_the_distribution_agrees_with_its_mean_and_tail(retries, shape):
    law, attempts = bingo.retry_law(retries, bingo.Shape(*shape)), np.arange(1, 20_000)
    pmf = law.pmf(attempts)
    assert pmf.sum() == close(1)
    assert pmf @ attempts == close(float(law.mean))
    assert law.tail(7) == pytest.approx(pmf[6:].sum(), rel=1e-12)
    assert law.expected_worst(1) == close(float(law.mean))
    assert law.expected_worst(40) == pytest.approx(
        np.diff(pmf.cumsum() ** 40, prepend=0) @ attempts, rel=1e-8
    )
    assert (law.pmf(0), law.tail(-3)) == (0, pytest.approx(1))


def test_means_are_fractions_until_they_grow_too_long(monkeypatch):
    exact = bingo.retry_law(30).mean
    assert isinstance(exact, Fraction)
    assert len(str(exact.denominator)) <= laws.MAX_DIGITS
    assert isinstance(bingo.retry_law(31).mean, float)
    monkeypatch.setattr(laws, "MAX_DIGITS", 0)
    assert bingo.retry_law(30).mean == float(exact)


@pytest.mark.parametrize(
    ("retries", "shape"),
    [
        (5, (6, 30, 5)),
        (1, (15, 60, 4)),
        pytest.param(10**9, (16, 60, 4), marks=pytest.mark.slow),
        (10**9, (4, 10, 4)),
    ],
)
def test_the_law_answers_where_no_simulation_could(retries, shape):
    law = bingo.retry_law(retries, bingo.Shape(*shape))
    assert law.expected_worst(1) == pytest.approx(float(law.mean), rel=1e-3)
    assert law.pmf(1) == close(float(law.chance))


def test_refusals():
    with pytest.raises(InputError, match="can hang: with probability 29/8820"):
        bingo.retry_law(None, bingo.Shape(4, 10, 4))
    with pytest.raises(InputError, match="use fewer rows"):
        _ = bingo.retry_law(2, bingo.Shape(16, 60, 12)).bias
    for shape in [(2, 9, 4), (3, 4, 5), (0, 9, 5), (17, 9, 5), (16, 61, 5), (3.0, 9, 5)]:
        with pytest.raises(InputError):
            bingo.Shape(*shape)
    for retries in (0, 10**9 + 1, 2.5, True):
        with pytest.raises(InputError, match="retries"):
            bingo.retry_law(retries)
    for attempts in (1.5, "6", [[1], [2, 3]], np.nan):
        with pytest.raises(InputError, match="whole numbers"):
            bingo.retry_law().pmf(attempts)


def test_counts():
    counts = bingo.counts()
    assert counts == {
        "layouts": 735_210,
        "tickets": 3_669_688_706_217_187_500,
        "strip layouts": 1_957_451_954_498_053_454_453_778_914_400,
        "strips": int(EXACT["numbered_strips"]),
    }
    assert bingo.retry_law().chance == Fraction(735_210, 126**3)
    assert bingo.page_law().chance == Fraction(counts["strip layouts"], 735_210**6)
    # With no, one, two or three full columns: patterns, times layouts, times fillings.
    tambola = [
        (84, 1710, 45**6 * 10**3),
        (630, 639, 120 * 45**4 * 10**4),
        (756, 240, 120**2 * 45**2 * 10**5),
    ]
    assert (
        bingo.counts(numbering="tambola")["tickets"]
        == sum(a * b * c for a, b, c in tambola) + 84 * 90 * 120**3 * 10**6
    )


def test_exact_answers_format_like_floats():
    law = pickle.loads(pickle.dumps(bingo.retry_law()))
    calls = bingo.calls_law().copy().attrs["mean"]["line"]
    assert (
        f"{law.mean:.2f} {law.mean_draws:.3g} {law.chance:.0%} {calls:.1f} {calls}"
        == "3.26 5.49 37% 64.6 11375/176"
    )
    assert repr(calls) == "Fraction(11375, 176)"


@pytest.mark.parametrize("show", [str, repr, format, "{}".format])
def test_a_long_fraction_prints_as_a_decimal_and_stays_exact(show):
    law = bingo.retry_law(retries=5)
    for long in (law.mean, law.mean_draws, bingo.page_law().chance):
        assert show(long) == str(float(long))
        assert long != float(long)
        assert pickle.loads(pickle.dumps(long)) == long
    assert show(bingo.retry_law(None).mean) == show(Fraction(2431, 630))
