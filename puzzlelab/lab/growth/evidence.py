"""Fitting every curve under every guess at the noise, and weighing each fit by its evidence.

A hypothesis is a curve, a makeup of lesser terms, and a level of noise. For an order g,

    cost = scale · drift(n) · (g(n) + a₁·g(n)/u + a₂·g(n)/u² + a₃)

where u is log n if g has such a factor, and otherwise n. The parameters have normal priors, so
Gauss–Newton finds their likeliest values, and Laplace's approximation the chance of the data. That
chance is spread thin by each free parameter, which is what makes a simple law win over one that
only imitates it. The noise follows Student's t, so that one wild reading counts for little. All
hypotheses are fitted at once, as rows of an array.
"""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import special

from puzzlelab.lab.growth.orders import CURVES, LOGS, POWER, Array, Order, factors

# The columns of a hypothesis's parameters.
EXPONENTS, TERMS, SCALE, DRIFT = slice(4), slice(4, 8), 8, slice(9, 11)
PARAMETERS = 11
GROWS = np.array([[1], [1], [1], [0]])  # the last of the four terms is the start-up cost

NOISES = (*(0.3 / 2**halvings for halvings in range(8)), 0.0003)  # as shares of the cost
FREEDOM = T_VARIANCE = 3  # of Student's t
ANY_SCALE = 3  # the spread of the log of the scale
MOST_STEPS = 8
HOPELESS = 8  # in log evidence, behind the same hypothesis with more noise

HYPOTHESIS = np.dtype(
    [
        ("curve", int),
        ("mean", float, PARAMETERS),  # a parameter is mean + spread·z, and z is standard normal
        ("spread", float, PARAMETERS),
        ("z", float, PARAMETERS),
        ("covariance", float, (PARAMETERS, PARAMETERS)),  # of z
        ("lowering", float, (4, 4)),  # each term's exponents, less the leading term's
        ("anchors", float, (4, 4)),  # the `factors` of the size at which each term is measured
        ("units", float, 4),  # the log of the cost there
        ("noise", float),
        ("log_prior", float),
        ("log_weight", float),
    ]
)


class Makeup(NamedTuple):
    """What a cost has beside its order, and the prior `weight` of having just that.

    `means` and `spreads` are for the four terms, as shares of the cost where each is measured.
    `drift` is the spread of a slow change in the cost of a step, as caches cause.
    """

    weight: float
    means: tuple[float, ...] = (1, 0, 0, 0.3)
    spreads: tuple[float, ...] = (0, 0.5, 0.5, 0.5)
    drift: float = 0


MAKEUPS = (
    Makeup(0.2, (1, 0, 0, 0), (0, 0, 0, 0)),
    Makeup(0.25, spreads=(0, 0, 0, 0.5)),
    Makeup(0.3),
    Makeup(0.17, drift=0.2),
    Makeup(0.03, drift=0.65),
    Makeup(0.03, (0.4, 0, 0, 1), (0.25, 0, 0, 0)),  # mostly start-up, even at the largest size
)


def values(fits: Array) -> Array:
    return np.asarray(fits["mean"] + fits["spread"] * fits["z"])


def exponents(fits: Array) -> Array:
    """The `Order` of each of the four terms of each hypothesis."""
    return np.asarray((values(fits)[:, None, EXPONENTS] + fits["lowering"]) * GROWS)


def log_costs_at(n: Array, fits: Array) -> tuple[Array, Array]:
    """Each hypothesis's log cost at each size, and its derivatives by z."""
    value = values(fits)
    growth = factors(n)[:, None] - fits["anchors"][:, None]  # hypothesis, size, term, factor
    logs = fits["units"][:, None] + np.einsum("hstf,htf->hst", growth, exponents(fits))
    largest = logs.max(axis=2, keepdims=True)
    terms = np.exp(logs - largest)
    total = np.maximum(terms @ value[:, TERMS, None], 1e-12)
    terms /= total
    across = growth[..., 0, POWER] / np.ptp(growth[..., POWER], axis=2)  # from -1 to 0
    trend = np.dstack([np.ones_like(across), across, across * (across + 1)])
    by_exponents = np.einsum("hst,hstf->hsf", terms * value[:, None, TERMS], growth * GROWS)
    return (
        (largest + np.log(total) + trend @ value[:, SCALE:, None])[..., 0],
        np.dstack([by_exponents, terms, trend]) * fits["spread"][:, None],
    )


def fit(n: Array, log_costs: Array) -> Array:
    """The hypotheses, fitted. Their `log_weight`s are the logs of chances that add up to 1."""
    fits, levels = _hypotheses(n, log_costs), []
    for noise in NOISES:  # each level starts from the last, so that no fit is stuck far away
        before = fits["log_weight"].copy()
        _descend(fits, n, log_costs, noise)
        levels.append(fits)
        fits = fits[fits["log_weight"] > before - HOPELESS]
    fits = np.concatenate(levels)
    fits["log_weight"] = special.log_softmax(fits["log_weight"])
    return fits


def _descend(fits: Array, n: Array, log_costs: Array, noise: float) -> None:
    """Reweighted Gauss–Newton. A step that does not help is taken back, and tried shorter."""

    def linearised(fits: Array) -> tuple[Array, Array, Array]:
        fitted, slopes = log_costs_at(n, fits)
        errors, z = (fitted - log_costs) / noise, fits["z"]
        slopes = np.clip(slopes / noise, -1e6, 1e6)
        weighted = slopes.mT * ((FREEDOM + 1) / (FREEDOM + errors**2))[:, None]
        surprise = (FREEDOM + 1) * np.log1p(errors**2 / FREEDOM) + 2 * math.log(noise)
        misfit = surprise.sum(axis=1) + (z**2).sum(axis=1)
        gradient = weighted @ errors[..., None] + z[..., None]
        return misfit, gradient, weighted @ slopes + np.eye(PARAMETERS)

    misfit, gradient, precision = state = linearised(fits)
    moving = np.arange(len(fits))
    for _ in range(MOST_STEPS):
        moved = fits[moving]
        moved["z"] -= np.linalg.solve(precision[moving], gradient[moving])[..., 0]
        gradient[moving] /= 4
        tried = linearised(moved)
        gain = misfit[moving] - tried[0]
        for kept, new in zip((fits, *state), (moved, *tried), strict=True):
            kept[moving[gain > 0]] = new[gain > 0]
        moving = moving[np.abs(gain) > 0.1]
    fits["noise"] = noise
    fits["covariance"] = np.linalg.inv(precision)
    fits["log_weight"] = fits["log_prior"] - (misfit + np.linalg.slogdet(precision)[1]) / 2


def _hypotheses(n: Array, log_costs: Array) -> Array:
    fits = np.zeros(len(CURVES) * len(MAKEUPS), HYPOTHESIS)
    for row, (curve, makeup) in zip(fits, product(CURVES, MAKEUPS), strict=True):
        weight, mean, spread = curve
        chance, means, spreads, drift = makeup
        row["curve"] = CURVES.index(curve)
        is_absurd = makeup is MAKEUPS[-1] and mean > Order(power=2)  # it would fit any last jump
        row["log_prior"] = math.log(weight * chance) - 1000 * is_absurd
        lowered = LOGS if mean.logs else POWER
        steps = np.array([0.5, 1] if mean.law == "linear" else [1, 2])
        row["lowering"][1:3, lowered] = -steps
        # A lower term must itself grow, and a constant needs no start-up cost beside it.
        has = np.r_[1, (steps <= mean[lowered]) & (steps < sum(mean)), any(mean)]
        row["mean"] = *mean, *has * means, 0, drift / 2, 0  # steps more often slow down
        row["spread"] = *spread, *has * spreads, ANY_SCALE, drift, drift
    anchors = [-1, 0, 0, 0]  # each term is measured where its share of the cost is greatest
    fits["anchors"], fits["units"] = factors(n[anchors]), log_costs[anchors]
    # Free exponents start where they explain the whole rise.
    run = np.ptp(factors(n), axis=0)
    missing = log_costs[-1] - log_costs[0] - fits["mean"][:, EXPONENTS] @ run
    reach = fits["spread"][:, EXPONENTS] * run
    fits["z"][:, EXPONENTS] = np.linalg.pinv(reach[..., None])[:, 0] * missing[:, None]
    fits["log_weight"] = -np.inf
    return fits
