"""Timing look-ups fairly: fresh strings, short slices, checked answers, and rivals in turn."""

import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.timing.stopwatch import calibrate, in_turn
from puzzlelab.lab.units import seconds_text
from puzzlelab.words.lexicon import BY_NAME, Lexicon
from puzzlelab.words.timing.peers import LAST, Rival, lexicon_rival
from puzzlelab.words.timing.workloads import Source

CHUNK = 2**16  # queries in memory at once
SLICE_SECONDS = 0.001  # a slice of them is timed as one call
LONGEST_SLICE = 2**13
QUICK_SECONDS = 0.03  # for a row without a count
MAX_SECONDS = 3600  # for a row with one

# This thread's own time leaves out other programs', but on Windows it ticks only every 16 ms.
_now = time.perf_counter if sys.platform == "win32" else time.thread_time


def _fresh(texts: list[str]) -> list[str]:
    """New objects, as a program's queries are: a str keeps its hash, and `is` shortens `==`."""
    return [(text + ".")[:-1] for text in texts]


def _count_listed(with_prefix: Callable[[str], list[str]], prefixes: list[str]) -> list[int]:
    return [len(with_prefix(prefix)) for prefix in prefixes]


class BuiltLexicon:
    """A rival's structure for one word list, and what it cost."""

    def __init__(self, name: str, rival: Rival, words: list[str]) -> None:
        if name in BY_NAME:
            rival.make(["a"])  # so that compiling is not counted as building
        own = _fresh(words)
        started = _now()
        try:
            self.held = rival.make(own)
        except InputError:
            raise
        except Exception as error:  # libraries have limits of their own, such as no "\0" in a word
            raise InputError(f"{name} failed to build: {error!r}") from error
        seconds = np.nan if rival.ready_made else _now() - started
        size = rival.nbytes(self.held)
        ours = isinstance(self.held, Lexicon)
        self.rival = lexicon_rival(rival.make) if ours else rival
        self.facts = {
            "kind": name,
            "bytes": size,
            "bytes_per_word": size / len(words),
            "bits_per_word": self.held.bits / len(words) if ours else np.nan,
            "build_seconds": seconds,
        }

    def clocks(self, inputs: list[str], prefixes: bool) -> Iterator["Clock"]:
        """A clock for each of the inputs that it can take."""
        on_str = self.facts | {"input": "str"}
        if prefixes:
            if listing := self.rival.with_prefix:
                yield Clock(on_str, _fresh, partial(_count_listed, partial(listing, self.held)))
            return
        if "str" in inputs and self.rival.contains:
            yield Clock(on_str, _fresh, partial(self.rival.contains, self.held))
        if "encoded" in inputs and isinstance(self.held, Lexicon):
            yield Clock(self.facts | {"input": "encoded"}, self.held.encode, self.held.contains)


@dataclass
class Clock:
    """Times one row. `prepare` is not timed."""

    facts: dict[str, Any]
    prepare: Callable[[list[str]], Any]
    answer: Callable[[Any], Any]
    slice: int = 1
    queries: int = 0
    hits: int = 0
    paces: list[float] = field(default_factory=list)  # seconds a query, in each slice

    def warm_up(self, texts: list[str], count: int | None) -> int:
        """Choose the slice, and return how many of these queries the row should take."""

        def pace_of(size: int) -> float:
            return self._timed(self.prepare(texts[-size:]))[0] / size

        self._timed(self.prepare(texts[:1]))  # it may compile
        self.slice, pace = calibrate(pace_of, SLICE_SECONDS, min(LONGEST_SLICE, len(texts)))
        if count is None:
            return self.slice * max(3, int(QUICK_SECONDS / pace / self.slice))
        if count * pace > MAX_SECONDS:
            cost = f"{seconds_text(count * pace)} for {count:,} queries"
            raise InputError(f"{self.facts['kind']} would take {cost}, and the limit is an hour")
        return len(texts)

    def run(self, texts: list[str], expected: np.ndarray | None) -> Iterator[None]:
        """Time the queries, and check them if their answers are given. Yields after each slice."""
        starts = range(0, len(texts), self.slice)
        pieces = [self.prepare(texts[start : start + self.slice]) for start in starts]
        for start, piece in zip(starts, pieces, strict=True):
            seconds, answers = self._timed(piece)
            if expected is not None:
                wrong = np.flatnonzero(expected[start : start + len(piece)] != answers)
                if wrong.size:
                    query = checks.brief(texts[start + wrong[0]])
                    raise InputError(f"{self.facts['kind']} is wrong about {query}")
            self.paces.append(seconds / len(piece))
            self.queries += len(piece)
            self.hits += int(np.sum(answers))
            yield

    def _timed(self, piece: Any) -> tuple[float, Any]:
        started = _now()
        answers = self.answer(piece)
        return _now() - started, answers

    def row(self) -> dict[str, Any]:
        return self.facts | {
            "ns": 1e9 * np.median(self.paces),
            "queries": self.queries,
            "hits": self.hits / self.queries,
        }


def right_answers(words: list[str], prefixes: bool) -> Callable[[list[str]], np.ndarray]:
    """By bisection: whether each query is a word, or how many words begin with it."""
    ordered = np.array(words, object)

    def answers(texts: list[str]) -> np.ndarray:
        queries = np.array(texts, object)
        ends = ordered.searchsorted(queries + LAST if prefixes else queries, "right")
        return ends - ordered.searchsorted(queries)

    return answers


def run_clocks(
    clocks: list[Clock],
    queries: Source,
    truth: Callable[[list[str]], np.ndarray],
    count: int | None,
) -> Iterator[float]:
    """Run the clocks in turn on each chunk, checking the first. Yields the share that is done."""
    total = count or CHUNK
    for lap, start in enumerate(range(0, total, CHUNK)):
        texts = queries(start, min(CHUNK, total - start))
        expected = truth(texts) if lap == 0 else None
        for place, clock in enumerate(in_turn(clocks, lap)):
            taken = clock.warm_up(texts, count) if lap == 0 else len(texts)
            for _ in clock.run(texts[:taken], expected):
                yield (start + len(texts) * place / len(clocks)) / total
