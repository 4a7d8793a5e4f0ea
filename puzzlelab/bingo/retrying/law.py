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
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from puzzlelab.bingo.counting import BigInts, debts, layouts
from puzzlelab.bingo.rules import NUMBERINGS, STRIP, TICKET, Exact, Shape, check_retries
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.arrays import Floats

MAX_DIGITS = 2000  # a longer Fraction is slow to work with, and soon too long for Python to print
MAX_PATHS = 10_000_000
DECIMALS = Context(prec=120)  # keeps 1 - (1 - p) ** retries accurate for any shape's smallest p
EXACT_TERMS = 2**15


class RetryLaw:
    """The distribution of the attempts that a card or page takes, from `retry_law` or `page_law`.

    Args:
        name: What is being made, for display.
        ways: For each piece, [state, next state]: how many of its choices lead there.
        retries: The tries that a piece gets for each choice of the one before. None is no limit.

    Attributes:
        mean: The mean attempts: a Fraction while it has up to about 2,000 digits, then a float.
        mean_draws: The same for the rows drawn, or for a page the tickets.
        chance: The probability that the first attempt is valid, as a Fraction.

    Example:
        >>> from puzzlelab import bingo
        >>> law = bingo.retry_law(retries=5)
        >>> print(f"{law.mean:.2f} {law.pmf(6):.3f} {law.tail(25):.5f} {law.bias:.3f}")
        3.26 0.070 0.00032 0.154
    """

    def __init__(self, name: str, ways: list[BigInts], retries: int | None) -> None:
        limit = "unlimited retries" if retries is None else f"retries={retries:,}"
        self._name = f"{name} with {limit}"
        self._retries = retries
        choices = ways[0].sum()
        self._steps = [(step / choices).astype(np.float64) for step in ways]
        reached = reduce(np.matmul, ways[:-1], np.ones((1, 1), object))[0]  # before the last piece
        valid = ways[-1][:, 1]
        self.chance: Fraction = Exact(reached @ valid, choices ** len(ways))
        stuck = Exact(reached[valid == 0].sum(), reached.sum())
        if retries is None and stuck:
            raise InputError(
                f"{self._name} can hang: with probability {stuck} "
                "it reaches a last step that can never succeed. Set a retry limit"
            )
        most_draws = sum((retries or 1) ** depth for depth in range(len(ways)))
        exact = most_draws * math.log10(choices + 1) <= MAX_DIGITS
        with localcontext(DECIMALS):
            attempts, draws = self._solve(ways, Fraction if exact else Decimal)
        self.mean: Fraction | float = Exact(attempts) if exact else float(attempts)
        self.mean_draws: Fraction | float = Exact(draws) if exact else float(draws)

    def _solve(self, ways: list[BigInts], number: Callable[[int], Any]) -> tuple[Any, Any]:
        """From the last piece up: each state's chance that a try fails, and its mean spending."""
        self._tries: list[Floats] = []
        self._log_failure: list[Floats] = []
        choices = number(ways[0].sum())
        gives_up, attempts, draws = np.array([[1, 0], [1, 1], [0, 0]], object)
        for depth, step in reversed(list(enumerate(ways))):
            fails = _average(step, gives_up) / choices
            if depth and self._retries:
                gives_up = fails**self._retries
                tries = np.array([_mean_tries(fail, self._retries) for fail in fails], object)
            else:
                gives_up = 0 * fails
                tries = 1 / (1 - fails)
            attempts = tries * _average(step, attempts) / choices
            draws = tries * (1 + _average(step, draws) / choices)
            self._tries.insert(0, tries.astype(np.float64))
            self._log_failure.insert(0, np.array([_log(fail) for fail in fails]))
        return attempts[0], draws[0]

    def pmf(self, attempts: ArrayLike) -> Any:
        """The probability of exactly so many attempts.

        Args:
            attempts: A whole number, or an array of them.

        Returns:
            A float, or an array for an array.
        """
        wanted = _whole_numbers(attempts)
        chances = self._after(np.maximum(wanted - 1, 0), then_invalid=0.0)
        return _plain(np.where(wanted >= 1, chances, 0.0))

    def tail(self, attempts: ArrayLike) -> Any:
        """The probability of so many attempts or more.

        Args:
            attempts: A whole number, or an array of them.

        Returns:
            A float, or an array for an array.
        """
        return _plain(self._after(np.maximum(_whole_numbers(attempts) - 1, 0), then_invalid=1.0))

    def _after(self, failures: Floats, then_invalid: float) -> Floats:
        """The chance of so many failed attempts at first. An invalid next one counts as given."""
        chances = np.array([then_invalid, 1.0])
        for depth in reversed(range(len(self._steps))):
            base = self._retries if depth and self._retries else math.inf
            failures, failed_tries = np.divmod(failures, base)
            all_fail = np.exp(failed_tries[..., np.newaxis] * self._log_failure[depth])
            chances = chances @ self._steps[depth].T * all_fail
        return np.asarray(np.minimum(chances[..., 0], 1.0))

    def expected_worst(self, cards: int) -> float:
        """The mean of the most attempts that any of so many cards takes.

        Args:
            cards: How many are made.

        Returns:
            The mean. Terms past 32,768 attempts are summed on a grid, to within 0.1%.
        """
        cards = checks.integer("cards", cards, 1)
        end = 64.0
        while cards * end * self._after(np.array(end), 1.0) > 1e-16:
            end *= 2
        grid = np.arange(min(end, EXACT_TERMS) + 1)
        if end > EXACT_TERMS:
            points = int(600 * math.log(end / EXACT_TERMS))
            grid = np.append(grid[:-1], np.geomspace(EXACT_TERMS, end, points).round())
        with np.errstate(divide="ignore"):
            someone_goes_on = -np.expm1(cards * np.log1p(-self._after(grid, 1.0)))
        # A trapezium halves the first term, which is 1.
        return float(np.trapezoid(someone_goes_on, grid) + 0.5)

    @cached_property
    def bias(self) -> float:
        """The total-variation distance of its layouts from uniform ones: 0 is fair, 1 the most."""
        if self._retries == 1:
            return 0.0
        # Follow every path of states. A layout is likelier by the tries made along its path.
        state = np.zeros(1, np.intp)
        chance = boost = np.ones(1)
        for step, tries in zip(self._steps[:-1], self._tries, strict=False):
            if (step > 0).sum(axis=1)[state].sum() > MAX_PATHS:
                raise InputError(
                    f"the bias of {self._name} is a sum of over {MAX_PATHS:,} terms: use fewer rows"
                )
            path, following = np.nonzero((step > 0)[state])
            chance = chance[path] * step[state[path], following]
            boost = (boost * tries[state])[path]
            state = following
        valid = chance * self._steps[-1][state, 1]
        return float(valid @ np.abs(boost * self._tries[-1][state] - float(1 / self.chance)) / 2)

    def __repr__(self) -> str:
        mean = f"{float(self.mean):,.7g}"
        return f"{self._name}: {mean} {'attempt' if mean == '1' else 'attempts'} on average"


def retry_law(retries: int | None = 5, shape: Shape = TICKET) -> RetryLaw:
    """Work out the exact law of the article's generator, which rolls back rows.

    Args:
        retries: The tries that a row gets for each choice of the row above. 1 is plain restart.
            None is no limit, and is refused for shapes on which it could hang.
        shape: The size of a card; by default a ticket's, 3×9×5.

    Returns:
        The distribution of the attempts that one card takes.

    Example:
        >>> from puzzlelab import bingo
        >>> bingo.retry_law(retries=5)
        3×9×5 with retries=5: 3.259807 attempts on average
    """
    shape = checks.instance("shape", shape, Shape)

    def moves(covered: int) -> dict[int, int]:
        empty = shape.columns - covered
        return {
            covered + new: math.comb(empty, new) * math.comb(covered, shape.per_row - new)
            for new in range(shape.per_row + 1)
        }

    ways = _ways(moves, shape.rows, goal=shape.columns)
    return RetryLaw(str(shape), ways, check_retries(retries))


def page_law(retries: int | None = 5, *, numbering: str = "uk") -> RetryLaw:
    """Work out the exact law of `retry_pages`, which rolls back tickets as the article does rows.

    Args:
        retries: The tries that a ticket gets for each choice of the ticket before it.
        numbering: "uk" has the columns 1-9, 10-19 ... 80-90; "tambola" has 1-10, 11-20 ... 81-90.

    Returns:
        The distribution of the attempts that one page takes.

    Example:
        >>> from puzzlelab import bingo
        >>> round(1 / bingo.page_law().chance)
        80682
    """
    after = debts(checks.choice("numbering", numbering, NUMBERINGS)).after

    def moves(state: int) -> dict[int, int]:
        arrivals = np.bincount(after[state], layouts().per_pattern).astype(np.int64)
        return dict(enumerate(arrivals.tolist()))

    return RetryLaw("a page", _ways(moves, STRIP, goal=len(after) - 2), check_retries(retries))


def _ways(moves: Callable[[int], Mapping[int, int]], pieces: int, goal: int) -> list[BigInts]:
    """For each piece, [state, next state]: how many choices lead there.

    The last piece leads to two states: invalid, and valid.
    """
    states = [0]
    steps = []
    for depth in range(pieces):
        reached = [+Counter(moves(state)) for state in states]
        if depth == pieces - 1:
            step = [[row.total() - row[goal], row[goal]] for row in reached]
        else:
            states = sorted(set().union(*reached))
            step = [[row[state] for state in states] for row in reached]
        steps.append(np.array(step, object))
    return steps


def _average(step: BigInts, values: BigInts) -> BigInts:
    """step @ values, skipping the zeros, which are as costly as the rest in exact arithmetic."""
    return np.array([row[row != 0] @ values[row != 0] for row in step], object)


def _mean_tries(fails: Any, retries: int) -> Any:
    return retries if fails == 1 else (1 - fails**retries) / (1 - fails)


def _log(chance: Any) -> float:
    """Accurate near 1 too. For 0 it is finite, so that no failures at all have the chance 1."""
    if 2 * chance > 1:
        return math.log1p(float(chance - 1))
    return math.log(chance) if float(chance) else -1e6


def _whole_numbers(attempts: ArrayLike) -> Floats:
    try:
        values = np.asarray(attempts)
    except ValueError:  # a ragged list
        values = np.array(None)
    are_numbers = values.dtype.kind in "iuf" and np.isfinite(values).all()
    if not are_numbers or (values != np.floor(values)).any():
        raise InputError(f"attempts must be whole numbers, not {checks.brief(attempts)}")
    checks.require_memory(f"{values.size:,} probabilities", 2000 * values.size)
    return values.astype(np.float64)


def _plain(values: Floats) -> Any:
    return values if values.ndim else float(values)
