import threading

import numpy as np
import pytest

from puzzlelab import InputError, lab, tetromino
from puzzlelab.tetromino import Rules, evaluator, heuristic, tune
from tests.tetromino.samples import MEDIUM

SMALL = Rules(width=6, height=7, ending="overflow")
TWO = heuristic({"holes": 0, "bumpiness": 0})


def test_one_weight_is_tuned_whatever_its_size():
    tuned = tune(heuristic({"holes": 1e50}), rules=SMALL, effort=0.002, seed=10**14)
    assert tuned.weights[4] < 0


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


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_start_that_is_not_beaten_comes_back(seed):
    start = heuristic("dt10")
    tuned = tune(start, rules=Rules(height=10, ending="overflow"), effort=0.002, seed=seed)
    assert tuned.weights == start.weights
    assert len(tuned.curve) == 15


def test_a_start_too_strong_to_measure_is_compared_under_a_ceiling():
    start = heuristic("dt20")
    assert tune(start, effort=0.001, seed=1).weights == start.weights


def test_candidates_whose_score_fails_are_passed_over():
    def rooted(after, weights):
        return -np.sqrt(weights[0]) * after.features[4] + weights[1] * after.features[0]

    start = evaluator(rooted, [0.0, 1])
    tuned = tune(start, rules=SMALL, effort=0.002, seed=1)
    assert tuned.weights[0] > 0 > tuned.weights[1]
    assert tuned.mean.low > tetromino.simulate(start, rules=SMALL, games=200, seed=1).mean.high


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
