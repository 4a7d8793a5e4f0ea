import math
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest

from puzzlelab import InputError, lab
from puzzlelab.lab.running.runner import Runner
from puzzlelab.tetromino import (
    Pattern,
    Program,
    Rules,
    exact_mean,
    reference,
    simulate,
    worth,
)
from puzzlelab.tetromino.engine.games import Engine
from puzzlelab.tetromino.means import ratios, sampler
from puzzlelab.tetromino.programs.reach import never_fires
from tests.tetromino.samples import (
    IMMORTAL,
    MEDIUM,
    ONLY_O,
    STARTER,
    generators,
    random_cells,
    random_program,
    random_rules,
)

QUIET = {"workers": 1, "progress": False}


def without(program, number):
    return program[:number] + program[number + 1 :]


def covers(table, truth):
    return ((table["low"] <= truth) & (truth <= table["high"])).to_numpy()


def test_rows_follow_the_program_and_reach_their_precision_whatever_the_workers():
    table = worth(STARTER, precision=0.1, seed=1, workers=1)
    assert table["picture"].tolist() == [pattern.picture for pattern in STARTER]
    assert ((table["high"] - table["low"]) / 2 / table["value"]).max() <= 0.1
    assert table["value"].idxmin() == 13
    assert table.attrs["seed"] == 1
    with ThreadPoolExecutor(3) as pool:
        assert table.equals(worth(STARTER, precision=0.1, seed=1, executor=pool))


@pytest.mark.slow
def test_intervals_cover_exact_ratios():
    rules = Rules(width=4, height=5, pieces="IOT")
    program = STARTER[:8]
    means = [exact_mean(without(program, at), rules=rules, progress=False) for at in range(8)]
    truth = np.array(means) / exact_mean(program, rules=rules, progress=False)
    tables = [worth(program, rules=rules, precision=0.1, seed=seed, **QUIET) for seed in range(40)]
    assert 0.92 < np.mean([covers(table, truth) for table in tables]) < 0.99


@pytest.mark.slow
def test_intervals_cover_long_direct_runs_95_times_in_100():
    rules = Rules(height=10)
    programs = [MEDIUM, *(without(MEDIUM, at) for at in range(len(MEDIUM)))]
    whole, *means = (simulate(each, rules=rules, games=16_000, seed=999).mean for each in programs)
    truth = np.array([mean.value for mean in means]) / whole.value
    tables = [worth(MEDIUM, rules=rules, precision=0.08, seed=seed) for seed in range(16)]
    assert 0.92 < np.mean([covers(table, truth) for table in tables]) < 0.985


def test_a_pattern_that_seldom_fires_is_covered_only_thanks_to_the_added_pairs(monkeypatch):
    rules = Rules(width=4, height=6, pieces="IO")
    rare = Pattern("I", "o???/o???/o##?/o###/####")
    program = Program([rare, *STARTER[:5]])
    truth = exact_mean(program[1:], rules=rules) / exact_mean(program, rules=rules)

    def first_games(player, seed):
        games = sampler.Sampler(Engine(player, rules, seed, 10**6))
        return games.first(128, sampler.PLAIN, Runner(**QUIET))

    def coverage():
        pairs = (
            [first_games(each, seed) for each in pair]
            for seed, pair in product(range(100), [(program[1:], program)])
        )
        found = [ratios.ratio_of(*pair) for pair in pairs]
        return np.mean([ratio.low <= truth <= ratio.high for ratio in found])

    assert coverage() >= 0.95
    monkeypatch.setattr(ratios, "UNSEEN_DIFFERENCES", 0)
    assert coverage() < 0.8


def test_no_game_is_spent_on_a_pattern_that_can_never_fire(monkeypatch):
    played, play = set(), sampler.play_games

    def noting(engine, *rest):
        played.add(engine.player)
        return play(engine, *rest)

    monkeypatch.setattr(sampler, "play_games", noting)
    program = Program.parse(
        "T ?#?/ooo/?o?\nT ooo/#o# off\nT ooo/?o?\nT ooo/#o#\nO oo/oo\nT ?????#/?o????/ooo???"
    )
    table = worth(program, rules=Rules(width=4, height=8, pieces="T"), precision=0.5, seed=1)
    idle = table.query("method == 'never fires'")
    assert idle.index.tolist() == [0, 1, 3, 4]
    assert idle[["value", "low", "high", "n"]].to_numpy().tolist() == [[1, 1, 1, 0]] * 4
    assert played == {program, without(program, 2), without(program, 5)}


def test_what_is_said_never_to_fire_never_does():
    for rng in generators(30):
        program, rules = random_program(rng), random_rules(rng)
        idle = never_fires(program, rules)
        for piece in rules.pieces:
            number, _ = reference.decide(program, random_cells(rng, rules), piece, rules)
            assert number is None or not idle[number]


def test_a_stricter_flag_does_not_hide_a_later_pattern():
    program = Program.parse("O #oo/#oo nowalls\nO #oo/#oo\nO #oo/#oo nofloor")
    assert never_fires(program, Rules()) == [False, False, True]


def test_means_of_zero():
    rules = Rules(pieces="O")
    (needed,) = worth(Program.parse("O #oo/#oo"), rules=rules, max_pieces=999, seed=1).itertuples()
    assert needed.value == needed.low == 0 < needed.high < 0.001
    (neither,) = worth(STARTER[:1], seed=1).itertuples()
    assert math.isnan(neither.value)
    assert (neither.low, neither.high) == (0, math.inf)


def test_programs_that_never_lose_get_bounds():
    spoiled = Program.parse("O .oo./.oo.") + IMMORTAL
    harmful = worth(spoiled, rules=ONLY_O, max_pieces=1000, seed=1).loc[0]
    assert 10 < harmful["low"] <= harmful["value"] < harmful["high"] == math.inf
    twins = worth(IMMORTAL + Program.parse("O oo#/oo#"), rules=ONLY_O, seed=1)
    assert twins["value"].isna().all()


@pytest.mark.slow
def test_strong_programs_are_measured_by_splitting():
    rules = Rules(pieces="IO")
    program = STARTER[:5]
    table = worth(program, rules=rules, precision=0.3, seed=1)
    assert table.loc[4, "method"] == "splitting"
    assert table.loc[4, "low"] < 7.7 < table.loc[4, "high"]


def test_it_can_be_stopped_with_the_rows_so_far():
    stop = threading.Event()
    with pytest.raises(lab.Interrupted) as caught:
        worth(MEDIUM, seed=1, stop=stop, progress=lambda _: stop.set())
    assert caught.value.partial["value"].notna().tolist() == [True] + [False] * 41


@pytest.mark.parametrize("bad", [{"program": "medium"}, {"precision": 1e-5}, {"rules": None}])
def test_bad_arguments_are_refused(bad):
    with pytest.raises(InputError):
        worth(**{"program": STARTER} | bad)
