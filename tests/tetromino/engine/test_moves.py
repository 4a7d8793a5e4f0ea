"""The compiled players against the stored cases and the cell-by-cell reference."""

import ast
from itertools import islice

import numpy as np
import pandas as pd
import pytest

from puzzlelab import InputError, tetromino
from puzzlelab.tetromino import Program, Rules, reference
from puzzlelab.tetromino.players import FEATURES
from puzzlelab.tetromino.rules import PIECES, cells_of, field_of
from tests.tetromino import samples
from tests.tetromino.samples import generators


def test_all_300_stored_positions():
    checked = 0
    for case in samples.POSITIONS:
        program = Program.parse(case["program"])
        rules = Rules(width=case["width"], height=case["height"])
        for position in case["positions"]:
            found = tetromino.placements(program, position["field"], position["piece"], rules=rules)
            expected = [sorted(map(tuple, cells)) for cells in position["placements"]]
            assert sorted(map(sorted, found)) == sorted(expected)
            checked += 1
    assert checked == 300


@pytest.mark.parametrize(
    ("make", "count"), [(samples.random_program, 120), (samples.random_heuristic, 20)]
)
def test_placements_equal_the_reference_on_random_fields(make, count):
    for rng in generators(count):
        player, rules = make(rng), samples.random_rules(rng)
        filled = samples.random_cells(rng, rules)
        for piece in PIECES:
            found = tetromino.placements(player, field_of(filled, rules), piece, rules=rules)
            assert found == reference.placements(player, filled, piece, rules)


def lowest_option(field, piece, options):
    return min(options, key=lambda cells: max(y for _, y in cells))


@pytest.mark.parametrize(
    ("make", "count"),
    [
        (samples.random_program, 20),
        (lambda rng: samples.MEDIUM, 8),
        (samples.random_heuristic, 1),
        pytest.param(samples.random_heuristic, 6, marks=pytest.mark.slow),
        (lambda rng: lowest_option, 3),
    ],
    ids=["random program", "medium", "heuristic", "more heuristics", "function"],
)
def test_whole_games_equal_the_reference(make, count):
    for rng in generators(count):
        player, rules, seed = make(rng), samples.random_rules(rng), rng.randrange(2**63)
        run = tetromino.simulate(player, rules=rules, games=2, max_pieces=40, seed=seed, workers=1)
        for game, row in run.games.iterrows():
            slow = list(islice(reference.play(player, rules, seed, game), 40))
            fast = [(move.piece, move.cells, move.lines, move.lost) for move in run.replay(game)]
            assert fast == [(piece, cells, after.lines, after.lost) for piece, cells, after in slow]
            lines = sum(after.lines for *_, after in slow)
            assert row.tolist() == [lines, len(slow), slow[-1][2].lost]


def test_a_piece_falls_past_where_it_was_drawn():
    floating = Program.parse("O #oo/?oo nowalls")
    found = tetromino.placements(floating, ["#..."] * 4, "o", rules=Rules(width=4))
    assert found == [{(1, 0), (2, 0), (1, 1), (2, 1)}]


def test_numpy_values_serve_as_python_ones():
    rules = Rules(width=np.int8(4), height=np.uint64(5), pieces=np.array(["o", "I"]))
    assert rules == Rules(width=4, height=5, pieces="IO")
    assert len(tetromino.placements(samples.LOWEST, np.array(["##.."]), "O", rules=rules)) == 1


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Rules(width=3), "from 4 to 16"),
        (lambda: Rules(width=17), "from 4 to 16"),
        (lambda: Rules(height=25), "from 4 to 24"),
        (lambda: Rules(height=10.0), "whole number"),
        (lambda: Rules(pieces=""), "some of"),
        (lambda: Rules(pieces="OO"), "each once"),
        (lambda: Rules(pieces="OX"), "not 'X'"),
        (lambda: Rules(ending="never"), "'top-row', 'overflow'"),
        (lambda: tetromino.placements(samples.MEDIUM, "#########.", "T"), "list"),
        (lambda: tetromino.placements(samples.MEDIUM, ["##."], "T"), "row 1"),
        (lambda: tetromino.placements(samples.MEDIUM, ["." * 10] * 21, "T"), "21 rows"),
        (lambda: tetromino.placements("medium", [], "T"), "see load"),
        (lambda: tetromino.placements(lambda *_: {(0, 9)}, [], "T"), "one of its options"),
        (lambda: tetromino.heuristic("best"), "dellacherie"),
        (lambda: tetromino.heuristic({"hole": -1}), "holes"),
        (lambda: tetromino.heuristic([1] * 15), "up to 14"),
        (lambda: tetromino.heuristic([float("nan")] * 6), "finite"),
    ],
)
def test_bad_arguments_are_refused_with_their_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_weights_may_be_named():
    named = tetromino.heuristic({"eroded_cells": 2, "landing_height": -1})
    assert named == tetromino.heuristic([-1, 2, 0, 0, 0, 0])


def test_a_short_list_is_refused_and_the_advice_gives_the_hobby_player():
    with pytest.raises(InputError, match=r"landing_height, eroded_cells.*got 4") as caught:
        tetromino.heuristic([-0.51, 0.76, -0.36, -0.18])
    hobby = tetromino.heuristic(ast.literal_eval(str(caught.value).partition("as in ")[2]))
    assert hobby.weights == (0, 0, 0, 0, -0.36, 0, 0, 0, 0, 0, -0.51, 0.76, -0.18, 0)


def test_a_heuristic_shows_the_names_of_its_weights():
    player = tetromino.heuristic({"holes": -4, "landing_height": -1})
    assert repr(player) == "heuristic({'landing_height': -1.0, 'holes': -4.0})"


def test_a_series_of_weights_goes_by_its_labels_if_it_has_any():
    named, plain = (
        pd.Series({"eroded_cells": 2, "landing_height": -1}),
        pd.Series([-1, 2, 0, 0, 0, 0]),
    )
    assert tetromino.heuristic(named) == tetromino.heuristic(plain) == tetromino.heuristic([*plain])


def test_deep_wells_count_the_empty_cells_under_a_well_down_to_a_filled_one():
    field = ["#.##", "#.##", "...#", "##.#", "#.##"]
    piece = frozenset((3, y) for y in range(5, 9))
    found = reference.features(piece, cells_of(field, "#"), Rules(width=4, height=9))
    named = dict(zip(FEATURES, found, strict=True))
    assert (named["wells"], named["deep_wells"]) == (3 + 2 + 1 + 1, 3 + 2 + 1 + 1 + 1)


@pytest.mark.parametrize("sign", [-1, 1])
def test_the_kernel_ranks_deep_wells_as_the_reference_does(sign):
    player = tetromino.heuristic({"deep_wells": sign})
    for rng in samples.generators(40):
        rules = samples.random_rules(rng)
        field, piece = samples.random_field(rng, rules), rng.choice(rules.pieces)
        expected = reference.placements(player, cells_of(field, "#"), piece, rules)
        assert tetromino.placements(player, field, piece, rules=rules) == expected


def test_only_the_dt_players_use_deep_wells():
    for name, deep in {"dellacherie": False, "bcts": False, "dt10": True, "dt20": True}.items():
        weights = dict(zip(FEATURES, tetromino.heuristic(name).weights, strict=True))
        assert (weights["wells"] == 0, weights["deep_wells"] < 0) == (deep, deep)
