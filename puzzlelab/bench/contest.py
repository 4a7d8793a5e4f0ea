"""One race of the benchmarks. Each puzzle's module yields its own from `contests(seed)`."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from puzzlelab.lab.timing.agreement import same
from puzzlelab.lab.timing.racing import race
from puzzlelab.lab.timing.variant import Variant

ONE_CORE: dict[str, Any] = {"workers": 1, "progress": False}
MOST_REPEATS = 10_000


class Sample(NamedTuple):
    """The answer of a variant that did this `share` of the work. Its time is scaled up."""

    answer: Any
    share: float


def sampling(one_in: int, function: Variant) -> Variant:
    """A slow variant, given only the first part of the input, which is a count or a list."""

    def sampled(whole: Any) -> Sample:
        total = whole if isinstance(whole, int) else len(whole)
        count = max(1, total // one_in)
        return Sample(function(count if isinstance(whole, int) else whole[:count]), count / total)

    return sampled


def same_start(first: Any, other: Any) -> bool:
    """Whether the first answer, which may be a sample's, is how the other one starts."""
    return len(first) > 0 and same(first, other[: len(first)])


@dataclass(frozen=True)
class Contest:
    """Variants of one `task`: the reference first, and the fast path last.

    A peer that is not installed is None. `sizes` count `unit`s. `note` says in a few words what an
    answer was. The rest is as in `lab.race`.
    """

    task: str
    unit: str
    sizes: tuple[int, ...]
    variants: Mapping[str, Variant | None]
    setup: Callable[[int], object] = int
    agree: Callable[[Any, Any], object] = same_start
    note: Callable[[Any], str] = lambda _: ""
    fresh: bool = False
    budget: float = 20.0
    most_repeats: int = MOST_REPEATS

    def run(self, repeats: int, stop: threading.Event | None = None) -> pd.DataFrame:
        """`lab.race`'s table, with each row's task, unit, share and note."""
        latest: dict[tuple[str, int], Sample] = {}

        def measured(name: str, function: Variant) -> Variant:
            def call(given: tuple[int, object]) -> Any:
                size, problem = given
                found = function(problem)
                sample = found if isinstance(found, Sample) else Sample(found, 1.0)
                latest[name, size] = sample
                return sample.answer

            return call

        table = race(
            {
                name: measured(name, function)
                for name, function in self.variants.items()
                if function
            },
            self.sizes,
            lambda size: (size, self.setup(size)),
            repeats=min(repeats, self.most_repeats),
            budget=self.budget,
            agree=self.agree,
            fresh=self.fresh,
            progress=False,
            stop=stop,
        )
        keys = list(zip(table["variant"], table["size"], strict=True))
        notes = {key: self.note(sample.answer) or None for key, sample in latest.items()}
        table["share"] = [latest[key].share for key in keys]
        table["seconds"] /= table["share"]
        table["note"] = [notes[key] for key in keys]
        return table.assign(task=self.task, unit=self.unit)
