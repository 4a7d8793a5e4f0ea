"""The article's generator: draw rows blindly, validate, and roll back. It makes pages too."""

import math
import threading
from concurrent.futures import Executor
from functools import cache, lru_cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from puzzlelab.bingo.counting import PATTERNS, LayoutBits, layout_of, layouts, pack
from puzzlelab.bingo.retrying.law import page_law, retry_law
from puzzlelab.bingo.rules import STRIP, TICKET, Shape, check_retries, column_sizes, subsets
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.arrays import Ints
from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.lab.jit.random_streams import below, draw, stream
from puzzlelab.lab.running.progress import Progress
from puzzlelab.lab.running.runner import Paused, Runner
from puzzlelab.lab.seeds import resolve_seed, with_seed
from puzzlelab.lab.units import seconds_text

MAX_DRAWS = 10**10  # expected, in one run
SECONDS_PER_DRAW = 1e-8  # roughly, for the message that refuses a longer run
DRAWS_PER_CALL = 2**20
MAX_LISTED_ROWS = 2**15
COUNT_BITS = 5  # six tickets put at most 18 numbers in a column
ATTEMPTS, DRAWS, VALID = range(3)
NEVER = checks.INT64_MAX


class Task(NamedTuple):
    """What to stack up: rows as masks, combined by OR, or tickets as packed counts, which add."""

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
    # Floyd's sampling, for rows that are too many to list.
    for last in range(task.columns - task.per_row, task.columns):
        state, bits = draw(state)
        column = below(bits, last + 1)
        row |= 1 << (last if row >> column & 1 else column)
    return state, row


@kernel
def _roll_back(task: Task, listed: Ints, walk: Walk) -> bool:
    """Go on for DRAWS_PER_CALL draws at most. True when all the cards are done."""
    card = np.uint64(walk.place[0])
    depth = walk.place[1]
    state = np.uint64(walk.place[2])
    for _ in range(DRAWS_PER_CALL):
        if walk.counts[card, DRAWS] == 0:
            depth = 0
            state = stream(task.seed, walk.first + int(card))
        state, piece = _draw_piece(state, listed, task)
        walk.counts[card, DRAWS] += 1
        walk.pieces[card, depth] = piece
        walk.tries[depth] += 1
        combined = walk.stack[depth] + piece if task.adds else walk.stack[depth] | piece
        if depth + 1 < task.pieces:
            depth += 1
            walk.stack[depth] = combined
            walk.tries[depth] = 0
            continue
        walk.counts[card, ATTEMPTS] += 1
        if combined == task.goal or walk.counts[card, ATTEMPTS] == task.budget:
            walk.counts[card, VALID] = combined == task.goal
            card += np.uint64(1)
            if card == np.uint64(len(walk.counts)):
                return True
        while depth > 0 and walk.tries[depth] == task.retries:
            depth -= 1
    walk.place[0] = card
    walk.place[1] = depth
    walk.place[2] = np.int64(state)
    return False


@lru_cache(maxsize=16)
def _listed_rows(columns: int, per_row: int) -> Ints:
    if math.comb(columns, per_row) > MAX_LISTED_ROWS:
        return np.zeros(0, np.int64)
    return subsets(columns, per_row)


@cache
def _listed_tickets() -> Ints:
    return np.repeat(pack(PATTERNS, COUNT_BITS), layouts().per_pattern)


def _card_task(shape: Shape, retries: int | None, seed: int) -> Task:
    goal = 2**shape.columns - 1
    tries = retries or NEVER
    return Task(shape.rows, False, goal, shape.columns, shape.per_row, tries, NEVER, seed)


def _start(task: Task, span: range) -> Walk:
    sizes = 3, task.pieces, task.pieces, (len(span), task.pieces), (len(span), 3)
    return Walk(span.start, *(np.zeros(size, np.int64) for size in sizes))


def _count(task: Task, chunk: range | Walk) -> Ints | Paused:
    if isinstance(chunk, range):
        walk = _start(task, chunk)
    else:  # a walk that has come from another process may be read-only
        walk = Walk(chunk.first, *map(np.array, chunk[1:]))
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
    draws = max(n, 1) * draws_each
    if draws > MAX_DRAWS:
        pieces = columns[DRAWS]
        time = seconds_text(draws * SECONDS_PER_DRAW, digits=1)
        raise InputError(
            f"hopeless: {what} need about {draws_each:.3g} {pieces} each, so {n:,} would take "
            f"about {time}. The limit is {MAX_DRAWS:.0e} {pieces} a run"
        )

    def table(counts: Ints) -> pd.DataFrame:
        frame = pd.DataFrame(counts[:, : len(columns)], columns=columns, copy=False)
        return with_seed(frame.astype({"finished": bool}) if task.adds else frame, task.seed)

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
    """Make layouts as the article does, and count the work that each takes.

    Args:
        n: How many. A run that is expected to draw over 10¹⁰ rows is refused.
        retries: The tries that a row gets for each choice of the row above. None is no limit.
        shape: The size of a card; by default a ticket's, 3×9×5.
        seed: Repeats a run. By default a fresh one is drawn, and kept in `attrs["seed"]`.
        workers: How many threads to use; by default, one for each core. It changes no result.
        executor: A process pool or a cluster's executor, to use in place of threads.
        progress: Whether to show a bar after a second, or a function to give each result so far.
        stop: An event that, once set, raises `lab.Interrupted` with the result so far.

    Returns:
        For each card, its `attempts` (checks of a complete layout) and the `rows` drawn.

    Example:
        >>> from puzzlelab import bingo
        >>> bingo.retry_counts(10_000, seed=1).mean().round(2).to_dict()
        {'attempts': 3.23, 'rows': 5.46}
    """
    n = checks.integer("n", n)
    law = retry_law(retries, shape)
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
    """Try for pages, rolling back uniform ticket layouts until six have a strip's column totals.

    Args:
        n: How many. A run that is expected to draw over 10¹⁰ tickets is refused.
        retries: The tries that a ticket gets for each choice of the ticket before it.
        budget: The attempts after which a page gives up.
        numbering: "uk" has the columns 1-9, 10-19 ... 80-90; "tambola" has 1-10, 11-20 ... 81-90.
        seed: Repeats a run. By default a fresh one is drawn, and kept in `attrs["seed"]`.
        workers: How many threads to use; by default, one for each core. It changes no result.
        executor: A process pool or a cluster's executor, to use in place of threads.
        progress: Whether to show a bar after a second, or a function to give each result so far.
        stop: An event that, once set, raises `lab.Interrupted` with the result so far.

    Returns:
        For each page, its `attempts`, the `tickets` drawn, and whether it was `finished`.

    Example:
        >>> from puzzlelab import bingo
        >>> bingo.retry_pages(2, budget=100_000, seed=1)
           attempts  tickets  finished
        0     16656    20822      True
        1     14755    18445      True
    """
    n = checks.integer("n", n)
    budget = checks.integer("budget", budget, 1)
    law = page_law(retries, numbering=numbering)
    goal = int(pack(column_sizes(numbering), COUNT_BITS))
    task = Task(STRIP, True, goal, 0, 0, int(retries), budget, resolve_seed(seed))
    draws_each = float(law.mean_draws * min(1, budget / law.mean)) + STRIP
    runner = Runner(workers, executor, progress, stop)
    return _simulate(runner, task, n, "pages", draws_each, ["attempts", "tickets", "finished"])
