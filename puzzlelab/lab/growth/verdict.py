"""`fit_growth`: the verdict on how a cost grows, with its formula and its predictions."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.estimate import Estimate
from puzzlelab.lab.growth import evidence, laws
from puzzlelab.lab.growth.evidence import DRIFT, EXPONENTS, Data, Posterior
from puzzlelab.lab.growth.formula import formula
from puzzlelab.lab.growth.laws import FACTORIALS, LAWS, POWER, RATE, Array

FEWEST_SIZES, MOST_SIZES = 4, 50
LARGEST_SIZE = 1e100
RULED_OUT = 0.04  # a law with less chance than this
LAWLESS = 0.3  # the typical error of a best fit that explains too little to rule anything out
PARAMETERS = {"exponential": (RATE, "base"), "factorial": (FACTORIALS, "power of n!")}


class Growth:
    """A verdict on how a cost grows, as `fit_growth` returns it.

    Args:
        data: The sizes, and the logs of their costs.

    Attributes:
        model: constant, logarithmic, linear, n log n, polynomial, exponential or factorial; or
            undecided, if more than one is open.
        candidates: The laws that the data leave open, likeliest first.
        parameter: The base of an exponential, b in c·(n!)ᵇ, and otherwise the exponent of n. When
            undecided, it is the first candidate's.
        formula: The likeliest law with its constants, as text.
        ranking: A row for each law, likeliest first: `model`, its `chance`, its typical `error` as
            a share of the cost, its number of `parameters`, whether it is `adequate`, and its
            `formula`.

    Example:
        >>> from puzzlelab import lab
        >>> growth = lab.fit_growth(range(2, 10), [5 * 3**n for n in range(2, 10)])
        >>> growth.model, growth.formula, round(growth.predict(10), -3)
        ('exponential', '5·3ⁿ', 295000.0)
    """

    def __init__(self, data: Data) -> None:
        curves = laws.curves(*data)
        posterior = evidence.fit(curves, data)
        names = np.array([curve.law for curve in curves])[posterior.hypotheses.curve]
        self._fits = {law: posterior.rows(names == law) for law in LAWS}
        total = special.logsumexp(posterior.log_weight)
        table = pd.DataFrame([_summary(law, fit, total) for law, fit in self._fits.items()])
        table = table.sort_values("log_chance", ascending=False, ignore_index=True)
        can_tell = len(data.n) >= FEWEST_SIZES and table["error"][0] < LAWLESS
        table["chance"] = np.exp(table["log_chance"])
        table["adequate"] = table["chance"].ge(RULED_OUT) | (not can_tell)
        self.ranking = table[["model", "chance", "error", "parameters", "adequate", "formula"]]
        self.candidates: tuple[str, ...] = tuple(table["model"][table["adequate"]])
        self.model = self.candidates[0] if len(self.candidates) == 1 else "undecided"
        self.formula: str = table["formula"][0]
        self.parameter = self._parameter(self.candidates[0])

    def predict(self, sizes: ArrayLike, *, interval: bool = False, law: str | None = None) -> Any:
        """The cost at other sizes, by the `formula`.

        Args:
            sizes: A size above zero, or several.
            interval: Whether to add a 95% interval. It widens with the distance from the measured
                sizes, and covers every law that is still open.
            law: One law to predict by, in place of the candidates.

        Returns:
            A float for one size, and an array for several. With `interval`, an `Estimate` for one
            size, and for several a table of `size`, `value`, `low` and `high`.
        """
        n = np.exp(_logs("sizes", np.ravel(sizes)))
        names = self.candidates if law is None else [checks.choice("law", law, LAWS)]
        with np.errstate(over="ignore"):
            value = np.exp(_log_formula(_likeliest(self._fits[names[0]]), n))
            if not checks.flag("interval", interval):
                return value.reshape(np.shape(sizes)) if np.ndim(sizes) else float(value[0])
            ends = np.exp([_log_interval(self._fits[name], n) for name in names])
        low = np.minimum(value, ends[:, 0].min(axis=0))
        high = np.maximum(value, ends[:, 1].max(axis=0))
        if np.ndim(sizes):
            return pd.DataFrame({"size": np.ravel(sizes), "value": value, "low": low, "high": high})
        return Estimate(float(value[0]), float(low[0]), float(high[0]), self.parameter.n)

    def __repr__(self) -> str:
        if self.model == "undecided":
            if self.ranking["error"][0] >= LAWLESS:
                return "undecided: no law fits"
            return f"undecided: {' or '.join(self.candidates)}"
        if self.model in ("polynomial", *PARAMETERS):
            _, term = PARAMETERS.get(self.model, (POWER, "exponent"))
            return f"{self.model}, {term} {self.parameter}"
        return self.model

    def _parameter(self, law: str) -> Estimate:
        """Its interval is from the curves that leave it free, and the power of n as well."""
        column = EXPONENTS.start + PARAMETERS.get(law, (POWER,))[0]
        fit = self._fits[law if law in PARAMETERS else "polynomial"]
        is_free = fit.hypotheses.spread[:, [column, EXPONENTS.start + POWER]] > 0
        free = fit.rows(np.flatnonzero(is_free.all(axis=1)))
        spread = free.hypotheses.spread[:, column] * np.sqrt(free.covariance[:, column, column])
        low, value, high = _quantiles(free, free.values[:, [column]], spread[:, None])[:, 0]
        if law in ("polynomial", *PARAMETERS):
            value = _likeliest(fit).values[0, column]
        ends = np.array([value, min(low, value), max(high, value)])
        with np.errstate(over="ignore"):
            value, low, high = (np.exp(ends) if law == "exponential" else ends).tolist()
        return Estimate(value, low, high, len(fit.data.n))


def fit_growth(sizes: Iterable[float], costs: Iterable[float]) -> Growth:
    """Which laws of growth can explain the costs, allowing for start-up and lower-order terms.

    Args:
        sizes: Each above zero. With fewer than four different ones the verdict is "undecided".
        costs: A time, count or number of bytes for each. Repeats at a size count as their median.

    Returns:
        The verdict, with its formula. It can also predict.

    Example:
        >>> from puzzlelab import lab
        >>> sizes = [10, 20, 40, 80, 160, 320]
        >>> growth = lab.fit_growth(sizes, [3 * n**2 + 500 for n in sizes])
        >>> growth.model, growth.formula
        ('polynomial', '3·n² + 500')
    """
    log_sizes, log_costs = _logs("sizes", sizes), _logs("costs", costs)
    if len(log_sizes) != len(log_costs):
        raise InputError(
            f"there are {len(log_sizes):,} sizes and {len(log_costs):,} costs: "
            "give a cost for each size"
        )
    medians = pd.Series(log_costs).groupby(log_sizes).median().reset_index()
    if len(medians) < 2 or np.abs(log_sizes).max() > math.log(LARGEST_SIZE):
        raise InputError("a fit needs at least two different sizes, from 1e-100 to 1e100")
    if len(medians) > MOST_SIZES:  # neighbours then count as repeats
        medians = medians.groupby(np.arange(len(medians)) * MOST_SIZES // len(medians)).median()
    log_n, log_medians = medians.to_numpy().T
    return Growth(Data(np.exp(log_n), log_medians))


def _likeliest(fit: Posterior) -> Posterior:
    return fit.rows(np.array([fit.log_weight.argmax()]))


def _summary(law: str, fit: Posterior, total: float) -> dict[str, Any]:
    best = _likeliest(fit)
    errors = _log_formula(best, fit.data.n) - fit.data.log_costs
    return {
        "model": law,
        "log_chance": special.logsumexp(fit.log_weight) - total,
        "error": math.sqrt(np.mean(errors**2)),
        "parameters": np.count_nonzero(best.hypotheses.spread[0, : DRIFT.start]),
        "formula": formula(best),
    }


def _log_formula(best: Posterior, n: Array) -> Array:
    values = best.values
    values[:, DRIFT] = 0  # a property of the measurements, not of the law
    return np.asarray(evidence.log_costs_at(n, values, best.hypotheses, best.data)[0][0])


def _log_interval(fit: Posterior, n: Array) -> Array:
    """The ends of the range in which one law expects a new measurement at each size."""
    fit = fit.rows(fit.log_weight > fit.log_weight.max() - 10)
    centres, slopes = evidence.log_costs_at(n, fit.values, fit.hypotheses, fit.data)
    slopes = slopes * fit.hypotheses.spread[:, None, :]
    variances = np.abs((slopes @ fit.covariance * slopes).sum(axis=2))
    spreads = np.hypot(np.sqrt(variances), evidence.noise_at(n, fit.hypotheses, fit.data))
    return _quantiles(fit, centres, spreads)[::2]


def _quantiles(fit: Posterior, centres: Array, spreads: Array) -> Array:
    """The 2.5%, 50% and 97.5% points of each column's mixture of normal laws, by bisection."""
    weights = special.softmax(fit.log_weight)
    wanted = np.array([[0.025], [0.5], [0.975]])
    low = np.tile((centres - 3 * spreads).min(axis=0), (3, 1))
    high = np.tile((centres + 3 * spreads).max(axis=0), (3, 1))
    for _ in range(40):
        middle = (low + high) / 2
        is_below = weights @ special.ndtr((middle[:, None] - centres) / spreads) < wanted
        low, high = np.where(is_below, middle, low), np.where(is_below, high, middle)
    return np.asarray(middle)


def _logs(name: str, values: Iterable[Any]) -> Array:
    """Logarithms, taken one by one because an exact count may be too large for a float."""
    items = checks.collection(name, values)
    for item in items:
        if (item if type(item) is int else checks.number(f"each of the {name}", item)) <= 0:
            raise InputError(f"each of the {name} must be above zero, not {checks.brief(item)}")
    return np.array([math.log(item) for item in items])
