import threading
from functools import partial

import numpy as np
import pandas as pd
import pytest

from puzzlelab import InputError, balda, lab
from puzzlelab.lab.running.runner import Runner
from tests.balda.samples import any_move


def test_sides_are_swapped_on_each_start_word(solver):
    greedy = balda.Greedy("first")
    result = balda.match(solver, greedy, greedy, starts=["Балда", "кот"], seed=0)
    expected = []
    for start in ("балда", "кот"):
        first, second = solver.replay(start).scores
        expected += [[start, "first", first, second], [start, "second", second, first]]
    assert result.games[["start", "side", "score", "opponent"]].to_numpy().tolist() == expected
    assert (result.margin.value, result.margin.n) == (0, 2)


def test_a_users_player_may_pass(solver):
    result = balda.match(
        solver, balda.Greedy(), lambda game, rng: None, starts=["кот", "дом"], seed=0
    )
    assert result.games["opponent"].tolist() == [0] * 4
    assert result.games["words"][1].startswith("- ")
    assert (result.win_rate.value, result.draw_rate.value) == (1, 0)
    assert result.win_rate.low < 0.5  # two start words prove little


class Rota:
    """Takes each of the listed moves in turn, so the order of its calls matters."""

    def __init__(self):
        self.calls, self.threads = 0, set()

    def __call__(self, game, rng):
        self.calls += 1
        self.threads.add(threading.current_thread())
        return game.moves()[self.calls % len(game.moves())]


def test_a_player_that_keeps_state_gives_one_result_by_default(solver, monkeypatch):
    monkeypatch.setattr("puzzlelab.lab.running.runner.usable_cores", lambda: 4)
    players = [Rota(), Rota(), Rota()]
    usual, alone, _ = (
        balda.match(solver, balda.Greedy(), player, starts=4, seed=1, workers=workers).games
        for player, workers in zip(players, [None, 1, 3], strict=True)
    )
    assert usual.equals(alone)
    assert players[0].threads == {threading.current_thread()}
    assert threading.current_thread() not in players[2].threads


def test_shipped_players_get_every_core_and_their_subclasses_one(solver, monkeypatch):
    class Mine(balda.Greedy):
        pass

    widths = []
    monkeypatch.setattr("puzzlelab.lab.running.runner.usable_cores", lambda: 4)
    monkeypatch.setattr(Runner, "run", lambda runner, *_: widths.append(runner.width()))
    for player in (balda.Greedy(), Mine()):
        balda.match(solver, player, balda.LookAhead(5), starts=1)
    assert widths == [4, 1]


def test_a_seed_gives_one_result_however_it_is_run(nouns, process_pool):
    play = partial(balda.match, balda.Solver(nouns[::10]), opponent=balda.LookAhead(20), starts=3)
    expected = play(any_move, workers=1)
    for options in ({"workers": 3}, {"executor": process_pool}):
        found = play(any_move, seed=expected.seed, **options)
        pd.testing.assert_frame_equal(found.games, expected.games)


@pytest.mark.parametrize(("chance", "tie"), [(0.5, 0), (0.5, 1), (0.9, 0), (0.9, 0.7)])
def test_intervals_cover_when_a_start_words_games_are_related(chance, tie):
    rng, covered = np.random.default_rng(1), np.zeros(2)
    for _ in range(400):
        wins = rng.random((40, 2)) < chance
        wins[:, 1] = np.where(rng.random(40) < tie, wins[:, 0], wins[:, 1])
        result = balda.Match(pd.DataFrame({"score": 2 * wins.ravel(), "opponent": 1}), 0)
        rate, margin = result.win_rate, result.margin
        covered += rate.low <= chance <= rate.high, margin.low <= 2 * chance - 1 <= margin.high
    assert 0.92 <= covered[0] / 400 <= 0.99
    assert 0.89 <= covered[1] / 400 <= 0.98


@pytest.mark.parametrize("workers", [1, 2])
def test_stopping_in_mid_search_leaves_the_match_as_the_last_partial(solver, workers):
    stop, before = threading.Event(), set(threading.enumerate())

    def pass_and_stop_soon(game, rng):
        threading.Timer(0.1, stop.set).start()

    with pytest.raises(lab.Interrupted):
        balda.match(
            solver, pass_and_stop_soon, balda.LookAhead(10**9), starts=4, workers=workers, stop=stop
        )
    for thread in set(threading.enumerate()) - before:
        if thread.is_alive() and not thread.daemon:
            thread.join()
    assert repr(lab.last_partial()).startswith("0 games: win rate no data")


def test_an_illegal_move_names_its_player_and_turn(solver):
    with pytest.raises(
        InputError, match="opponent's move on turn 2 from 'балда' is illegal: 'балда' has been used"
    ):
        balda.match(solver, balda.Greedy(), lambda game, rng: "балда", starts=["балда"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"starts": 0}, "at least 1"),
        ({"starts": 4028}, "only 4,027"),
        ({"starts": []}, "at least one word"),
        ({"starts": "балда"}, "must be a list"),
        ({"starts": ["ад"]}, "3 to 9 letters"),
        ({"player": balda.Greedy}, "such as balda.Greedy()"),
        ({"opponent": "greedy"}, "opponent must be f"),
    ],
)
def test_bad_options(solver, options, message):
    with pytest.raises(InputError, match=message):
        balda.match(solver, **{"player": any_move, "opponent": any_move} | options)
