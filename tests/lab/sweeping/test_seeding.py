"""A resumed row is the row that a fresh run gives, whatever the function draws from."""

import multiprocessing
import random
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

from puzzlelab import lab
from tests.lab import toys

NOTEBOOKS = {
    "generator": "rng = np.random.default_rng(1)\ndef point(n): return rng.random()",
    "numpy's global": "np.random.seed(1)\ndef point(n): return np.random.normal()",
    "python's global": "random.seed(1)\nfrom random import gauss\ndef point(n): return gauss(0, 1)",
    "default": "def point(n, draw=random.Random(1).random): return draw()",
    "two alike": """
dice = {"a": [np.random.default_rng(1)], "b": [np.random.default_rng(1)]}
def point(n): return dice["a"][0].random() - dice["b"][0].random()
""",
    "attribute": """
class Die:
    def __init__(self): self.state = np.random.RandomState(1)
die = Die()
def point(n): return die.state.normal()
""",
    "numba": """
import numba
numba.njit(lambda: np.random.seed(1))()
draw = numba.njit(lambda: np.random.random())
def point(n): return draw()
""",
}


def restarted(name):
    exec(NOTEBOOKS[name], names := {"__name__": "__main__", "np": np, "random": random})
    return names["point"]


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_restart_repeats_no_draws(tmp_path, name):
    lab.sweep(restarted(name), {"n": [1]}, path := tmp_path / "sweep.csv", repeats=3, seed=4)
    resumed = lab.sweep(restarted(name), {"n": [1]}, path, repeats=6)
    assert resumed.value.nunique() == 6
    assert resumed.equals(lab.sweep(restarted(name), {"n": [1]}, repeats=6, seed=4))


def test_the_notebooks_own_draws_go_on_as_without_the_sweep():
    rng = np.random.default_rng(1)
    random.seed(1)
    lab.sweep(lambda n: rng.random() + random.random(), {"n": [1, 2]})
    assert rng.random() == np.random.default_rng(1).random()
    assert random.random() == random.Random(1).random()


@pytest.mark.parametrize("name", ["generator", "python's global"])
def test_threads_that_would_share_a_generator_give_way_to_one(name):
    alone = lab.sweep(restarted(name), {"n": range(20)}, seed=2)
    with ThreadPoolExecutor(3) as pool:
        for options in ({"workers": 3}, {"executor": pool}):
            with pytest.warns(UserWarning, match="global random generator"):
                table = lab.sweep(restarted(name), {"n": range(20)}, seed=2, **options)
            assert table.equals(alone)


@pytest.mark.slow
def test_other_processes_seed_their_own_generators():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        table = lab.sweep(toys.draw_from_global, {"n": range(6)}, seed=2, executor=pool)
    assert table.equals(lab.sweep(toys.draw_from_global, {"n": range(6)}, seed=2))
    assert table.value.nunique() == 6
