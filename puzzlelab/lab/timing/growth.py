"""Which law of growth fits measured costs, if the data can tell.

Every law is fitted to the logarithm of the cost, since timing noise is a share of the time:

    cost = exp(scale + fixed(n) + slope * varied(n)) [+ overhead]
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import special

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.estimate import Estimate

Floats = NDArray[np.float64]

FEWEST_SIZES = 4
LEAST_NOISE = 0.01  # even exact counts have lower-order terms, which must not decide
MOST_NOISE = 0.3
CONFIDENCE = 0.995  # a law is ruled out when its misfit exceeds the best one's with this confidence


def _log_log(n: Floats) -> Floats:
    return np.log(np.log(np.maximum(n, 2)))


class _Law(NamedTuple):
    fixed: Callable[[Floats], Floats]
    varied: Callable[[Floats], Floats] | None = None
    imitates: tuple[str, ...] = ("constant",)  # simpler laws that it fits as well as they do


_LAWS = {
    "constant": _Law(np.zeros_like),
    "logarithmic": _Law(_log_log, imitates=()),
    "linear": _Law(np.log, imitates=()),
    "n log n": _Law(lambda n: np.log(n) + _log_log(n), imitates=()),
    "polynomial": _Law(np.zeros_like, np.log, ("constant", "logarithmic", "linear", "n log n")),
    "exponential": _Law(np.zeros_like, np.asarray),
    "factorial": _Law(np.zeros_like, lambda n: special.gammaln(n + 1)),
}


class _Fit(NamedTuple):
    model: str
    parameters: int
    misfit: float  # the sum of squared errors in log cost
    scale: float
    slope: float
    slope_error: float  # the slope's standard error, if the noise were 1
    log_overhead: float

    def log_cost(self, n: Floats) -> Floats:
        law = _LAWS[self.model]
        grown = self.scale + law.fixed(n) + (self.slope * law.varied(n) if law.varied else 0)
        return np.logaddexp(grown, self.log_overhead)


@dataclass(frozen=True, eq=False, repr=False)
class Growth:
    """A verdict on how a cost grows.

    Args:
        model: constant, logarithmic, linear, n log n, polynomial, exponential, factorial or
            undecided.
        parameter: The base of an exponential, b in c·(n!)ᵇ, and otherwise the exponent of n. When
            undecided, it is the first candidate's.
        candidates: The laws that the data leave open.
        ranking: Every law, best first, with its typical error as a share of the cost.

    Example:
        >>> from puzzlelab import lab
        >>> growth = lab.fit_growth(range(2, 10), [5 * 3**n for n in range(2, 10)])
        >>> growth.model, round(growth.parameter.value), round(growth.predict(10))
        ('exponential', 3, 295245)
    """

    model: str
    parameter: Estimate
    candidates: tuple[str, ...]
    ranking: pd.DataFrame
    _fit: _Fit = field(kw_only=True)

    def predict(self, sizes: ArrayLike) -> Any:
        """The cost by the first law in the ranking.

        Args:
            sizes: A size above zero, or several.

        Returns:
            A float for one size, and an array for several.
        """
        with np.errstate(over="ignore"):
            costs = np.exp(self._fit.log_cost(np.exp(_logs("sizes", np.ravel(sizes)))))
        return costs.reshape(np.shape(sizes)) if np.ndim(sizes) else float(costs[0])

    def __repr__(self) -> str:
        if self.model == "undecided":
            return f"undecided: {' or '.join(self.candidates) or 'no law fits'}"
        term = {"exponential": "base", "factorial": "power of n!"}.get(self.model, "exponent")
        return f"{self.model}, {term} {self.parameter}" if _LAWS[self.model].varied else self.model


def fit_growth(sizes: Iterable[float], costs: Iterable[float]) -> Growth:
    """The simplest law that fits the costs about as well as the best one does.

    Each law may add a fixed overhead, at the price of one more parameter.

    Args:
        sizes: Each above zero. With fewer than four different ones the verdict is "undecided".
        costs: A time, count or number of bytes for each. Repeats at a size count as their median.

    Returns:
        The verdict, which can also predict.

    Example:
        >>> from puzzlelab import lab
        >>> sizes = [10, 20, 40, 80, 160]
        >>> lab.fit_growth(sizes, [n**2 for n in sizes])
        polynomial, exponent 2.0000 ± 0.0020
    """
    log_sizes, log_costs = _logs("sizes", sizes), _logs("costs", costs)
    if len(log_sizes) != len(log_costs):
        raise InputError(
            f"there are {len(log_sizes):,} sizes and {len(log_costs):,} costs: "
            "give a cost for each size"
        )
    medians = pd.Series(log_costs).groupby(log_sizes).median()
    if len(medians) < 2 or medians.index[-1] > math.log(1e100):
        raise InputError("a fit needs at least two different sizes, none of them over 1e100")
    n, y = np.exp(medians.index.to_numpy()), np.asarray(medians, np.float64)
    fits = [fit for model in _LAWS for fit in _fits(model, n, y)]

    def freedom(fit: _Fit) -> int:
        return max(len(n) - fit.parameters, 1)

    best = min(fits, key=lambda fit: fit.misfit / freedom(fit))
    noise = max(math.sqrt(best.misfit / freedom(best)), LEAST_NOISE)
    allowed = best.misfit + noise**2 * special.fdtri(1, max(freedom(best), 3), CONFIDENCE)
    fits.sort(
        key=lambda fit: (
            (0, fit.parameters, fit.misfit) if fit.misfit <= allowed else (1, 0, fit.misfit)
        )
    )
    by_model = {
        model: next(f for f in fits if f.model == model)
        for model in dict.fromkeys(f.model for f in fits)
    }
    winner = fits[0]
    candidates = [
        model for model, fit in by_model.items() if fit.misfit <= allowed and _rivals(fit, winner)
    ]
    if len(n) < FEWEST_SIZES:
        candidates = list(by_model)
    elif noise > max(MOST_NOISE, 0.1 * y.std()):
        candidates = []
    ranking = pd.DataFrame(
        [
            (m, math.sqrt(f.misfit / freedom(f)), f.parameters, f.misfit <= allowed)
            for m, f in by_model.items()
        ],
        columns=["model", "error", "parameters", "adequate"],
    )
    sloped = winner if _LAWS[winner.model].varied else by_model["polynomial"]
    model = winner.model if len(candidates) == 1 else "undecided"
    return Growth(model, _parameter(sloped, len(n)), tuple(candidates), ranking, _fit=winner)


def _rivals(fit: _Fit, winner: _Fit) -> bool:
    """Whether an adequate fit is another explanation, and not just the winner with more freedom."""
    if fit.parameters <= winner.parameters:
        return True
    return fit.log_overhead == -math.inf and winner.model not in _LAWS[fit.model].imitates


def _parameter(fit: _Fit, count: int) -> Estimate:
    freedom = count - fit.parameters
    arm = (
        special.stdtrit(freedom, 0.975) * fit.slope_error * math.sqrt(fit.misfit / freedom)
        if freedom
        else math.inf
    )
    ends = fit.slope + np.array([0, -1, 1]) * min(max(arm, 1e-3 * abs(fit.slope)), 1e300)
    with np.errstate(over="ignore"):
        value, low, high = np.exp(ends) if fit.model == "exponential" else ends
    return Estimate(
        float(value), *((float(low), float(high)) if freedom else (-math.inf, math.inf)), count
    )


def _fits(model: str, n: Floats, y: Floats) -> list[_Fit]:
    """The law alone and, where there are sizes to spare, with an overhead."""
    from scipy import optimize  # slow to import

    law = _LAWS[model]
    varied = law.varied(n) if law.varied else np.zeros_like(n)
    unit = float(varied.std()) or 1.0
    design = np.column_stack([np.ones_like(n), varied / unit])[:, : 2 if law.varied else 1]
    fixed, width = law.fixed(n), design.shape[1]

    def described(values: Floats, errors: Floats, jacobian: Floats) -> _Fit:
        spread = math.sqrt(abs(np.linalg.pinv(jacobian.T @ jacobian)[width - 1, width - 1])) / unit
        slope, overhead = (
            values[1] / unit if law.varied else 0.0,
            values[-1] if len(values) > width else -math.inf,
        )
        return _Fit(model, len(values), float(errors @ errors), values[0], slope, spread, overhead)

    def errors_with_overhead(values: Floats) -> Any:
        return np.logaddexp(design @ values[:-1] + fixed, values[-1]) - y

    plain = np.linalg.lstsq(design, y - fixed)[0].astype(np.float64)
    fits = [described(plain, design @ plain + fixed - y, design)]
    if model != "constant" and len(n) >= width + 4:
        upper = slice(len(n) // 2, None)
        start = np.append(np.linalg.lstsq(design[upper], (y - fixed)[upper])[0], y.min() - 1)
        found = optimize.least_squares(errors_with_overhead, start, max_nfev=60)
        fits.append(described(found.x, found.fun, np.asarray(found.jac)))
    return fits


def _logs(name: str, values: Iterable[Any]) -> Floats:
    """Logarithms, taken one by one because an exact count may be too large for a float."""
    items = checks.collection(name, values)
    for item in items:
        if (item if type(item) is int else checks.number(f"each of the {name}", item)) <= 0:
            raise InputError(f"each of the {name} must be above zero, not {checks.brief(item)}")
    return np.array([math.log(item) for item in items])
