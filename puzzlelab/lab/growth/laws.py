"""The laws of growth, each as a few curves, and how likely each curve is before any measurement.

Every curve has one form, a leading term and up to three lesser ones:

    cost = c · n^power · (log n)^logs · e^(rate·n) · (n!)^factorials  +  a₀ + a₁·g₁(n) + a₂·g₂(n)

A curve fixes some of the four exponents, and gives the others a normal prior.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

Array = NDArray[Any]

LAWS = ("constant", "logarithmic", "linear", "n log n", "polynomial", "exponential", "factorial")
POWER, LOGS, RATE, FACTORIALS = range(4)


class Prior(NamedTuple):
    mean: float = 0.0
    spread: float = 0.0


class Term(NamedTuple):
    """n^power · (log n)^logs."""

    power: float = 0.0
    logs: float = 0.0


class Curve(NamedTuple):
    """One of a `law`'s curves. The `weight`s of a law add up to about 1."""

    law: str
    weight: float
    power: Prior = Prior()
    logs: Prior = Prior()
    rate: Prior = Prior()
    factorials: Prior = Prior()
    lower: tuple[Term, ...] = ()

    @property
    def exponents(self) -> tuple[Prior, ...]:
        return self.power, self.logs, self.rate, self.factorials


ONE = Prior(1)
LINEAR = Term(power=1)
ANY_FACTOR = Prior(0.5, 1.2)  # the power of n beside an exponential or a factorial
ROUND_POWERS = {0.5: 0.06, 1.5: 0.04, 2: 0.35, 3: 0.2, 4: 0.06, 5: 0.02}


def factors(n: Array) -> Array:
    """The logarithms of n, log n, eⁿ and n!, in a row for each size."""
    log_n = np.log(n)
    return np.column_stack([log_n, np.log(np.maximum(log_n, 1e-9)), n, special.gammaln(n + 1)])


def curves(n: Array, log_costs: Array) -> list[Curve]:
    """The curves to try. Free exponents are centred on the slope among the largest sizes."""
    upper = slice(min(len(n) * 2 // 3, len(n) - 2), None)
    rise = log_costs[-1] - log_costs[upper][0]
    run = np.maximum(np.ptp(factors(n[upper]), axis=0), 1e-12)
    power = min(max(rise / run[POWER], 0.25), 30)
    # An exponential that grows less than this over all the sizes is no explanation of them.
    rate = max(rise / run[RATE], 1.5 / (n[-1] - n[0]))
    # Few exponentials have a base below 1.1. The 0.4 pays for centring the rate on the data.
    chance = 0.4 * min(max(rate / 0.1, 0.02), 1)
    exponential = Curve("exponential", chance, rate=Prior(0.9 * rate, 0.2 * rate), lower=(LINEAR,))
    return [
        Curve("constant", 1),
        Curve("logarithmic", 1, logs=ONE),
        Curve("linear", 1, ONE, lower=(Term(logs=1),)),
        Curve("n log n", 1, ONE, ONE, lower=(LINEAR,)),
        *(_polynomial(weight, Prior(whole)) for whole, weight in ROUND_POWERS.items()),
        *(_polynomial(_chance_near(near), Prior(near, 0.25)) for near in (power, power + 0.5)),
        *(
            exponential._replace(weight=chance * weight, power=factor)
            for factor, weight in {Prior(): 0.5, ONE: 0.2, Prior(2): 0.05, ANY_FACTOR: 0.25}.items()
        ),
        Curve("factorial", 0.35, factorials=ONE, lower=(LINEAR,)),
        Curve("factorial", 0.25, ANY_FACTOR, factorials=ONE, lower=(LINEAR,)),
        Curve("factorial", 0.15, ANY_FACTOR, rate=Prior(0, 0.7), factorials=ONE),
        Curve("factorial", 0.05, ANY_FACTOR, rate=Prior(0, 0.7), factorials=Prior(2)),
        Curve("factorial", 0.2, ANY_FACTOR, rate=Prior(0, 0.7), factorials=Prior(1.3, 0.45)),
    ]


def _polynomial(weight: float, power: Prior) -> Curve:
    lower = tuple(Term(power.mean - less) for less in (1, 2) if power.mean - less > 0.4)
    return Curve("polynomial", weight, power, lower=lower)


def _chance_near(power: float) -> float:
    """How likely a polynomial is to have a power within a quarter of this one, but no round one."""
    is_unusual = power < 0.4 or 0.8 < power < 1.3  # where a logarithm is the usual cause
    return (0.004 if is_unusual else 0.04) * math.exp(-max(power - 3, 0) / 1.5)
