"""Fitting every curve under every guess at the noise, and weighing each fit by its evidence.

A hypothesis is a curve, a choice of which lesser terms it has, and a level of noise. Its parameters
have normal priors, so Gauss–Newton finds their likeliest values, and Laplace's approximation the
chance of the data. That chance is spread thin by each free parameter, which is what makes a simple
law win over one that only imitates it. All hypotheses are fitted at once, as rows of arrays.
"""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from puzzlelab.lab.growth.laws import Array, Curve, factors

# The columns of a hypothesis's parameters.
SCALE, EXPONENTS, LESSER, DRIFT = 0, slice(1, 5), slice(5, 8), slice(8, 10)
PARAMETERS = 10

# As shares of the cost. The first is for exact counts, whose small terms are worth finding.
NOISES = (0.0003, *(0.003 * 2**doublings for doublings in range(8)))
DRIFTS = {0.0: 0.5, 0.06: 0.5}  # a slow change of pace with the size, as caches cause
STEPS, STEPS_BEFORE_PRUNING = 30, 6
HOPELESS = 40.0  # in log evidence, behind the best hypothesis


class Makeup(NamedTuple):
    """Spreads of the `start_up` cost and the `lower` terms, as shares of the cost where largest.

    `leading` is the spread of the log of the leading term's share at the largest size, and `quirks`
    the extra noise at the smallest size, which fades as 1/n.
    """

    weight: float
    leading: float
    start_up: float = 0.0
    lower: float = 0.0
    quirks: float = 0.0


MAKEUPS = (
    Makeup(0.25, leading=0.15),
    Makeup(0.35, leading=0.4, start_up=0.7),
    Makeup(0.25, leading=0.4, start_up=0.7, lower=0.4),
    Makeup(0.15, leading=0.4, start_up=0.7, lower=0.4, quirks=0.1),
)


class Hypotheses(NamedTuple):
    """A row for each. A parameter is `mean + spread * z`, where z has a standard normal prior.

    `lesser` holds the exponents of the three lesser terms, and `units` the log of the constant
    that a parameter of 1 gives each.
    """

    curve: Array
    log_prior: Array
    mean: Array
    spread: Array
    lesser: Array
    units: Array
    noise: Array
    quirks: Array

    def rows(self, chosen: Array) -> "Hypotheses":
        return Hypotheses(*(column[chosen] for column in self))


class Data(NamedTuple):
    """The sizes in order, and the log of the cost at each."""

    n: Array
    log_costs: Array


class Posterior(NamedTuple):
    """The likeliest `z` of each hypothesis, its `covariance`, and the `log_weight` of the fit."""

    data: Data
    hypotheses: Hypotheses
    z: Array
    covariance: Array
    log_weight: Array

    @property
    def values(self) -> Array:
        return np.asarray(self.hypotheses.mean + self.hypotheses.spread * self.z)

    def rows(self, chosen: Array) -> "Posterior":
        return Posterior(self.data, self.hypotheses.rows(chosen), *(a[chosen] for a in self[2:]))


def log_costs_at(
    n: Array, values: Array, hypotheses: Hypotheses, data: Data
) -> tuple[Array, Array]:
    """Each hypothesis's log cost at each size, and its derivatives by the parameters."""
    growth = factors(n) - factors(data.n[-1:])
    leading = data.log_costs[-1] + values[:, [SCALE]] + values[:, EXPONENTS] @ growth.T
    lesser = factors(n)[:, :2] @ hypotheses.lesser + hypotheses.units[:, None, :]
    largest = np.maximum(leading, lesser.max(axis=2))
    leading, lesser = np.exp(leading - largest), np.exp(lesser - largest[..., None])
    total = np.maximum(leading + (lesser @ values[:, LESSER, None])[..., 0], 1e-12)
    across = 1 + 2 * np.log(n / data.n[-1]) / np.log(data.n[-1] / data.n[0])  # from -1 to 1
    drift = np.column_stack([across, across**2 - 0.5])
    slopes = np.empty((*total.shape, PARAMETERS))
    slopes[..., SCALE] = leading / total
    slopes[..., EXPONENTS] = slopes[..., [SCALE]] * growth
    slopes[..., LESSER] = lesser / total[..., None]
    slopes[..., DRIFT] = drift
    return largest + np.log(total) + values[:, DRIFT] @ drift.T, slopes


def noise_at(n: Array, hypotheses: Hypotheses, data: Data) -> Array:
    quirks = hypotheses.quirks[:, None] * data.n[0] / n
    return np.asarray(np.hypot(hypotheses.noise[:, None], quirks))


def fit(curves: list[Curve], data: Data) -> Posterior:
    """Every curve's best hypothesis, and all others that have any weight."""
    hypotheses = _hypotheses(curves, data)
    z = np.zeros_like(hypotheses.mean)
    # Starting with a start-up cost keeps the small sizes from pulling the exponents down.
    start_up = hypotheses.spread[:, LESSER.start]
    z[:, LESSER.start] = np.where(start_up > 0, 0.5, 0)
    # With hardly any noise the steps are too timid, so the first ones allow for more.
    lenient = hypotheses._replace(noise=np.maximum(hypotheses.noise, NOISES[1]))
    rough = _descend(lenient, z, data, STEPS_BEFORE_PRUNING)
    kept = _contenders(rough)
    return _descend(hypotheses.rows(kept), rough.z[kept], data, STEPS)


def _contenders(posterior: Posterior) -> Array:
    curve = posterior.hypotheses.curve
    best = np.full(curve.max() + 1, -np.inf)
    np.maximum.at(best, curve, posterior.log_weight)
    is_near_own_best = posterior.log_weight >= best[curve] - 5
    return np.flatnonzero(is_near_own_best | (posterior.log_weight > best.max() - HOPELESS))


def _descend(hypotheses: Hypotheses, z: Array, data: Data, steps: int) -> Posterior:
    """Gauss–Newton. A step that does not help is taken back, and tried shorter."""
    noise = noise_at(data.n, hypotheses, data)

    def linearised(z: Array) -> tuple[Array, Array, Array]:
        values = hypotheses.mean + hypotheses.spread * z
        fitted, slopes = log_costs_at(data.n, values, hypotheses, data)
        errors = (fitted - data.log_costs) / noise
        jacobian = np.clip(slopes * hypotheses.spread[:, None, :] / noise[..., None], -1e6, 1e6)
        return (errors**2).sum(axis=1) + (z**2).sum(axis=1), errors, jacobian

    misfit, errors, jacobian = linearised(z)
    stride = np.ones(len(z))
    for _ in range(steps):
        gradient = jacobian.mT @ errors[..., None] + z[..., None]
        step = np.linalg.solve(jacobian.mT @ jacobian + np.eye(PARAMETERS), gradient)[..., 0]
        if (stride * (step * gradient[..., 0]).sum(axis=1)).max() < 0.01:
            break
        moved = z - stride[:, None] * step
        tried = linearised(moved)
        helped = tried[0] < misfit
        for kept, new in zip((z, misfit, errors, jacobian), (moved, *tried), strict=True):
            kept[helped] = new[helped]
        stride = np.where(helped, np.minimum(2 * stride, 1), stride / 4)
    precision = jacobian.mT @ jacobian + np.eye(PARAMETERS)
    log_evidence = -(misfit + np.linalg.slogdet(precision)[1]) / 2 - np.log(noise).sum(axis=1)
    log_weight = hypotheses.log_prior + log_evidence
    return Posterior(data, hypotheses, z, np.linalg.inv(precision), log_weight)


def _hypotheses(curves: list[Curve], data: Data) -> Hypotheses:
    rows = []
    for number, curve in enumerate(curves):
        lesser = np.zeros((2, 3))  # the first is the start-up cost, n⁰
        for place, term in enumerate(curve.lower, 1):
            lesser[:, place] = term
        units = (data.log_costs[:, None] - factors(data.n)[:, :2] @ lesser).min(axis=0)
        for makeup, (drift, chance) in product(MAKEUPS, DRIFTS.items()):
            mean, spread = np.zeros((2, PARAMETERS))
            mean[EXPONENTS], spread[EXPONENTS] = np.transpose(curve.exponents)
            spread[SCALE] = makeup.leading
            spread[LESSER][0] = 0 if curve.law == "constant" else makeup.start_up
            spread[LESSER][1 : 1 + len(curve.lower)] = makeup.lower
            spread[DRIFT] = drift, drift / 2
            log_prior = math.log(curve.weight * makeup.weight * chance)
            shared = number, log_prior, mean, spread, lesser, units
            rows += [(*shared, noise, makeup.quirks) for noise in NOISES]
    return Hypotheses(*map(np.array, zip(*rows, strict=True)))
