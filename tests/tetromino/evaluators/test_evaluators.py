"""A user's scoring function, compiled, against itself in plain Python."""

import gc
import pickle
import random
import threading
import weakref
from dataclasses import replace
from itertools import islice
from types import ModuleType

import numba
import numpy as np
import pytest

from puzzlelab import InputError, lab, tetromino
from puzzlelab.tetromino import Rules, evaluator, heuristic, reference
from puzzlelab.tetromino.evaluators.checking import sample_boards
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
    first = weakref.ref(compiled(evaluator(hobby, [1, 2, 3, 4]).function))
    gc.collect()
    assert compiled(evaluator(hobby, [4, 3, 2, 1]).function) is first()


def test_discarded_evaluators_are_freed_but_for_the_latest_two():
    def made(number):
        table = np.full(200_000, float(number))
        player = evaluator(lambda after, weights: table[after.lines])
        return weakref.ref(player.function.__wrapped__.__closure__[0].cell_contents)

    tables = [made(number) for number in range(4)]
    for _ in range(3):  # numba's finalizers let go in stages
        gc.collect()
    assert [table() is None for table in tables] == [True, True, False, False]


def test_a_changed_default_is_noticed_though_another_helper_has_that_value():
    def rightmost(default):
        notebook = {"__name__": "__main__"}
        exec(
            f"def a(k=1): return k\ndef b(k={default}): return k\ndef c(k=4): return k\n"
            "def score(after, _): return (a() + b() + c() - 7) * after.cells[0, 0]",
            notebook,
        )
        return min(tetromino.placements(evaluator(notebook["score"]), [], "O")[0])

    assert (rightmost(1), rightmost(4)) == ((0, 0), (8, 0))


@numba.njit("int64(int64[:], int64)")
def whole_thirds(heights, extra):
    return (heights.max() + extra) / 3


def test_a_helpers_own_signature_holds():
    own = evaluator(lambda after, weights: whole_thirds(after.heights, weights[0]), [0.9])
    after = next(sample_boards(SMALL))._replace(heights=np.array([8, 0, 0, 0, 0, 0]))
    assert whole_thirds(after.heights, 0.9) == 2
    for player in (own, pickle.loads(pickle.dumps(own))):
        assert compiled(player.function)(after, [0.9]) == player.function(after, [0.9]) == 2


def test_it_reads_globals_as_they_were_when_it_was_made():
    notebook = {"__name__": "__main__", "SIDE": 1}
    exec("def leaning(after, weights): return SIDE * after.cells[0, 0]", notebook)
    right = evaluator(notebook["leaning"])
    notebook["SIDE"] = -1
    left = evaluator(notebook["leaning"])
    players = left, right, pickle.loads(pickle.dumps(right))
    assert [min(tetromino.placements(p, [], "O")[0]) for p in players] == [(0, 0), (8, 0), (8, 0)]


def test_one_that_no_file_holds_plays_in_other_processes(process_pool):
    helpers = ModuleType("helpers")
    helpers.roughness = roughness
    own = evaluator(lambda after, weights: weights[0] * helpers.roughness(after.heights), [-1])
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
    return sum([after.heights[x + 1] for x in range(len(after.heights))])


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


def raises_to_a_height(after, weights):
    height = after.heights.max()
    return -(2 ** (height - 20))


def hides_a_power(after, weights):
    danger = 2 ** (int(after.heights.max()) - 20)
    return (weights[0] - 1) * after.lines + weights[0] * danger


def overflows(after, weights):
    product = (int(after.heights.max()) + 1) * 10**9 * 10**9
    return product / 1e18


def leaves_unset(after, weights):
    if after.lines != 3:
        bonus = 1.0
    return bonus * after.lines


def adds_noise(after, weights):
    noise = 1e-12 * np.random.random()  # noqa: NPY002
    return noise - after.heights.sum()


def coin():
    return random.random() < 0.5


def is_seldom_random(after, weights):
    return after.heights.sum() == 1000 and coin()


def overruns_flat(after, weights):
    return after.field.flat[10**9 * after.lines]


def never_ends(after, weights):
    height = after.heights.max()
    while height != 1:
        for _ in range(2):
            height = abs(height - 2) + 2
    return height


def mistypes(after, weights):
    heights = after.heights
    return heights.max() + heigths.sum()  # noqa: F821


def takes_abs(after, weights):
    return abs(after.heights - 3).sum()


LAYER = np.array([[1, 0], [0, 4]], np.float32)


def mixes_floats(after, weights):
    return -(np.array([after.heights.sum(), after.features[4]]) @ LAYER).sum()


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
        (is_nan, is_nan, 0, "nan compiled"),
        (raises_to_a_height, raises_to_a_height, 2, r"2\.0 \*\*"),
        (hides_a_power, hides_a_power, 1, r"2\.0 \*\*"),
        (overflows, overflows, 1, "overflow"),
        (leaves_unset, leaves_unset, 3, "UnboundLocalError"),
        (adds_noise, adds_noise, 1, "can't be random"),
        (is_seldom_random, coin, 1, "can't be random"),
        (overruns_flat, overruns_flat, 1, "IndexError"),
        (never_ends, never_ends, 2, "this loop ran"),
        (mistypes, mistypes, 2, "heigths"),
        (takes_abs, takes_abs, 1, r"np\.abs"),
        (mixes_floats, mixes_floats, 1, "floats of one type"),
    ],
)
def test_a_fault_is_refused_at_once_with_its_line(function, faulty, line, cause):
    place = f"{faulty.__name__}, line {faulty.__code__.co_firstlineno + line}"
    with pytest.raises(InputError, match=f"{place}: .*{cause}"):
        evaluator(function, [0])


def test_the_sample_boards_run_from_empty_to_nearly_lost():
    boards = list(sample_boards(Rules()))
    assert 24 <= len(boards) <= 100
    assert {after.lines for after in boards} == {0, 1, 2, 3, 4}
    assert min(after.field.sum() for after in boards) <= 5
    assert max(after.heights.max() for after in boards) == 19


def test_float32_is_not_taken_for_a_difference():
    layer = np.random.default_rng(1).normal(size=(200, 16)).astype(np.float32)
    own = evaluator(lambda after, _: np.tanh(after.field.ravel().astype(np.float32) @ layer).sum())
    assert own.weights == ()


def test_one_for_another_field_plays_there_and_is_refused_on_the_standard_one():
    def by_column(after, weights):
        return -(after.heights * weights).sum()

    own, same = evaluator(by_column, [1] * 6), heuristic({"aggregate_height": -1})
    runs = [tetromino.simulate(player, rules=SMALL, games=20, seed=1) for player in (own, same)]
    assert runs[0].games.equals(runs[1].games)
    with pytest.raises(InputError, match=r"by_column, line .*ValueError"):
        tetromino.simulate(own, games=2, workers=2)


def test_a_difference_that_only_a_higher_field_shows_is_refused_there():
    own = evaluator(lambda after, _: 2 ** (20 - after.heights.max()))
    with pytest.raises(InputError, match=r"2\.0 \*\*"):
        tetromino.simulate(own, rules=Rules(height=24), games=1)


def test_cells_count_as_numbers_and_a_replay_gives_the_scores_that_were_played():
    def edges(after, weights):
        score = 0
        for row in range(after.field.shape[0]):
            for x in range(after.field.shape[1] - 1):
                score -= abs(after.field[row, x] - after.field[row, x + 1])
        return score - after.field.flat[0]

    run = tetromino.simulate(evaluator(edges), rules=SMALL, games=1, seed=1)
    for move in run.replay(0)[:5]:
        after = tetromino.outcomes(move.field, move.piece, rules=SMALL)
        best = -np.diff(after.fields[~after.lost]).sum(axis=(1, 2)).min()
        assert move.explain().summary == f"No placement scores above {best}."


def seldom_ends(after, weights):
    while after.heights.sum() == 4 and after.heights[9] == 4:
        pass
    return -after.heights.sum()


@pytest.mark.parametrize("workers", [1, 2])
def test_a_loop_that_only_a_rare_board_traps_ends_the_run_and_its_threads(workers):
    own, threads = evaluator(seldom_ends), set(threading.enumerate())
    line = seldom_ends.__code__.co_firstlineno + 1
    with pytest.raises(InputError, match=rf"line {line}: this loop ran .*0, 0, 4\]"):
        tetromino.simulate(own, games=200, seed=1, workers=workers)
    for thread in set(threading.enumerate()) - threads:
        if thread.name.startswith("puzzlelab"):
            thread.join()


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
