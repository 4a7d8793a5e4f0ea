"""Real worker processes, Dask's and the standard library's, give one thread's results."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count

import numpy as np
import psutil
import pytest
from pandas.testing import assert_frame_equal

from puzzlelab import InputError, arithmetic, balda, bingo, lab, tetromino, words
from puzzlelab.lab.running.runner import Runner, usable_cores
from tests.lab import toys

GOAL = 50_000


@pytest.fixture(params=["dask_executor", "process_pool"])
def executor(request):
    return request.getfixturevalue(request.param)


def test_chunks_give_one_threads_result(executor):
    expected = Runner(1).run("", toys.uneven, count(), toys.Until(GOAL))
    assert Runner(executor=executor).run("", toys.uneven, count(), toys.Until(GOAL)) == expected


def test_a_sweep_gives_one_threads_table(executor, tmp_path):
    (marker := tmp_path / "spared").touch()
    sweep = partial(lab.sweep, toys.fatal_point, {"n": range(12), "marker": [str(marker)]}, seed=1)
    assert_frame_equal(sweep(tmp_path / "sweep.csv", executor=executor), sweep(workers=1))


@pytest.mark.slow
def test_every_puzzle_gives_one_threads_result(executor):
    solver = balda.Solver(list(words.load("en"))[::10])
    calls = [
        lambda **how: (
            tetromino.simulate(tetromino.load("medium"), precision=0.05, seed=1, **how).games
        ),
        lambda **how: bingo.strips(30_000, seed=1, **how),
        lambda **how: arithmetic.census("24", **how),
        lambda **how: solver.tournament(tie_break="random", seed=1, **how),
    ]
    for call in calls:
        assert np.array_equal(call(executor=executor), call(workers=1))


@pytest.mark.slow
def test_a_simulation_survives_a_worker_killed_midway(dask_client, dask_executor):
    dask_client.wait_for_workers(2)
    victim, killed_at = psutil.Process(min(dask_client.run(os.getpid).values())), []

    def kill_once(run):
        if run.mean.n >= 1000 and not killed_at:
            victim.kill()
            killed_at.append(run.mean.n)

    simulate = partial(tetromino.simulate, tetromino.load("medium"), games=30_000, seed=1)
    found = simulate(executor=dask_executor, progress=kill_once)
    assert killed_at[0] < 30_000
    assert_frame_equal(found.games, simulate(workers=1).games)


def test_all_of_an_executors_workers_are_kept_busy(dask_client, dask_executor, monkeypatch):
    many = usable_cores() + 3
    with ThreadPoolExecutor(many) as pool:
        assert (Runner(executor=pool).width(), Runner(2, pool).width()) == (many, 2)
    dask_client.wait_for_workers(2)
    monkeypatch.setattr("puzzlelab.lab.running.runner.usable_cores", lambda: 1)
    assert Runner(executor=dask_executor).width() == 2


def test_chunks_survive_a_killed_worker(dask_executor, tmp_path):
    work = partial(toys.fatal_chunk, tmp_path / "died")
    found = Runner(executor=dask_executor).run("", work, count(), toys.Until(GOAL))
    assert (tmp_path / "died").exists()
    assert found == Runner(1).run("", toys.uneven, count(), toys.Until(GOAL))


@pytest.mark.slow
def test_a_sweep_survives_a_killed_worker(dask_executor, tmp_path):
    sweep = partial(
        lab.sweep, toys.fatal_point, {"n": range(12), "marker": [str(tmp_path / "died")]}, seed=1
    )
    found = sweep(executor=dask_executor)
    assert (tmp_path / "died").exists()
    assert_frame_equal(found, sweep(workers=1))


def test_a_client_in_place_of_its_executor_gets_the_remedy(dask_client):
    with pytest.raises(InputError, match=r"get_executor\(pure=False\)"):
        Runner(executor=dask_client)
