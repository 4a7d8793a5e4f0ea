"""How far a variant has got in a race, and which larger sizes it is left out of."""

import math
from dataclasses import dataclass, field
from operator import le

from puzzlelab.lab.timing.variant import Measures
from puzzlelab.lab.units import seconds_text

Size = tuple[float, ...]  # one for each of the race's axes

STEEPEST_POWER = 6  # growth beyond this power of the size is extrapolated as exponential


@dataclass
class Standing:
    """A variant runs at the sizes in `measures`, which it has qualified for."""

    name: str
    measures: dict[Size, Measures] = field(default_factory=dict)
    dropped: dict[Size, str] = field(default_factory=dict)  # where it was left out, and why
    failure: tuple[Size, str] | None = None

    def stays_for(self, size: Size, budget: float) -> bool:
        """Whether it goes on to a size. It never passes one that it was left out of."""
        if self.failure or any(_within(other, size) for other in self.dropped):
            return False
        smaller = {other: found for other, found in self.measures.items() if _within(other, size)}
        taken = max((found.best for found in smaller.values()), default=0.0)
        work = {other: found.least_work for other, found in smaller.items()}
        seconds = max(taken, *(_predicted(work, size, axis) for axis in range(len(size))))
        if seconds > budget:
            self.dropped[size] = f"would take about {seconds_text(seconds)} or more"
        return size not in self.dropped

    def fail(self, size: Size, reason: str) -> None:
        """Take it out of this size and the later ones."""
        self.failure = size, reason
        self.dropped.clear()
        self.measures = {other: found for other, found in self.measures.items() if other < size}


def _within(small: Size, large: Size) -> bool:
    return all(map(le, small, large))


def _predicted(work: dict[Size, float], size: Size, axis: int) -> float:
    """Seconds at `size`, if they grow along one axis as they did over its last doubling or more.

    Over a shorter stretch, noise would pass for growth.
    """
    line = {
        other[axis]: seconds
        for other, seconds in work.items()
        if other[:axis] + other[axis + 1 :] == size[:axis] + size[axis + 1 :]
    }
    large = max(line, default=0)
    small = max((n for n in line if n <= large / 2), default=0)
    if not small:
        return 0.0
    rise = max(math.log(line[large] / line[small]), 0.0)
    if rise > STEEPEST_POWER * math.log(large / small):
        steps = (size[axis] - large) / (large - small)
    else:
        steps = math.log(size[axis] / large) / math.log(large / small)
    return line[large] * math.exp(min(rise * steps, 600))
