import math
import threading
from dataclasses import replace
from itertools import permutations

import pytest

from puzzlelab import lab, tetromino
from puzzlelab.tetromino import Pattern, Program, Rules, compare
from puzzlelab.tetromino.comparison import verdict_on
from puzzlelab.tetromino.rules import ROTATIONS
from tests.tetromino.samples import IMMORTAL, MEDIUM, ONLY_O, STARTER, STRONG

# Every piece always matches, so the mirror image is exactly as good, and yet plays other games.
COMPLETE = Program(
    [*STARTER, *(Pattern(piece, picture) for piece in ROTATIONS for picture in ROTATIONS[piece])]
)
IMAGE = Program(pattern.mirrored() for pattern in COMPLETE)


def test_a_clear_gain_is_found_from_both_sides():
    improved = Program(replace(pattern, off=False) for pattern in STARTER)
    ahead, behind = compare(improved, STARTER, seed=1), compare(STARTER, improved, seed=1)
    assert (ahead.verdict, behind.verdict) == ("better", "worse")
    assert 0 < ahead.difference.low == -behind.difference.high


def test_equally_good_programs_get_at_most_5_false_verdicts_in_100():
    options = {"rules": Rules(width=6, height=8), "games": 512, "max_pieces": 9999, "workers": 1}
    results = [compare(COMPLETE, IMAGE, seed=seed, **options) for seed in range(300)]
    assert all(result.difference.low < result.difference.high for result in results)
    assert sum(result.verdict != "undecided" for result in results) <= 15


@pytest.mark.slow
def test_a_gain_of_5_percent_at_150_lines_is_found_9_times_in_10():
    order = MEDIUM.patterns
    weaker = Program([*order[:18], order[19], order[18], *order[20:]])
    assert 1.04 < 155.8 / tetromino.simulate(weaker, games=20_000, seed=100).mean.value < 1.06
    assert [compare(MEDIUM, weaker, seed=seed).verdict for seed in range(10)].count("better") >= 9


def test_undecided_says_how_many_more_games_it_needs():
    result = compare(COMPLETE, IMAGE, games=64, seed=1)
    assert repr(result).startswith(f"undecided, about {result.games_needed:,} more games needed")
    assert result.games_needed > 64


def test_a_program_against_itself_needs_no_more_games():
    result = compare(STARTER, STARTER, games=64, seed=1)
    assert (result.verdict, result.games_needed) == ("undecided", None)


def test_games_that_all_came_out_the_same_leave_room_for_a_difference():
    result = compare(STARTER, STARTER, games=64, seed=1)
    assert repr(result) == "undecided: every game came out the same"
    assert result.difference.low < 0 == result.difference.value < result.difference.high


def test_a_mean_that_is_a_lower_bound_outweighs_a_comparison_that_missed_its_long_game():
    lost = compare(STARTER, MEDIUM, seed=1)
    assert verdict_on(lost.a, lost.b, lost) == "worse"
    assert verdict_on(lab.Estimate(12, 100, math.inf, 900), lost.b, lost) == "undecided"
    assert verdict_on(lab.Estimate(900, 900, math.inf, 900), lost.b, lost) == "better"


def test_two_lower_bounds_are_never_ranked():
    result = compare(STRONG, MEDIUM, games=64, max_pieces=300, seed=1)
    assert result.a.value > result.b.value
    assert result.verdict == "undecided"


def test_a_lower_bound_can_win():
    assert compare(IMMORTAL, Program(), rules=ONLY_O, max_pieces=1000, seed=1).verdict == "better"


def test_a_difference_that_is_open_on_one_side_shows_its_bound():
    ahead, behind = (
        compare(*pair, max_pieces=300, seed=1) for pair in permutations([STRONG, STARTER])
    )
    assert ahead.difference.low < ahead.difference.value - 1
    assert repr(ahead).endswith(f"a difference of at least {ahead.difference.low:.3g}")
    assert repr(behind).endswith(f"a difference of at most {-ahead.difference.low:.3g}")


def test_strong_programs_are_compared_by_splitting_whatever_the_workers():
    one, three = (compare(STRONG, MEDIUM, seed=1, workers=workers) for workers in (1, 3))
    assert one == three
    assert (one.verdict, one.method) == ("better", "splitting")
    assert "by splitting" in repr(one)


def test_it_can_be_stopped():
    stop = threading.Event()
    with pytest.raises(lab.Interrupted) as caught:
        compare(MEDIUM, MEDIUM, seed=1, stop=stop, progress=lambda _: stop.set())
    assert caught.value.partial.verdict == "undecided"


def test_a_player_that_never_scores_loses_to_a_strong_one():
    ahead, behind = compare(STRONG, Program(), seed=1), compare(Program(), STRONG, seed=1)
    assert (ahead.verdict, behind.verdict, ahead.method) == ("better", "worse", "splitting")
    assert 0 == ahead.b.low < ahead.b.high < 0.01


def test_a_precision_carries_it_past_the_verdict():
    weaker = STARTER[:13] + STARTER[14:]
    quick, fine = (compare(weaker, STARTER, precision=each, seed=1) for each in (None, 0.02))
    assert quick.verdict == fine.verdict == "worse"
    assert 0.016 < fine.ratio.precision <= 0.02 < 0.1 < quick.ratio.precision
    assert fine.ratio.value == fine.a.value / fine.b.value
    assert compare(weaker, STARTER, precision=0.001, games=100, seed=1).ratio.n == 100


@pytest.mark.slow
@pytest.mark.parametrize(("precision", "most"), [(None, 1), (0.1, 0.99)])
def test_the_ratio_covers_the_exact_one(precision, most):
    rules, pair = Rules(width=4, height=4), (STARTER, MEDIUM)
    first, second = (tetromino.exact_mean(each, rules=rules, progress=False) for each in pair)
    options = {"rules": rules, "precision": precision, "max_pieces": 999, "workers": 1}
    found = [compare(*pair, seed=seed, **options).ratio for seed in range(150)]
    assert 0.92 <= sum(each.low <= first / second <= each.high for each in found) / 150 <= most


def test_a_precision_is_reached_by_splitting():
    result = compare(STRONG, MEDIUM, precision=0.07, seed=1)
    assert (result.method, result.ratio.precision <= 0.07) == ("splitting", True)
    assert result.ratio.low < 39_000 / 155.8 < result.ratio.high


def test_a_precision_that_cannot_be_reached_ends_with_a_bound():
    options = {"rules": ONLY_O, "max_pieces": 1000, "precision": 0.01, "seed": 1}
    assert repr(compare(IMMORTAL, Program(), **options).ratio).startswith("at least")
    assert compare(Program(), IMMORTAL, **options).ratio.high < 0.01
    assert repr(compare(IMMORTAL, IMMORTAL, **options).ratio) == "no data"
    assert compare(Program(), Program(), **options).a.n < 1300
