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
from puzzlelab.lab.units import seconds_text
from puzzlelab.words.lexicon import BY_NAME, Lexicon
from puzzlelab.words.timing import peers
from puzzlelab.words.timing.workloads import Source

CHUNK = 2**16  # queries in memory at once
LONGEST_SLICE, SLICE_SECONDS = 2**13, 0.001  # a slice of them is timed as one call
QUICK_SECONDS, MAX_SECONDS = 0.03, 3600  # for one row: without a count, and with one

# This thread's own time leaves out other programs', but on Windows it ticks only every 16 ms.
_now = time.perf_counter if sys.platform == "win32" else time.thread_time


def _fresh(texts: list[str]) -> list[str]:
    """New objects, as a program's queries would be. A str remembers its hash, and `is` shortens `==`."""
    return [(text + ".")[:-1] for text in texts]


class Built:
    """A rival's structure for one word list, and what it cost."""

    def __init__(self, name: str, rival: peers.Rival, words: list[str]) -> None:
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
        seconds, size, ours = (
            _now() - started,
            rival.nbytes(self.held),
            isinstance(self.held, Lexicon),
        )
        if rival.ready_made:
            seconds = np.nan
        self.rival = peers.lexicon_rival(rival.make) if ours else rival
        bits = self.held.bits / len(words) if ours else np.nan
        self.facts = {"kind": name, "bytes": size, "bytes_per_word": size / len(words)}
        self.facts |= {"bits_per_word": bits, "build_seconds": seconds}

    def clocks(self, inputs: list[str], prefixes: bool) -> Iterator["Clock"]:
        """A clock for each of the inputs that it can take."""
        if "str" in inputs and not prefixes and self.rival.contains:
            yield Clock(
                self.facts | {"input": "str"}, _fresh, partial(self.rival.contains, self.held)
            )
        if "encoded" in inputs and not prefixes and isinstance(self.held, Lexicon):
            yield Clock(self.facts | {"input": "encoded"}, self.held.encode, self.held.contains)
        if prefixes and (listing := self.rival.with_prefix):
            yield Clock(
                self.facts | {"input": "str"},
                _fresh,
                lambda texts: [len(listing(self.held, text)) for text in texts],
            )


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

    def warm_up(self, texts: list[str]) -> float:
        """Choose the slice, and return about how many seconds a query takes."""
        self._timed(self.prepare(texts[:1]))
        while True:
            seconds = max(self._timed(self.prepare(texts[-self.slice :]))[0], 1e-9)
            if seconds > SLICE_SECONDS or self.slice >= min(LONGEST_SLICE, len(texts)):
                return seconds / min(self.slice, len(texts))
            self.slice *= 2

    def run(self, texts: list[str], expected: np.ndarray | None) -> Iterator[None]:
        starts = range(0, len(texts), self.slice)
        for start, piece in zip(
            starts, [self.prepare(texts[at : at + self.slice]) for at in starts], strict=True
        ):
            seconds, answers = self._timed(piece)
            if (
                expected is not None
                and (wrong := np.flatnonzero(expected[start : start + len(piece)] != answers)).size
            ):
                raise InputError(
                    f"{self.facts['kind']} is wrong about {checks.brief(texts[start + wrong[0]])}"
                )
            self.paces.append(seconds / len(piece))
            self.queries, self.hits = self.queries + len(piece), self.hits + int(np.sum(answers))
            yield

    def _timed(self, piece: Any) -> tuple[float, Any]:
        started = _now()
        try:
            answers = self.answer(piece)
        except (
            UnicodeError
        ) as error:  # libraries that work in UTF-8 cannot take half of a surrogate pair
            raise InputError(
                f"{self.facts['kind']} cannot take one of the queries: {error}"
            ) from error
        return _now() - started, answers

    def row(self) -> dict[str, Any]:
        return self.facts | {
            "ns": 1e9 * np.median(self.paces),
            "queries": self.queries,
            "hits": self.hits / self.queries,
        }


def right_answers(words: list[str], prefixes: bool) -> Callable[[list[str]], np.ndarray]:
    """The right answers, by bisection: whether each query is a word, or how many words begin with it."""
    ordered = np.array(words, object)

    def answers(texts: list[str]) -> np.ndarray:
        queries = np.array(texts, object)
        ends = ordered.searchsorted(queries + peers.LAST if prefixes else queries, "right")
        return ends - ordered.searchsorted(queries)

    return answers


def run_clocks(
    clocks: list[Clock],
    queries: Source,
    truth: Callable[[list[str]], np.ndarray],
    count: int | None,
) -> Iterator[float]:
    """Run the clocks in turn on each chunk of queries, checking the first. Yields the share that is done."""
    for start in range(0, count or CHUNK, CHUNK):
        texts = queries(start, min(CHUNK, (count or CHUNK) - start))
        expected = truth(texts) if start == 0 else None
        for place, clock in enumerate(clocks):
            share = len(texts)
            if start == 0:
                pace = clock.warm_up(texts)
                if count is None:
                    share = clock.slice * max(3, int(QUICK_SECONDS / pace / clock.slice))
                elif count * pace > MAX_SECONDS:
                    cost = seconds_text(count * pace)
                    raise InputError(
                        f"{clock.facts['kind']} would take {cost} for {count:,} queries, and the limit is an hour"
                    )
            for _ in clock.run(texts[:share], expected):
                yield (start + len(texts) * place / len(clocks)) / (count or CHUNK)
