"""Players that enter the kernels by address."""

import pickle

import numpy as np
import pytest

from puzzlelab import InputError, lab, tetromino
from puzzlelab.lab.jit.decorators import kernel
from puzzlelab.tetromino import Rules
from puzzlelab.tetromino.engine.bitboard import FIRST_SHAPES
from puzzlelab.tetromino.players import Chooser, Strategy


@kernel
def _at_a_fixed_x(rules, data, setting, columns, piece, coming, room):
    return FIRST_SHAPES[piece], data.view(np.int16)[piece] + setting


class Fixed(Strategy):
    def chooser(self, rules):
        if rules.width != 10:
            raise InputError("it needs a width of 10")
        return Chooser(_at_a_fixed_x, np.arange(7, dtype=np.int16), short_call=7, setting=1)


def fixed(field, piece, options):
    return options["ITSZOJL".index(piece) + 1]


def test_a_strategy_plays_from_its_own_module_and_may_refuse_rules():
    run = tetromino.simulate(Fixed(), games=5, seed=1, workers=2)
    assert run.games.equals(tetromino.simulate(fixed, games=5, seed=1).games)
    with pytest.raises(InputError, match="width of 10"):
        tetromino.simulate(Fixed(), rules=Rules(width=9))


@pytest.mark.parametrize("player", [tetromino.heuristic("bcts"), fixed])
def test_no_address_is_pickled(player):
    run = tetromino.simulate(player, games=1, max_pieces=9, seed=1)
    stored = pickle.dumps(run)
    assert b"CompiledPlayer" not in stored
    assert list(pickle.loads(stored).replay(0)) == list(run.replay(0))


@pytest.mark.parametrize("workers", [1, 2])
def test_what_a_function_raises_comes_up_through_the_kernel(workers):
    def broken(field, piece, options):
        raise LookupError("mine")

    with pytest.raises(LookupError, match="mine"):
        tetromino.simulate(broken, games=5, workers=workers)


def test_an_interrupt_in_a_function_ends_the_run():
    def stopped(field, piece, options):
        raise KeyboardInterrupt

    with pytest.raises(lab.Interrupted):
        tetromino.simulate(stopped, games=5)
