from fractions import Fraction

import numpy as np
import pytest

from puzzlelab import InputError, bingo
from puzzlelab.bingo import reference
from puzzlelab.lab.jit.random_streams import Stream, child_seed
from tests.bingo.known import EXACT, fit
from tests.effort import cases


def test_known_means():
    assert list(bingo.calls_law().attrs["mean"].values()) == [
        Fraction(11375, 176),
        Fraction(6825, 88),
        Fraction(1365, 16),
    ]
    for name, law in [("ticket", bingo.calls_law()), ("strip", bingo.calls_law(6))]:
        for prize, chances in law.items():
            assert chances @ law.index == pytest.approx(
                EXACT["mean_calls"][f"{name}_{prize.replace(' ', '_')}"], rel=1e-12
            )


@pytest.mark.parametrize("strips", [False, True])
def test_a_room_of_one_follows_the_exact_law(strips):
    games = bingo.room(1, games=50_000, strips=strips, seed=1)
    for prize, chances in bingo.calls_law(6 if strips else 1).items():
        seen = np.bincount(games[prize], minlength=91)[1:]
        assert fit(seen, chances) > 0.001
        assert fit(seen, bingo.calls_law(5 if strips else 2)[prize]) < 1e-9


@pytest.mark.parametrize("strips", [False, True])
def test_the_kernel_repeats_plain_games(strips):
    games, players = cases(20), 8
    options = {"numbering": "tambola", "seed": 2}
    deal = bingo.strips if strips else bingo.tickets
    cards = deal(games * players, **options)
    played = bingo.room(players, games=games, strips=strips, **options).to_numpy().tolist()
    for game, tickets in enumerate(cards.reshape(games, -1, 3, 9).tolist()):
        rng, turns = Stream(child_seed(2, 7), game), []
        for ball in range(90):
            turns.append(ball)
            other = rng.below(ball + 1)
            turns[ball], turns[other] = turns[other], ball
        calls = (np.argsort(turns) + 1).tolist()
        waits = np.array([reference.calls_to_win(ticket, calls) for ticket in tickets])
        soonest = waits.min(axis=0)
        assert played[game] == [*soonest, *(waits == soonest).sum(axis=0)]


def test_workers_change_nothing_and_the_seed_is_recorded():
    games = bingo.room(100, games=2000, workers=1)
    assert games.equals(bingo.room(100, games=2000, workers=3, seed=games.attrs["seed"]))


def test_refusals():
    for players, options in [
        (0, {}),
        (100_001, {}),
        (100_000, {"games": 10**6}),
        (1, {"strips": "no"}),
    ]:
        with pytest.raises(InputError):
            bingo.room(players, **options)
    with pytest.raises(InputError, match="from 1 to 6"):
        bingo.calls_law(7)
