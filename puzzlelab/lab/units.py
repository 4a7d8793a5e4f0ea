"""Sizes, durations and counts, worded for people."""

BYTES = {"bytes": 1, "kB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12, "PB": 1e15}
SECONDS = {
    "ns": 1e-9,
    "µs": 1e-6,
    "ms": 1e-3,
    "s": 1,
    "minutes": 60,
    "hours": 3600,
    "days": 86400,
    "years": 3.156e7,
}
MOST_SHOWN = 1e6  # of the largest unit: past that, digits tell nobody anything


def bytes_text(size: float) -> str:
    """A size, such as "162 MB"."""
    return _in_units(size, BYTES)


def seconds_text(seconds: float, digits: int = 3) -> str:
    """A duration, such as "25 s" or "3.2 hours", to so many significant digits."""
    return _in_units(seconds, SECONDS, digits)


def count_text(count: int, noun: str) -> str:
    """A count of things whose plural ends in s, such as "1 word" or "5,000 words"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _in_units(amount: float, units: dict[str, float], digits: int = 3) -> str:
    smallest, *_, largest = units
    if amount >= 0.9995 * MOST_SHOWN * units[largest]:
        return f"over a million {largest}"
    reached = (unit for unit in units if amount >= 0.9995 * units[unit])  # 999.6 kB is 1 MB
    unit = max(reached, key=units.__getitem__, default=smallest)
    shown = float(f"{amount / units[unit]:.{digits}g}")
    is_singular = shown == 1 and unit in ("bytes", "minutes", "hours", "days", "years")
    return f"{shown:,g} {unit.removesuffix('s') if is_singular else unit}"
