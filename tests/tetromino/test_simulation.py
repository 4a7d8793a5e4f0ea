import math
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from puzzlelab import InputError, lab, tetromino
from puzzlelab.tetromino import Program, Rules, simulate, simulation
from puzzlelab.tetromino.means import plain_games
from puzzlelab.tetromino.means.sampler import Sampler
from tests.tetromino.samples import IMMORTAL, LOWEST, MEDIUM, ONLY_O, STARTER, STRONG


@pytest.mark.parametrize(
    ("player", "rules", "games", "mean", "error"),
    [
        (MEDIUM, Rules(), 20_000, 155.8, 0.3),
        (MEDIUM, Rules(height=10), 30_000, 34.21, 0.13),
        (tetromino.heuristic("dellacherie"), Rules(height=8, ending="overflow"), 1000, 439, 12),
    ],
    ids=["medium", "medium 10x10", "dellacherie 10x8"],
)
def test_reference_means(player, rules, games, mean, error):
    found = simulate(player, rules=rules, games=games, seed=1).mean
    assert abs(found.value - mean) < 1.5 * math.hypot(error, found.precision * found.value)


@pytest.mark.parametrize(
    "size", [{"pieces": 1_000_003}, {"games": 3001}, {"precision": 0.03}], ids=str
)
def test_workers_change_nothing(size):
    with ThreadPoolExecutor(3) as pool:
        ways = [{"workers": 1}, {"workers": 2}, {"workers": 7}, {"executor": pool}]
        first, *others = (simulate(MEDIUM, seed=5, **size, **way) for way in ways)
    assert all(run.games.equals(first.games) and run.mean == first.mean for run in others)


def test_other_processes_change_nothing(process_pool):
    run = simulate(STRONG, games=5, seed=5, executor=process_pool)
    assert run.games.equals(simulate(STRONG, games=5, seed=5, workers=1).games)


def test_a_fresh_seed_is_recorded():
    run = simulate(STARTER, games=40)
    assert run.seed == run.games.attrs["seed"] < 10**15
    assert simulate(STARTER, games=40, seed=run.seed).games.equals(run.games)
    assert not simulate(STARTER, games=40).games.equals(run.games)


def test_a_budget_counts_games_in_order_and_leaves_the_last_out():
    run = simulate(MEDIUM, pieces=50_000, seed=2)
    whole = run.games[:-1]
    assert run.pieces == run.games["pieces"].sum() == 50_000
    assert not run.games["finished"].iloc[-1]
    assert whole.equals(simulate(MEDIUM, games=len(whole), seed=2).games)
    assert run.mean.value == pytest.approx(whole["lines"].mean())


def test_a_budget_that_fits_few_games_gives_a_lower_bound():
    for program, pieces in ((MEDIUM, 5000), (STRONG, 100)):
        mean = simulate(program, pieces=pieces, seed=1).mean
        assert mean.high == math.inf
        assert repr(mean).startswith("at least")


def test_an_unfinished_game_that_outlasts_all_the_others_gives_a_lower_bound():
    player, rules = (
        tetromino.heuristic("dt10"),
        Rules(width=6, height=12, pieces="SOL", dealer="bag"),
    )
    run = simulate(player, rules=rules, pieces=1_500_000, seed=2)
    assert (run.mean.n, run.games["lines"].iloc[-1]) == (306, 988_599)
    assert repr(run.mean) == "at least 888"


def test_an_ordinary_unfinished_game_hardly_ever_does():
    runs = [simulate(MEDIUM, pieces=18_000, seed=seed, workers=1) for seed in range(200)]
    assert sum(run.mean.high == math.inf for run in runs if run.mean.n >= 30) <= 1


DELLACHERIE = tetromino.heuristic("dellacherie")


@pytest.mark.parametrize(
    ("player", "rules", "size", "mean"),
    [
        (MEDIUM, Rules(), {"pieces": 1292}, 155.8),
        (MEDIUM, Rules(), {"pieces": 8000}, 155.8),
        (MEDIUM, Rules(), {"games": 30, "max_pieces": 100}, 155.8),
        (MEDIUM, Rules(), {"games": 3, "max_pieces": 500}, 155.8),
        (DELLACHERIE, Rules(width=4, height=5, ending="overflow"), {"pieces": 45}, 9.7832103),
        (DELLACHERIE, Rules(width=4, height=5, ending="overflow"), {"pieces": 250}, 9.7832103),
        (LOWEST, Rules(width=5, height=4), {"pieces": 12}, 0.3834797),
        (LOWEST, Rules(width=5, height=4), {"pieces": 70}, 0.3834797),
    ],
    ids=range(8),
)
def test_at_least_is_true_95_times_in_100_and_above_zero_once_a_line_is_cleared(
    player, rules, size, mean
):
    runs = [simulate(player, rules=rules, seed=seed, workers=1, **size) for seed in range(200)]
    bounded = [run for run in runs if run.mean.high == math.inf]
    assert len(bounded) > 100
    assert sum(run.mean.low > mean for run in bounded) <= 0.05 * len(bounded)
    assert max(run.mean.low for run in bounded) > mean / 10
    assert all((run.mean.low > 0) == run.games["lines"].any() for run in bounded)
    assert all(run.mean.low <= run.mean.value for run in bounded)


def test_one_lucky_game_does_not_overstate():
    mean = simulate(MEDIUM, pieces=1292, seed=60).mean
    assert (mean.value, repr(mean)) == (508, "at least 137")


@pytest.mark.parametrize("size", [{}, {"precision": 0.05}, {"games": 1000}], ids=str)
def test_games_too_long_to_play_out_are_sent_to_splitting(size):
    with pytest.raises(InputError, match="splitting_mean"):
        simulate(tetromino.load("champion"), seed=1, **size)


def test_choosing_the_cap_costs_no_more_than_a_few_dozen_long_games(monkeypatch):
    samplers = []

    def noting(engine, budget):
        samplers.append(Sampler(engine, budget=budget))
        return samplers[-1]

    monkeypatch.setattr(simulation, "Sampler", noting)
    simulate(STRONG, games=1, seed=1)
    assert 0 < samplers[0].result().pieces < 4_000_000


def test_by_default_long_games_get_both_ends_from_bounded_work(monkeypatch):
    monkeypatch.setattr(simulation, "DEFAULT_SHORT_CALLS", 20)
    one, three = (simulate(STRONG, rules=Rules(height=16), seed=1, workers=n) for n in (1, 3))
    assert one.games.equals(three.games)
    assert 0.01 < one.mean.precision < 0.3


def test_the_default_cap_cuts_no_game_of_a_player_that_loses(monkeypatch):
    monkeypatch.setattr(plain_games, "DEFAULT_CAP", 100_000)
    run = simulate(STRONG, games=10, seed=1)
    assert run.games["pieces"].max() > 100_000
    assert run.mean.low < 39_000 < run.mean.high < math.inf


def test_precision_is_reached_and_not_far_passed():
    assert 0.018 < simulate(MEDIUM, precision=0.02, seed=3).mean.precision <= 0.02


@pytest.mark.parametrize("size", [{"games": 10}, {"games": 200}, {"precision": 0.15}], ids=str)
def test_intervals_cover_an_exact_mean_95_times_in_100(size):
    player, rules = tetromino.heuristic("dellacherie"), Rules(width=4, height=4, ending="overflow")
    means = [
        simulate(player, rules=rules, seed=seed, workers=1, **size).mean for seed in range(400)
    ]
    assert 0.92 <= sum(mean.low <= 5.5454823 <= mean.high for mean in means) / 400 <= 0.98


def test_a_program_that_never_loses_hangs_nothing(monkeypatch):
    run = simulate(IMMORTAL, rules=ONLY_O, seed=1)
    assert (run.cut, run.mean.high, run.mean.value) == (1, math.inf, 20_000_000)
    monkeypatch.setattr(plain_games, "DEFAULT_CAP", 1000)
    with pytest.warns(UserWarning, match="10 games reached the cap"):
        simulate(IMMORTAL, rules=ONLY_O, games=1000, seed=1)
    capped = simulate(IMMORTAL, rules=ONLY_O, games=20, max_pieces=100, seed=1)
    assert capped.games["lines"].tolist() == [100] * 20
    assert capped.mean.value == 100
    assert repr(capped.mean) == "at least 67.2"


def test_a_program_that_never_scores_stops_at_1000_games():
    run = simulate(Program(), precision=0.01, seed=1)
    assert (len(run.games), run.mean.value) == (1000, 0)


def test_stopping_keeps_a_prefix_of_the_games():
    stop = threading.Event()
    with pytest.raises(lab.Interrupted) as caught:
        simulate(
            MEDIUM,
            games=10**6,
            seed=4,
            stop=stop,
            progress=lambda run: run.mean.n > 50 and stop.set(),
        )
    partial = caught.value.partial
    assert partial is lab.last_partial()
    assert partial.games.equals(simulate(MEDIUM, games=len(partial.games), seed=4).games)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"games": 10, "pieces": 10}, "only one"),
        ({"games": 0}, "from 1 to 20,000,000"),
        ({"games": 20_000_001}, "from 1 to 20,000,000"),
        ({"pieces": 1e5}, "whole number"),
        ({"precision": 5}, "precision must be from"),
        ({"precision": 1e-5}, "would take about"),
        ({"pieces": 10**12}, "would take about"),
        ({"seed": -1}, "seed"),
        ({"rules": (10, 20)}, "Rules"),
        ({"workers": 0}, "workers"),
    ],
    ids=str,
)
def test_bad_or_hopeless_requests_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        simulate(MEDIUM, **options)


@pytest.mark.parametrize(
    "call",
    [
        lambda player, **options: simulate(player, games=40, **options),
        lambda player, **options: tetromino.compare(STARTER, player, games=32, **options),
        lambda player, **options: tetromino.splitting_mean(player, precision=1, **options),
    ],
    ids=["simulate", "compare", "splitting_mean"],
)
def test_a_function_runs_on_the_callers_thread_unless_more_are_asked_for(call, monkeypatch):
    monkeypatch.setattr("puzzlelab.lab.running.runner.usable_cores", lambda: 4)
    threads = set()

    def lowest(field, piece, options):
        threads.add(threading.current_thread())
        return min(options, key=lambda cells: max(y for _, y in cells))

    call(lowest, rules=Rules(width=4, height=4), seed=1)
    assert threads == {threading.current_thread()}
    call(lowest, rules=Rules(width=4, height=4), seed=1, workers=2)
    assert len(threads) > 1
