"""Dealing tickets and strips: a method makes the layouts, and the numbers are then filled in evenly."""

import threading
from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial

import numpy as np

from puzzlelab.bingo.counting import LayoutBits
from puzzlelab.bingo.dealing.constructive import constructed_layouts
from puzzlelab.bingo.dealing.numbers import fill
from puzzlelab.bingo.dealing.uniform import strip_layouts, ticket_layouts
from puzzlelab.bingo.retrying.generator import retry_layouts
from puzzlelab.bingo.rules import COLUMNS, NUMBERINGS, ROWS, STRIP, Cards, check_retries
from puzzlelab.lab import checks
from puzzlelab.lab.jit.random_streams import child_seed
from puzzlelab.lab.running.progress import Progress
from puzzlelab.lab.running.runner import Runner
from puzzlelab.lab.seeds import resolve_seed

METHODS = ("uniform", "retry", "cells", "hints")
TICKETS_PER_CHUNK = 2**16


def deal(
    make_layouts: Callable[[int, range], LayoutBits], numbering: str, seed: int, span: range
) -> Cards:
    """A span of a run's cards. Each has random streams of its own, so a longer run starts the same."""
    return fill(make_layouts(seed, span), numbering, child_seed(seed, 0), span.start)


def tickets(
    n: int,
    *,
    method: str = "uniform",
    retries: int | None = 5,
    numbering: str = "uk",
    seed: int | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress = True,
    stop: threading.Event | None = None,
) -> Cards:
    """`n` tickets, as uint8 of shape (n, 3, 9) with 0 for a blank.

    With "uniform", every valid ticket is as likely as any other. The article's "retry" (which takes
    `retries`), "cells" and "hints" make valid tickets too, but biased ones.
    """
    n, method = checks.integer("n", n), checks.choice("method", method, METHODS)
    numbering, retries = checks.choice("numbering", numbering, NUMBERINGS), check_retries(retries)
    makers = {
        "uniform": partial(ticket_layouts, numbering),
        "retry": partial(retry_layouts, retries),
    }
    work = partial(
        deal,
        makers.get(method, partial(constructed_layouts, method)),
        numbering,
        resolve_seed(seed),
    )
    runner = Runner(workers, executor, progress, stop)
    return runner.fill("tickets", work, (n, ROWS, COLUMNS), np.uint8, TICKETS_PER_CHUNK, np.asarray)


def strips(
    n: int,
    *,
    numbering: str = "uk",
    seed: int | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress = True,
    stop: threading.Event | None = None,
) -> Cards:
    """`n` uniform strips, as uint8 of shape (n, 6, 3, 9): six tickets that hold 1 to 90 once each."""
    n, numbering = checks.integer("n", n), checks.choice("numbering", numbering, NUMBERINGS)
    work = partial(deal, partial(strip_layouts, numbering), numbering, resolve_seed(seed))
    runner = Runner(workers, executor, progress, stop)
    shape = (n, STRIP, ROWS, COLUMNS)
    return runner.fill("strips", work, shape, np.uint8, TICKETS_PER_CHUNK / STRIP, np.asarray)
