"""Two threads against two processes and two Dask workers, all on this machine."""

import logging
import math
import multiprocessing
import tempfile
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from importlib.util import find_spec
from typing import Any

from puzzlelab import tetromino
from puzzlelab.bench.contest import Contest
from puzzlelab.lab.timing.agreement import same
from puzzlelab.lab.timing.stopwatch import stopwatch

WORKERS = 2
SIMULATION_SECONDS = 20
PILOT_GAMES = 20_000
LOOPBACK = "127.0.0.1"


def contests(seed: int) -> Iterator[Contest]:
    program = tetromino.load("medium")

    def play(executor: Executor | None, games: int) -> Any:
        return tetromino.simulate(
            program, games=games, executor=executor, seed=seed, workers=WORKERS, progress=False
        ).mean

    play(None, 1)  # compiles
    with stopwatch() as pilot:
        play(None, PILOT_GAMES)
    fitting = PILOT_GAMES * SIMULATION_SECONDS / pilot.seconds
    games = int(float(f"{fitting:.2g}"))
    with ExitStack() as stack:
        dask = _local_dask(stack) if find_spec("distributed") else None
        spawn = multiprocessing.get_context("spawn")
        pools = {
            "Dask": dask,
            "processes": stack.enter_context(ProcessPoolExecutor(WORKERS, spawn)),
            "threads": stack.enter_context(ThreadPoolExecutor(WORKERS)),
        }
        waiting = {
            name: partial(_one_by_one, pool) if pool else None for name, pool in pools.items()
        }
        yield Contest("empty tasks", "round trips", (10,), waiting)
        playing = {"Dask": partial(play, dask) if dask else None, "threads": partial(play, None)}
        yield Contest(
            "simulation", "games", (games,), playing, agree=same, budget=math.inf, most_repeats=3
        )


def _one_by_one(pool: Executor, count: int) -> list[int]:
    return [pool.submit(abs, number).result() for number in range(count)]


def _local_dask(stack: ExitStack) -> Executor:
    from distributed import Client, LocalCluster

    scratch = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
    cluster = LocalCluster(
        n_workers=WORKERS,
        threads_per_worker=1,
        local_directory=scratch,
        silence_logs=logging.CRITICAL,
        host=LOOPBACK,
        dashboard_address=f"{LOOPBACK}:0",
        worker_dashboard_address=f"{LOOPBACK}:0",
    )
    stack.enter_context(cluster)
    client = stack.enter_context(Client(cluster, set_as_default=False))
    executor: Executor = client.get_executor(pure=False)
    return executor
