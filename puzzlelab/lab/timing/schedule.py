"""The order of a race: each size is qualified for and timed once, and then all are, lap by lap."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from puzzlelab.errors import InputError
from puzzlelab.lab.running.progress import Watch
from puzzlelab.lab.timing.standing import Size, Standing
from puzzlelab.lab.timing.stopwatch import in_turn
from puzzlelab.lab.timing.track import REFERENCE, Failure, Track
from puzzlelab.lab.timing.variant import Measures
from puzzlelab.lab.timing.worker import Crashed, Overdue, Worker

MOST_SETUP_SECONDS = 2.0  # for making one size's input again in every lap
COLUMNS = ["repeat", "seconds", "calls", "compile_seconds"]


@dataclass
class Race:
    """`lab.race`'s arguments, and its rows so far. `axes` names the parts of a size."""

    track: Track
    standings: list[Standing]
    axes: list[str]
    repeats: int
    budget: float
    counts: list[str]
    _rows: list[tuple[Standing, Size, tuple[Any, ...]]] = field(default_factory=list)
    _share_done: float = 0.0
    _was_killed: bool = False

    def run(self, sizes: list[Size], watch: Watch) -> None:
        """Race. Variants that may hang or crash are kept in a worker."""
        self._watch = watch
        self._worker = None
        if self.track.records_errors or self.track.timeout < float("inf"):
            self._worker = Worker(self.track, lambda: watch.step(self._share_done, news=False))
        with closing(self._worker or self.track):
            for size, lap in self._laps(sizes):
                self._lap(size, lap)
                self._share_done += 1 / (len(sizes) * self.repeats)

    def table(self) -> pd.DataFrame:
        """The rows so far, by size."""
        rows = [
            (each.name, *size, *row, *map(each.measures[size].counts.get, self.counts))
            for each, size, row in sorted(self._rows, key=lambda row: row[1])
            if size in each.measures
        ]
        frame = pd.DataFrame(rows, columns=["variant", *self.axes, *COLUMNS, *self.counts])
        frame.attrs = {"dropped": {}, "failed": {}, "clock": self.track.clock}
        for each in self.standings:
            if each.dropped:
                reasons = (f"{self._text(size)} {why}" for size, why in each.dropped.items())
                frame.attrs["dropped"][each.name] = "; ".join(reasons)
            if each.failure:
                place = dict(zip(self.axes, each.failure[0], strict=True))
                frame.attrs["failed"][each.name] = place | {"reason": each.failure[1]}
        return frame

    def _laps(self, sizes: list[Size]) -> Iterator[tuple[Size, int]]:
        waiting = []
        for size in sizes:
            if running := [each for each in self.standings if each.stays_for(size, self.budget)]:
                is_costly = self._ask(Track.load, size) * (self.repeats - 1) > MOST_SETUP_SECONDS
                self._judge(running, size)
                yield from ((size, lap) for lap in range(self.repeats if is_costly else 1))
                if not is_costly:
                    waiting.append(size)
        yield from ((size, lap) for lap in range(1, self.repeats) for size in in_turn(waiting, lap))

    def _judge(self, running: list[Standing], size: Size) -> None:
        """Call each variant once, and hold its answer to the reference's or to the others'."""
        # Who gave each answer, by the name of the first to give it.
        camps: dict[str | None, list[Standing]] = {}
        self._was_killed = False
        if has_reference := REFERENCE in self.track.functions:
            with _noting(f"in the reference, at {self._text(size)}"):
                self._ask(Track.try_out, REFERENCE, Measures(self.track.fresh), False)
            camps[REFERENCE] = []
        for each in running:
            with self._answering(each, size):
                differences = self._try_out(each, size, list(camps))
            if self._was_killed:  # the input and the answers so far went with the worker
                self._ask(Track.load, size)
                rest = running[running.index(each) :] if has_reference else running
                self._judge([other for other in rest if not other.failure], size)
                return
            if size not in each.measures or self.track.equal is None:
                continue
            if len(differences) < len(camps):
                list(camps.values())[len(differences)].append(each)
            elif camps and not self.track.records_errors:
                raise InputError(f"the variants disagree at {self._text(size)}: {differences[0]}")
            elif has_reference:
                each.fail(size, f"disagrees with the reference: {differences[0]}")
            else:
                camps[each.name] = [each]
        if len(camps) > 1:
            self._outvote(list(camps.values()), size)

    def _try_out(self, each: Standing, size: Size, leaders: list[str | None]) -> list[str]:
        """How it differs from the leaders. Once it has run a size, it may refuse a larger one."""
        each.measures.pop(size, None)
        fresh = self.track.fresh or any(found.needs_fresh for found in each.measures.values())
        found = self._ask_of_variant(Track.try_out, each.name, Measures(fresh), bool(each.measures))
        if isinstance(found, str):
            each.dropped[size] = f"was refused: {found}"
            return []
        each.measures[size] = found
        return list(self._ask_of_variant(Track.match, each.name, leaders))

    def _outvote(self, camps: list[list[Standing]], size: Size) -> None:
        """Fail all but the largest camp. In a tie no one is known to be right."""
        best, second, *_ = camps = sorted(camps, key=len, reverse=True)
        is_tie = len(best) == len(second)
        verdict = "disagrees, and there is no majority" if is_tie else "disagrees with the majority"
        for camp in camps if is_tie else camps[1:]:
            other = second if camp is best else camp
            difference = self._ask(Track.difference, best[0].name, other[0].name)
            for each in camp:
                each.fail(size, f"{verdict}: {difference}")

    def _lap(self, size: Size, lap: int) -> None:
        for each in in_turn([each for each in self.standings if size in each.measures], lap):
            found = each.measures[size]
            is_slow = found.best > self.budget
            if is_slow and lap > 0:
                continue
            self._ask(Track.load, size)
            with self._answering(each, size):
                # A slow call is made again only if it was the very first: it may have built tables.
                if not is_slow or len(each.measures) == 1:
                    found = self._ask_of_variant(Track.time, each.name, found)
                for measure in self.counts if lap == 0 else []:
                    found = self._ask_of_variant(Track.count, each.name, found, measure)
                each.measures[size] = found
                seconds = found.latest.cpu if self.track.clock == "cpu" else found.latest.wall
                self._rows.append((each, size, (lap, seconds, found.calls, found.compile_seconds)))

    def _ask(self, step: Callable[..., Any], *arguments: object) -> Any:
        return self._worker.call(step, *arguments) if self._worker else step(self.track, *arguments)

    def _ask_of_variant(self, step: Callable[..., Any], *arguments: object) -> Any:
        if self.track.records_errors:
            return self._ask(Track.recorded, step, *arguments)
        return self._ask(step, *arguments)

    @contextmanager
    def _answering(self, each: Standing, size: Size) -> Iterator[None]:
        """Lay whatever goes wrong in the block to this variant."""
        self._watch.step(self._share_done)
        with _noting(f"in the variant {each.name!r}, at {self._text(size)}"):
            try:
                yield
            except (Failure, Overdue, Crashed) as error:
                if isinstance(error, Overdue):
                    limit = f"the timeout of {self.track.timeout:g} s"
                    error.args = (f"timed out: no answer within {limit}",)
                if not self.track.records_errors:
                    raise
                self._was_killed = not isinstance(error, Failure)
                each.fail(size, str(error))

    def _text(self, size: Size) -> str:
        return ", ".join(f"{axis} {n:,}" for axis, n in zip(self.axes, size, strict=True))


@contextmanager
def _noting(place: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        error.add_note(place)
        raise
