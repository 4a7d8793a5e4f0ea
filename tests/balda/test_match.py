import threading
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd
import pytest

from puzzlelab import InputError, balda, lab
from puzzlelab.lab.running import runner as chunks


def any_move(game, rng):
    moves = game.moves()
    return moves[rng.integers(len(moves))]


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
    monkeypatch.setattr(chunks, "usable_cores", lambda: 4)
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
    monkeypatch.setattr(chunks, "usable_cores", lambda: 4)
    monkeypatch.setattr(chunks.Runner, "run", lambda runner, *_: widths.append(runner.width()))
    for player in (balda.Greedy(), Mine()):
        balda.match(solver, player, balda.LookAhead(5), starts=1)
    assert widths == [4, 1]


def test_a_seed_gives_one_result_however_it_is_run(nouns):
    sides = balda.Solver(nouns[::10]), any_move, balda.LookAhead(20)
    expected = balda.match(*sides, starts=3, workers=1)
    pd.testing.assert_frame_equal(
        balda.match(*sides, starts=3, seed=expected.seed, workers=3).games, expected.games
    )
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        words = expected.games["start"].unique()
        result = balda.match(
            sides[0], balda.Greedy(), sides[2], starts=words, seed=5, executor=pool
        )
    assert result.games.equals(
        balda.match(sides[0], balda.Greedy(), sides[2], starts=words, seed=5).games
    )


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
