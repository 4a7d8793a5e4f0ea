import random
import threading
from collections import Counter

import pandas as pd
import pytest
from scipy import stats

from puzzlelab import InputError, balda, lab
from puzzlelab.balda import reference
from puzzlelab.balda.engine import walk
from tests.balda import samples
from tests.balda.samples import placements
from tests.effort import cases


@pytest.mark.parametrize(
    ("tie_break", "figures"),
    [("first", (57.98, 58.20, 153, 13)), ("last", (56.30, 56.22, 147, 12))],
)
def test_the_reference_figures(tournaments, tie_break, figures):
    games = tournaments[tie_break]
    assert list(games) == ["start", "first", "second", "longest"]
    assert len(games) == 4027
    means = games[["first", "second"]].mean().round(2)
    totals = games["first"] + games["second"]
    assert (*means, totals.max(), games["longest"].str.len().max()) == figures


@pytest.mark.parametrize("alphabet", samples.ALPHABETS, ids=len)
def test_games_equal_the_reference(alphabet):
    rng = random.Random(len(alphabet))
    for case in range(cases(8)):
        size = rng.choice([3, 4, 5])
        diagonal = case % 2 == 1
        tie_break = ("first", "last")[case // 2 % 2]
        word_list, letters = samples.word_list(rng, alphabet, 25, longest=5)
        start = "".join(rng.choices(letters, k=size))
        word_list.append(start)
        solver = balda.Solver(word_list, diagonal=diagonal)
        expected = reference.greedy_game(
            start, word_list, last=tie_break == "last", diagonal=diagonal
        )
        game = solver.replay(start, tie_break=tie_break)
        assert placements(game.history) == placements(expected)
        for method in ("gaddag", "forward"):
            games = solver.tournament(tie_break=tie_break, size=size, method=method)
            row = games.set_index("start").loc[start]
            assert (row["first"], row["second"]) == game.scores


@pytest.mark.parametrize("tie_break", ["first", "last", "random"])
def test_any_game_replays(solver, tournaments, tie_break):
    for row in tournaments[tie_break].sample(cases(8), replace=True, random_state=0).itertuples():
        game = solver.replay(row.start, tie_break=tie_break, seed=1)
        assert game.over
        assert game.scores == (row.first, row.second)
        assert max((move.word for move in game.history), key=len) == row.longest


def test_the_largest_board_with_diagonals_is_played_greedily(nouns):
    game = balda.Solver(nouns[::10], diagonal=True).replay("мастерица")
    assert game.over
    assert len(game.history) > 60
    for turns in range(1, len(game.history), 7):
        assert game.undo(turns).moves()[0][:4] == game.history[-turns][:4]


def test_running_out_of_room_changes_no_result(solver, monkeypatch):
    game = solver.start("балда")

    def results():
        return (
            solver.replay("кабинет").history,
            balda.LookAhead(300).analyse(game),
            solver.moves(game.board),
        )

    expected = results()
    monkeypatch.setattr(walk, "FIRST_ROOM", walk.HEADROOM + 200)
    assert results() == expected


def test_random_ties_are_fair_to_moves_with_several_paths():
    # "aab" has more paths from the middle than from a corner.
    solver = balda.Solver(["aab", "aaa"], diagonal=True)
    drawn = Counter(
        solver.replay("aaa", tie_break="random", seed=seed).history[0][:4] for seed in range(600)
    )
    assert sorted(drawn) == placements(solver.start("aaa").moves())
    assert stats.chisquare(list(drawn.values())).pvalue > 0.01


def test_a_seed_gives_one_result_however_it_is_run(nouns, process_pool):
    solver = balda.Solver(nouns[::4])
    expected = solver.tournament(tie_break="random", workers=1)
    options = {"tie_break": "random", "seed": expected.attrs["seed"]}
    pd.testing.assert_frame_equal(solver.tournament(workers=3, **options), expected)
    pd.testing.assert_frame_equal(solver.tournament(method="forward", **options), expected)
    pd.testing.assert_frame_equal(solver.tournament(executor=process_pool, **options), expected)
    assert not solver.tournament(tie_break="random", seed=options["seed"] + 1).equals(expected)


def test_stopping_keeps_the_finished_games(solver, tournaments):
    stop = threading.Event()
    with pytest.raises(lab.Interrupted) as caught:
        solver.tournament(workers=1, progress=lambda _: stop.set(), stop=stop)
    partial = caught.value.partial
    assert 0 < len(partial) < 4027
    pd.testing.assert_frame_equal(partial, tournaments["first"].head(len(partial)))


def test_lists_with_no_start_word_or_no_move():
    assert balda.Solver(["cat"]).tournament().empty
    assert balda.Solver(["cat"]).tournament(size=3).to_numpy().tolist() == [["cat", 0, 0, ""]]


@pytest.mark.parametrize(
    "options", [{"size": 2}, {"size": 10}, {"tie_break": "best"}, {"method": 1}, {"seed": -1}]
)
def test_bad_options(solver, options):
    with pytest.raises(InputError, match=next(iter(options))):
        solver.tournament(**options)


def test_a_random_game_needs_its_seed(solver):
    with pytest.raises(InputError, match="needs its seed"):
        solver.replay("балда", tie_break="random")
