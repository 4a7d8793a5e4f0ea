"""The bag and the preview."""

from collections import Counter
from dataclasses import replace
from itertools import islice, pairwise

import pytest
from scipy import stats

from puzzlelab import InputError, tetromino
from puzzlelab.tetromino import Rules, reference, replay
from tests.tetromino import samples

NEW_RULES = [{"dealer": "bag"}, {"preview": 1}, {"dealer": "bag", "preview": 1}]


def by_next_piece(field, piece, options, next_piece):
    lowest = sorted(options, key=lambda cells: max(y for _, y in cells))
    return lowest[next_piece in ("S", "Z", "I") and len(options) > 1]


@pytest.mark.parametrize("changes", NEW_RULES, ids=str)
@pytest.mark.parametrize("player", [samples.MEDIUM, by_next_piece], ids=["program", "function"])
def test_games_equal_the_reference_even_when_suspended(player, changes, monkeypatch):
    monkeypatch.setattr(replay, "BLOCK", 5)
    for rng in samples.generators(3):
        rules, seed = replace(samples.random_rules(rng), **changes), rng.randrange(2**63)
        run = tetromino.simulate(player, rules=rules, games=2, max_pieces=24, seed=seed)
        for game in range(2):
            slow = islice(reference.play(player, rules, seed, game), 24)
            fast = [(move.piece, move.cells) for move in run.replay(game)]
            assert fast == [(piece, cells) for piece, cells, _ in slow]


def test_a_bag_deals_each_piece_once_in_any_order_alike():
    rules = Rules(pieces="IOL", dealer="bag")
    run = tetromino.simulate(samples.STRONG, rules=rules, games=20, max_pieces=60, seed=1)
    games = ["".join(move.piece for move in run.replay(game)) for game in range(20)]
    bags = Counter(game[at : at + 3] for game in games for at in range(0, len(game) - 2, 3))
    assert {"".join(sorted(bag)) for bag in bags} == {"ILO"}
    assert len(bags) == 6
    assert stats.chisquare(list(bags.values())).pvalue > 0.01


@pytest.mark.parametrize("dealer", ["independent", "bag"])
def test_the_preview_shows_the_next_piece_and_changes_no_deal(dealer):
    def first(field, piece, options, unrelated="kept"):
        assert unrelated == "kept"
        return options[0]

    for player in (samples.STARTER, first):
        blind, seeing = (
            tetromino.simulate(player, rules=Rules(dealer=dealer, preview=shown), games=9, seed=1)
            for shown in (0, 1)
        )
        assert blind.games.equals(seeing.games)
    assert all(now.next_piece == later.piece for now, later in pairwise(seeing.replay(0)))
    assert {move.next_piece for move in blind.replay(0)} == {None}


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Rules(dealer="7-bag"), "'independent', 'bag'"),
        (lambda: Rules(preview=2), "from 0 to 1"),
        (lambda: tetromino.exact_mean(samples.LOWEST, rules=Rules(dealer="bag")), "bag"),
        (lambda: tetromino.exact_lengths(by_next_piece, rules=Rules(preview=1)), "preview=0"),
        (lambda: tetromino.optimal_mean(rules=Rules(dealer="bag")), "bag"),
        (lambda: tetromino.optimal_mean(rules=Rules(preview=1)), "preview=0"),
        (lambda: tetromino.placements(by_next_piece, [], "T", rules=Rules(preview=1)), "give next"),
        (lambda: tetromino.placements(by_next_piece, [], "T", next_piece="I"), "preview=1"),
    ],
)
def test_no_call_ignores_them(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
