import math
import threading

import numpy as np
import pytest

from puzzlelab import InputError, lab, tetromino
from puzzlelab.lab.jit.random_streams import Stream
from puzzlelab.tetromino import Rules, heuristic, reference, splitting_mean
from puzzlelab.tetromino.engine.games import Engine
from puzzlelab.tetromino.means import splitting, splitting_kernel
from tests.tetromino.samples import IMMORTAL, MEDIUM, ONLY_O, STARTER, STRONG, generators


def roughness(filled, rules):
    gaps = sum(x + 1 < rules.width and (x + 1, y) not in filled for x, y in filled)
    overhangs = sum(y > 0 and (x, y - 1) not in filled for x, y in filled)
    return sum(reference.column_heights(filled, rules)) + 2 * (gaps + overhangs)


def slow_restart(player, rules, levels, seed):
    """RESTART by recursion. After each piece: the original's lines, a loss's weight, and calm."""
    random = Stream(seed, 0)

    def level_of(filled):
        return sum(roughness(filled, rules) >= level for level in levels)

    def play(filled, bag, birth):
        level = birth
        while level >= birth:
            while level_of(filled) > level:
                level += 1
                yield from play(filled, bag, level)
            high, low = divmod(random.draw(), 2**32)
            piece = bag[high * len(bag) >> 32]
            places = reference.placements(player, filled, piece, rules)
            after = reference.settle(places[low * len(places) >> 32], filled, rules)
            filled = frozenset() if after.lost else after.filled
            is_used = rules.dealer == "bag" and not after.lost
            bag = (is_used and bag.replace(piece, "")) or rules.pieces
            is_whole = sum(reference.column_heights(filled, rules)) == len(filled)
            is_calm = not birth and not level_of(filled) and is_whole and bag == rules.pieces
            yield after.lines * (birth == 0), after.lost / 2**level, is_calm
            level = min(level, level_of(filled))

    return play(frozenset(), rules.pieces, 0)


@pytest.mark.parametrize("dealer", ["independent", "bag"])
def test_the_kernel_equals_recursive_splitting(dealer):
    for rng in generators(4):
        rules = Rules(width=rng.randint(4, 7), height=rng.randint(6, 9), dealer=dealer)
        seed = rng.randrange(2**40)
        levels = tuple(sorted(rng.choices(range(20, 60), k=4)))
        moves = []
        for move in slow_restart(STARTER, rules, levels, seed):
            moves.append(move)
            if move[2] and any(loss for _, loss, _ in moves[249:]):
                break
        lines, losses, _ = np.sum(moves, axis=0)
        engine = Engine(STARTER, rules, seed, 10**6)
        repeat = splitting_kernel.new_repeat(0)
        for limit in (111, 10**6):  # suspended midway
            repeat = splitting_kernel.advance(engine, levels, repeat, 250, limit)
        assert repeat.is_over
        assert (repeat.pieces, repeat.lines, repeat.losses) == (len(moves), lines, losses)


def test_a_repeat_counts_from_the_calm_field_that_ends_its_opening():
    rules, levels, moves = Rules(width=6, height=8), (25, 35), []
    for move in slow_restart(STARTER, rules, levels, 1):
        moves.append(move)
        if move[2] and any(loss for _, loss, _ in moves[499:]):
            break
    start = next(at for at, move in enumerate(moves, 1) if at >= 100 and move[2])
    engine, repeat = Engine(STARTER, rules, 1, 10**6), splitting_kernel.new_repeat(0)
    opened = splitting._play_repeat(engine, levels, 500, repeat._replace(due=100)).rest
    whole = splitting._play_repeat(engine, levels, 500, opened)
    assert (whole.lines, whole.losses) == tuple(np.sum(moves[start:], axis=0)[:2])


def coverage(player, rules, known, runs, precision):
    means = [
        splitting_mean(player, rules=rules, precision=precision, seed=seed) for seed in range(runs)
    ]
    assert {mean.method for mean in means} == {"splitting"}
    assert max(mean.precision for mean in means) <= precision
    values = np.array([mean.value for mean in means])
    assert abs(values.mean() - known) < 3 * values.std() / math.sqrt(runs) + known / 100
    return sum(mean.low <= known <= mean.high for mean in means) / runs


def test_intervals_cover_an_exact_mean(monkeypatch):
    # Quicker, and harder: the repeats are more skewed.
    monkeypatch.setattr(splitting, "REPEAT_PIECES", 10_000)
    player, rules = heuristic("dt10"), Rules(width=4, height=8, pieces="IJL", ending="overflow")
    assert coverage(player, rules, tetromino.exact_mean(player, rules=rules), 20, 0.2) >= 0.85


@pytest.mark.slow
def test_the_shortest_repeats_bias_an_exact_mean_by_less_than_can_be_seen(monkeypatch):
    monkeypatch.setattr(splitting, "REPEAT_PIECES", 0)
    player, rules = heuristic("dt10"), Rules(width=4, height=8, pieces="IJL", ending="overflow")
    mean = splitting_mean(player, rules=rules, precision=0.005, seed=1)
    assert mean.low < tetromino.exact_mean(player, rules=rules) < mean.high


@pytest.mark.parametrize(
    ("player", "rules"),
    [
        (STRONG, Rules(height=9, dealer="bag")),
        (heuristic("dt10"), Rules(width=6, height=8, preview=1)),
        (heuristic("dt10"), Rules(width=6, height=7, dealer="bag", preview=1)),
    ],
    ids=["bag", "preview", "both"],
)
def test_it_agrees_with_plain_games_when_the_dealer_has_a_memory(player, rules, monkeypatch):
    monkeypatch.setattr(splitting, "BREAK_EVEN_PIECES", 150)
    monkeypatch.setattr(splitting, "RISKY_OPENINGS", math.inf)
    split = splitting_mean(player, rules=rules, precision=0.1, seed=1)
    plain = tetromino.simulate(player, rules=rules, precision=0.1, seed=2).mean
    assert split.method == "splitting"
    assert split.low < plain.high
    assert plain.low < split.high


@pytest.mark.slow
def test_intervals_cover_the_mean_of_plain_games_95_times_in_100():
    rules = Rules(height=16)
    known = tetromino.simulate(STRONG, rules=rules, games=40_000, seed=1000).mean.value
    assert 0.91 <= coverage(STRONG, rules, known, 200, 0.1) <= 0.99


def test_strongs_reference_mean_for_a_fraction_of_the_pieces_whatever_the_workers():
    mean = splitting_mean(STRONG, precision=0.1, seed=1, workers=1)
    assert mean.low < 39_000 < mean.high
    assert mean.pieces < (1.96 / mean.precision) ** 2 * 2.5 * mean.value / 8
    assert mean == splitting_mean(STRONG, precision=0.1, seed=1, workers=3)


@pytest.mark.parametrize(
    ("name", "published", "precision", "margin"),
    [
        ("dt20", 4300, 0.05, 0.1),
        pytest.param("bcts", 3800, 0.02, 0.06, marks=pytest.mark.slow),
        pytest.param("dt10", 5000, 0.02, 0.06, marks=pytest.mark.slow),
        pytest.param("dt20", 4300, 0.02, 0.06, marks=pytest.mark.slow),
    ],
)
def test_published_scores_on_10_by_10(name, published, precision, margin):
    rules = Rules(height=10, ending="overflow")
    mean = splitting_mean(heuristic(name), rules=rules, precision=precision, seed=1)
    assert mean.value == pytest.approx(published, rel=margin)


@pytest.mark.parametrize("risky_openings", [splitting.RISKY_OPENINGS, math.inf])
def test_a_risky_opening_before_a_safe_cycle_gives_a_lower_bound(risky_openings, monkeypatch):
    """Whether the pilot notices the opening, or a repeat that never ends shows the cycle."""
    monkeypatch.setattr(splitting, "RISKY_OPENINGS", risky_openings)
    player, rules = heuristic("bcts"), Rules(width=4, height=8, pieces="IS", dealer="bag")
    mean = splitting_mean(player, rules=rules, precision=0.3, max_pieces=2_000_000, seed=1)
    assert (mean.low > 299_000, mean.high) == (True, math.inf)


def test_short_games_are_played_out():
    mean = splitting_mean(MEDIUM, seed=1)
    assert mean.method == "plain games"
    assert mean.value == tetromino.simulate(MEDIUM, precision=0.05, seed=1).mean.value


def test_a_player_that_never_loses_gets_a_lower_bound():
    mean = splitting_mean(IMMORTAL, rules=ONLY_O, max_pieces=100_000, seed=1)
    assert (mean.value, mean.high) == (100_000, math.inf)
    assert repr(mean) == "at least 27,100"  # one game in 40 is 3.69 times the mean


def test_a_hopeless_precision_is_refused():
    with pytest.raises(InputError, match="would take about"):
        splitting_mean(STRONG, precision=1e-6, seed=1)


def test_stopping_keeps_the_estimate_so_far():
    stop = threading.Event()
    with pytest.raises(lab.Interrupted) as caught:
        splitting_mean(
            STRONG,
            precision=0.001,
            seed=1,
            stop=stop,
            progress=lambda mean: mean.n > 5 and stop.set(),
        )
    assert 10_000 < caught.value.partial.value < 150_000
