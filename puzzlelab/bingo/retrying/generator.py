"""The article's generator: draw rows blindly, validate, and roll back. It makes pages too, from tickets."""

import math
import threading
from concurrent.futures import Executor
from functools import cache, lru_cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from puzzlelab.bingo.counting import PATTERNS, LayoutBits, layout_of, layouts, pack
from puzzlelab.bingo.retrying.law import page_law, retry_law
from puzzlelab.bingo.rules import STRIP, TICKET, Ints, Shape, check_retries, column_sizes, subsets
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.lab.jit.random_streams import below, draw, stream
from puzzlelab.lab.running.progress import Progress
from puzzlelab.lab.running.runner import Paused, Runner
from puzzlelab.lab.seeds import resolve_seed
from puzzlelab.lab.units import seconds_text

MAX_DRAWS = 10**10  # expected, in one run
SECONDS_PER_DRAW = 1e-8  # roughly, for the message that refuses a longer run
DRAWS_PER_CALL = 2**20
MAX_LISTED_ROWS = 2**15
COUNT_BITS = 5  # six tickets put at most 18 numbers in a column
ATTEMPTS, DRAWS, VALID = range(3)


class Task(NamedTuple):
    """What to stack up: rows as masks, combined by OR, or tickets as packed column counts, which add up."""

    pieces: int
    adds: bool
    goal: int
    columns: int
    per_row: int
    retries: int
    budget: int
    seed: int


class Walk(NamedTuple):
    """A span of cards in the making. It can be put down between any two draws."""

    first: int
    place: Ints  # card, depth, and the stream's state
    tries: Ints  # [depth]
    stack: Ints  # [depth]: the pieces above it, combined
    pieces: Ints  # [card, depth]
    counts: Ints  # [card, ATTEMPTS | DRAWS | VALID]


@helper
def _draw_piece(state: np.uint64, listed: Ints, task: Task) -> tuple[np.uint64, int]:
    if listed.size:
        state, bits = draw(state)
        return state, listed[np.uint64(below(bits, listed.size))]
    row = 0
    for last in range(
        task.columns - task.per_row, task.columns
    ):  # Floyd's sampling, for rows too many to list
        state, bits = draw(state)
        column = below(bits, last + 1)
        row |= 1 << (last if row >> column & 1 else column)
    return state, row


@kernel
def _roll_back(task: Task, listed: Ints, walk: Walk) -> bool:
    """Go on for DRAWS_PER_CALL draws at most. True when all the cards are done."""
    card, depth, state = np.uint64(walk.place[0]), walk.place[1], np.uint64(walk.place[2])
    for _ in range(DRAWS_PER_CALL):
        if walk.counts[card, DRAWS] == 0:
            depth, state = 0, stream(task.seed, walk.first + int(card))
        state, piece = _draw_piece(state, listed, task)
        walk.counts[card, DRAWS] += 1
        walk.pieces[card, depth] = piece
        walk.tries[depth] += 1
        combined = walk.stack[depth] + piece if task.adds else walk.stack[depth] | piece
        if depth + 1 < task.pieces:
            depth += 1
            walk.stack[depth], walk.tries[depth] = combined, 0
            continue
        walk.counts[card, ATTEMPTS] += 1
        if combined == task.goal or walk.counts[card, ATTEMPTS] == task.budget:
            walk.counts[card, VALID] = combined == task.goal
            card += np.uint64(1)
            if card == np.uint64(len(walk.counts)):
                return True
        while depth > 0 and walk.tries[depth] == task.retries:
            depth -= 1
    walk.place[0], walk.place[1], walk.place[2] = card, depth, np.int64(state)
    return False


@lru_cache(maxsize=16)
def _listed_rows(columns: int, per_row: int) -> Ints:
    return (
        subsets(columns, per_row)
        if math.comb(columns, per_row) <= MAX_LISTED_ROWS
        else np.zeros(0, np.int64)
    )


@cache
def _listed_tickets() -> Ints:
    return np.repeat(pack(PATTERNS, COUNT_BITS), layouts().per_pattern)


def _card_task(shape: Shape, retries: int | None, seed: int) -> Task:
    never = checks.INT64_MAX
    return Task(
        shape.rows,
        False,
        2**shape.columns - 1,
        shape.columns,
        shape.per_row,
        retries or never,
        never,
        seed,
    )


def _start(task: Task, span: range) -> Walk:
    sizes = 3, task.pieces, task.pieces, (len(span), task.pieces), (len(span), 3)
    return Walk(span.start, *(np.zeros(size, np.int64) for size in sizes))


def _count(task: Task, chunk: range | Walk) -> Ints | Paused:
    # A walk that has come from another process may be read-only.
    walk = (
        _start(task, chunk)
        if isinstance(chunk, range)
        else Walk(chunk.first, *map(np.array, chunk[1:]))
    )
    listed = _listed_tickets() if task.adds else _listed_rows(task.columns, task.per_row)
    return walk.counts if _roll_back(task, listed, walk) else Paused(walk)


def retry_layouts(retries: int | None, seed: int, span: range) -> LayoutBits:
    """The layouts of the cards whose attempts `retry_counts` counts."""
    task = _card_task(TICKET, retries, seed)
    walk = _start(task, span)
    while not _roll_back(task, _listed_rows(task.columns, task.per_row), walk):
        pass
    return layout_of(*walk.pieces.T)


def _simulate(
    runner: Runner, task: Task, n: int, what: str, draws_each: float, columns: list[str]
) -> pd.DataFrame:
    if (draws := max(n, 1) * draws_each) > MAX_DRAWS:
        raise InputError(
            f"hopeless: {what} need about {draws_each:.3g} {columns[DRAWS]} each, so {n:,} would take about "
            f"{seconds_text(draws * SECONDS_PER_DRAW)}. The limit is {MAX_DRAWS:.0e} {columns[DRAWS]} a run"
        )

    def table(counts: Ints) -> pd.DataFrame:
        frame = pd.DataFrame(counts[:, : len(columns)], columns=columns, copy=False)
        frame.attrs["seed"] = task.seed
        return frame.astype({"finished": bool}) if task.adds else frame

    chunk = DRAWS_PER_CALL / 4 / draws_each
    return runner.fill(what, partial(_count, task), (n, 3), np.int64, chunk, table)


def retry_counts(
    n: int,
    *,
    retries: int | None = 5,
    shape: Shape = TICKET,
    seed: int | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress = True,
    stop: threading.Event | None = None,
) -> pd.DataFrame:
    """Make `n` layouts as the article does. For each: its `attempts` (validations) and the `rows` drawn."""
    n, law = checks.integer("n", n), retry_law(retries, shape)
    task = _card_task(shape, check_retries(retries), resolve_seed(seed))
    runner = Runner(workers, executor, progress, stop)
    return _simulate(runner, task, n, f"{shape} cards", float(law.mean_draws), ["attempts", "rows"])


def retry_pages(
    n: int,
    *,
    retries: int = 5,
    budget: int = 1_000_000,
    numbering: str = "uk",
    seed: int | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress = True,
    stop: threading.Event | None = None,
) -> pd.DataFrame:
    """Try for `n` pages, rolling back uniform ticket layouts until six have a strip's column totals.

    Each page gives up after `budget` attempts. The columns are `attempts`, `tickets` and `finished`.
    """
    n, budget, law = (
        checks.integer("n", n),
        checks.integer("budget", budget, 1),
        page_law(retries, numbering=numbering),
    )
    goal = int(pack(column_sizes(numbering), COUNT_BITS))
    task = Task(STRIP, True, goal, 0, 0, int(retries), budget, resolve_seed(seed))
    draws_each = float(law.mean_draws * min(1, budget / law.mean)) + STRIP
    runner = Runner(workers, executor, progress, stop)
    return _simulate(runner, task, n, "pages", draws_each, ["attempts", "tickets", "finished"])
