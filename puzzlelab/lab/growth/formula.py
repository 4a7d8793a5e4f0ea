"""A fitted curve as text, such as "0.5·n² − 0.5·n + 12"."""

import math

import numpy as np

from puzzlelab.lab.growth.evidence import EXPONENTS, LESSER, SCALE, Posterior
from puzzlelab.lab.growth.laws import factors

SMALLEST_SHARE = 0.005  # of the cost, for a term to be worth writing
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def formula(fit: Posterior) -> str:
    """The first of the fit's curves, leading term first. Logarithms are to base 2."""
    values, data = fit.values[0], fit.data
    exponents = values[EXPONENTS]
    log_constant = data.log_costs[-1] + values[SCALE] - factors(data.n[-1:])[0] @ exponents
    text = _term(log_constant, *exponents)
    for place in (1, 2, 0):  # the start-up cost is the least
        share = values[LESSER][place]
        if abs(share) >= SMALLEST_SHARE:
            log_constant = math.log(abs(share)) + fit.hypotheses.units[0, place]
            term = _term(log_constant, *fit.hypotheses.lesser[0, :, place])
            text += f" + {term}" if share > 0 else f" − {term}"
    return text


def _term(
    log_constant: float, power: float, logs: float, rate: float = 0, factorials: float = 0
) -> str:
    parts = [_number(log_constant + logs * math.log(math.log(2)))]
    if power:
        parts.append(_raised("n", power))
    if logs:
        parts.append("log₂ n")
    if rate:
        # A base near 1 needs more digits, since the power magnifies its rounding.
        digits = 3 + max(0, -math.floor(math.log10(abs(rate))))
        parts.append(f"{_number(rate, digits)}ⁿ")
    if factorials:
        parts.append("n!" if factorials == 1 else _raised("(n!)", factorials))
    return "·".join(parts[1:] if parts[0] == "1" and parts[1:] else parts)


def _raised(base: str, exponent: float) -> str:
    text = f"{round(exponent, 2) + 0:g}"
    if text == "1":
        return base
    return f"{base}^{text.replace('-', '−')}" if "." in text else base + text.translate(_RAISED)


def _number(log_value: float, digits: int = 3) -> str:
    """From its logarithm, as it may be beyond any float."""
    log_ten = log_value / math.log(10)
    tens = math.floor(log_ten - math.log10(1 - 0.5 * 10**-digits))  # 9.999 rounds up to 10
    if -4 <= tens < 6:
        return np.format_float_positional(math.exp(log_value), digits, fractional=False, trim="-")
    return f"{10 ** (log_ten - tens):.{digits}g}e{tens}"
