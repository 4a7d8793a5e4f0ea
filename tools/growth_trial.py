"""How often `lab.race` and `lab.fit_growth` name the laws of ten textbook functions.

For example, `python -m tools.growth_trial cpu 3 6` runs three rounds beside six busy processes.
"""

import argparse
import math
import statistics
import subprocess
import sys
import timeit
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from puzzlelab import lab
from puzzlelab.lab.timing.steps import count_steps
from tools.textbook import EXAMPLES, Example

REPEATS = 5
OUTCOMES = ("right", "undecided", "wrong")
# It ends with its parent, even one that is killed, as its input then closes.
BUSY = """
import os, sys, threading
threading.Thread(target=lambda: (sys.stdin.read(), os._exit(0))).start()
while True: pass
"""


def verdict(example: Example, measure: str) -> lab.Growth:
    """The fit to one race, measured in "steps" or by the "wall" or "cpu" clock."""
    table = lab.race(
        {example.function.__name__: example.function},
        example.sizes,
        example.make,
        repeats=REPEATS,
        budget=math.inf,
        steps=measure == "steps",
        clock="cpu" if measure == "cpu" else "wall",
        progress=False,
    )
    return lab.fit_growth(table["size"], table["steps" if measure == "steps" else "seconds"])


def outcome(growth: lab.Growth, law: str) -> str:
    """A verdict that rules out the true law is wrong, even if it is undecided among the others."""
    if law not in growth.candidates:
        return "wrong"
    return "right" if growth.model == law else "undecided"


def slowing(example: Example) -> float:
    """A call's time while its steps are counted, over its plain time, at the largest size."""
    given = example.make(example.sizes[-1])
    calls = partial(count_steps, example.function, given), partial(example.function, given)
    counted, plain = (min(timeit.repeat(call, number=1, repeat=3)) for call in calls)
    return counted / plain


@contextmanager
def busy_processes(count: int) -> Iterator[None]:
    with ExitStack() as stack:
        for _ in range(count):
            command = [sys.executable, "-c", BUSY]
            stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE))
        yield


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["steps", "wall", "cpu"])
    parser.add_argument("rounds", type=int, nargs="?", default=1)
    parser.add_argument("busy", type=int, nargs="?", default=0, help="processes to run beside it")
    options = parser.parse_args()
    total = Counter[str]()
    with busy_processes(options.busy):
        for number in range(1, options.rounds + 1):
            tally = Counter[str]()
            for example in EXAMPLES:
                growth = verdict(example, options.measure)
                found = outcome(growth, example.law)
                tally[found] += 1
                print(f"  {example.function.__name__:18} {found:10} {growth}", flush=True)
            print(f"Round {number}: {_counts(tally)}")
            total += tally
    print(f"In all: {_counts(total)}")
    factors = sorted(map(slowing, EXAMPLES))
    spread = f"from {factors[0]:.1f} to {factors[-1]:.1f}"
    print(f"Counting steps slows a call {statistics.median(factors):.1f} times ({spread})")


def _counts(tally: Counter[str]) -> str:
    return ", ".join(f"{tally[name]} {name}" for name in OUTCOMES)


if __name__ == "__main__":
    main()
