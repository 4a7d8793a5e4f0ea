import threading

import numpy as np
import pytest

from puzzlelab import InputError, lab, tetromino
from puzzlelab.tetromino import Rules, evaluator, heuristic, tune
from puzzlelab.tetromino.tuning.cmaes import Evolution
from tests.tetromino.samples import MEDIUM

SMALL = Rules(width=6, height=7, ending="overflow")
TWO = heuristic({"holes": 0, "bumpiness": 0})


def test_evolution_finds_the_top_of_a_long_slanting_ridge():
    top = np.arange(5.0)
    stretch = np.linalg.qr(np.random.default_rng(1).normal(size=(5, 5)))[0] * 4.0 ** np.arange(5)
    evolution = Evolution(np.zeros(5), 1.0, 48, seed=1)
    for _ in range(120):
        evolution.tell(-np.square((evolution.ask() - top) @ stretch).sum(axis=1))
    assert evolution.centre == pytest.approx(top, abs=0.01)


def test_only_the_given_features_are_tuned_and_the_workers_change_nothing():
    tuned = tune(TWO, rules=SMALL, effort=0.001, seed=1, workers=1)
    assert np.sign(tuned.weights).tolist() == [0, 0, 0, 0, -1, 0, 0, 0, 0, 0, 0, 0, -1, 0]
    assert list(tuned.curve)[-2:] == ["weight_holes", "weight_bumpiness"]
    again = tune(TWO, rules=SMALL, effort=0.001, seed=1, workers=3)
    assert (again.weights, again.mean) == (tuned.weights, tuned.mean)


@pytest.mark.parametrize("changes", [{}, {"dealer": "bag", "preview": 1}])
def test_an_evaluator_gets_better_and_its_mean_is_that_of_the_real_rules(changes):
    rules = Rules(width=6, height=6, **changes)
    start = evaluator(lambda after, w: w[0] * after.features[0] + w[1] * after.features[4], [1, 1])
    tuned = tune(start, rules=rules, effort=0.002, seed=1)
    before, after = (tetromino.simulate(p, rules=rules, games=1500, seed=9) for p in (start, tuned))
    assert after.mean.low > 5 * before.mean.high
    assert tuned.mean.low < after.mean.high
    assert after.mean.low < tuned.mean.high


def test_stopping_keeps_the_player_so_far():
    stop = threading.Event()
    with pytest.raises(lab.Interrupted) as caught:
        tune(TWO, rules=SMALL, seed=1, stop=stop, progress=lambda so_far: stop.set())
    assert len(caught.value.partial.curve) >= 1
    assert caught.value.partial.weights != TWO.weights


@pytest.mark.parametrize(
    ("player", "effort", "cause"),
    [(MEDIUM, 1, "heuristic or an evaluator"), (TWO, 0, "effort")],
)
def test_bad_arguments_are_refused(player, effort, cause):
    with pytest.raises(InputError, match=cause):
        tune(player, effort=effort)


@pytest.mark.slow
def test_from_nothing_it_comes_near_the_best_published_weights():
    rules = Rules(height=10, ending="overflow")
    assert tune(heuristic([0] * 9), rules=rules, seed=1).mean.value > 4500
