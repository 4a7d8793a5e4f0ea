"""What a run can tell by playing its games again."""

import math
import random
from collections import Counter

import pytest

from puzzlelab import InputError, tetromino
from puzzlelab.lab.estimate import mean_interval
from puzzlelab.tetromino import Program, Rules, reference, simulate
from puzzlelab.tetromino.rules import cells_of
from tests.tetromino.samples import LOWEST, MEDIUM, STARTER, STRONG


@pytest.fixture(scope="module")
def replayed():
    run = simulate(STARTER, games=4, seed=7)
    return run, [move for game in run.games.index for move in run.replay(game)]


def test_usage_equals_a_count_by_the_reference(replayed):
    run, moves = replayed
    used, holes, unmatched = Counter(), Counter(), Counter()
    for move in moves:
        filled = cells_of(move.field, "#")
        number, _ = reference.decide(STARTER, filled, move.piece, run.rules)
        used[number] += 1
        holes[number] += reference.makes_hole(move.cells, filled)
        unmatched[move.piece] += number is None
    assert run.usage[["used", "holes"]].values.tolist() == [
        [used[n], holes[n]] for n in range(len(STARTER))
    ]
    assert run.unmatched == unmatched
    assert run.unused == [
        pattern for n, pattern in enumerate(STARTER) if not used[n] and not pattern.off
    ]


def test_finding_holes_and_unmatched_moves(replayed):
    run, moves = replayed
    first, second, *_ = (move for move in moves if move.pattern is None)
    assert run.find_unmatched() == first
    assert run.find_unmatched(after=first) == second
    holed = next(move for move in moves if move.hole and move.pattern is not None)
    assert run.find_hole(holed.pattern) == holed
    assert run.find_unmatched(after=moves[-1]) is None


def test_only_a_program_has_unmatched_moves():
    run = tetromino.simulate(tetromino.heuristic("dt10"), pieces=10, seed=1)
    with pytest.raises(InputError, match="only a program"):
        run.find_unmatched()


def test_explanations_end_at_the_move_that_was_made(replayed):
    seen = set()
    for move in replayed[1][::3]:
        attempts = move.explain().attempts
        statuses = [[region.status for region in attempt.regions] for attempt in attempts]
        seen.update(*statuses)
        failed = statuses if move.pattern is None else statuses[:-1]
        assert not {"chosen", "matched"} & {status for attempt in failed for status in attempt}
        if move.pattern is not None:
            (chosen,) = (
                region.cells for region in attempts[-1].regions if region.status == "chosen"
            )
            assert attempts[-1].number == move.pattern
            assert reference.drop(chosen, cells_of(move.field, "#"), Rules()) == move.cells
    assert seen == {"chosen", "matched", "too high", "obscured"}


def test_a_long_replay_can_be_read_in_any_order():
    run = simulate(STRONG, games=1, max_pieces=20_000, seed=1)
    replay = run.replay(0)
    last, middle = replay[-1], replay[8191]
    assert last.score + last.lines == replay.lines == run.games["lines"][0]
    after = reference.settle(middle.cells, cells_of(middle.field, "#"), Rules()).filled
    assert cells_of(replay[8192].field, "#") == after


def test_the_running_mean_is_the_mean_of_each_prefix():
    run = simulate(LOWEST, games=500, seed=1)
    for row in tetromino.running_mean(run).iloc[::20].itertuples():
        lines = run.games["lines"][: row.games]
        ends = mean_interval(row.games, lines.mean(), lines.var())
        assert (row.mean, row.low, row.high) == pytest.approx((lines.mean(), *ends))


def test_the_running_mean_of_a_lower_bound_has_no_upper_end():
    table = tetromino.running_mean(simulate(MEDIUM, pieces=5000, seed=1))
    assert set(table["high"]) == {math.inf}


@pytest.mark.parametrize(
    "size", [{"games": 6}, {"pieces": 70}, {"pieces": 70, "workers": 3}], ids=str
)
def test_a_random_players_replay_is_the_game_that_it_played(size):
    rng, rules, played = random.Random(1), Rules(width=5, height=8), set()

    def anywhere(field, piece, options):
        played.add((field, choice := rng.choice(options)))
        return choice

    run = simulate(anywhere, rules=rules, seed=1, **size)
    state = rng.getstate()
    for game in run.games.itertuples():
        moves = list(run.replay(game.Index))
        assert {(move.field, move.cells) for move in moves} <= played
        assert (sum(move.lines for move in moves), moves[-1].lost) == (game.lines, game.finished)
    assert "workers" in size or rng.getstate() == state


def test_one_of_anything_is_singular():
    run = simulate(Program(), pieces=1, seed=1)
    assert repr(run).endswith("(1 game, 1 piece, seed 1)")
    assert repr(run.replay(0)) == "<Replay of game 0: 1 move, 0 lines>"
