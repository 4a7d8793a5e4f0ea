"""A user's scoring function, compiled, against itself in plain Python."""

import pickle
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from puzzlelab import InputError, lab, tetromino
from puzzlelab.tetromino import Rules, evaluator, heuristic, reference
from puzzlelab.tetromino.evaluators.compiled import compiled
from puzzlelab.tetromino.rules import field_of
from tests.tetromino import samples

SMALL = Rules(width=6, height=8)


def roughness(heights):
    return np.abs(heights[1:] - heights[:-1]).sum()


def sees_everything(after, weights):
    score = weights[0] * roughness(after.heights) + weights[1] * after.lines
    for at in range(9):
        score += weights[2 + at] * after.features[at]
    score += weights[11] * after.field[-2].sum() + weights[12] * after.field[:, 0].sum()
    return score + weights[13] * after.cells[:, 0].sum() + weights[14] * after.cells[:, 1].max()


def hobby(after, weights):
    holes = after.heights.sum() - after.field.sum()
    features = np.array([after.heights.sum(), after.lines, holes, roughness(after.heights)])
    return (weights * features).sum()


HOBBY = {"aggregate_height": -5, "lines": 8, "holes": -4, "bumpiness": -2}


@pytest.mark.parametrize(("preview", "count"), [(0, 40), (1, 8)])
def test_placements_equal_the_reference(preview, count):
    for rng in samples.generators(count):
        rules = replace(samples.random_rules(rng), preview=preview)
        if preview:  # the reference is slow
            rules = replace(rules, width=rng.randint(4, 6), height=rng.randint(4, 9))
        filled, piece = samples.random_cells(rng, rules), rng.choice(rules.pieces)
        coming = rng.choice(rules.pieces) if preview else None
        own = evaluator(sees_everything, [rng.randint(-3, 3) for _ in range(15)])
        for player in (own, samples.random_heuristic(rng)):
            field = field_of(filled, rules)
            found = tetromino.placements(player, field, piece, rules=rules, next_piece=coming)
            assert found == reference.placements(player, filled, piece, rules, coming)


@pytest.mark.parametrize("changes", [{}, {"dealer": "bag"}, {"dealer": "bag", "preview": 1}])
def test_it_plays_the_games_of_the_reference_and_of_the_same_heuristic(changes):
    rules, own = replace(SMALL, **changes), evaluator(hobby, HOBBY.values())
    run = tetromino.simulate(own, rules=rules, games=30, max_pieces=500, seed=1, workers=3)
    same = tetromino.simulate(heuristic(HOBBY), rules=rules, games=30, max_pieces=500, seed=1)
    assert run.games.equals(same.games)
    slow = [cells for _, cells, _ in islice(reference.play(own, rules, 1, 0), 8)]
    assert [move.cells for move in islice(run.replay(0), 8)] == slow


def test_it_and_a_function_over_outcomes_have_the_exact_mean_that_their_games_show():
    rules = Rules(width=4, height=4, pieces="TOL", ending="overflow")
    own = evaluator(hobby, HOBBY.values())

    def twin(field, piece, options):
        after = tetromino.outcomes(field, piece, rules=rules)
        heights = np.logical_or.accumulate(after.fields, axis=1).sum(axis=1)
        features = [heights.sum(1), after.lines, after.features[:, 4], abs(np.diff(heights)).sum(1)]
        return options[np.where(after.lost, -np.inf, np.dot(own.weights, features)).argmax()]

    exact = tetromino.exact_mean(own, rules=rules)
    assert tetromino.exact_mean(twin, rules=rules) == pytest.approx(exact)
    run = tetromino.simulate(own, rules=rules, games=20_000, seed=1)
    assert run.mean.low < exact < run.mean.high
    assert run.games[:50].equals(tetromino.simulate(twin, rules=rules, games=50, seed=1).games)


def test_new_weights_compile_nothing():
    first, second = evaluator(hobby, [1, 2, 3, 4]), evaluator(hobby, [4, 3, 2, 1])
    assert compiled(first.function) is compiled(second.function)


def test_it_reads_globals_as_they_were_when_it_was_made():
    notebook = {"__name__": "__main__", "SIDE": 1}
    exec("def leaning(after, weights): return SIDE * after.cells[0, 0]", notebook)
    right = evaluator(notebook["leaning"])
    notebook["SIDE"] = -1
    left = evaluator(notebook["leaning"])
    players = left, right, pickle.loads(pickle.dumps(right))
    assert [min(tetromino.placements(p, [], "O")[0]) for p in players] == [(0, 0), (8, 0), (8, 0)]


def test_one_that_no_file_holds_plays_in_other_processes(process_pool):
    own = evaluator(lambda after, weights: weights[0] * roughness(after.heights), [-1])
    options = {"rules": SMALL, "games": 300, "seed": 1}
    far = tetromino.simulate(own, executor=process_pool, **options)
    assert far.games.equals(tetromino.simulate(own, **options).games)


def test_a_sweep_notices_that_its_evaluator_has_changed(tmp_path):
    def sweep_of(player):
        def lines(height):
            return tetromino.simulate(player, rules=Rules(height=height), games=9, seed=1).pieces

        return lab.sweep(lines, {"height": [5]}, path=tmp_path / "sweep.csv")

    first, again = (sweep_of(evaluator(lambda after, _: -after.heights.max())) for _ in range(2))
    assert first.equals(again)
    with pytest.raises(InputError, match="another version"):
        sweep_of(evaluator(lambda after, _: after.heights.max()))


def uses_a_library(after, weights):
    score = after.lines
    return score + len(pickle.dumps(1))


def misspells(after, weights):
    return after.height.sum()


def writes(after, weights):
    after.heights[0] = 1
    return 0


def returns_many(after, weights):
    return after.heights


def overruns(after, weights):
    return sum([after.heights[x + 1] for x in range(10)])


def second_of(weights):
    return weights[1]


def lacks_a_weight(after, weights):
    return second_of(weights)


def divides(after, weights):
    return 1 / after.lines


def generates(after, weights):
    return sum(height for height in after.heights)


def multiplies_integers(after, weights):
    return after.heights @ after.heights


def is_nan(after, weights):
    return np.nan


@pytest.mark.parametrize(
    ("function", "faulty", "line", "cause"),
    [
        (uses_a_library, uses_a_library, 2, "can't compile"),
        (misspells, misspells, 1, "has only heights"),
        (writes, writes, 1, "read-only"),
        (returns_many, returns_many, 1, "one number"),
        (generates, generates, 1, "brackets"),
        (multiplies_integers, multiplies_integers, 1, "need floats"),
        (overruns, overruns, 1, "IndexError"),
        (lacks_a_weight, second_of, 1, "IndexError"),
        (divides, divides, 1, "ZeroDivisionError"),
        (is_nan, is_nan, 0, "NaN"),
    ],
)
def test_a_fault_is_reported_with_its_line(function, faulty, line, cause):
    place = f"{faulty.__name__}, line {faulty.__code__.co_firstlineno + line}"
    with pytest.raises(InputError, match=f"{place}: .*{cause}"):
        tetromino.simulate(evaluator(function, [1]), games=2, workers=2)


def test_a_score_that_was_not_made_an_evaluator_is_told_so():
    with pytest.raises(InputError, match=r"goes through tetromino\.evaluator"):
        tetromino.simulate(hobby, games=1)


def recurs(after, weights):
    return recurs(after, weights)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["hobby"], "must be a function"),
        ([lambda field, piece, options: 0], "two arguments"),
        ([hobby, HOBBY], "no names"),
        ([hobby, [float("nan")]], "finite"),
        ([recurs], "calls itself"),
    ],
)
def test_bad_arguments_are_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        evaluator(*arguments)
