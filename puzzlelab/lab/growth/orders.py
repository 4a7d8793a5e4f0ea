"""Orders of growth, their names, and how likely each is before any measurement."""

import math
import re
from decimal import Context, Decimal
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

Array = NDArray[Any]

LAWS = ("constant", "logarithmic", "linear", "n log n", "polynomial", "exponential", "factorial")
FACTORIALS, RATE, POWER, LOGS = range(4)
NEARLY = 0.05  # a fitted exponent or base this near to a whole number is written as that
_RAISED = str.maketrans("-0123456789kmn", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹ᵏᵐⁿ")


class Order(NamedTuple):
    """(n!)^factorials · e^(rate·n) · n^power · (log n)^logs. The faster growing is the greater."""

    factorials: float = 0
    rate: float = 0
    power: float = 0
    logs: float = 0

    @property
    def law(self) -> str:
        if self.factorials or self.rate:
            return "factorial" if self.factorials else "exponential"
        if not self.power:
            return "logarithmic" if self.logs else "constant"
        return {(1.0, 0.0): "linear", (1, 1): "n log n"}.get(self[2:], "polynomial")

    def rounded(self) -> "Order":
        """As it is named."""
        rate = math.log(_rounded(math.exp(self.rate))) if 0.1 < self.rate < 10 else self.rate
        return Order(_rounded(self.factorials), rate, _rounded(self.power), self.logs)

    def parts(self, n: str = "n") -> list[str]:
        """Its factors as text, such as ["n²", "log n"]."""
        # A base near 1 needs more digits, since the power magnifies its rounding.
        base = number(self.rate, 3 if abs(self.rate) > 0.05 else 5)
        factorial = _raised(self.factorials)
        texts = [
            (self.power, f"√{n}" if self.power == 0.5 else n + _raised(self.power)),
            (self.rate, base + (n.translate(_RAISED) if n in "kmn" else f"^{n}")),
            (self.factorials, f"({n}!){factorial}" if factorial else f"{n}!"),
            (self.logs, f"log{_raised(self.logs)} {n}"),
        ]
        return [text for exponent, text in texts if exponent]


class Curve(NamedTuple):
    """An order and its prior `weight`. Exponents with a `spread` are free, under a normal prior."""

    weight: float
    mean: Order
    spread: Order = Order()


# The weights of n^power, and then of it times log n, and times log² n.
_POWERS = {
    0: (1, 1, 0.3),
    0.5: (0.3,),
    1: (1.5, 1, 0.03),
    1.5: (0.01,),
    2: (1, 0.2),
    3: (0.5, 0.02),
    4: (0.1,),
}
CURVES = (
    *(
        Curve(weight, Order(0, 0, power, logs))
        for power, weights in _POWERS.items()
        for logs, weight in enumerate(weights)
    ),
    Curve(0.15, Order(power=2.2), Order(power=0.6)),
    Curve(0.02, Order(power=2.2), Order(power=3)),
    Curve(0.001, Order(power=2, logs=1), Order(power=3)),
    *(Curve(0.4 / 3**power, Order(0, math.log(2), power)) for power in range(3)),
    Curve(0.4, Order(rate=0.7), Order(rate=0.6)),
    Curve(0.05, Order(rate=0.7, power=1), Order(rate=0.6, power=1.5)),
    *(Curve(0.4 / 3**power, Order(1, power=power)) for power in range(3)),
    Curve(0.1, Order(1.5), Order(0.35)),
    Curve(0.01, Order(1.5), Order(0.35, rate=0.7)),
    Curve(0.03, Order(2), Order(rate=0.7, power=1)),
)


def factors(n: Array) -> Array:
    """The logarithms of n!, eⁿ, n and log n, along a new last axis."""
    log_n = np.log(n)
    return np.stack([special.gammaln(n + 1), n, log_n, np.log(np.maximum(log_n, 0.01))], -1)


def product(parts: list[str]) -> str:
    """Factors as a student writes them inside O( ): "n·m", or "m log n"."""
    logs = [part for part in parts if re.match("log²? ", part)]
    return " ".join(["·".join(part for part in parts if part not in logs), *logs]).strip() or "1"


def number(log_value: float, digits: int = 3) -> str:
    """A number's text, from its logarithm, as it may be beyond any float."""
    value = Context(digits, traps=[]).exp(Decimal(log_value)).normalize()
    return f"{value:f}" if -4 <= value.adjusted() < 6 else f"{value:e}".replace("+", "")


def _rounded(value: float) -> float:
    return round(value) if abs(value - round(value)) < NEARLY else round(value, 2)


def _raised(exponent: float) -> str:
    text = f"{round(exponent, 2):g}"
    if "." in text:
        return f"^{text.replace('-', '−')}"
    return "" if text == "1" else text.translate(_RAISED)
