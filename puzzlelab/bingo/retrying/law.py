"""The exact law of generating with rollbacks.

The generator stacks up *pieces*: rows for a card, or tickets for a page. What happens next depends
only on a small state, such as how many columns are covered. And a piece that fails has always used
up all its retries, so the digits of an attempt's number, in base `retries`, say how often each
piece has failed. Everything below follows from these two facts.
"""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from puzzlelab.bingo.counting import BigInts, debts, layouts
from puzzlelab.bingo.rules import STRIP, TICKET, Exact, Floats, Shape, check_retries
from puzzlelab.errors import InputError
from puzzlelab.lab import checks

MAX_DIGITS = (
    2000  # beyond this a Fraction is slow to work with, and soon too long for Python to print
)
MAX_PATHS = 10_000_000
DECIMALS = Context(
    prec=120
)  # 1 - (1 - p) ** retries keeps its accuracy for the smallest p of any shape
EXACT_TERMS = 2**15


class RetryLaw:
    """The distribution of the attempts that one card or page takes. `retry_law` and `page_law` make it.

    `mean` counts attempts, and `mean_draws` the rows (for a page, tickets) drawn. They are Fractions
    while those have about 2,000 digits or fewer, and floats beyond. `chance`, always a Fraction, is
    the probability that the first attempt is valid.
    """

    def __init__(self, name: str, ways: list[BigInts], retries: int | None) -> None:
        self._name = (
            f"{name} with {'unlimited retries' if retries is None else f'retries={retries:,}'}"
        )
        self._retries, choices = retries, ways[0].sum()
        self._steps = [(step / choices).astype(np.float64) for step in ways]
        reached = ways[0]
        for step in ways[1:-1]:
            reached = reached @ step
        self.chance: Fraction = Exact(
            (reached @ ways[-1] if ways[1:] else reached)[0, 1], choices ** len(ways)
        )
        if retries is None and ways[1:] and (stuck := reached[0, ways[-1][:, 1] == 0].sum()):
            raise InputError(
                f"{self._name} can hang: with probability {_short(Fraction(stuck, choices ** (len(ways) - 1)))} "
                "it reaches a last step that can never succeed. Set a retry limit"
            )
        exact = (
            sum((retries or 1) ** depth for depth in range(len(ways))) * math.log10(choices + 1)
            <= MAX_DIGITS
        )
        with localcontext(DECIMALS):
            attempts, draws = self._solve(ways, Fraction if exact else Decimal)
        self.mean: Fraction | float = Exact(attempts) if exact else float(attempts)
        self.mean_draws: Fraction | float = Exact(draws) if exact else float(draws)

    def _solve(self, ways: list[BigInts], number: Callable[[int], Any]) -> tuple[Any, Any]:
        """From the last piece upwards: each state's chance that a try fails, and what it spends on average."""
        self._tries: list[Floats] = []
        self._log_failure: list[Floats] = []
        choices = number(ways[0].sum())
        gives_up, attempts, draws = np.array([[1, 0], [1, 1], [0, 0]], object)
        for depth, step in reversed(list(enumerate(ways))):
            fails = _average(step, gives_up) / choices
            if depth and self._retries:
                gives_up = fails**self._retries
                tries = np.array(
                    [self._retries if f == 1 else (1 - f**self._retries) / (1 - f) for f in fails],
                    object,
                )
            else:
                gives_up, tries = 0 * fails, 1 / (1 - fails)
            attempts = tries * _average(step, attempts) / choices
            draws = tries * (1 + _average(step, draws) / choices)
            self._tries.insert(0, tries.astype(np.float64))
            self._log_failure.insert(0, np.array([_log(fail) for fail in fails]))
        return attempts[0], draws[0]

    def pmf(self, attempts: ArrayLike) -> Any:
        """The probability of exactly this many attempts: a float, or an array for an array."""
        wanted = _whole_numbers(attempts)
        return _plain(
            np.where(wanted >= 1, self._after(np.maximum(wanted - 1, 0), then_invalid=0.0), 0.0)
        )

    def tail(self, attempts: ArrayLike) -> Any:
        """The probability of this many attempts or more: a float, or an array for an array."""
        return _plain(self._after(np.maximum(_whole_numbers(attempts) - 1, 0), then_invalid=1.0))

    def _after(self, failures: Floats, then_invalid: float) -> Floats:
        """The chance of starting with so many failed attempts. A next one that is invalid counts as given."""
        chances = np.array([then_invalid, 1.0])
        for depth in reversed(range(len(self._steps))):
            failures, failed_tries = np.divmod(
                failures, self._retries if depth and self._retries else math.inf
            )
            chances = (
                chances
                @ self._steps[depth].T
                * np.exp(failed_tries[..., np.newaxis] * self._log_failure[depth])
            )
        return np.asarray(np.minimum(chances[..., 0], 1.0))

    def expected_worst(self, cards: int) -> float:
        """The mean of the most attempts that any of so many cards takes.

        The sum is exact up to 32,768 attempts. Its terms beyond are taken on a grid, to within 0.1%.
        """
        cards = checks.integer("cards", cards, 1)
        end = 64.0
        while cards * end * self._after(np.array(end), 1.0) > 1e-16:
            end *= 2
        grid = np.arange(min(end, EXACT_TERMS) + 1)
        if end > EXACT_TERMS:
            grid = np.append(
                grid[:-1],
                np.geomspace(EXACT_TERMS, end, int(600 * math.log(end / EXACT_TERMS))).round(),
            )
        with np.errstate(divide="ignore"):
            someone_goes_on = -np.expm1(cards * np.log1p(-self._after(grid, 1.0)))
        return float(
            np.trapezoid(someone_goes_on, grid) + 0.5
        )  # a trapezium halves the first term, which is 1

    @cached_property
    def bias(self) -> float:
        """The total-variation distance of its layouts from uniform layouts: 0 is fair, and 1 is the most."""
        if self._retries == 1:
            return 0.0
        # Follow every path of states. Rolling back makes a layout likelier by the tries made along its path.
        state, chance, boost = np.zeros(1, np.intp), np.ones(1), np.ones(1)
        for step, tries in zip(self._steps[:-1], self._tries, strict=False):
            if (step > 0).sum(axis=1)[state].sum() > MAX_PATHS:
                raise InputError(
                    f"the bias of {self._name} is a sum of over {MAX_PATHS:,} terms: use fewer rows"
                )
            path, following = np.nonzero((step > 0)[state])
            chance, boost = (
                chance[path] * step[state[path], following],
                (boost * tries[state])[path],
            )
            state = following
        valid = chance * self._steps[-1][state, 1]
        return float(valid @ np.abs(boost * self._tries[-1][state] - float(1 / self.chance)) / 2)

    def __repr__(self) -> str:
        mean = f"{float(self.mean):,.7g}"
        return f"{self._name}: {mean} {'attempt' if mean == '1' else 'attempts'} on average"


def retry_law(retries: int | None = 5, shape: Shape = TICKET) -> RetryLaw:
    """The exact law of the article's generator. `retries=1` is plain restart, and None is no limit."""
    shape = checks.instance("shape", shape, Shape)

    def moves(covered: int) -> dict[int, int]:
        empty, numbers = shape.columns - covered, shape.per_row
        return {
            covered + new: math.comb(empty, new) * math.comb(covered, numbers - new)
            for new in range(numbers + 1)
        }

    return RetryLaw(
        str(shape), _ways(moves, shape.rows, goal=shape.columns), check_retries(retries)
    )


def page_law(retries: int | None = 5, *, numbering: str = "uk") -> RetryLaw:
    """The exact law of `retry_pages`, which rolls back tickets as the article rolls back rows."""
    after = debts(numbering := checks.instance("numbering", numbering, str)).after

    def moves(state: int) -> dict[int, int]:
        return dict(
            enumerate(np.bincount(after[state], layouts().per_pattern).astype(np.int64).tolist())
        )

    return RetryLaw("a page", _ways(moves, STRIP, goal=len(after) - 2), check_retries(retries))


def _ways(moves: Callable[[int], Mapping[int, int]], pieces: int, goal: int) -> list[BigInts]:
    """For each piece, [state, next state]: how many choices lead there. The last leads to (invalid, valid)."""
    states, steps = [0], []
    for depth in range(pieces):
        reached = [+Counter(moves(state)) for state in states]
        if depth == pieces - 1:
            steps.append(
                np.array([[row.total() - row[goal], row[goal]] for row in reached], object)
            )
        else:
            states = sorted(set().union(*reached))
            steps.append(np.array([[row[state] for state in states] for row in reached], object))
    return steps


def _average(step: BigInts, values: BigInts) -> BigInts:
    """step @ values, skipping the zeros, which cost as much as anything else in exact arithmetic."""
    return np.array([row[row != 0] @ values[row != 0] for row in step], object)


def _log(chance: Any) -> float:
    """Accurate near 1 too. For 0 it is finite, so that no failures at all still have the chance 1."""
    return (
        math.log1p(float(chance - 1))
        if 2 * chance > 1
        else math.log(chance)
        if float(chance)
        else -1e6
    )


def _short(chance: Fraction) -> str:
    return str(chance) if chance.denominator < 10**6 else f"{float(chance):.3g}"


def _whole_numbers(attempts: ArrayLike) -> Floats:
    try:
        values = np.asarray(attempts)
    except ValueError:  # a ragged list
        values = np.array(None)
    if (
        values.dtype.kind not in "iuf"
        or not np.isfinite(values).all()
        or (values != np.floor(values)).any()
    ):
        raise InputError(f"attempts must be whole numbers, not {checks.brief(attempts)}")
    checks.require_memory(f"{values.size:,} probabilities", 2000 * values.size)
    return values.astype(np.float64)


def _plain(values: Floats) -> Any:
    return values if values.ndim else float(values)
