import math
import random
import threading

import numpy as np
import pytest
from scipy import stats

from puzzlelab import InputError, lab, tetromino
from puzzlelab.tetromino import (
    Program,
    Rules,
    exact_lengths,
    exact_mean,
    heuristic,
    optimal_mean,
    reference,
)
from tests.tetromino import samples
from tests.tetromino.samples import IMMORTAL, LOWEST, MEDIUM, ONLY_O

NINE_WEIGHTS = heuristic([-2.18, 2.42, -2.17, -3.31, 0.95, -2.22, -0.81, -9.65, 1.27])


def overflow(width, height):
    return Rules(width=width, height=height, ending="overflow")


@pytest.mark.parametrize(
    ("player", "rules", "mean"),
    [
        (LOWEST, Rules(width=4, height=4), 0.6769811),
        (LOWEST, Rules(width=4, height=5), 1.0277023),
        (LOWEST, Rules(width=5, height=4), 0.3834797),
        (LOWEST, Rules(width=6, height=4), 0.4367263),
        (heuristic("dellacherie"), overflow(4, 4), 5.5454823),
        (heuristic("dellacherie"), overflow(4, 5), 9.7832103),
        (NINE_WEIGHTS, overflow(4, 5), 10.1575642),
    ],
    ids=range(7),
)
def test_reference_means(player, rules, mean):
    assert exact_mean(player, rules=rules) == pytest.approx(mean, abs=1e-6)


@pytest.mark.parametrize(
    ("width", "height", "mean"),
    [
        (4, 4, 7.066943),
        (4, 5, 12.506554),
        pytest.param(5, 4, 6.488693, marks=pytest.mark.slow),
        pytest.param(5, 5, 13.70156, marks=pytest.mark.slow),
    ],
)
def test_reference_optima(width, height, mean):
    assert optimal_mean(rules=overflow(width, height)) == pytest.approx(mean, abs=1e-5)


def slow_mean(places, combine, rules):
    """Plain value iteration over boards as sets of cells."""
    moves, todo = {}, [frozenset()]
    while todo:
        if (board := todo.pop()) not in moves:
            moves[board] = [
                [reference.settle(c, board, rules) for c in places(board, p)] for p in rules.pieces
            ]
            todo += [
                after.filled for outcomes in moves[board] for after in outcomes if not after.lost
            ]
    values, change = dict.fromkeys(moves, 0.0), 1
    while change > 1e-10:
        change = 0
        for board, by_piece in moves.items():
            worths = [
                combine([a.lines + (0 if a.lost else values[a.filled]) for a in each])
                for each in by_piece
            ]
            new = sum(worths) / len(worths)
            values[board], change = new, max(change, new - values[board])
    return values[frozenset()]


def test_means_equal_plain_value_iteration():
    for rng in samples.generators(6):
        program = samples.random_program(rng)
        rules = Rules(width=rng.choice([4, 5]), height=4, pieces=["S", *rng.sample("ITOJL", 2)])
        slow = slow_mean(
            lambda *at, p=program, r=rules: reference.placements(p, *at, r), np.mean, rules
        )
        assert exact_mean(program, rules=rules) == pytest.approx(slow, abs=1e-7)


def test_the_optimum_equals_plain_value_iteration():
    rules = Rules(width=4, height=4, pieces="TSO")
    slow = slow_mean(lambda board, piece: reference.options(piece, board, rules), max, rules)
    assert optimal_mean(rules=rules) == pytest.approx(slow, abs=1e-6)


def test_a_python_function_has_an_exact_mean():
    def lowest_centre(field, piece, options):
        return min(options, key=lambda cells: min(y for _, y in cells) + max(y for _, y in cells))

    rules = Rules(width=4, height=4, pieces="SO", ending="overflow")
    slow = slow_mean(lambda *at: reference.placements(lowest_centre, *at, rules), np.mean, rules)
    assert exact_mean(lowest_centre, rules=rules) == pytest.approx(slow, abs=1e-7)


@pytest.mark.parametrize("exact", [exact_mean, exact_lengths])
@pytest.mark.parametrize(("pieces", "chance"), [("ITSZOJL", 1), ("O", 0.1), ("ITSZOJL", 0.01)])
def test_a_player_that_chooses_at_random_is_refused(exact, pieces, chance):
    for rng in map(random.Random, range(10)):

        def wavering(field, piece, options, rng=rng):
            return rng.choice(options) if rng.random() < chance else options[0]

        with pytest.raises(InputError, match=r"chose differently.*simulate"):
            exact(wavering, rules=Rules(width=4, height=4, pieces=pieces))


def test_long_games_are_solved_too():
    player, rules = NINE_WEIGHTS, Rules(width=4, height=7, pieces="IJL", ending="overflow")
    sampled = tetromino.simulate(player, rules=rules, games=1000, seed=1).mean
    assert 2000 < sampled.low < exact_mean(player, rules=rules) < sampled.high


def test_a_player_that_cannot_lose_has_an_infinite_mean():
    assert exact_mean(IMMORTAL, rules=ONLY_O) == math.inf
    assert optimal_mean(rules=Rules(width=4, height=4, pieces="IO")) == math.inf
    assert exact_mean(Program(), rules=ONLY_O) == 0


def test_the_exact_lengths_fit_simulated_games_and_not_another_players():
    rules = overflow(4, 4)
    law = exact_lengths(heuristic("dellacherie"), rules=rules)
    assert law["probability"].sum() == pytest.approx(1)
    assert law["lines"] @ law["probability"] == pytest.approx(5.5454823)

    def fit(player):
        lines = tetromino.simulate(player, rules=rules, games=50_000, seed=1).games["lines"]
        expected = 50_000 * np.array([*law["probability"][:20], law["longer"][19]])
        return stats.chisquare(np.bincount(lines.clip(upper=20), minlength=21), expected).pvalue

    assert fit(heuristic("dellacherie")) > 0.01
    assert fit(heuristic("dt20")) < 1e-4


def test_too_many_states_are_refused():
    with pytest.raises(InputError, match="over 50,000 boards"):
        exact_mean(MEDIUM, max_states=50_000)
    with pytest.raises(InputError, match="over 50,000 boards"):
        optimal_mean(max_states=50_000)
    with pytest.raises(InputError, match="15,000,000"):
        optimal_mean(max_states=15_000_001)


def test_a_function_has_a_lower_default_limit(monkeypatch):
    monkeypatch.setattr("puzzlelab.tetromino.means.exact.FUNCTION_STATES", 50)
    with pytest.raises(InputError, match="over 50 boards"):
        exact_mean(lambda field, piece, options: options[0])


def test_it_can_be_stopped():
    stop = threading.Event()
    stop.set()
    with pytest.raises(lab.Interrupted):
        optimal_mean(rules=overflow(5, 5), stop=stop)
