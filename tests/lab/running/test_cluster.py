"""Real worker processes, Dask's on loopback and the standard library's, give one thread's results."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from itertools import count

import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster
from pandas.testing import assert_frame_equal

from puzzlelab import InputError, arithmetic, balda, bingo, lab, tetromino, words
from puzzlelab.lab.running.runner import Runner, usable_cores
from tests.lab import toys

GOAL = 50_000


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "worker_dashboard_address": "127.0.0.1:0",
    }
    scratch = str(tmp_path_factory.mktemp("dask"))
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, local_directory=scratch, **loopback
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module", params=["dask", "processes"])
def executor(request):
    if request.param == "dask":
        yield request.getfixturevalue("client").get_executor(pure=False)
    else:
        with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
            yield pool


def test_chunks_give_one_threads_result(executor):
    expected = Runner(1).run("", toys.uneven, count(), toys.Until(GOAL))
    assert Runner(executor=executor).run("", toys.uneven, count(), toys.Until(GOAL)) == expected


def test_a_sweep_gives_one_threads_table(executor, tmp_path):
    (marker := tmp_path / "spared").touch()
    sweep = partial(lab.sweep, toys.fatal_point, {"n": range(12), "marker": [str(marker)]}, seed=1)
    assert_frame_equal(sweep(tmp_path / "sweep.csv", executor=executor), sweep(workers=1))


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


def test_a_simulation_survives_a_worker_killed_midway(client):
    client.wait_for_workers(2)
    victim, killed_at = psutil.Process(min(client.run(os.getpid).values())), []

    def kill_once(run):
        if run.mean.n >= 1000 and not killed_at:
            victim.kill()
            killed_at.append(run.mean.n)

    simulate = partial(tetromino.simulate, tetromino.load("medium"), games=30_000, seed=1)
    found = simulate(executor=client.get_executor(pure=False), progress=kill_once)
    assert killed_at[0] < 30_000
    assert_frame_equal(found.games, simulate(workers=1).games)


def test_all_of_an_executors_workers_are_kept_busy(client, monkeypatch):
    many = usable_cores() + 3
    with ThreadPoolExecutor(many) as pool:
        assert (Runner(executor=pool).width(), Runner(2, pool).width()) == (many, 2)
    client.wait_for_workers(2)
    monkeypatch.setattr("puzzlelab.lab.running.runner.usable_cores", lambda: 1)
    assert Runner(executor=client.get_executor(pure=False)).width() == 2


def test_chunks_survive_a_killed_worker(client, tmp_path):
    work = partial(toys.fatal_chunk, tmp_path / "died")
    found = Runner(executor=client.get_executor(pure=False)).run(
        "", work, count(), toys.Until(GOAL)
    )
    assert (tmp_path / "died").exists()
    assert found == Runner(1).run("", toys.uneven, count(), toys.Until(GOAL))


def test_a_sweep_survives_a_killed_worker(client, tmp_path):
    sweep = partial(
        lab.sweep, toys.fatal_point, {"n": range(12), "marker": [str(tmp_path / "died")]}, seed=1
    )
    found = sweep(executor=client.get_executor(pure=False))
    assert (tmp_path / "died").exists()
    assert_frame_equal(found, sweep(workers=1))


def test_a_client_in_place_of_its_executor_gets_the_remedy(client):
    with pytest.raises(InputError, match=r"get_executor\(pure=False\)"):
        Runner(executor=client)
