"""The editor's background work: measuring each version, and searching for better ones."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import NamedTuple

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.running.progress import Interrupted
from puzzlelab.lab.seeds import resolve_seed
from puzzlelab.show.panel import Background, Status
from puzzlelab.show.tetromino.editing import differences
from puzzlelab.show.tetromino.editing.program_files import patterns_text
from puzzlelab.show.tetromino.editing.scoring import Measurement
from puzzlelab.show.tetromino.editing.workspace import Version, Workspace
from puzzlelab.show.tetromino.editing.worths import Worths
from puzzlelab.tetromino.programs.program import MAX_PATTERNS, Program
from puzzlelab.tetromino.rules import PIECES
from puzzlelab.tetromino.searching.search import search
from puzzlelab.tetromino.searching.selection import Found
from puzzlelab.tetromino.searching.suggest import suggest

Work = Callable[[threading.Event], None]

SEARCHING = "The search takes about a minute. Stop keeps the best program so far."


class Listeners(NamedTuple):
    """What to call when the mean or a worth has moved, a sample is in, or a job edited or ended."""

    scored: Callable[[], None]
    appraised: Callable[[], None]
    sampled: Callable[[], None]
    edited: Callable[[], None]
    ended: Callable[[], None]


class Jobs:
    """One job at a time, of which only the newest may touch the workspace, under the `lock`.

    `measurement` and `worths` are of the version on show, and `busy` says what is being done. The
    worths are measured between jobs, on a thread of their own, which no job waits for.
    """

    measurement: Measurement
    worths: Worths

    def __init__(
        self,
        space: Workspace,
        status: Status,
        lock: AbstractContextManager[object],
        listeners: Listeners,
    ) -> None:
        self._space = space
        self._status = status
        self._lock = lock
        self._listeners = listeners
        self._seed = resolve_seed(None)
        self._background = Background(status)
        self._idle_time = Background(status)
        self._work: Work | None = None
        self._search: Work | None = None
        self.busy = ""
        self.is_retired = False

    def measure(self) -> None:
        """Start on the version on show."""

        def report() -> None:
            with self._lock:
                if measurement is self.measurement:
                    self._listeners.scored()

        state = self._space.state
        measurement = Measurement(state.now, state.baseline, self._seed, report)
        self.measurement = measurement
        self.worths = Worths(state.now, self._seed)
        self._start("Measuring", measurement.measure)

    def follow(self) -> None:
        """Measure again if the play or the verdict could now differ."""
        state = self._space.state
        has_new_rival = state.baseline not in (self.measurement.baseline, state.now.program)
        if has_new_rival or not self.measurement.version.plays_like(state.now):
            self._record()
            self.measure()
        else:
            self._appraise()  # other cards may be on show

    def refine(self, precision: float) -> None:
        work = partial(self.measurement.measure, precision=precision)
        self._start(f"Refining to ±{precision * 100:g}%", work)

    def suggest(self) -> None:
        program, rules, _ = self._searchable()
        piece = self._space.place.piece
        if piece not in rules.pieces:
            raise InputError(f"{piece} is not dealt, so no pattern for it can help.")

        def work(stop: threading.Event) -> None:
            found = suggest(program, piece, rules=rules, stop=stop)
            with self._lock:
                if stop.is_set():
                    return
                if found is None:
                    self._status.say(f"No new pattern for {piece} was found that would help.")
                    return
                earlier = program.patterns[: found.position]
                rank = sum(pattern.piece == piece for pattern in earlier)
                self._space.insert(found.pattern, rank, "suggested {}")
                place = self._space.place
                self._status.say(f"{place} is the suggestion. Keep it, paint on it, or undo it.")
                self._listeners.edited()

        self._start("Searching for a pattern", work)

    def improve(self, limit: int) -> None:
        start = self._searchable()
        fewest = max(len(start.program), len(PIECES))
        checks.integer("The most patterns", limit, fewest, MAX_PATTERNS)
        self._status.say(SEARCHING)
        if self._work and self._work is self._search:  # the second click of two
            return

        def report(found: Found) -> None:
            with self._lock:
                if self._work is work and found != start.program:
                    rounded = float(f"{found.mean:.2g}")
                    self.busy = f"Best so far: about {rounded:,.10g}"
                    self._listeners.scored()

        def work(stop: threading.Event) -> None:
            try:
                found = search(
                    max_patterns=limit,
                    start=start.program,
                    rules=start.rules,
                    progress=report,
                    stop=stop,
                )
            except Interrupted as stopped:
                found = stopped.partial
            with self._lock:
                if not self.is_retired:
                    self._take_found(found, start)

        self._search = work
        self._start("Searching", work)

    def stop(self) -> None:
        self._background.stop()

    def retire(self) -> None:
        """Stop for good, and change nothing more."""
        self.is_retired = True
        self._work = None
        self.busy = ""
        self.stop()
        self._idle_time.stop()

    def wait(self) -> None:
        self._background.wait()

    def _searchable(self) -> Version:
        if self._space.now.rules.dealer == "bag":
            raise InputError(
                "The search can't follow what is in the bag. Switch Bag off to search, "
                "and on again to measure what it found."
            )
        return self._space.now

    def _start(self, busy: str, work: Work) -> None:
        measurement = self.measurement

        def job(stop: threading.Event) -> None:
            try:
                self._take_sample(measurement)
                work(stop)
            finally:
                with self._lock:
                    if self._work is work:
                        self._work = None
                        self.busy = ""
                        self._record()
                        self._listeners.ended()
                        self._appraise()

        self._idle_time.stop()
        self._work = work
        self.busy = busy
        self._background.start(job)

    def _appraise(self) -> None:
        worths = self.worths

        def piece() -> str:
            return self._space.place.piece

        def report() -> None:
            with self._lock:
                if worths is self.worths:
                    self._listeners.appraised()

        def job(stop: threading.Event) -> None:
            try:
                worths.measure(stop, piece, report)
            except Exception:
                with self._status.catching():  # only now: it clears the user's own error
                    raise

        if not self._work and worths.next_for(piece()) is not None:
            self._idle_time.stop()
            self._idle_time.enqueue(job)

    def _take_sample(self, measurement: Measurement) -> None:
        if measurement.sample is None:
            measurement.take_sample()
            with self._lock:
                if measurement is self.measurement:
                    self._listeners.sampled()

    def _record(self) -> None:
        if self.measurement.sample:
            version = self.measurement.version
            if version.plays_like(self._space.now):  # it may have gained a comment since
                version = version._replace(program=self._space.now.program)
            self._space.record(version, self.measurement.mean)

    def _take_found(self, found: Found, start: Version) -> None:
        now = self._space.now
        # The search's own header states a mean, which the next edit would make untrue.
        program = Program(found, header=now.program.header, footer=now.program.footer)
        version = Version(program, start.rules, "improved by search")
        if found == start.program:
            self._status.say("The search ended with nothing clearly better.")
        elif now.plays_like(start):
            self._space.adopt(version)
            size = patterns_text(found)
            changes = differences.summary(now, version)
            self._status.say(
                f"The search found this program of {size}: {changes}. Undo brings yours back."
            )
            self._listeners.edited()
        else:
            self._space.record(version, found.mean)
            self._status.say("Your edit ended the search. Its best program is in the history.")
