"""The order of a race: each size is qualified for and timed once, and then all are, lap by lap."""

import re
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pandas as pd

from puzzlelab.errors import InputError
from puzzlelab.lab.timing.agreement import Equal, Trial, disagreement
from puzzlelab.lab.timing.entrant import Entrant
from puzzlelab.lab.timing.race_inputs import Input
from puzzlelab.lab.timing.stopwatch import in_turn, stopwatch
from puzzlelab.lab.timing.time_limit import Overdue

MOST_SETUP_SECONDS = 2.0  # for making one size's input again in every lap
LONGEST_REASON = 200
_COLUMNS = ["variant", "size", "repeat", "seconds", "calls", "compile_seconds"]


@dataclass
class Race:
    """`lab.race`'s arguments, and its rows so far.

    Only one input is held at a time, and it is the latest that `setup` made. So memory is bounded,
    and a `setup` may write the same file for every size.
    """

    entrants: list[Entrant]
    setup: Callable[[Any], object]
    reference: Entrant | None
    equal: Equal | None
    repeats: int
    budget: float
    clock: str
    fresh: bool
    memory: bool
    steps: bool
    records_errors: bool
    _rows: list[tuple[Entrant, float, tuple[Any, ...]]] = field(default_factory=list)
    _held: dict[float, Input] = field(default_factory=dict)

    def run(self, sizes: list[float]) -> Iterator[float]:
        """Race, and yield the share that is done between calls."""
        laps_done = 0
        waiting = []
        for size in sizes:
            running = [each for each in self.entrants if each.stays_for(size, self.budget)]
            if not running:
                break
            with stopwatch() as making:
                self._input(size)
            is_costly = making.seconds * (self.repeats - 1) > MOST_SETUP_SECONDS
            if not is_costly:
                waiting.append(size)
            for _ in self._qualify(running, size):
                yield laps_done / (len(sizes) * self.repeats)
            for lap in range(self.repeats if is_costly else 1):
                for _ in self._lap(size, lap):
                    yield laps_done / (len(sizes) * self.repeats)
                laps_done += 1
        share = laps_done / (len(sizes) * self.repeats)
        laps = ((size, lap) for lap in range(1, self.repeats) for size in in_turn(waiting, lap))
        for index, (size, lap) in enumerate(laps):
            for _ in self._lap(size, lap):
                yield share + (1 - share) * index / (len(waiting) * (self.repeats - 1))

    def table(self) -> pd.DataFrame:
        """The rows so far, by size."""
        rows = [row for entrant, size, row in self._rows if size in entrant.measures]
        frame = pd.DataFrame(rows, columns=[*_COLUMNS, "peak_bytes", "steps"])
        frame = frame[_COLUMNS + ["peak_bytes"] * self.memory + ["steps"] * self.steps]
        frame = frame.sort_values("size", kind="stable", ignore_index=True)
        frame.attrs["dropped"] = {each.name: each.dropped for each in self.entrants if each.dropped}
        frame.attrs["failed"] = {each.name: each.failure for each in self.entrants if each.failure}
        frame.attrs["clock"] = self.clock
        return frame

    def _input(self, size: float) -> Input:
        if size not in self._held:
            self._held.clear()
            self._held[size] = Input(partial(self.setup, size), remake=self.fresh)
        return self._held[size]

    def _qualify(self, running: list[Entrant], size: float) -> Iterator[None]:
        """Check the answers, and take the measures that need no repeats."""
        source = self._input(size)
        yield from self._judge(running, size, source)
        for entrant in running:
            if size in entrant.measures:
                with self._answering(entrant, size):
                    entrant.prepare(size, source, self.budget)
                    if self.memory:
                        entrant.weigh(size, source)
                    if self.steps:
                        entrant.count(size, source)
                yield

    def _judge(self, running: list[Entrant], size: float, source: Input) -> Iterator[None]:
        """Call each variant once, and hold its answer to the reference's or to the others'."""
        camps: list[tuple[Trial, list[Entrant]]] = []  # an answer, and all who gave it
        if self.reference is not None:
            with _noting(f"in the reference, at size {size:,}"):
                camps.append((self.reference.try_out(size, source), []))
        for entrant in running:
            yield
            with self._answering(entrant, size):
                trial = _unless_refused(entrant, size, source)
            if size not in entrant.measures or self.equal is None:
                continue
            difference = ""
            for leader, members in camps:
                if not (difference := self._difference(leader, trial)):
                    members.append(entrant)
                    break
            else:
                if camps and not self.records_errors:
                    raise InputError(f"the variants disagree at size {size:,}: {difference}")
                if self.reference is None:
                    camps.append((trial, [entrant]))
                else:
                    entrant.fail(size, f"disagrees with the reference: {difference}")
        if len(camps) > 1:
            self._outvote(camps, size)

    def _outvote(self, camps: list[tuple[Trial, list[Entrant]]], size: float) -> None:
        """Fail all but the largest camp. In a tie no one is known to be right."""
        camps = sorted(camps, key=lambda camp: -len(camp[1]))
        (best, most), (second, next_most) = camps[:2]
        is_tie = len(most) == len(next_most)
        verdict = "disagrees, and there is no majority" if is_tie else "disagrees with the majority"
        for trial, members in camps if is_tie else camps[1:]:
            difference = self._difference(best, second if trial is best else trial)
            for entrant in members:
                entrant.fail(size, f"{verdict}: {difference}")

    def _difference(self, first: Trial, other: Trial) -> str:
        assert self.equal is not None
        try:
            return disagreement(first, other, self.equal)
        except Exception as error:  # such as the user's `agree`, given None for a list
            if not self.records_errors:
                raise
            return f"comparing {first.name!r} with {other.name!r} raised {_described(error)}"

    def _lap(self, size: float, lap: int) -> Iterator[None]:
        for entrant in in_turn([each for each in self.entrants if size in each.measures], lap):
            found = entrant.measures[size]
            is_slow = found.best > self.budget
            if is_slow and lap > 0:
                continue
            source = self._input(size)
            with self._answering(entrant, size):
                # A slow call is made again only if it was the very first: it may have built tables.
                if is_slow and len(entrant.measures) > 1:
                    timing = found.first
                else:
                    timing = entrant.sample(size, source, self.clock)
                seconds = timing.cpu if self.clock == "cpu" else timing.wall
                costs = found.calls, found.compile_seconds, found.peak_bytes, found.steps
                self._rows.append((entrant, size, (entrant.name, size, lap, seconds, *costs)))
            yield

    @contextmanager
    def _answering(self, entrant: Entrant, size: float) -> Iterator[None]:
        """Lay whatever goes wrong in the block to this entrant."""
        try:
            with _noting(f"in the variant {entrant.name!r}, at size {size:,}"):
                yield
        except BaseException as error:
            if isinstance(error, KeyboardInterrupt) or not self.records_errors:
                raise
            entrant.fail(size, _described(error))


def _unless_refused(entrant: Entrant, size: float, source: Input) -> Any:
    """Its trial. A variant that has run a smaller size may refuse this one, and drops out."""
    try:
        return entrant.try_out(size, source)
    except InputError as error:
        if not entrant.measures:
            raise
        entrant.dropped = f"size {size:,} was refused: {error}"
        return None


@contextmanager
def _noting(place: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        error.add_note(place)
        raise


def _described(error: BaseException) -> str:
    if isinstance(error, Overdue):
        return f"timed out: {error}"
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    text = re.sub(r"[/\\].+[/\\]", "/.../", text)  # a saved table must name no folder
    return textwrap.shorten(text, LONGEST_REASON, placeholder=" ...")
